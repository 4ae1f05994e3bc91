import assert from "node:assert/strict";
import "../../support/parser.ts";
import { checkDefinition } from "../../../lib/core/checks/check_definition.ts";

const FILES: Record<string, string> = {
  "package.json": JSON.stringify({
    scripts: {
      pretest: "npm run lint",
      test: "vitest run",
      lint: "eslint .",
      loop: "npm run loop",
      ci: "run-s check:*",
      "check:all": "./scripts/check.sh",
    },
  }),
  "web/package.json": '{"scripts": {"test": "jest"}}',
  "deno.jsonc": '{"tasks": {"a": "deno test", "b": {"command": "deno lint", "dependencies": ["a"]},}} // tasks',
  "Makefile": "RUN = $(PY) -m pytest\nPY := python\nOTHER = 1\n.PHONY: check\ncheck: unit a.o\n\t@$(MAKE) style\n" +
    "unit:\n\t$(RUN)\nstyle: ; ruff check\na.o: a.c\n\tcc a.c\ndocs:\n\tsphinx\n",
  "scripts/check.sh": "#!/bin/sh\n# make docs\ngrep -q x out.txt\n",
  "verify.py": "print(1)",
  "test.js": "assert(add(1, 2) === 3)",
  "a.test.js": "it('a', f)",
  "out.txt": "x",
  "bin/app": "\x7fELF\0",
};

const script = (name: string) => `package.json script "${name}"`;
const target = (name: string) => `Makefile target "${name}"`;
const NPM_TEST = ["pretest", "lint", "test"].map(script);
const MAKE_CHECK = ["check", "style", "unit"].map(target);

const LABELS: [string, string[]][] = [
  ["npm test", NPM_TEST],
  ["CI=1 timeout 60 npm run --silent test -- --bail 2>&1 | tail", NPM_TEST],
  ["yarn lint && pnpm run loop", [script("lint"), script("loop")]],
  ["bun run lint", [script("lint")]],
  ["bun test", []],
  ["npm run ci", [script("ci"), script("check:all"), "scripts/check.sh"]],
  ["cd web && npm t", ['web/package.json script "test"']],
  ["npm --prefix=web test", ['web/package.json script "test"']],
  ["(cd web && npm test) && npm run lint", ['web/package.json script "test"', script("lint")]],
  ["deno task b", ['deno.jsonc task "b"', 'deno.jsonc task "a"']],
  ["make", MAKE_CHECK],
  ["make -j 4 check V=1", MAKE_CHECK],
  ["bash -euo pipefail scripts/check.sh out.txt", ["scripts/check.sh"]],
  ["sh -c 'npm run lint'", [script("lint")]],
  ["uv run python3 verify.py out.txt", ["verify.py"]],
  ["node test.js", ["test.js"]],
  ["grep -q x out.txt && test -f verify.py; cat scripts/check.sh > ./out.txt", []],
  ["node --test a.test.js && npx jest a.test.js && python -m pytest verify.py && node a.test.js", []],
  ["echo 'npm test'", []],
  ["./bin/app; ./missing.sh; npm run missing; npm; deno task; make missing; 'unclosed", []],
];

for (const [command, labels] of LABELS) {
  Deno.test(`what defines \`${command}\``, () => {
    assert.deepEqual(Object.keys(checkDefinition(command, (path) => FILES[path]).texts), labels);
  });
}

Deno.test("a definition holds its own text, with the Make variables that it uses and no others", () => {
  assert.deepEqual(checkDefinition("npm run lint && make unit", (path) => FILES[path]).texts, {
    [script("lint")]: "eslint .",
    [target("unit")]: "unit:\n$(RUN)\nRUN = $(PY) -m pytest\nPY := python",
  });
});
