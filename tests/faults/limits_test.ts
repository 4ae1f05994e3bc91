import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { RECORDINGS } from "../agents/replay.ts";
import { scenario, type TestProject } from "../support/project.ts";
import {
  change,
  emit,
  hang,
  replay,
  reportShell,
  result,
  say,
  tick,
  usageLimit,
  waitFor,
} from "../support/scripted_agent.ts";
import { until } from "../support/until.ts";

const waits = (project: TestProject) => project.peek(".ralph/activity.log").match(/WAIT .*/g) ?? [];

scenario("talk of limits in prose or tool output, a warning and paid overage cause no wait", async (project) => {
  project.task(undefined, "First thing");
  project.claude(
    [say("the rate limit middleware is racy"), reportShell("curl x", 1, "429: You've hit your 5 hour limit"), change],
    [change, replay("limit-warning")],
    [change, replay("limit-overage")],
    [change, replay("http-429-recovers")],
    [tick()],
  );
  await project.ralph(0, ["--on-limit", "wait"]);
  assert.deepEqual([waits(project), project.read(".ralph/.iteration")], [[], "5\n"]);
});

for (
  const [name, message] of Object.entries({
    "low-credit": /Credit balance is too low/,
    "not-logged-in": /Not logged in/,
    "http-401": /API key|authentication/i,
    "http-404-model": /issue with the selected model/,
  })
) {
  scenario(`${name} costs one launch, and shows the message and a fix`, async (project) => {
    project.task(undefined, "First thing");
    project.claude([replay(name, 1)]);
    const { lastLine, stdout } = await project.ralph("agent_error");
    assert.match(lastLine, message);
    assert.match(stdout, /Next +\S/);
    const { status, exit_reason } = await project.status();
    assert.deepEqual([project.launches, status, exit_reason], [1, "error", "agent_error"]);
  });
}

scenario("an agent command that cannot start stops the run at once", async (project) => {
  project.task(undefined, "First thing");
  assert.match((await project.ralph("agent_error", ["--agent-command", "no-such-agent"])).lastLine, /cannot start/);
  assert.equal((await project.status()).calls_made_this_hour, 1);
});

scenario("transient failures are retried as the same iteration, with a growing wait", async (project) => {
  project.task(undefined, "First thing");
  project.claude(
    ...["http-429", "http-429-oauth", "http-529", "connection-refused", "stream-error"].map((
      name,
    ) => [replay(name, 1)]),
    [tick()],
  );
  const { stdout } = await project.ralph(0, ["-n", "1", "--backoff-base", "100ms", "--backoff-max", "400ms"]);
  assert.deepEqual(stdout.match(/Iteration \d/g), Array(6).fill("Iteration 1"));
  const seconds = waits(project).map((line) => parseFloat(line.slice(5)));
  assert.ok(seconds.length >= 3 && Math.max(...seconds) >= 0.3 && Math.max(...seconds) <= 0.5, String(seconds));
  assert.equal(project.read(".ralph/errors.log").match(/DEFER/g)?.length, 5);
});

scenario("it gives up on transient failures after --retry-for", async (project) => {
  project.task(undefined, "First thing");
  project.claude([replay("http-529", 1)]);
  await project.ralph("api_unavailable", ["--retry-for", "200ms"]);
  const { exit_reason, loop_count } = await project.status();
  assert.deepEqual([exit_reason, loop_count], ["api_unavailable", 0]);
});

scenario("any other failure uses an iteration, backs off and shows stderr", async (project) => {
  project.task(undefined, "First thing");
  project.claude(["echo 'segfault in libfoo' >&2; exit 9"]);
  const run = project.start(["--backoff-base", "1m"]);
  await run.printed(/exited with code 9: segfault in libfoo[^]*WAIT 1m/);
  assert.equal(project.read(".ralph/.iteration"), "1\n");
});

scenario("--on-limit wait lasts until the reset, and uses no iteration", async (project) => {
  project.task(undefined, "First thing");
  const resetsAt = Math.ceil(Date.now() / 1000) + 2;
  project.claude([usageLimit(resetsAt)], [tick()]);
  await project.ralph(0, ["-n", "1", "--on-limit", "wait"]);
  assert.ok(Date.now() >= resetsAt * 1000);
  assert.deepEqual([project.launches, project.read(".ralph/.iteration")], [2, "1\n"]);
});

