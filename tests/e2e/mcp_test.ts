import assert from "node:assert/strict";
import { boxes, type Sandbox, scenario, taskText } from "../support/sandbox.ts";
import { reportShell, tick, waitFor } from "../support/scripted_agent.ts";
import { until } from "../support/until.ts";
import { connect } from "./mcp_client.ts";

const TASK = ".ralph/api.md";
const THREE = { name: "api", taskContent: boxes("Write the parser", "Add a printer", "Publish the manual") };
const COMPLETE = { message: "<promise>COMPLETE</promise>" };

const state = (box: Sandbox) => box.json(".ralph/api.state.json");
const tickOne = (box: Sandbox) => box.write({ [TASK]: box.read(TASK).replace("[ ]", "[x]") });

scenario("the calling agent is told to go on until the boxes and the check say done", async (box) => {
  box.commit();
  const { ask, call, refusal } = await connect(box);
  const { tools } = await ask("tools/list", {});
  assert.deepEqual(tools.map(({ name }: { name: string }) => name), ["ralph_start", "ralph_done", "ralph_status"]);
  assert.match(await refusal("ralph_done"), /Call ralph_start first/);
  assert.match(await call("ralph_status"), /No loop has run/);

  const taskContent = taskText("echo not yet; test -e work.txt", "Alpha", "Bravo");
  const first = await call("ralph_start", { name: "api", taskContent, itemsPerIteration: 1, reflectEvery: 2 });
  assert.match(first, /iteration 1 of[^]*1 box and no more.*\n.*Alpha\n2\.[^]*calling `ralph_done`/);
  assert.equal(box.read(TASK), taskContent);
  tickOne(box);
  await box.ralph(0, ["steer", "Mind the tabs"]);
  assert.match(await call("ralph_done", COMPLETE), /iteration 2 of[^]*Bravo[^]*Mind the tabs[^]*was rejected/);
  assert.match(await call("ralph_status"), /api +active, 1\/2 done, iteration 2/);
  assert.match(await refusal("ralph_start", { name: "other", taskContent }), /"api" is already active/);
  tickOne(box);
  assert.match(await call("ralph_done"), /Reflection, iteration 3[^]*the check .* failed[^]*not yet/);
  box.write({ "work.txt": "" });
  assert.match(await call("ralph_done"), /Done: 2 of 2 boxes ticked; .* passed[^]*do not call ralph_done again/);
  assert.equal(state(box).status, "completed");
  assert.equal((await box.report()).iterations, 3);

  await call("ralph_start", THREE);
  assert.match(box.read(".ralph/archive/api.md"), /\[x\] Bravo/);
});

scenario("the cap pauses a chat's loop, whose task is never overwritten", async (box) => {
  const { call, refusal } = await connect(box);
  await call("ralph_start", { ...THREE, maxIterations: 1 });
  assert.match(await call("ralph_done"), /Out of iterations/);
  assert.match(await call("ralph_done"), /Out of iterations/);
  assert.match(await refusal("ralph_start", { name: "api", taskContent: boxes("Other") }), /never overwritten/);
  assert.equal(box.read(TASK), THREE.taskContent);
  assert.match(await call("ralph_start", { name: "api" }), /iteration 2 of/);
  assert.match(await call("ralph_done", { message: "<ralph>BLOCKED: no key</ralph>" }), /needs you: no key/);
});

scenario("bad calls are refused, and leave no file", async (box) => {
  box.write({ ".ralph/mine.md": boxes("Mine") });
  const { refusal } = await connect(box);
  const start = (changes: object) => refusal("ralph_start", { ...THREE, ...changes });
  assert.match(await start({ name: "../x" }), /cannot name a loop/);
  assert.match(await start({ name: "Guardrails" }), /reserved/);
  assert.match(await start({ name: "mine" }), /never overwritten/);
  assert.match(await start({ maxIterations: -1 }), /maxIterations/);
  assert.match(await start({ check: "true" }), /check/);
  assert.match(await start({ taskContent: "```\n- [ ] Hidden\n" }), /taskContent, line/);
  assert.match(await start({ taskContent: undefined }), /has no task file/);
  assert.match(await start({ useSubagents: true }), /No coding agent/);
  const inside = await connect(box, { RALPH_WORKING_TREE: box.dir });
  assert.match(await inside.refusal("ralph_start", THREE), /cannot start another loop/);
  assert.ok(!box.exists(TASK) && !box.exists("x.md"));
});

