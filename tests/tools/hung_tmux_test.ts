import assert from "node:assert/strict";
import { sendSignal } from "../../lib/system/process_tree.ts";
import { scenario } from "../support/sandbox.ts";
import { tick } from "../support/scripted_agent.ts";
import { Terminal } from "../support/terminal.ts";
import { innerTmux } from "../support/tmux_server.ts";

scenario("--monitor does without a tmux server that is stopped", async (box) => {
  box.task(undefined, "a");
  box.claude([tick()]);
  const terminal = new Terminal(box, { columns: 180, rows: 50 });
  const server = Number(innerTmux(box, "new-session", "-d", "-P", "-F", "#{pid}", "sleep 600"));
  assert.ok(server > 1);
  sendSignal(server, "SIGSTOP");
  box.defer(() => sendSignal(server, "SIGCONT"));
  terminal.ralph("--monitor");
  await terminal.shows(/its server did not answer in 5s[^]*exit=0/);
  assert.equal(box.launches, 1);
});
