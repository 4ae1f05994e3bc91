import assert from "node:assert/strict";
import { boxes, isRunning, scenario } from "../support/project.ts";
import { reach, reportShell, tick, waitFor } from "../support/scripted_agent.ts";
import { Terminal } from "../support/terminal.ts";
import { until } from "../support/until.ts";

const TASK = ".ralph/api.md";

scenario("a detached loop outlives its terminal, and the monitor shows it", async (project) => {
  project.commit({ [TASK]: boxes("Write the parser") });
  project.claude([reportShell("ls"), reach("working"), waitFor("go"), tick(TASK)]);
  const first = new Terminal(project);
  first.ralph("start", "api", "--detach");
  await first.shows(/in the background[^]*exit=0/);
  const shell = Number(first.tmux("display-message", "-p", "#{pane_pid}"));
  first.tmux("kill-server");
  await until(() => !isRunning(shell));

  const second = new Terminal(project);
  second.ralph("monitor");
  await second.shows(/api[^]*Write the parser/);
  project.release("go");
  await until(async () => (await project.status()).status === "completed");
});

scenario("start --monitor runs the loop beside the dashboard", async (project) => {
  project.commit({ [TASK]: boxes("Write the parser") });
  project.claude([waitFor("go"), tick(TASK)]);
  await project.ralph(2, ["start", "api", "--monitor", "--detach"]);
  const terminal = new Terminal(project, { columns: 160 });
  terminal.ralph("start", "api", "--monitor");
  await terminal.shows(/Loop +api +│/);
  project.release("go");
  await until(async () => (await project.status()).status === "completed");
});

scenario("nuke asks on a terminal", async (project) => {
  project.write({ [TASK]: boxes("Alpha") });
  for (const [answer, code] of [["n", 1], ["y", 0]] as const) {
    assert.ok(project.exists(TASK));
    const terminal = new Terminal(project, { env: { TERM: "dumb" } });
    terminal.ralph("nuke");
    await terminal.shows(/api\.md[^]*Delete all of that/);
    terminal.type(answer);
    await terminal.shows(new RegExp(`exit=${code}`));
  }
  assert.ok(!project.exists(".ralph"));
});
