import assert from "node:assert/strict";
import { lockHolder } from "../../lib/system/lock.ts";
import { isRunning, RALPH, scenario } from "../support/project.ts";
import { commit, context, reach, reportShell, say, tick, usageLimit, waitFor } from "../support/scripted_agent.ts";
import { Terminal } from "../support/terminal.ts";
import { until } from "../support/until.ts";

for (const TERM of ["xterm-256color", "dumb"]) {
  scenario(`run asks its questions on a ${TERM} terminal, and tries one iteration first`, async (project) => {
    project.task("true", "First thing", "Second thing");
    project.claude([tick(), commit]);
    const terminal = new Terminal(project, { env: { TERM }, rows: 100 });
    terminal.ralph("run");
    const answers: [RegExp, string][] = [
      [/Which agent/, ""],
      [/Which model/, "haiku"],
      [/how many iterations/, "7"],
      [/which branch/, "my trial"],
      [/not allow that name[^]*which branch/, "trial"],
      [/pull request/, ""],
      [/How many agents/, ""],
    ];
    for (const [question, answer] of answers) {
      await terminal.shows(question);
      terminal.type(answer);
    }
    await terminal.shows(/trial iteration/);
    if (TERM === "dumb") terminal.type("y");
    else terminal.press("y");
    await terminal.shows(/Go on with the full loop/);
    assert.equal(project.launches, 1);
    terminal.type("");
    assert.match(await terminal.shows(/exit=\d/), /7 iterations[^]*exit=0/);
    assert.ok(project.args(2).includes("--model=haiku"));
    assert.equal(project.git("branch", "--show-current"), "trial");
  });
}

scenario("loop asks before it starts, unless -y is given", async (project) => {
  project.task(undefined, "First thing");
  project.claude([tick()]);
  const terminal = new Terminal(project);
  terminal.ralph("loop");
  await terminal.shows(/Start the loop/);
  terminal.press("n");
  await terminal.shows(/exit=1/);
  assert.equal(project.launches, 0);
  terminal.ralph("loop", "-y");
  await terminal.shows(/exit=0/);
});

scenario("a terminal shows activity over one live line, which is plain under NO_COLOR", async (project) => {
  project.task(undefined, "First thing");
  project.claude([context(12_000), reportShell("npm test"), waitFor("never")]);
  const terminal = new Terminal(project);
  terminal.ralph();
  const screen = await terminal.shows(
    /SHELL npm test → exit 0\n. 0\/1 boxes · context 12k\/80k · cost unknown · [1-9]\d*s/,
  );
  assert.equal(screen.match(/boxes ·/g)?.length, 1);
  assert.ok(terminal.tmux("capture-pane", "-pe").includes("\x1b["));
  terminal.press("C-c");
  await terminal.shows(/Interrupted: by Ctrl-C/);

  const plain = new Terminal(project, { env: { NO_COLOR: "1" } });
  plain.ralph();
  await plain.shows(/SHELL npm test/);
  assert.ok(!plain.tmux("capture-pane", "-pe").includes("\x1b["));
});

scenario("the limit question is asked again after a wrong answer, and a wait counts down", async (project) => {
  project.task(undefined, "First thing");
  project.claude([usageLimit()]);
  const terminal = new Terminal(project);
  terminal.ralph();
  await terminal.shows(/Type 1 or 2/);
  terminal.type("3");
  await terminal.shows(/Type 1 or 2[^]*Type 1 or 2/);
  terminal.type("1");
  await terminal.shows(/usage limit: 59m \d+s left/);
});

scenario("Ctrl-Z suspends the agent too, and in the background no question is asked", async (project) => {
  project.task(undefined, "First thing");
  project.claude([reach("ready"), waitFor("go"), usageLimit(Math.round(Date.now() / 1000) + 72 * 3600)]);
  const terminal = new Terminal(project, { rows: 80 });
  terminal.type(RALPH);
  const pid = await project.reached("ready");
  terminal.press("C-z");
  await terminal.shows(/Stopped/);
  await until(() => /^State:\s+T/m.test(project.read(`/proc/${pid}/status`)));
  terminal.type("bg");
  project.release("go");
  assert.doesNotMatch(await terminal.shows(/Usage limit reached/), /Type 1 or 2/);
});

scenario("on a narrow terminal, the banner and doctor break their lines between words", async (project) => {
  project.task("true", "One");
  project.claude([":"]);
  const terminal = new Terminal(project, { columns: 50, rows: 100 });
  terminal.ralph("doctor");
  await terminal.shows(/Install it if you want\n {15}--pr\.[^]*exit=0/);
  terminal.ralph("loop");
  await terminal.shows(/21 iterations, 1h each, 100 calls\n {15}an hour/);
});

scenario("plan asks the planner's question at once, and has the plan changed to fit the answer", async (project) => {
  project.commit();
  const writes = (box: string) => `echo '- [ ] ${box}' >> RALPH_TASK.md`;
  project.claude(
    [writes("Which port? <!-- id: port --> <!-- human -->"), writes("Listen <!-- id: a --> <!-- needs: port -->")],
    // It loses the question, too.
    ["rm RALPH_TASK.md", writes("Listen on 81 <!-- id: a -->")],
  );
  const terminal = new Terminal(project, { rows: 100 });
  terminal.ralph("plan", "a server");
  await terminal.shows(/Which port\?[^]*Your answer/);
  terminal.type("81");
  assert.match(await terminal.shows(/exit=\d/), /Listen on 81[^]*exit=0/);
  assert.match(project.prompt(2), /Which port\? Answer: 81/);
  assert.match(
    project.read("RALPH_TASK.md"),
    /- \[x\] Which port\? <!-- id: port --> <!-- human -->\n {2}Answer: 81\n$/,
  );
});

scenario("plan ends when its terminal is closed at a question", async (project) => {
  project.commit();
  project.claude(["echo '- [ ] Listen <!-- id: a -->' > RALPH_TASK.md", say("<ralph>QUESTION: Which port?</ralph>")]);
  const terminal = new Terminal(project, { rows: 100 });
  terminal.ralph("plan", "a server");
  await terminal.shows(/Your answer/);
  const { pid } = lockHolder(project.path(".git/ralph/root/run.lock"))!;
  terminal.tmux("kill-server");
  await until(() => !isRunning(pid));
});

scenario("the question at a usage limit is on the dashboard, and is notified", async (project) => {
  project.task(undefined, "First thing");
  project.claude([usageLimit(Math.round(Date.now() / 1000) + 3600)]);
  const terminal = new Terminal(project);
  terminal.ralph("--notify", 'cat >> "$HOME/told"');
  await terminal.shows(/Type 1 or 2/);
  await until(() => project.peek(`${project.home}/told`).includes("needs an answer"));
  await until(() => project.read(".ralph/status.json").includes("needs an answer"));
  assert.match((await project.ralph(0, ["monitor"])).stdout, /NEEDS AN ANSWER/);
  terminal.type("2");
  await terminal.shows(/exit=1/);
});
