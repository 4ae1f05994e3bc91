import assert from "node:assert/strict";
import { parsePs } from "../../lib/system/process_table.ts";

Deno.test("the process list of a system without /proc is read with its marks, and without zombies", () => {
  const output = [
    "    1     0     1 Ss   /sbin/launchd",
    "  812     1   812 S+   sleep 600 HOME=/Users/a RALPH_PROCESS_MARK=7340033 TERM=xterm",
    "  813   812   812 Z    (sh)",
  ];
  assert.deepEqual(parsePs(output.join("\n")), [
    { pid: 1, parent: 0, group: 1, marks: [] },
    { pid: 812, parent: 1, group: 812, marks: [7340033] },
  ]);
});
