import assert from "node:assert/strict";
import fs from "node:fs";
import process from "node:process";
import { boxes, isRunning, RALPH, scenario, taskText, type TestProject } from "../support/project.ts";
import { change, commit, edit, hang, reach, reportShell, tick, tickAll, waitFor } from "../support/scripted_agent.ts";
import { until } from "../support/until.ts";

const TASK = ".ralph/api.md";
const state = (project: TestProject) => project.json(".ralph/api.state.json");

scenario("a new name gets a template, which is not work until it is filled in", async (project) => {
  project.claude([tickAll(TASK)]);
  await project.ralph(1, ["start", "api", "--dry-run"]);
  assert.ok(!project.exists(".ralph"));
  assert.match((await project.ralph(1, ["start", "api"])).stderr, /Created \.ralph\/api\.md/);
  assert.match(project.read(TASK), /## Goals[^]*## Checklist[^]*## Notes/);
  assert.match((await project.ralph(1, ["start", "api"])).stderr, /edit \.ralph\/api\.md first/);

  project.write({ [TASK]: taskText("true", "Add the route") });
  assert.match((await project.ralph(0, ["start", "api", "--dry-run"])).stdout, /iteration 1 of the loop "api"/);
  assert.ok(project.launches === 0 && !project.exists(".ralph/api.state.json"));
  const { stdout, lastLine } = await project.ralph(0, ["start", "api"]);
  assert.match(stdout, /51 iterations, 1h each/);
  assert.match(lastLine, /^Done: 1 box/);
  const { startedAt, completedAt, ...rest } = state(project);
  assert.ok(Date.parse(startedAt) <= Date.parse(completedAt));
  assert.partialDeepStrictEqual(rest, {
    name: "api",
    taskFile: TASK,
    iteration: 1,
    maxIterations: 51,
    itemsPerIteration: 0,
    reflectEvery: 0,
    active: false,
    status: "completed",
  });
  assert.match((await project.ralph(1, ["resume", "api"])).stderr, /is completed/);
  assert.match((await project.ralph(0, ["status"])).stdout, /Named loops\n +api +completed, 1\/1 done, iteration 1/);
});

scenario("the cap pauses, and resume keeps the count, the pacing and the reflection", async (project) => {
  project.commit({ [TASK]: boxes("Alpha", "Bravo", "Charlie", "Delta", "Echo") });
  project.claude([tick(TASK)]);
  await project.ralph("max_iterations", [
    "start",
    "api",
    "-n",
    "2",
    "--items-per-iteration",
    "2",
    "--reflect-every",
    "2",
  ]);
  assert.partialDeepStrictEqual(state(project), { status: "paused", active: false, iteration: 2 });
  assert.match(project.prompt(1), /2 boxes and no more.*\n.*Alpha\n.*Bravo\n\n/);

  await project.ralph("max_iterations", ["resume", "api"]);
  assert.equal(project.launches, 4);
  assert.match(project.prompt(3), /in `\.ralph\/api\.md`, under a new heading `## Reflection, iteration 3`[^]*2 boxes/);
  for (const launch of [1, 2, 4]) assert.doesNotMatch(project.prompt(launch), /Reflect/);

  await project.ralph(0, ["resume", "api", "--reflect-every", "0", "--items-per-iteration", "0"]);
  assert.doesNotMatch(project.prompt(5), /Reflect|boxes and no more/);
  assert.ok(!project.args(5).some((arg) => arg.startsWith("--resume")));
  assert.doesNotMatch(project.git("status", "--porcelain"), /state\.json/);
});

scenario("resume keeps the check and the limits that flags gave, and rereads the other settings", async (project) => {
  project.commit({ [TASK]: boxes("Alpha"), ".ralph/config.json": '{"max_iterations": 1}' });
  project.claude([tick(TASK), edit(".ralph/api.state.json", "s/test -e never/true/")], [change]);
  await project.ralph("max_iterations", [
    "start",
    "api",
    "--check",
    "test -e never",
    "--max-cost",
    "5",
    "--model",
    "first",
  ]);
  project.write({ ".ralph/config.json": '{"max_iterations": 2}' });
  const { stdout } = await project.ralph("max_iterations", ["resume", "api"]);
  assert.match(stdout, /Caps +2 iterations, 1h each, \$5[^]*Kept +'--check=test -e never' '?--max-cost=5/);
  assert.equal(project.launches, 3);
  assert.ok(!project.args(2).includes("--model=first"));
  assert.match((await project.ralph(0, ["resume", "api", "--no-check"])).lastLine, /not verified/);
  assert.deepEqual(state(project).flags, { maxCost: "5" });
});

scenario("resume stays on the branch that start was given", async (project) => {
  project.commit();
  project.write({ [TASK]: boxes("Alpha", "Bravo") });
  project.claude([tick(TASK), commit]);
  await project.ralph("max_iterations", ["start", "api", "--branch", "work", "-n", "1"]);
  project.git("switch", "-q", "main");
  assert.match((await project.ralph(1, ["resume", "api"])).stderr, /works on branch work/);
  project.git("merge", "-q", "work");
  await project.ralph(0, ["resume", "api"]);
  assert.equal(project.git("branch", "--show-current"), "work");
});

scenario("the task commands mean the running loop's file, and the last one's if there is no other", async (project) => {
  const next = async (...flags: string[]) => (await project.ralph(0, ["task", "next", ...flags])).stdout;
  project.commit({ [TASK]: boxes("Alpha"), "RALPH_TASK.md": boxes("Other") });
  project.claude([reach("working"), hang]);
  const run = project.start(["start", "api"]);
  const agent = await project.reached("working");
  assert.match(await next(), /Alpha/);
  assert.match(await next("--task", "RALPH_TASK.md"), /Other/);

  run.kill("SIGKILL");
  await until(() => !isRunning(agent));
  assert.match((await project.ralph(0, ["status"])).stdout, /crashed.*`ralph resume api`/);
  assert.match((await project.ralph(0, ["monitor"])).stdout, /is gone.*`ralph resume api`/);
  assert.match(await next(), /Other/);
  fs.rmSync(project.path("RALPH_TASK.md"));
  assert.match(await next(), /Alpha/);
});

scenario("a path names its loop, and a dropped box blocks success", async (project) => {
  project.write({ "docs/My Plan.md": boxes("Write the parser", "Publish the manual"), "My-Plan.md": boxes("Other") });
  project.claude([edit("docs/My Plan.md", "/manual/d"), tickAll("docs/My Plan.md")]);
  const { stdout } = await project.ralph("criteria_dropped", ["start", "docs/My Plan.md"]);
  assert.match(stdout, /`ralph task accept --task 'docs\/My Plan\.md'`[^]*dropped: "Publish the manual"/);
  assert.equal(project.json(".ralph/My-Plan.state.json").taskFile, "docs/My Plan.md");
  assert.match((await project.ralph(1, ["start", "My-Plan.md"])).stderr, /works on docs\/My Plan\.md/);
  await project.ralph(0, ["task", "accept", "--task", "docs/My Plan.md"]);
  await project.ralph(0, ["resume", "My-Plan"]);
});

scenario("a state file that pi left opens as it is", async (project) => {
  const left = { name: "api", taskFile: TASK, iteration: 4, maxIterations: 9, reflectEvery: 4, active: true };
  const text = JSON.stringify({ ...left, lastReflectionAt: 0, startedAt: "2026-01-05T10:00:00.000Z" });
  project.write({ [TASK]: boxes("Alpha"), ".ralph/api.state.json": text });
  project.claude([tick(TASK)]);
  assert.match((await project.ralph(0, ["list"])).stdout, /api +paused, 0\/1 done, iteration 4/);
  assert.equal(project.read(".ralph/api.state.json"), text);
  await project.ralph(0, ["resume", "api"]);
  assert.match(project.prompt(1), /Reflection, iteration 5/);
  assert.partialDeepStrictEqual(state(project), { iteration: 5, maxIterations: 9, lastReflectionAt: 0 });
  assert.equal(state(project).startedAt, "2026-01-05T10:00:00.000Z");
});

scenario("a corrupt state file is set aside", async (project) => {
  project.write({ [TASK]: boxes("Alpha"), ".ralph/api.state.json": '{"name": "ap' });
  project.claude([tick(TASK)]);
  assert.match((await project.ralph(0, ["list"])).stdout, /api +its state file cannot be read/);
  assert.match((await project.ralph(1, ["resume", "api"])).stderr, /cannot be read\. `ralph start api`/);
  assert.match((await project.ralph(0, ["start", "api"])).stderr, /set aside/);
});

scenario("names that are reserved or would leave .ralph/ are refused, and nothing is written", async (project) => {
  project.write({ ".ralph/guardrails.md": boxes("A lesson") });
  project.claude([]);
  const files = () => fs.readdirSync(project.root, { recursive: true }).sort();
  const before = files();
  for (const name of ["guardrails", "Progress", "TODO", "fix_plan", "archive", ".ralph/guardrails.md"]) {
    assert.match((await project.ralph(2, ["start", name])).stderr, /is reserved/);
  }
  for (const name of ["..", "", "a b", "$(touch x)", "x".repeat(300)]) {
    assert.match((await project.ralph(2, ["start", name])).stderr, /cannot name a loop/);
  }
  for (const path of ["../../x", "../x.md"]) assert.match((await project.ralph(1, ["start", path])).stderr, /no file/);
  assert.deepEqual(files(), before);
});

scenario(
  "while a loop is active, it is not started twice, nothing is deleted, and ralph-stop ends it",
  async (project) => {
    project.write({ [TASK]: boxes("Alpha") });
    const fromInside = ["start api", "cancel api", "nuke --yes", "ralph-stop"].map((words) =>
      `${RALPH} ${words} >> "$AGENT/said" 2>&1`
    );
    project.claude([...fromInside, reach("working"), hang]);
    const run = project.start(["start", "api"]);
    const agent = await project.reached("working");
    assert.match(
      project.read(`${project.agentDir}/said`),
      /already active.*\n(.*An agent that ralph started cannot.*\n){3}$/,
    );
    assert.partialDeepStrictEqual(state(project), { status: "active", active: true, iteration: 1 });
    assert.match((await project.ralph(0, ["list"])).stdout, /api +active/);
    assert.match((await project.ralph(1, ["resume", "api"])).stderr, /"api" is already active/);
    for (const args of [["nuke", "--yes"], ["cancel", "api"], ["archive", "api"], ["clean"]]) {
      assert.match((await project.ralph(1, args)).stderr, new RegExp(`pid ${run.pid}`));
    }

    fs.symlinkSync(RALPH, `${project.bin}/ralph-stop`);
    assert.match((await project.spawn([`${project.bin}/ralph-stop`]).finished).stdout, /Ended "api" at iteration 1/);
    await run.finished;
    assert.ok(!isRunning(agent));
    assert.equal(state(project).status, "completed");
    assert.match((await project.ralph(1, ["ralph-stop"])).stderr, /No loop is running/);
  },
);

scenario("ralph stop pauses a loop after its iteration, and a deleted .ralph/ is put back", async (project) => {
  project.commit({ [TASK]: boxes("Alpha", "Bravo") });
  project.claude([reach("working"), waitFor("go"), change, "rm -rf .ralph"], [tickAll(TASK)]);
  const run = project.start(["start", "api"]);
  await project.reached("working");
  await project.ralph(0, ["stop", "api"]);
  project.release("go");
  assert.partialDeepStrictEqual(await run.finished, { code: 0, lastLine: "Paused on request." });
  assert.partialDeepStrictEqual(state(project), { status: "paused", iteration: 1 });
  assert.match((await project.ralph(1, ["stop", "api"])).stderr, /"api" is not running/);
  assert.match((await project.ralph(0, ["resume", "api"])).stdout, /Loop +api, 1 iteration so far/);
});

scenario("--detach returns while the loop goes on, with the same flags", async (project) => {
  project.write({ [TASK]: taskText("false", "Alpha") });
  project.claude([reportShell("ls"), waitFor("go"), change, tick(TASK)]);
  const { lastLine } = await project.ralph(0, ["start", "api", "--detach", "--model", "two words", "--no-check"]);
  const { pid, status } = await project.status();
  project.defer(() => isRunning(pid) && process.kill(pid, "SIGKILL"));
  assert.equal(status, "running");
  assert.match(lastLine, new RegExp(`in the background \\(pid ${pid}\\)`));
  project.release("go");
  await until(() => !isRunning(pid));
  assert.ok(project.args(1).includes("--model=two words"));
  assert.equal(state(project).status, "completed");
});

scenario("--detach tells the caller of a start that fails", async (project) => {
  project.commit({ [TASK]: boxes("Alpha") });
  assert.match((await project.ralph(1, ["start", "api", "--detach"])).stderr, /No coding agent/);
  const missing = await project.ralph(1, ["start", "api", "--detach", "--agent-command", "no-such-agent"]);
  assert.match(missing.lastLine, /cannot start: .*no-such-agent/);
  project.claude([]);
  // A branch cannot have the name of a folder of branches, which only the switch finds out.
  project.git("branch", "work/old");
  const { stderr } = await project.ralph(1, ["start", "api", "--detach", "--branch", "work"]);
  assert.match(stderr, /did not start in the background[^]*work/);
});

scenario("the status does not give one task the verdict or the boxes of another", async (project) => {
  project.commit({ [TASK]: taskText("true", "Alpha"), "RALPH_TASK.md": boxes("Other", "Another") });
  project.claude([tickAll(TASK)]);
  await project.ralph(0, ["start", "api"]);
  const { stdout } = await project.ralph(0, ["status"]);
  assert.match(stdout, /Task +RALPH_TASK\.md: 0\/2 done[^]*Last run +\.ralph\/api\.md: completed\. Done: 1 box/);
  assert.doesNotMatch(stdout, /^State/m);

  fs.appendFileSync(project.path(TASK), "\nA note.\n");
  fs.utimesSync(project.path(TASK), new Date(), new Date(Date.now() + 60_000));
  assert.partialDeepStrictEqual(await project.status(), { status: "completed", tasks: { done: 1, total: 1 } });
});
