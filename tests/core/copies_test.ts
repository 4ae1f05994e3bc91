import assert from "node:assert/strict";
import { failingEnds } from "../../lib/core/checks/failing_code.ts";
import { pathMover, pathsInEnvFile } from "../../lib/core/text/moved_paths.ts";

const move = pathMover(new Map([["/home/a/app", "/copy"], ["/home/a/app/.trees/1", "/home/a/app/.trees/1"]]));

const MOVED = [
  ["/home/a/app", "/copy"],
  ["#!/home/a/app/.venv/bin/python", "#!/copy/.venv/bin/python"],
  ["PATH=/bin:/home/a/app/bin:/home/a/app", "PATH=/bin:/copy/bin:/copy"],
  ['{"url":"file:///home/a/app"}', '{"url":"file:///copy"}'],
  ["sqlite:////home/a/app/db", "sqlite:////copy/db"],
  ["cc -I/home/a/app/include -isystem/home/a/app", "cc -I/copy/include -isystem/copy"],
];
const UNMOVED = ["/home/a/app2", "/home/a/app.old", "/home/a/app-b", "/mnt/home/a/app", "/home/a/app/.trees/1/src"];

for (const [text, moved] of [...MOVED, ...UNMOVED.map((text) => [text, text])]) {
  Deno.test(`in a copy, ${text} is ${moved}`, () => assert.equal(move(text), moved));
}

Deno.test("a .env file's paths are found, and its addresses are not", () => {
  const text = 'A=/data/a/\nexport B="/data/b"\nC=sqlite:////data/c.db?mode=rw\nD=https://host/d\n# E=/data/e\nF=./f\n';
  assert.deepEqual(pathsInEnvFile(text), ["/data/a", "/data/b", "/data/c.db"]);
});

const MADE_TO_FAIL: [string, string[], string[]][] = [
  ["code, and not its tests", ["a.py", "tests/test_a.py", "b.go", "b_test.go", "README.md"], ["a.py", "b.go"]],
  ["not what starts the tests", ["a.ts", "jest.config.js", "scripts/test.js", "run.js", "a.d.ts"], ["a.ts"]],
  ["nothing where most code is in another language", ["A.java", "B.java", "site/menu.js"], []],
];

for (const [name, paths, expected] of MADE_TO_FAIL) {
  Deno.test(`made to fail: ${name}`, () => assert.deepEqual([...failingEnds(paths, "node run.js").keys()], expected));
}
