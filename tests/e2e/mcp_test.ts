import assert from "node:assert/strict";
import { boxes, scenario, taskText, type TestProject } from "../support/project.ts";
import { reportShell, tick, waitFor } from "../support/scripted_agent.ts";
import { until } from "../support/until.ts";
import { connect } from "./mcp_client.ts";

const TASK = ".ralph/api.md";
const THREE = { name: "api", taskContent: boxes("Write the parser", "Add a printer", "Publish the manual") };
const COMPLETE = { message: "<promise>COMPLETE</promise>" };

const state = (project: TestProject) => project.json(".ralph/api.state.json");
const tickOne = (project: TestProject) =>
  project.write({ [TASK]: project.read(TASK).replace("[ ]", "[x]"), "code.txt": project.read(TASK) });

scenario("the calling agent is told to go on until the boxes and the check say done", async (project) => {
  project.commit();
  const { ask, call, refusal } = await connect(project);
  const { tools } = await ask("tools/list", {});
  assert.deepEqual(tools.map(({ name }: { name: string }) => name), ["ralph_start", "ralph_done", "ralph_status"]);
  assert.match(await refusal("ralph_done"), /Call ralph_start first/);
  assert.match(await call("ralph_status"), /No loop has run/);

  const taskContent = taskText("echo not yet; test -e work.txt", "Alpha", "Bravo");
  const first = await call("ralph_start", { name: "api", taskContent, itemsPerIteration: 1, reflectEvery: 2 });
  assert.match(first, /calling `ralph_done`[^]*iteration 1 of[^]*this one box.*Alpha/);
  assert.equal(project.read(TASK), taskContent);
  tickOne(project);
  await project.ralph(0, ["steer", "Mind the tabs"]);
  assert.match(
    await call("ralph_done", COMPLETE),
    /iteration 2 of[^]*Mind the tabs[^]*was rejected[^]*this one box.*Bravo/,
  );
  assert.match(await call("ralph_status"), /api +active, 1\/2 done, iteration 2/);
  assert.match(await refusal("ralph_start", { name: "other", taskContent }), /"api" is already active/);
  tickOne(project);
  assert.match(await call("ralph_done"), /Reflection, iteration 3[^]*the check .* failed[^]*not yet/);
  project.write({ "work.txt": "" });
  assert.match(await call("ralph_done"), /Done: 2 box[^]*do not call ralph_done again/);
  assert.equal(state(project).status, "completed");
  assert.equal((await project.report()).iterations, 3);

  await call("ralph_start", THREE);
  assert.match(project.read(".ralph/archive/api.md"), /\[x\] Bravo/);
});

scenario("the cap pauses a chat's loop, whose task is never overwritten", async (project) => {
  const { call, refusal } = await connect(project);
  await call("ralph_start", { ...THREE, maxIterations: 1 });
  assert.match(await call("ralph_done"), /Out of iterations/);
  assert.match(await call("ralph_done"), /Out of iterations/);
  assert.match(await refusal("ralph_start", { name: "api", taskContent: boxes("Other") }), /never overwritten/);
  assert.equal(project.read(TASK), THREE.taskContent);
  assert.match(await call("ralph_start", { name: "api" }), /iteration 2 of/);
  assert.match(await call("ralph_done", { message: "<ralph>BLOCKED: no key</ralph>" }), /Parked +"[^"]+": no key/);
});

scenario("bad calls are refused, and leave no file", async (project) => {
  project.write({ ".ralph/mine.md": boxes("Mine") });
  const { refusal } = await connect(project);
  const start = (changes: object) => refusal("ralph_start", { ...THREE, ...changes });
  assert.match(await start({ name: "../x" }), /cannot name a loop/);
  assert.match(await start({ name: "Guardrails" }), /reserved/);
  assert.match(await start({ name: "mine" }), /never overwritten/);
  assert.match(await start({ maxIterations: -1 }), /maxIterations/);
  assert.match(await start({ check: "true" }), /check/);
  assert.match(await start({ taskContent: "```\n- [ ] Hidden\n" }), /taskContent, line/);
  assert.match(await start({ taskContent: undefined }), /has no task file/);
  assert.match(await start({ useSubagents: true }), /No coding agent/);
  const inside = await connect(project, { RALPH_WORKING_TREE: project.dir });
  assert.match(await inside.refusal("ralph_start", THREE), /cannot start another loop/);
  assert.ok(!project.exists(TASK) && !project.exists("x.md"));
});

