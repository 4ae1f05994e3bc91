import assert from "node:assert/strict";
import { isRunning, scenario } from "../support/project.ts";
import * as agent from "../support/scripted_agent.ts";
import { until } from "../support/until.ts";

const { change, context, hang, reach, receive, replay, result, say, tick, toolCall, waitFor } = agent;

scenario("the activity log has each tool call and the context's level", async (project) => {
  project.task(undefined, "First thing");
  project.claude([
    context(1_000),
    agent.reportRead(`${project.dir}/src/a.ts`, "one\ntwo\n"),
    context(50_000),
    agent.reportWrite("b.ts"),
    context(65_000),
    agent.reportShell("npm test"),
    tick(),
  ]);
  await project.ralph(0);
  const log = project.read(".ralph/activity.log");
  assert.match(log, /^\[\d\d:\d\d:\d\d\] 🟢 READ src\/a\.ts \(2 lines, ~0\.1KB\)$/m);
  assert.match(
    log,
    /🟡 TOKENS: 50,000 \/ 80,000 \(62%\) \[read:0KB write:0KB assist:0KB shell:0KB\]\n.* 🟡 WRITE b\.ts/,
  );
  assert.match(log, /🔴 SHELL npm test → exit 0/);
});

scenario("a first reading of 75,000 shifts the thresholds, and says so once", async (project) => {
  project.task(undefined, "First thing", "Second thing");
  project.claude([context(75_000), context(100_000), tick()]);
  const { stdout } = await project.ralph(0);
  assert.equal(stdout.match(/both thresholds are 35,000 higher/g)?.length, 1);
  assert.doesNotMatch(stdout, /WARN|ROTATE/);
});

scenario("a warning that lands as the agent finishes does not get its second turn cut off", async (project) => {
  project.task(undefined, "First thing");
  const secondTurn = agent.emit({ type: "system", subtype: "init", session_id: "session-1" });
  // The second turn must outlast --exit-grace.
  project.claude([context(1_000), context(71_000), result(), secondTurn, receive, "sleep 1", tick(), result(0.03)]);
  await project.ralph(0, ["-n", "1", "--exit-grace", "300ms"]);
  assert.equal((await project.status()).cost_usd, 0.03);
});

scenario("the recording of a late warning is read to its end", async (project) => {
  project.task(undefined, "First thing");
  project.claude([replay("inject-late")]);
  assert.match((await project.ralph(0, ["once"])).stdout, /Second answer/);
});

scenario(
  "a running tool may finish before a rotation, and the old agent is dead before the new one starts",
  async (project) => {
    project.task(undefined, "First thing");
    const [start, end] = toolCall("Bash", { command: "git commit" });
    const noticed = `until grep -qs '"context_tokens": 81000' .ralph/status.json; do sleep 0.05; done`;
    project.claude(
      [context(1_000), start, context(81_000), noticed, change, end, hang],
      [`kill -0 "$(cat "$AGENT/launches/1/pid")" 2>/dev/null || ${tick()}`],
    );
    await project.ralph(0, ["-n", "2"]);
    assert.equal(project.read("work.txt"), "1\n");
    assert.match(project.prompt(2), /left uncommitted changes[^]*work\.txt/);
  },
);

scenario("--tool-grace limits how long a tool holds up a rotation", async (project) => {
  project.task(undefined, "First thing");
  project.claude(
    [context(1_000), toolCall("Bash", { command: "make" })[0], context(81_000), "sleep 20 & wait", change],
    [
      tick(),
    ],
  );
  await project.ralph(0, ["--tool-grace", "100ms"]);
  assert.equal(project.exists("work.txt"), false);
});

scenario("the thresholds can be set", async (project) => {
  project.task(undefined, "First thing");
  project.claude([context(100), context(1_500), receive, context(2_500), hang], [tick()]);
  const { stdout } = await project.ralph(0, [], { env: { WARN_THRESHOLD: "1400", ROTATE_THRESHOLD: "2400" } });
  assert.match(stdout, /WARN context at 1,500[^]*ROTATE context at 2,500/);
});

scenario("a prompt that is too long rotates", async (project) => {
  project.task(undefined, "First thing");
  project.claude([replay("prompt-too-long", 1)], [tick()]);
  assert.match((await project.ralph(0)).stdout, /ROTATE/);
  assert.match(project.prompt(2), /Hand-over/);
});

scenario("an agent that reports no size is metered by its bytes, and its warning is logged", async (project) => {
  project.task(undefined, "First thing");
  const flags = project.plainAgent([`awk 'BEGIN { for (i = 0; i < 4000; i++) printf "%099d\\n", i }'`, hang], [tick()]);
  await project.ralph(0, flags);
  assert.match(project.read(".ralph/activity.log"), /WARN .* cannot be told[^]*TOKENS: ~8\d,\d+ \/ 80,000[^]*ROTATE/);
});

scenario("the status follows a running agent", async (project) => {
  project.task(undefined, "First thing", "Second thing");
  project.claude([context(12_345), say("Thinking it over"), reach("working"), waitFor("go"), agent.tickAll()]);
  const run = project.start();
  const pid = await project.reached("working");
  const status = await until(async () => {
    const status = await project.status();
    return status.last_action === "SAY Thinking it over" && status;
  });
  const { timestamp, next_reset, ...rest } = status;
  assert.ok(Date.parse(next_reset) > Date.parse(timestamp));
  assert.deepEqual(rest, {
    format_version: 1,
    loop_count: 1,
    calls_made_this_hour: 1,
    max_calls_per_hour: 100,
    last_action: "SAY Thinking it over",
    status: "running",
    exit_reason: null,
    tasks: { done: 0, open: 2, total: 2, parked: 0 },
    questions: [],
    pr_url: null,
    waiting_until: null,
    agent: "claude",
    model: "scripted",
    context_tokens: 12_345,
    cost_usd: null,
    cost_estimated: false,
    cost_incomplete: false,
    circuit: "CLOSED",
    pid: run.pid,
    jobs: [],
  });
  project.release("go");
  await run.finished;
  assert.equal(isRunning(pid), false);
});