for (const signal of [undefined, "SIGTERM", "SIGKILL"] as const) {
  scenario(`after ${signal ?? "its input closes"}, a new server takes the iteration, cap and boxes up`, async (box) => {
    box.commit();
    const first = await connect(box);
    await first.call("ralph_start", { ...THREE, maxIterations: 3 });
    tickOne(box);
    await first.call("ralph_done");
    assert.equal(await first.close(signal), signal ? { SIGTERM: 143, SIGKILL: null }[signal] : 0);
    if (signal !== "SIGKILL") {
      assert.equal(state(box).status, "paused");
      assert.ok(!box.exists(".git/ralph/root/run.lock"));
    }

    if (signal !== "SIGTERM") box.git("switch", "-qc", "the-agents");
    box.write({ [TASK]: "- [x] Write the parser\n- [x] Add a printer\n" });
    const { call } = await connect(box);
    assert.match(await call("ralph_done", COMPLETE), /iteration 2 of[^]*were dropped[^]*Publish the manual/);
    box.write({ [TASK]: `${box.read(TASK)}- [ ] Publish the manual\n` });
    assert.match(await call("ralph_done"), /iteration 3 of/);
    assert.match(await call("ralph_done"), /Out of iterations/);
  });
}

scenario("an idle chat's loop can be ended from outside, and the server stays", async (box) => {
  const { call } = await connect(box);
  await call("ralph_start", THREE);
  for (const args of [["stop"], ["stop", "--now"]]) {
    assert.match((await box.ralph(0, args)).stdout, /has ended/);
    assert.match(await call("ralph_done"), /Paused on request/);
    await call("ralph_start", { name: "api" });
  }
  assert.match((await box.ralph(0, ["ralph-stop"])).stdout, /Ended "api"/);
  assert.equal(state(box).status, "completed");
  assert.match(await call("ralph_done"), /The loop has ended/);
});

scenario("a chat that stays away lets go of the project, and may come back", async (box) => {
  const { call } = await connect(box, { RALPH_TIMEOUT: "200ms" });
  await call("ralph_start", { name: "api", taskContent: boxes("Alpha") });
  await until(async () => (await box.status()).exit_reason === "paused");
  tickOne(box);
  assert.match(await call("ralph_done"), /Done: 1 of 1 box ticked; not verified/);
  assert.equal(state(box).iteration, 1);
});

scenario("the hourly limit pauses a chat rather than hold its call", async (box) => {
  const { call } = await connect(box, { RALPH_CALLS: "1" });
  await call("ralph_start", THREE);
  assert.match(await call("ralph_done"), /Paused: the hourly limit/);
});

scenario("without git, reported files are progress, and a claim ends a task with no boxes", async (box) => {
  const { call } = await connect(box, { RALPH_NO_PROGRESS_THRESHOLD: "1" });
  await call("ralph_start", { name: "api", taskContent: "Make it better." });
  assert.match(await call("ralph_done", { changedFiles: ["a.txt"] }), /iteration 2 of/);
  assert.match(await call("ralph_done"), /No progress/);
  await call("ralph_start", { name: "api" });
  assert.match(await call("ralph_done", COMPLETE), /Done: the agent finished/);
});

scenario("a client that gives up on a slow check gets the answer when it calls again", async (box) => {
  const { call, send, notify } = await connect(box);
  const check = "touch checking; until test -e go; do sleep 0.05; done; false";
  await call("ralph_start", { name: "api", taskContent: taskText(check, "Alpha") });
  tickOne(box);
  const requestId = send("tools/call", { name: "ralph_done", arguments: {} });
  await until(() => box.exists("checking"));
  notify("notifications/cancelled", { requestId });
  await call("ralph_status");
  box.write({ go: "" });
  await until(() => state(box).iteration === 2);
  assert.match(await call("ralph_done"), /iteration 2 of/);
});

scenario("useSubagents starts a run that outlives the server", async (box) => {
  box.claude([reportShell("ls"), waitFor("go"), tick(TASK)]);
  const { call, close } = await connect(box);
  assert.match(
    await call("ralph_start", { ...THREE, useSubagents: true, subagentAgent: "general-purpose" }),
    /in the background/,
  );
  await close();
  box.release("go");
  await until(async () => (await box.status()).status === "completed");
  assert.equal(box.launches, 3);
  assert.ok(box.args(3).includes("--agent=general-purpose"));
});