for (
  const [source, limit, wait] of [
    ["the reported reset", () => usageLimit(Math.floor(Date.now() / 1000) + 2 * 3600 + 20), /WAIT (2h|1h 59m),/],
    ["60 minutes when no reset is reported", () => usageLimit(), /WAIT (1h|59m \d+s),/],
  ] as const
) {
  scenario(`a usage limit is waited out until ${source}`, async (project) => {
    project.task(undefined, "First thing");
    project.claude([limit()]);
    await project.start(["--on-limit", "wait"]).printed(wait);
  });
}

const inHours = (hours: number) => Math.floor(Date.now() / 1000) + hours * 3600;

for (const env of [{}, { CI: "false" }] as Record<string, string>[]) {
  scenario(`with no terminal and ${JSON.stringify(env)}, a five-hour limit is waited for`, async (project) => {
    project.task(undefined, "First thing");
    project.claude([usageLimit(inHours(5))]);
    await project.start([], { env }).printed(/WAIT (5h|4h 59m),/);
  });
}

scenario("a limit that never lifts is waited for until --retry-for is over", async (project) => {
  project.task(undefined, "First thing");
  project.claude([usageLimit(1)]);
  await project.ralph("api_5hour_limit", ["--retry-for", "3s", "--backoff-base", "1s"]);
  assert.ok(project.launches > 1);
});

const NO_WAIT: [string, number, string[], Record<string, string>][] = [
  ["--on-limit exit", 1, ["--on-limit", "exit"], {}],
  ["CI set", 1, [], { CI: "true" }],
  ["a reset in three days", 72, [], {}],
  ["a reset after --retry-for", 2, ["--retry-for", "1h"], {}],
];

for (const [name, hours, flags, env] of NO_WAIT) {
  scenario(`a usage limit with no terminal and ${name} exits, naming --on-limit wait`, async (project) => {
    project.task(undefined, "First thing");
    project.claude([usageLimit(inHours(hours))]);
    assert.match((await project.ralph("api_5hour_limit", flags, { env })).stdout, /--on-limit wait/);
    const { exit_reason, loop_count } = await project.status();
    assert.deepEqual([project.launches, exit_reason, loop_count], [1, "api_5hour_limit", 0]);
  });
}

scenario("work finished just before a limit is a success", async (project) => {
  project.task("true", "First thing");
  project.claude([tick(), usageLimit()]);
  await project.ralph(0);
});

scenario("the hourly limit counts every launch, survives a restart and counts down", async (project) => {
  project.task(undefined, "First thing");
  project.claude([replay("http-529", 1)], [change]);
  await project.ralph("max_iterations", ["-n", "1"]);
  const run = project.start(["--calls", "3"]);
  await run.printed(/WAIT (1h|5\dm.*),.*hourly call limit/);
  const { status, calls_made_this_hour, max_calls_per_hour } = await project.status();
  assert.deepEqual([project.launches, status, calls_made_this_hour, max_calls_per_hour], [3, "paused", 3, 3]);
});

scenario("the run goes on when the hour is over", async (project) => {
  project.task(undefined, "First thing");
  const resetsAt = Date.now() + 1500;
  project.write({ ".ralph/state/calls.json": JSON.stringify({ format_version: 1, count: 100, resets_at: resetsAt }) });
  project.claude([tick()]);
  await project.ralph(0);
  assert.ok(Date.now() >= resetsAt);
  assert.equal((await project.status()).calls_made_this_hour, 1);
});

scenario("--max-cost stops the run, and the agent is given what is left", async (project) => {
  project.task(undefined, "First thing");
  project.claude([change, result(0.75)]);
  assert.match((await project.ralph("budget", ["--max-cost", "1"])).lastLine, /Out of budget: \$1\.50 spent/);
  assert.ok(project.args(1).includes("--max-budget-usd=1") && project.args(2).includes("--max-budget-usd=0.25"));
  assert.deepEqual([project.launches, (await project.status()).exit_reason], [2, "budget"]);
});

scenario("--max-time ends a running agent, and does not begin a wait that would outlast it", async (project) => {
  project.task(undefined, "First thing");
  project.claude([hang]);
  assert.match((await project.ralph("budget", ["--max-time", "500ms"])).lastLine, /Out of budget/);
  project.claude([usageLimit()]);
  assert.match((await project.ralph("budget", ["--max-time", "30m", "--on-limit", "wait"])).lastLine, /Out of budget/);
});

