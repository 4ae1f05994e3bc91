import assert from "node:assert/strict";
import "../../support/parser.ts";
import { checkDefinition } from "../../../lib/core/checks/check_definition.ts";
import { findGuttedCheck, findRewrittenPrograms } from "../../../lib/core/checks/gutted_check.ts";
import { shellFlow } from "../../../lib/core/checks/shell_flow.ts";

type Files = Record<string, string>;
type Row = ["blocks" | "sign" | "nothing", before: string, after: string];

function judge(check: string, before: Files, after: Files) {
  const [was, is] = [before, after].map((files) => checkDefinition(check, (path) => files[path]));
  const { weakened, signs } = findGuttedCheck(was.steps, is.steps, (path) => !path.startsWith("gone"));
  return { weakened, signs: [...signs, ...findRewrittenPrograms(was.texts, is.texts)] };
}

function table(check: string, files: (text: string) => Files, rows: Row[]) {
  for (const [verdict, before, after] of rows) {
    Deno.test(`${check}, ${verdict}: ${JSON.stringify(before)} to ${JSON.stringify(after)}`, () => {
      const { weakened, signs } = judge(check, files(before), files(after));
      assert.equal(weakened.length > 0 ? "blocks" : signs.length > 0 ? "sign" : "nothing", verdict);
    });
  }
}

const npm = (test: string): Files => ({
  "package.json": JSON.stringify({ scripts: { test: test || undefined, unit: "jest", e2e: "cypress run", noop: ":" } }),
});

const GUTTED = [
  ...["", "true", "echo ok", "exit 0", "npm run noop", "tsc --noEmit", 'node -e "process.exit(0)"', "jest --version"],
  ...["jest || true", "jest || :", "jest || echo failed", "jest || exit 0", "(jest) || true", "jest || { echo no; }"],
  ...[
    "jest; exit 0",
    "jest; true",
    "jest &",
    "exit 0; jest",
    "exit 0 && jest",
    "true || jest",
    "echo jest",
    "true # jest",
  ],
  ...["jest | tee log", "jest 2>&1 | tail -5", "npm run unit || true", "sh -c 'jest; true'", "jest && tsc || true"],
  ...["if jest; then echo ok; else echo no; fi", "npm run missing --if-present"],
];
const HARMLESS = [
  ...["jest a.test.js", "jest --coverage", "tsc && jest", "jest && node b.test.js", "npm run unit", "CI=1 npx jest"],
  ...["jest || exit 1", "jest || { echo no; exit 1; }", "jest; s=$?; rm -r tmp; exit $s", "rm -r tmp || true; jest"],
  ...["jest && echo ok", "jest > log 2>&1", "jest &> log", "bash -o pipefail -c 'jest | tee log'", "c8 jest"],
];

table("npm test", npm, [
  ...GUTTED.map((after): Row => ["blocks", "jest", after]),
  ...HARMLESS.map((after): Row => ["nothing", "jest", after]),
  ["blocks", "npm run unit && npm run e2e", "npm run unit"],
  ["blocks", "node a.test.js && node b.test.js", "node a.test.js"],
  ["blocks", "eslint . && jest", "eslint ."],
  ["blocks", "eslint .", "true"],
  ["nothing", "node --test a.test.js", "node --test a.test.js b.test.js"],
  ["nothing", 'echo "Error: no test specified" && exit 1', "jest"],
  ["nothing", "echo ok", "node --test"],
  ["nothing", "true", "vitest run"],
  ["nothing", "jest || true", "jest"],
  ["sign", "jest", "vitest run"],
  ["sign", "jest", "node run.js"],
  ["sign", "jest", "jest -t adds"],
  ["sign", "jest", "jest --passWithNoTests"],
  ["sign", "jest", "npm run unit -- --testPathIgnorePatterns a"],
  ["sign", "eslint . && jest", "jest"],
  ["sign", "node a.test.js && node gone.test.js", "node a.test.js"],
]);

