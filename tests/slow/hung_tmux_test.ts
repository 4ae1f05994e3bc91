import assert from "node:assert/strict";
import { sendSignal } from "../../lib/system/process_tree.ts";
import { scenario } from "../support/project.ts";
import { tick } from "../support/scripted_agent.ts";
import { Terminal } from "../support/terminal.ts";
import { innerTmux } from "../support/tmux_server.ts";

scenario("--monitor does without a tmux server that is stopped", async (project) => {
  project.task(undefined, "a");
  project.claude([tick()]);
  const terminal = new Terminal(project, { columns: 180, rows: 50 });
  const server = Number(innerTmux(project, "new-session", "-d", "-P", "-F", "#{pid}", "sleep 600"));
  assert.ok(server > 1);
  sendSignal(server, "SIGSTOP");
  project.defer(() => sendSignal(server, "SIGCONT"));
  terminal.ralph("--monitor");
  await terminal.shows(/its server did not answer in 5s[^]*exit=0/);
  assert.equal(project.launches, 1);
});
