import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";
import { shellQuote } from "../../lib/core/text/plain_text.ts";
import { finishJob, jobAgent } from "../support/jobs.ts";
import { isRunning, RALPH, scenario, taskText, type TestProject } from "../support/project.ts";
import { hang, reach, say, tick, usageLimit, waitFor } from "../support/scripted_agent.ts";
import { doOne, loopWith, scripted } from "../support/scripts.ts";
import { hear } from "../support/steering.ts";
import { Terminal } from "../support/terminal.ts";
import { innerTmux } from "../support/tmux_server.ts";
import { until } from "../support/until.ts";

const openTerminal = (project: TestProject, env = {}) => new Terminal(project, { columns: 180, rows: 50, env });

const panes = (project: TestProject) =>
  innerTmux(project, "list-panes", "-a", "-F", "#{@ralph}").match(/^[a-z]+/gm) ?? [];

scenario(
  "--monitor opens two panes that keep every flag and variable; it detaches, attaches and ends",
  async (project) => {
    const dir = join(project.dir, `it's "a" #{dir} $(x);`);
    project.commit({ [join(dir, "RALPH_TASK.md")]: taskText("true", "One", "Two") });
    project.claude([`env > "$AGENT/env"`, say("hello"), hear, tick(), waitFor("go")]);
    const terminal = openTerminal(project);
    // The user's server is up already, with other numbering, other variables and a PATH without git.
    const settings = ["base-index 3", "pane-base-index 7", "exit-empty off", "destroy-unattached on"];
    project.write({ [join(project.home, ".tmux.conf")]: settings.map((setting) => `set -g ${setting}\n`).join("") });
    innerTmux(project, "start-server");
    innerTmux(project, "set-environment", "-g", "RALPH_MAX_COST", "99");
    innerTmux(project, "set-environment", "-g", "PATH", "/nowhere");
    const secret = `secret-${crypto.randomUUID()}`;
    terminal.type(`export API_KEY=${secret}; cd ${shellQuote(dir)}`);
    terminal.ralph("--monitor", "--model", `it's "x";`, "--timeout", "30");

    await terminal.shows(/RUNNING[^]*SAY {4}hello/);
    assert.match(terminal.screen(), /30m each/);
    assert.deepEqual(panes(project), ["loop", "dashboard"]);
    assert.ok(project.args(1).includes(`--model=it's "x";`));
    const env = project.read(`${project.agentDir}/env`);
    assert.ok(env.includes(`API_KEY=${secret}`) && !env.includes("RALPH_MAX_COST"));
    assert.ok(!execFileSync("ps", ["-axww", "-o", "args"], { encoding: "utf8" }).includes(secret));
    assert.ok(!innerTmux(project, "list-panes", "-a", "-F", "#{pane_start_command}").includes(secret));
    assert.deepEqual(fs.readdirSync(project.root).filter((name) => name.startsWith("ralph-pane")), []);

    terminal.press("C-b", "d");
    await terminal.shows(/The loop goes on[^]*exit=0/);
    terminal.ralph("--monitor");
    await terminal.shows(/RUNNING/);
    assert.deepEqual([panes(project), project.launches], [["loop", "dashboard"], 1]);

    terminal.press("C-b", "o", "s");
    await terminal.shows(/Steer:/);
    terminal.type("use tabs");
    await terminal.shows(/▶ Two/);
    assert.match(project.read(`${project.agentDir}/messages`), /use tabs/);
    terminal.press("p");
    await terminal.shows(/Pausing after/);
    project.release("go");
    await terminal.shows(/Paused on request[^]*Press q to close/);
    terminal.press("C-b", "o", "q");
    await terminal.shows(/Paused on request\.\nexit=0/);
    assert.deepEqual(panes(project), []);
  },
);

scenario("loop asks once, the limit is answered in the loop's pane, and the exit code comes back", async (project) => {
  project.task("true", "One");
  project.claude([usageLimit()], [tick()]);
  const terminal = openTerminal(project);
  terminal.ralph("loop", "--monitor");
  await terminal.shows(/Start the loop\?/);
  terminal.press("Enter");
  await terminal.shows(/Type 1 or 2/);
  terminal.type("2");
  await terminal.shows(/Usage limit reached[^]*Press q to close/);
  terminal.press("C-b", "d");
  await terminal.shows(/Usage limit reached[^]*exit=1/);

  // The next run takes the place of that summary.
  terminal.ralph("--monitor");
  await terminal.shows(/Done: 1 box[^]*Press q to close/);
  await until(() => panes(project).join() === "summary,dashboard");
});

scenario("the answers to `ralph run` reach the pane, and are not asked for again", async (project) => {
  project.task("true", "One");
  project.claude([tick()]);
  const terminal = openTerminal(project);
  terminal.ralph("run", "--monitor", "--agent=claude", "-n3", "--branch=work", "--no-pr", "--no-parallel");
  await terminal.shows(/Which model/);
  terminal.type("opus");
  await terminal.shows(/trial iteration/);
  terminal.press("Enter");
  await terminal.shows(/Done: 1 box[^]*Press q to close/);
  assert.ok(project.args(1).includes("--model=opus"));
});

