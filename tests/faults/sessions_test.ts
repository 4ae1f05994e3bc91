import assert from "node:assert/strict";
import { scenario, type TestProject } from "../support/project.ts";
import { change, context, hang, reach, receive, replay, result, say, tick } from "../support/scripted_agent.ts";

const resumed = (project: TestProject) =>
  Array.from(
    { length: project.launches },
    (_, index) => project.args(index + 1).find((arg) => arg.startsWith("--resume="))?.slice(9),
  );

const reasons = (project: TestProject) =>
  project.json(".ralph_session_history").transitions.map(({ reason }: { reason: string }) => reason);

const setUp = (project: TestProject) =>
  project.commit({ "PROMPT.md": "Build it.", "@fix_plan.md": "- [ ] First thing\n" });

scenario("a prompt project resumes its own session, across runs, and is charged only the increase", async (project) => {
  setUp(project);
  project.claude([change, result(1)], [change, result(1.5)], [tick("@fix_plan.md"), result(1.75)]);
  await project.ralph("max_iterations", ["-n", "2"]);
  assert.equal((await project.status()).cost_usd, 1.5);
  assert.equal(project.json(".ralph_session").session_id, "session-1");
  await project.ralph(0);
  assert.equal((await project.status()).cost_usd, 0.25);
  assert.deepEqual(resumed(project), [undefined, "session-1", "session-1"]);
  assert.deepEqual([project.exists(".ralph_session"), reasons(project)], [false, ["started", "plan_complete"]]);
});

scenario("--no-continue and --continue override the kind's default", async (project) => {
  setUp(project);
  project.claude([change]);
  await project.ralph("max_iterations", ["-n", "2", "--no-continue"]);
  project.task(undefined, "First thing");
  await project.ralph("max_iterations", ["-n", "2"]);
  await project.ralph("max_iterations", ["-n", "2", "--continue"]);
  assert.deepEqual(resumed(project), [undefined, undefined, undefined, undefined, undefined, "session-5"]);
});

for (
  const [reason, between, flags] of [
    ["--reset-session", (project: TestProject) => project.ralph(0, ["--reset-session"]), []],
    ["--reset-circuit", (project: TestProject) => project.ralph(0, ["--reset-circuit"]), []],
    ["expired", () => {}, ["--session-expiry", "1ms"]],
    ["another agent or folder", (project: TestProject) => {
      project.write({ ".ralph_session": JSON.stringify({ ...project.json(".ralph_session"), folder: "/elsewhere" }) });
    }, []],
  ] as const
) {
  scenario(`a session is not resumed after: ${reason}`, async (project) => {
    setUp(project);
    project.claude([change, context(100), replay("success")]);
    await project.ralph(0, ["once"]);
    await between(project);
    await project.ralph(0, ["once", ...flags]);
    assert.deepEqual([resumed(project), reasons(project)], [[undefined, undefined], ["started", reason, "started"]]);
  });
}

scenario("an interrupt and an open circuit reset the session", async (project) => {
  setUp(project);
  project.claude([change], [reach("ready"), hang], [":"]);
  await project.cutShort("SIGINT");
  await project.ralph("stagnation_detected");
  assert.deepEqual(reasons(project), ["started", "interrupted", "started", "stagnation_detected"]);
});

scenario("a session that reaches the warning is not resumed again", async (project) => {
  setUp(project);
  project.claude([context(1000), change], [context(71_000), receive, change], [change]);
  await project.ralph("max_iterations", ["-n", "3"]);
  assert.deepEqual(resumed(project), [undefined, "session-1", undefined]);
});

scenario("a session that cannot be resumed is forgotten, using no iteration", async (project) => {
  setUp(project);
  project.claude([change], [replay("resume-unknown", 1)], [tick("@fix_plan.md")]);
  await project.ralph(0, ["-n", "2"]);
  assert.deepEqual(resumed(project), [undefined, "session-1", undefined]);
});

scenario("another tool's session is not resumed, and its history is carried on, 50 at most", async (project) => {
  setUp(project);
  const history = Array.from({ length: 50 }, (_, index) => ({ reason: `old ${index}` }));
  project.write({ ".ralph_session": '{"session_id": "theirs"}', ".ralph_session_history": JSON.stringify(history) });
  project.claude([change]);
  assert.doesNotMatch((await project.ralph(0, ["once"])).output, /set aside/);
  assert.deepEqual([resumed(project), reasons(project).length, reasons(project)[0]], [[undefined], 50, "old 1"]);
});

for (const [reason, words] of [["gutter", "GUTTER"], ["completion_signals", "COMPLETE"]] as const) {
  scenario(`the session of a run that ends ${reason} is not resumed`, async (project) => {
    setUp(project);
    project.claude([change, say(`<ralph>${words}</ralph>`)]);
    await project.ralph(reason);
    project.claude([tick("@fix_plan.md")]);
    await project.ralph(0);
    assert.equal(resumed(project).at(-1), undefined);
  });
}
