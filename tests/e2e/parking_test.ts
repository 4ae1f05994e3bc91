import assert from "node:assert/strict";
import { marks, waitForLanding } from "../support/jobs.ts";
import { blocked, boxAgent, finishBox, finishWith, given, promptsFor, withIds } from "../support/night.ts";
import { RALPH, scenario } from "../support/project.ts";
import {
  change,
  commit,
  edit,
  hang,
  reach,
  reportShell,
  say,
  tick,
  tickBox,
  waitFor,
} from "../support/scripted_agent.ts";
import { until } from "../support/until.ts";

const PARALLEL = ["loop", "--parallel"];
const untilAnswered = [`if grep -q "in the vault" "$PROMPT"; then`, ...finishBox, `else ${blocked("no token")}; fi`];

scenario("parkings and answers survive SIGKILL and git clean", async (project) => {
  project.task(undefined, ...withIds("one", "two", "slow"));
  boxAgent(project, {
    one: [[blocked("which port?")]],
    two: [[change, commit, blocked("no token")], untilAnswered],
    slow: [[reach("ready"), hang], finishBox],
  });
  const run = project.start();
  await project.reached("ready");
  await project.ralph(0, ["answer", "two", "in the vault"]);
  run.kill("SIGKILL");
  await run.finished;
  project.git("clean", "-fdxq");

  const { tasks, questions } = await project.status();
  assert.deepEqual([tasks.parked, questions], [1, [{ id: "one", text: "which port?" }]]);
  await project.ralph("needs_person", ["resume"]);
  assert.equal(marks(project), " xx");
  assert.match(promptsFor(project, "one").at(-1)!, /it was blocked: which port\?/);
});

scenario("a fallback tries a stuck box before it is parked, and the first agent gets the next", async (project) => {
  project.task(undefined, ...withIds("stuck", "easy"));
  boxAgent(project, { stuck: [[say("<ralph>GUTTER</ralph>")]] });
  await project.ralph("gutter", ["--fallback", "claude:small"]);
  assert.deepEqual(given(project), ["stuck", "stuck", "easy"]);
  assert.deepEqual([1, 2, 3].map((launch) => project.args(launch).includes("--model=small")), [false, true, false]);
});

scenario("a question stops nothing, and it and a parking are notified with their text", async (project) => {
  project.task("true", ...withIds("a", "b"));
  boxAgent(project, {
    a: [[say("<ralph>QUESTION: I assumed UTC. Right?</ralph>"), ...finishBox]],
    b: [[blocked("no token")]],
  });
  await project.ralph("needs_person", [
    "--notify",
    `cat > "$HOME/told-$$"; cat "$HOME/told-$$" | tr -d '\\n' >> "$HOME/told"`,
  ]);
  const told = project.read(`${project.home}/told`);
  assert.equal(told.match(/"exit_reason": null/g)?.length, 2);
  assert.match(told, /I assumed UTC[^]*no token/);
  assert.deepEqual((await project.status()).questions.map(({ id }: { id: string }) => id), ["b", "a"]);
});

scenario("an agent can neither answer, nor take off a comment, nor tick a person's box", async (project) => {
  project.task("true", ...withIds("a", "b human", "c needs: b"));
  project.program("ralph", `#!/bin/sh\nexec '${RALPH}' "$@"\n`);
  project.claude([
    `ralph answer a yes 2> "$AGENT/refused"`,
    edit("RALPH_TASK.md", "s/<!-- needs: b -->//"),
    tickBox("Build [ab]"),
  ], []);
  assert.match((await project.ralph("criteria_dropped")).lastLine, /Build b.*Build c/);
  assert.match(project.read(`${project.agentDir}/refused`), /Only the user can answer/);
  assert.match(project.prompt(2), /Build c <!-- id: c --> <!-- needs: b -->/);
});

scenario("an unknown id and a cycle are refused with their line, and a near miss is warned of", async (project) => {
  boxAgent(project);
  project.task(undefined, ...withIds("array", "b needs: aray"));
  assert.match((await project.ralph(1)).stderr, /RALPH_TASK\.md.{1,7}4.*needs "aray".*Did you mean "array"/);
  project.task(undefined, ...withIds("a needs: b", "b needs: a"));
  assert.match((await project.ralph(1, PARALLEL)).stderr, /RALPH_TASK\.md.{1,7}3.*a → b → a/);
  assert.equal(project.launches, 0);
  project.task(undefined, ...withIds("a", "b after: a"));
  assert.match((await project.ralph(0)).stderr, /<!-- after: a --> means nothing to ralph/);
});

scenario("a job starts once what it needs has landed, while others still run", async (project) => {
  project.task(undefined, ...withIds("slow", "base", "top needs: base"));
  boxAgent(project, { slow: [[waitForLanding("top.txt"), ...finishBox]], top: [finishWith("cp base.txt top.txt")] });
  await project.ralph(0, PARALLEL);
  assert.equal(project.read("top.txt"), project.read("base.txt"));
});

scenario("a failed job that is run again starts from today's target", async (project) => {
  project.task(undefined, ...withIds("a"));
  boxAgent(project, { a: [[change, `if [ -e schema.sql ]; then`, ...finishBox, `else ${blocked("no schema")}; fi`]] });
  await project.ralph("needs_person", PARALLEL);
  project.commit({ "schema.sql": "" });
  await project.ralph(0, ["resume"]);
  assert.equal(project.read("work.txt"), "1\n2\n");
});

scenario("resume carries on with the last run's flags, and a task file runs detached", async (project) => {
  assert.match((await project.ralph(1, ["resume"])).stderr, /no run to carry on/);
  project.task("true", ...withIds("a", "b", "c"));
  boxAgent(project);
  await project.ralph("max_iterations", ["-n", "1", "--model", "small"]);
  await project.ralph("max_iterations", ["resume"]);
  assert.ok(project.args(2).includes("--model=small"));

  boxAgent(project, { c: [[reportShell("ls"), waitFor("go"), ...finishBox]] });
  assert.match((await project.ralph(0, ["--detach"])).stdout, /running in the background/);
  project.release("go");
  await until(async () => (await project.status()).exit_reason === "plan_complete");
});

scenario("resume carries on a script and a stock loop too", async (project) => {
  project.commit({ ".ralph/TODO.md": "- [ ] One\n- [ ] Two\n- [ ] Three\n" });
  project.claude([change, tick(".ralph/TODO.md")]);
  await project.ralph("max_iterations", ["todo", "-n", "1"]);
  await project.ralph("max_iterations", ["resume"]);
  assert.equal(project.launches, 2);
});

for (const args of [PARALLEL, ["start", "RALPH_TASK.md", "--use-subagents"]]) {
  scenario(`jobs that the user skips or ticks neither wait nor count as work: ${args.join(" ")}`, async (project) => {
    project.task("true", ...withIds("token", "slow", "spare needs: slow", "mine needs: slow"));
    boxAgent(project, { token: [[blocked("no token")]], slow: [[reach("slow"), waitFor("go"), ...finishBox]] });
    const run = project.start(args);
    await project.reached("slow");
    await run.printed(/PARKED "Build token"/);
    for (const edit of ["skip token", "skip spare", "complete mine"]) {
      await project.ralph(0, ["task", ...edit.split(" ")]);
    }
    project.release("go");
    assert.equal((await run.finished).code, 0);

    for (const { jobs } of [await project.status(), await project.report()]) {
      assert.deepEqual(jobs.map(({ state }: { state: string }) => state), ["skipped", "done", "skipped", "done"]);
    }
    assert.doesNotMatch((await project.ralph(0, ["report"])).stdout, /queued|parked/);
  });
}