scenario("--max-cost is refused for an agent that reports no tokens", async (project) => {
  project.task(undefined, "First thing");
  project.claude([tick()]);
  for (const agent of [project.plainAgent([tick()]), ["--output-format", "text"]]) {
    assert.match((await project.ralph(1, [...agent, "--max-cost", "1"])).stderr, /so --max-cost could not stop it/);
  }
  assert.equal(project.launches, 0);
});

scenario("--max-cost stops a run whose agent turns out to report none", async (project) => {
  project.task(undefined, "First thing");
  project.claude([change, `${emit({ type: "result", is_error: false })}; answered=1`]);
  assert.match((await project.ralph("budget", ["--max-cost", "1"])).lastLine, /did not report what it spent/);
  assert.equal(project.launches, 1);
});

scenario("a cost that is not reported is unknown, and that is said up front", async (project) => {
  project.task(undefined, "First thing");
  const { stdout } = await project.ralph(0, project.plainAgent([tick()]));
  assert.match(stdout, /Cost +unknown: this agent does not report it/);
  assert.match(stdout, /Cost +unknown\n/);
  assert.equal((await project.status()).cost_usd, null);
});

scenario("--fallback takes over at a usage limit, and gives way after the reset", async (project) => {
  project.task(undefined, "First thing");
  project.link("date");
  const limit = usageLimit(1).replace('"resetsAt":1', `"resetsAt":'"$reset"'`);
  project.claude(['reset=$(($(date +%s) + 4)); echo $reset > "$AGENT/resets-at"', limit], [change, waitFor("reset")], [
    tick(),
  ]);
  const run = project.start(["--model", "big", "--fallback", "claude:small"]);
  const resetsAt = await project.reached("resets-at");
  await until(() => project.launches >= 2 && Date.now() > resetsAt * 1000);
  project.release("reset");
  assert.equal((await run.finished).code, 0);
  assert.deepEqual([1, 2, 3].map((launch) => project.args(launch).find((arg) => arg.startsWith("--model"))), [
    "--model=big",
    "--model=small",
    "--model=big",
  ]);
});

scenario("--fallback takes over in the gutter, until no one is left", async (project) => {
  project.task(undefined, "First thing");
  project.claude([say("<ralph>GUTTER</ralph>")]);
  await project.ralph("gutter", ["--fallback", "claude:other"]);
  assert.deepEqual([project.launches, (await project.status()).exit_reason], [2, "gutter"]);
  assert.ok(project.args(2).includes("--model=other"));
});

scenario("a fallback starts with the circuit closed", async (project) => {
  project.task(undefined, "First thing");
  project.claude([":"], [":"], [say("<ralph>GUTTER</ralph>")], [":"], [tick()]);
  assert.match((await project.ralph(0, ["--fallback", "claude:other"])).stdout, /claude:other takes over/);
});

scenario("a total that lacks a killed launch says so", async (project) => {
  project.task(undefined, "First thing");
  project.claude([change, result(0.1)], [tick(), "kill -9 $$"]);
  assert.match((await project.ralph(0)).stdout, /Cost +at least ~\$0\.10; 1 launch did not report all of it/);
});

for (const [edit, code, lastLine] of [["tick", 0, /^Done/], ["remove", 1, /was removed while no agent/]] as const) {
  scenario(`when the user chooses to ${edit} the task during a wait, no agent is launched for it`, async (project) => {
    project.task("true", "First thing");
    project.claude([usageLimit(Math.ceil(Date.now() / 1000) + 3)]);
    const run = project.start(["--on-limit", "wait", "--backoff-base", "3s"]);
    await run.printed(/WAIT/);
    if (edit === "tick") project.write({ "RALPH_TASK.md": project.read("RALPH_TASK.md").replace("[ ]", "[x]") });
    else rmSync(project.path("RALPH_TASK.md"));
    const outcome = await run.finished;
    assert.deepEqual([outcome.code, project.launches], [code, 1]);
    assert.match(outcome.lastLine, lastLine);
  });
}

scenario("pi has failed when its API call fails, though it exits 0", async (project) => {
  project.task(undefined, "First thing");
  project.program("pi", `#!/bin/sh\ncat '${RECORDINGS}/pi/auth.jsonl'\n`);
  assert.match((await project.ralph("agent_error", ["--agent", "pi"])).lastLine, /^The agent cannot work/);
  assert.equal((await project.status()).calls_made_this_hour, 1);
});
