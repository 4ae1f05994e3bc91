import assert from "node:assert/strict";
import { UsersLines } from "../../../lib/core/text/users_lines.ts";

const OLD = "def old(): pass\n";
const MINE = "def mine():\n  return a_long_idea()\n";

// What the user added to m.py, what m.py holds now, what the agent wrote to another file, and whether that is the user's.
const CASES: [string, string, string | undefined, string, boolean][] = [
  ["a move", "x = 1\n", undefined, `${OLD}x = 1\nmore\n`, true],
  ["a copy", MINE, OLD + MINE, `${OLD}${MINE}more\n`, true],
  ["a function that is taken out", MINE, `${OLD}import util\n`, MINE, true],
  [
    "a line that both files need",
    "import collections.abc as abc\n",
    `${OLD}import collections.abc as abc\n`,
    "import collections.abc as abc\n",
    false,
  ],
  ["a short line, after a stash", "import sys\n", OLD, "import sys\nother\n", false],
  ["the committed lines alone", MINE, undefined, OLD, false],
];

for (const [name, added, now, text, isUsers] of CASES) {
  Deno.test(`${name} is ${isUsers ? "" : "not "}the user's text`, () => {
    const lines = new UsersLines(() => now);
    lines.add({ path: "m.py", text: OLD + added, committed: OLD });
    assert.deepEqual(lines.findIn([{ path: "n.py", text, committed: "" }]), isUsers ? ["n.py"] : []);
  });
}