scenario("a script takes --monitor too", async (project) => {
  scripted(project, loopWith(), "One");
  project.claude(doOne());
  const terminal = openTerminal(project);
  terminal.ralph("x.ts", "--monitor");
  await terminal.shows(/COMPLETED[^]*Press q to close/);
  terminal.press("q");
  await terminal.shows(/Done[^]*exit=0/);
  assert.equal(project.launches, 1);
});

scenario("killing the session ends the loop and its agent", async (project) => {
  project.task("true", "One");
  project.claude([reach("working"), hang]);
  const terminal = openTerminal(project);
  terminal.ralph("--monitor");
  const agent = await project.reached("working");
  await terminal.shows(/RUNNING/);
  innerTmux(project, "kill-session");
  await terminal.shows(/Interrupted: its terminal was closed[^]*exit=129/);
  assert.ok(!isRunning(agent));
});

scenario("inside tmux it splits the window, once", async (project) => {
  project.task("true", "One", "Two");
  project.claude([tick()]);
  const terminal = openTerminal(project);
  terminal.type("tmux new-session /bin/sh");
  await terminal.shows(/0:sh/);
  terminal.ralph("once", "--monitor");
  await terminal.shows(/One iteration ran[^]*exit=0/);
  await terminal.shows(/STOPPED/);
  terminal.type(`${RALPH} --monitor; echo "again=$?"`);
  await terminal.shows(/COMPLETED[^]*again=0/);
  assert.equal(innerTmux(project, "list-panes", "-a", "-F", "#{session_name}:#{window_index}"), "0:0\n0:0\n");
});

scenario("a loop that runs outside tmux is joined with the dashboard", async (project) => {
  project.task("true", "One");
  project.claude([reach("working"), waitFor("go"), tick()]);
  const loop = project.start();
  await project.reached("working");
  const terminal = openTerminal(project);
  terminal.ralph("--monitor");
  await terminal.shows(/RUNNING/);
  terminal.press("q");
  await terminal.shows(/The loop goes on[^]*exit=0/);
  project.release("go");
  assert.equal((await loop.finished).code, 0);
});

scenario("a plain --monitor comes back to a named loop, and other work is refused", async (project) => {
  project.commit({ ".ralph/api.md": "- [ ] One\n", ".ralph/other.md": "- [ ] Two\n" });
  const agent = project.plainAgent([reach("working"), waitFor("go"), tick(".ralph/api.md")]);
  const terminal = openTerminal(project);
  terminal.ralph("start", "api", "--monitor", ...agent);
  await project.reached("working");
  await terminal.shows(/RUNNING +api/);
  innerTmux(project, "detach-client");
  await terminal.shows(/The loop goes on[^]*exit=0/);
  terminal.ralph("start", "other", "--monitor", ...agent);
  await terminal.shows(/Another ralph[^]*exit=1/);
  terminal.ralph("start", "api", "--monitor", "--max-time", "5h", ...agent);
  await terminal.shows(/RUNNING +api/);
  innerTmux(project, "detach-client");
  await terminal.shows(/keeps the settings that it began with[^]*exit=0/);
  terminal.ralph("--monitor");
  await terminal.shows(/RUNNING +api/);
  project.release("go");
  await terminal.shows(/Press q to close/);
  terminal.press("q");
  await terminal.shows(/Done: 1 box.*\nexit=0/);
  assert.equal(project.launches, 1);
});

scenario("a tmux that fails does not stop the run", async (project) => {
  project.task("true", "One");
  project.claude([tick()]);
  const terminal = openTerminal(project, { TMUX: `${project.root}/gone.sock,1,0`, TMUX_PANE: "%0" });
  terminal.ralph("--monitor");
  await terminal.shows(/tmux split-window failed[^]*Done: 1 box[^]*exit=0/);
});

scenario("the demo runs beside its dashboard, and can be steered", async (project) => {
  const terminal = openTerminal(project);
  terminal.ralph("demo", "--monitor");
  await terminal.shows(/RUNNING +scripted demo[^]*READ {3}test/);
  assert.match(terminal.screen(), /is scripted/);
  terminal.press("C-b", "o", "s");
  await terminal.shows(/Steer:/);
  terminal.type("hurry");
  await terminal.shows(/STEER {2}delivered: hurry/);
  await terminal.shows(/COMPLETED[^]*Press q to close/);
  assert.equal(fs.readdirSync(project.root).filter((name) => name.startsWith("ralph-demo")).length, 1);
});

scenario("--worktree --monitor shows the boxes of the branch that they land on", async (project) => {
  project.task("true", "one", "two");
  jobAgent(project, { two: [[reach("two"), waitFor("go"), ...finishJob]] });
  const terminal = openTerminal(project);
  terminal.ralph("--worktree", "--branch", "night", "--monitor");
  await project.reached("two");
  await terminal.shows(/✓ one[^]*▶ two/);
  project.release("go");
  await terminal.shows(/Branch +night[^]*Done: 2 boxes/);
});
