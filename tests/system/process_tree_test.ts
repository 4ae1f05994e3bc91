import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { countForks } from "../../lib/system/process_table.ts";
import { nextMark, ProcessTree, sendSignal } from "../../lib/system/process_tree.ts";
import { isRunning } from "../support/project.ts";

Deno.test("a descendant with no mark and a group of its own is ended, if it was seen before its parent exited", async () => {
  const forks = countForks();
  // With job control, bash gives each job a process group.
  const leader = spawn("bash", ["-c", "set -m; sleep 600 > /dev/null & echo $!; read -r line"], {
    detached: true,
    stdio: ["pipe", "pipe", "ignore"],
  });
  const orphan = Number(await once(leader.stdout, "data"));
  try {
    const tree = new ProcessTree({ pid: leader.pid!, forks }, nextMark());
    tree.follow();
    leader.stdin.end();
    await once(leader, "close");
    assert.ok(isRunning(orphan));
    await tree.end(1000);
    assert.ok(!isRunning(orphan));
  } finally {
    if (isRunning(orphan)) sendSignal(orphan, "SIGKILL");
  }
});
