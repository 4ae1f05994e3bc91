import assert from "node:assert/strict";
import { boxes, isRunning, scenario } from "../support/sandbox.ts";
import { reach, reportShell, tick, waitFor } from "../support/scripted_agent.ts";
import { Terminal } from "../support/terminal.ts";
import { until } from "../support/until.ts";

const TASK = ".ralph/api.md";

scenario("a detached loop outlives its terminal, and the monitor shows it", async (box) => {
  box.commit({ [TASK]: boxes("Write the parser") });
  box.claude([reportShell("ls"), reach("working"), waitFor("go"), tick(TASK)]);
  const first = new Terminal(box);
  first.ralph("start", "api", "--detach");
  await first.shows(/in the background[^]*exit=0/);
  const shell = Number(first.tmux("display-message", "-p", "#{pane_pid}"));
  first.tmux("kill-server");
  await until(() => !isRunning(shell));

  const second = new Terminal(box);
  second.ralph("monitor");
  await second.shows(/api[^]*Write the parser/);
  box.release("go");
  await until(async () => (await box.status()).status === "completed");
});

scenario("start --monitor runs the loop beside the dashboard", async (box) => {
  box.commit({ [TASK]: boxes("Write the parser") });
  box.claude([waitFor("go"), tick(TASK)]);
  await box.ralph(2, ["start", "api", "--monitor", "--detach"]);
  const terminal = new Terminal(box, { columns: 160 });
  terminal.ralph("start", "api", "--monitor");
  await terminal.shows(/Loop +api +│/);
  box.release("go");
  await until(async () => (await box.status()).status === "completed");
});

scenario("nuke asks on a terminal", async (box) => {
  box.write({ [TASK]: boxes("Alpha") });
  for (const [answer, code] of [["n", 1], ["y", 0]] as const) {
    assert.ok(box.exists(TASK));
    const terminal = new Terminal(box, { env: { TERM: "dumb" } });
    terminal.ralph("nuke");
    await terminal.shows(/api\.md[^]*Delete all of that/);
    terminal.type(answer);
    await terminal.shows(new RegExp(`exit=${code}`));
  }
  assert.ok(!box.exists(".ralph"));
});