for (const signal of [undefined, "SIGTERM", "SIGKILL"] as const) {
  scenario(
    `after ${signal ?? "its input closes"}, a new server takes the iteration, cap and boxes up`,
    async (project) => {
      project.commit();
      const first = await connect(project);
      await first.call("ralph_start", { ...THREE, maxIterations: 3 });
      tickOne(project);
      await first.call("ralph_done");
      assert.equal(await first.close(signal), signal ? { SIGTERM: 143, SIGKILL: null }[signal] : 0);
      if (signal !== "SIGKILL") {
        assert.equal(state(project).status, "paused");
        assert.ok(!project.exists(".git/ralph/root/run.lock"));
      }

      if (signal !== "SIGTERM") project.git("switch", "-qc", "the-agents");
      project.write({ [TASK]: "- [x] Write the parser\n- [x] Add a printer\n" });
      const { call } = await connect(project);
      assert.match(await call("ralph_done", COMPLETE), /iteration 2 of[^]*were dropped[^]*Publish the manual/);
      project.write({ [TASK]: `${project.read(TASK)}- [ ] Publish the manual\n` });
      assert.match(await call("ralph_done"), /iteration 3 of/);
      assert.match(await call("ralph_done"), /Out of iterations/);
    },
  );
}

scenario("an idle chat's loop can be ended from outside, and the server stays", async (project) => {
  const { call } = await connect(project);
  await call("ralph_start", THREE);
  for (const args of [["stop"], ["stop", "--now"]]) {
    assert.match((await project.ralph(0, args)).stdout, /has ended/);
    assert.match(await call("ralph_done"), /Paused on request/);
    await call("ralph_start", { name: "api" });
  }
  assert.match((await project.ralph(0, ["ralph-stop"])).stdout, /Ended "api"/);
  assert.equal(state(project).status, "completed");
  assert.match(await call("ralph_done"), /The loop has ended/);
});

scenario("a chat that stays away lets go of the project, and may come back", async (project) => {
  const { call } = await connect(project, { RALPH_TIMEOUT: "200ms" });
  await call("ralph_start", { name: "api", taskContent: boxes("Alpha") });
  await until(async () => (await project.status()).exit_reason === "paused");
  tickOne(project);
  assert.match(await call("ralph_done"), /Done: 1 box.*not verified/);
  assert.equal(state(project).iteration, 1);
});

scenario("the hourly limit pauses a chat rather than hold its call", async (project) => {
  const { call } = await connect(project, { RALPH_CALLS: "1" });
  await call("ralph_start", THREE);
  assert.match(await call("ralph_done"), /Paused: the hourly limit/);
});

scenario("without git, reported files are progress, and a claim ends a task with no boxes", async (project) => {
  const { call } = await connect(project, { RALPH_NO_PROGRESS_THRESHOLD: "1" });
  await call("ralph_start", { name: "api", taskContent: "Make it better." });
  assert.match(await call("ralph_done", { changedFiles: ["a.txt"] }), /iteration 2 of/);
  assert.match(await call("ralph_done"), /No progress/);
  await call("ralph_start", { name: "api" });
  assert.match(await call("ralph_done", COMPLETE), /Done: the agent finished/);
});

scenario("a client that gives up on a slow check gets the answer when it calls again", async (project) => {
  const { call, send, notify } = await connect(project);
  const check = "test -e code.txt || exit 1; touch checking; until test -e go; do sleep 0.05; done; false";
  await call("ralph_start", { name: "api", taskContent: taskText(check, "Alpha") });
  tickOne(project);
  const requestId = send("tools/call", { name: "ralph_done", arguments: {} });
  await until(() => project.exists("checking"));
  notify("notifications/cancelled", { requestId });
  await call("ralph_status");
  project.write({ go: "" });
  await until(() => state(project).iteration === 2);
  assert.match(await call("ralph_done"), /iteration 2 of/);
});

scenario("useSubagents starts a run that outlives the server", async (project) => {
  project.claude([reportShell("ls"), waitFor("go"), tick(TASK)]);
  const { call, close } = await connect(project);
  assert.match(
    await call("ralph_start", { ...THREE, useSubagents: true, subagentAgent: "general-purpose" }),
    /in the background/,
  );
  await close();
  project.release("go");
  await until(async () => (await project.status()).status === "completed");
  assert.equal(project.launches, 3);
  assert.ok(project.args(3).includes("--agent=general-purpose"));
});
