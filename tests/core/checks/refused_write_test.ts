import assert from "node:assert/strict";
import { refusedPaths } from "../../../lib/core/checks/refused_write.ts";

const CASES: [string, string[]][] = [
  ["touch: cannot touch '/srv/my data/x': Read-only file system", ["/srv/my data/x"]],
  ["mkdir: cannot create directory ‘../out’: Permission denied", ["../out"]],
  ["/bin/sh: 1: cannot create /srv/x: Permission denied", ["/srv/x"]],
  ["Error: EACCES: permission denied, mkdir '/srv/x'\n    at /app/main.js:1", ["/srv/x"]],
  ["OSError: [Errno 30] Read-only file system: '/srv/x'", ["/srv/x"]],
  ["error: failed to open: /srv/x\n\nCaused by:\n  Permission denied (os error 13)", ["/srv/x"]],
  ["git@example.invalid: Permission denied (publickey).", []],
  ["FAIL /app/a.test.js", []],
];

for (const [output, paths] of CASES) {
  Deno.test(`refused: ${output.split("\n")[0]}`, () => assert.deepEqual(refusedPaths(output), paths));
}