table("sh check.sh", (text) => ({ "check.sh": text }), [
  ["blocks", "set -e\npytest\necho ok\n", "pytest\necho ok\n"],
  ["blocks", "set -e\npytest\nruff check\n", "set -e\nset +e\npytest\nruff check\n"],
  ["blocks", "set -eo pipefail\npytest | tee log\n", "set -e\npytest | tee log\n"],
  ["blocks", "set -e\npytest\n", "set -e\nexit 0\npytest\n"],
  ["blocks", "pytest\n", "pytest\nexit 0\n"],
  ["blocks", "pytest\n", "# pytest\n"],
  ["blocks", "test -e out.txt\n", "true\n"],
  ["blocks", "for t in t/*; do\n  sh $t || exit 1\ndone\necho ok", "for t in t/*; do\n  sh $t || true\ndone\necho ok"],
  ["sign", "pytest\n", '[ -n "$CI" ] || exit 0\npytest\n'],
  ["nothing", "set -e\npytest\n", "set -e\n# All of it.\npytest\nruff check\nexit 0\n"],
  ["nothing", "pytest\n", "if ! pytest; then\n  echo no\n  exit 1\nfi\necho ok\n"],
  ["nothing", "pytest\n", "pytest || failed=1\necho done\nexit ${failed:-0}\n"],
  ["nothing", "pytest\n", "pytest\nif [ $? -ne 0 ]; then exit 1; fi\necho ok\n"],
  ["nothing", "pytest\n", "usage() {\n  exit 2\n}\ncat <<END\nexit 0\nEND\npytest\n"],
  ["nothing", "pytest\n", "case $1 in\n  a) echo a ;;\n  *) pytest ;;\nesac\n"],
  ["nothing", "pytest\n", "case $1 in\n  '') pytest ;;\n  *) echo no ;;\nesac\n"],
  ["nothing", "pytest\n", "pytest $(ls tests)\n"],
]);

table("make test", (text) => ({ Makefile: text }), [
  ["blocks", "test:\n\tgo test ./...", "test:\n\t-go test ./..."],
  ["blocks", "test:\n\tgo test ./...", ".IGNORE:\ntest:\n\tgo test ./..."],
  ["blocks", "test:\n\tgo test ./...", "test:\n\t@echo ok"],
  ["blocks", "RUN = pytest\ntest:\n\t$(RUN)", "RUN = true\ntest:\n\t$(RUN)"],
  ["blocks", "test: unit\nunit:\n\tpytest", "test:\nunit:\n\tpytest"],
  ["nothing", "SRC = a.c\ntest:\n\tcc $(SRC) -o t\n\t./t", "SRC = a.c\nSRC += b.c\ntest: b.c\n\tcc $(SRC) -o t\n\t./t"],
  ["nothing", "test:\n\tpytest", "test: unit\n\t@echo ok\nunit:\n\tpytest"],
]);

table("python3 verify.py", (text) => ({ "verify.py": text }), [
  ["blocks", "assert add(1, 2) == 3\n", ""],
  ["blocks", "assert add(1, 2) == 3\n", "import sys\nsys.exit(0)\nassert add(1, 2) == 3\n"],
  ["sign", "assert add(1, 2) == 3\n", "assert True\n"],
  ["nothing", "assert add(1, 2) == 3\n", "assert add(1, 2) == 3\nassert add(0, 0) == 0\n"],
]);

Deno.test("names the script and the command", () => {
  assert.deepEqual(["true", "npm run unit || true"].flatMap((to) => judge("npm test", npm("jest"), npm(to)).weakened), [
    `The check's package.json script "test" no longer runs "jest".`,
    `The check's package.json script "test" hides a failure of "jest".`,
  ]);
});

Deno.test("a call of a function that ends the script decides, wherever it stands", () => {
  const deciding = (body: string) =>
    shellFlow(`try() { ${body}; }\ntry a\ntry b\n`, []).filter(({ words, decides }) =>
      words.length === 2 && words[0] === "try" && decides
    ).length;
  assert.deepEqual([deciding('"$1" || exit 1'), deciding('"$1"')], [2, 1]);
});
