import assert from "node:assert/strict";
import { join } from "node:path";
import { isRunning, scenario } from "../support/sandbox.ts";
import { until } from "../support/until.ts";
import { commitAll, finishBox, neverAnswers, realAgent, tickFirst, toldIn, untilLogged } from "./support/in_sandbox.ts";

const claims = { text: "<ralph>COMPLETE</ralph>" };

const fillsItsContext = [
  { tools: [{ shell: `${tickFirst()} && ${commitAll("one")}` }], inputTokens: 9_000 },
  { tools: [untilLogged("WARN")], inputTokens: 71_000 },
  { tools: [{ write: "notes.txt", content: "half done\n" }], inputTokens: 81_000 },
  neverAnswers,
];

scenario("Claude Code is warned at 70k, replaced at 80k, and caught in a false claim", async (box) => {
  box.task('test -e mended.txt || { echo "$((6 * 7)) tests fail"; exit 1; }', "Write one", "Write two");
  const agent = await realAgent(box, "claude", {
    conversations: [
      fillsItsContext,
      [{ tools: [{ shell: `${tickFirst()} && ${commitAll("two")}` }] }, claims],
      [{ tools: [{ shell: `touch mended.txt && ${commitAll("mend")}` }] }, claims],
    ],
  });
  const { lastLine } = await box.ralph(0);

  assert.match(lastLine, /^Done: 2 of 2 boxes ticked; `test -e mended.*` passed\.$/);
  assert.equal(agent.requests.findIndex(({ input }) => input.includes("context is nearly full")), 2);
  assert.match(toldIn(agent, 1), /Hand-over[^]*notes\.txt/);
  assert.match(toldIn(agent, 2), /the check .* failed[^]*42 tests fail/);
  const { iterations, rotations, rejected_claims, verified } = await box.report();
  assert.deepEqual([iterations, rotations, rejected_claims, verified], [3, 1, 1, true]);
});

scenario("a rotated Claude Code still reports its cost, and is no failure", async (box) => {
  box.task(undefined, "Write one", "Write two");
  await realAgent(box, "claude", fillsItsContext);
  await box.ralph(1, ["-n", "1"]);
  const { rotations, tokens, cost_usd } = await box.report();
  assert.deepEqual([rotations, tokens], [1, 161_030]);
  assert.ok(cost_usd > 0.1, `cost: ${cost_usd}`);
  assert.doesNotMatch(box.read(".ralph/activity.log"), / ERROR /);
});

scenario("Ctrl-C leaves no process of Claude Code's tools", async (box) => {
  box.task(undefined, "Write one");
  const file = join(box.agentDir, "pids");
  const tool = `(trap '' INT TERM HUP; sleep 600 & echo $! >> ${file}); sleep 600 & echo $! $$ $PPID >> ${file}; wait`;
  await realAgent(box, "claude", [{ tools: [{ shell: `sh '${join(box.bin, "tool")}'` }] }]);
  box.program("tool", tool);
  const run = box.start();
  const pids = await until(() => {
    const written = box.peek(file).trim().split(/\s+/).map(Number);
    return written.length === 4 && written;
  });
  assert.deepEqual(pids.filter(isRunning), pids);

  run.kill("SIGINT");
  assert.equal((await run.finished).code, 130);
  assert.deepEqual(pids.filter(isRunning), []);
});

scenario("Claude Code that is not logged in costs one launch", async (box) => {
  box.task(undefined, "Write one");
  await realAgent(box, "claude", finishBox("one"));
  delete box.env.ANTHROPIC_API_KEY;
  assert.match((await box.ralph(1)).lastLine, /^The agent cannot work: Not logged in/);
  assert.equal((await box.status()).calls_made_this_hour, 1);
});

scenario("Claude Code stops itself at --max-cost", async (box) => {
  box.task(undefined, "Write one");
  const { requests } = await realAgent(box, "claude", [{ tools: [{ shell: "ls" }], inputTokens: 30_000, times: 50 }]);
  await box.ralph(1, ["--max-cost", "0.2"]);
  const { exit_reason, cost_usd } = await box.report();
  assert.equal(exit_reason, "budget");
  assert.ok(cost_usd >= 0.2 && requests.length < 5, `$${cost_usd} for ${requests.length} requests`);
});

scenario("Claude Code finishes a task with --output-format text", async (box) => {
  box.task("cat one.txt", "Write one");
  await realAgent(box, "claude", finishBox("one"));
  assert.match((await box.ralph(0, ["--output-format", "text"])).stdout, /Wrote one\./);
  assert.equal((await box.report()).cost_usd, null);
});

scenario("Claude Code is not idle while the model writes a long tool input", async (box) => {
  box.task("cat long.txt", "Write one");
  const long = { tools: [{ write: "long.txt", content: "line\n".repeat(1000) }], lasts: 15_000 };
  await realAgent(box, "claude", [long, ...finishBox("one")]);
  assert.doesNotMatch((await box.ralph(0, ["-n", "1", "--idle-timeout", "10s"])).stdout, /TIMEOUT|SKIPPED/);
});

scenario("Claude Code is not offered a worktree of its own", async (box) => {
  box.task(undefined, "Write one");
  const agent = await realAgent(box, "claude", [{ tools: [{ name: "EnterWorktree" }] }, ...finishBox("one")]);
  await box.ralph(0, ["-n", "1"]);
  const offered = JSON.stringify(agent.requests[0].body);
  assert.deepEqual([offered.includes("NotebookEdit"), offered.includes("EnterWorktree")], [true, false]);
  assert.equal(box.git("worktree", "list").split("\n").length, 1);
});

scenario("with --allowed-tools '*', Claude Code may search the web", async (box) => {
  box.task(undefined, "Look around");
  await realAgent(box, "claude", [{ tools: [{ name: "WebSearch", args: { query: "ralph" } }] }]);
  assert.match((await box.ralph(0, ["once"])).stdout, /DENIED +WebSearch/);
  assert.doesNotMatch((await box.ralph(0, ["once", "--allowed-tools", "*"])).stdout, /DENIED/);
});

scenario("a billing error names the key that Claude Code inherited", async (box) => {
  box.task(undefined, "Write one");
  await realAgent(box, "claude", [{ error: { status: 400, message: "Your credit balance is too low." } }]);
  const { output } = await box.ralph(1);
  assert.match(output, /Add credit.*the key in ANTHROPIC_API_KEY/);
  assert.ok(!output.includes(box.env.ANTHROPIC_API_KEY));
});
