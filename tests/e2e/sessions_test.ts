import assert from "node:assert/strict";
import { type Sandbox, scenario } from "../support/sandbox.ts";
import { change, context, hang, reach, receive, replay, result, tick } from "../support/scripted_agent.ts";

const resumed = (box: Sandbox) =>
  Array.from(
    { length: box.launches },
    (_, index) => box.args(index + 1).find((arg) => arg.startsWith("--resume="))?.slice(9),
  );

const reasons = (box: Sandbox) =>
  box.json(".ralph_session_history").transitions.map(({ reason }: { reason: string }) => reason);

const setUp = (box: Sandbox) => box.commit({ "PROMPT.md": "Build it.", "@fix_plan.md": "- [ ] First thing\n" });

scenario("a prompt project resumes its own session, across runs, and is charged only the increase", async (box) => {
  setUp(box);
  box.claude([change, result(1)], [change, result(1.5)], [tick("@fix_plan.md"), result(1.75)]);
  await box.ralph(1, ["-n", "2"]);
  assert.equal((await box.status()).cost_usd, 1.5);
  assert.equal(box.json(".ralph_session").session_id, "session-1");
  await box.ralph(0);
  assert.equal((await box.status()).cost_usd, 0.25);
  assert.deepEqual(resumed(box), [undefined, "session-1", "session-1"]);
  assert.deepEqual([box.exists(".ralph_session"), reasons(box)], [false, ["started", "plan_complete"]]);
});

scenario("--no-continue and --continue override the kind's default", async (box) => {
  setUp(box);
  box.claude([change]);
  await box.ralph(1, ["-n", "2", "--no-continue"]);
  box.task(undefined, "First thing");
  await box.ralph(1, ["-n", "2"]);
  await box.ralph(1, ["-n", "2", "--continue"]);
  assert.deepEqual(resumed(box), [undefined, undefined, undefined, undefined, undefined, "session-5"]);
});

for (
  const [reason, between, flags] of [
    ["--reset-session", (box: Sandbox) => box.ralph(0, ["--reset-session"]), []],
    ["--reset-circuit", (box: Sandbox) => box.ralph(0, ["--reset-circuit"]), []],
    ["expired", () => {}, ["--session-expiry", "1ms"]],
    ["another agent or folder", (box: Sandbox) => {
      box.write({ ".ralph_session": JSON.stringify({ ...box.json(".ralph_session"), folder: "/elsewhere" }) });
    }, []],
  ] as const
) {
  scenario(`a session is not resumed after: ${reason}`, async (box) => {
    setUp(box);
    box.claude([change, context(100), replay("success")]);
    await box.ralph(0, ["once"]);
    await between(box);
    await box.ralph(0, ["once", ...flags]);
    assert.deepEqual([resumed(box), reasons(box)], [[undefined, undefined], ["started", reason, "started"]]);
  });
}

scenario("an interrupt and an open circuit reset the session", async (box) => {
  setUp(box);
  box.claude([change], [reach("ready"), hang], [":"]);
  await box.cutShort("SIGINT");
  await box.ralph(1);
  assert.deepEqual(reasons(box), ["started", "interrupted", "started", "stagnation_detected"]);
});

scenario("a session that reaches the warning is not resumed again", async (box) => {
  setUp(box);
  box.claude([context(1000), change], [context(71_000), receive, change], [change]);
  await box.ralph(1, ["-n", "3"]);
  assert.deepEqual(resumed(box), [undefined, "session-1", undefined]);
});

scenario("a session that cannot be resumed is forgotten, using no iteration", async (box) => {
  setUp(box);
  box.claude([change], [replay("resume-unknown", 1)], [tick("@fix_plan.md")]);
  await box.ralph(0, ["-n", "2"]);
  assert.deepEqual(resumed(box), [undefined, "session-1", undefined]);
});

scenario("another tool's session is not resumed, and its history is carried on, 50 at most", async (box) => {
  setUp(box);
  const history = Array.from({ length: 50 }, (_, index) => ({ reason: `old ${index}` }));
  box.write({ ".ralph_session": '{"session_id": "theirs"}', ".ralph_session_history": JSON.stringify(history) });
  box.claude([change]);
  assert.doesNotMatch((await box.ralph(0, ["once"])).output, /set aside/);
  assert.deepEqual([resumed(box), reasons(box).length, reasons(box)[0]], [[undefined], 50, "old 1"]);
});
