import assert from "node:assert/strict";
import { join } from "node:path";
import { isRunning, scenario } from "../support/project.ts";
import { until } from "../support/until.ts";
import { commitAll, finishBox, neverAnswers, realAgent, tickFirst, toldIn, untilLogged } from "./support/in_project.ts";

const claims = { text: "<ralph>COMPLETE</ralph>" };

const fillsItsContext = [
  {
    tools: [{ shell: `${tickFirst()} && ${commitAll("one")}` }],
    inputTokens: 9_000,
  },
  { tools: [untilLogged("WARN")], inputTokens: 71_000 },
  {
    tools: [{ write: "notes.txt", content: "half done\n" }],
    inputTokens: 81_000,
  },
  neverAnswers,
];

scenario(
  "Claude Code is warned at 70k, replaced at 80k, and caught in a false claim",
  async (project) => {
    project.task(
      'test -e fixed.txt || { echo "$((6 * 7)) tests fail"; exit 1; }',
      "Write one",
      "Write two",
    );
    const agent = await realAgent(project, "claude", {
      conversations: [
        fillsItsContext,
        [
          { tools: [{ shell: `${tickFirst()} && ${commitAll("two")}` }] },
          claims,
        ],
        [
          { tools: [{ shell: `touch fixed.txt && ${commitAll("fix")}` }] },
          claims,
        ],
      ],
    });
    const { lastLine } = await project.ralph(0);

    assert.match(lastLine, /^Done: 2 box/);
    assert.equal(
      agent.requests.findIndex(({ input }) => input.includes("context is nearly full")),
      2,
    );
    assert.match(toldIn(agent, 1), /Hand-over[^]*notes\.txt/);
    assert.match(toldIn(agent, 2), /the check .* failed[^]*42 tests fail/);
    const { iterations, rotations, rejected_claims, verified } = await project
      .report();
    assert.deepEqual([iterations, rotations, rejected_claims, verified], [
      3,
      1,
      1,
      true,
    ]);
  },
);

scenario(
  "a rotated Claude Code still reports its cost, and is no failure",
  async (project) => {
    project.task(undefined, "Write one", "Write two");
    await realAgent(project, "claude", fillsItsContext);
    await project.ralph("max_iterations", ["-n", "1"]);
    const { rotations, tokens, cost_usd } = await project.report();
    assert.deepEqual([rotations, tokens], [1, 161_030]);
    assert.ok(cost_usd > 0.1, `cost: ${cost_usd}`);
    assert.doesNotMatch(project.read(".ralph/activity.log"), / ERROR /);
  },
);

scenario("Ctrl-C leaves no process of Claude Code's tools", async (project) => {
  project.task(undefined, "Write one");
  const file = join(project.agentDir, "pids");
  const tool = `(trap '' INT TERM HUP; sleep 600 & echo $! >> ${file}); sleep 600 & echo $! $$ $PPID >> ${file}; wait`;
  await realAgent(project, "claude", [{
    tools: [{ shell: `sh '${join(project.bin, "tool")}'` }],
  }]);
  project.program("tool", tool);
  const run = project.start();
  const pids = await until(() => {
    const written = project.peek(file).trim().split(/\s+/).map(Number);
    return written.length === 4 && written;
  });
  assert.deepEqual(pids.filter(isRunning), pids);

  run.kill("SIGINT");
  assert.equal((await run.finished).code, 130);
  assert.deepEqual(pids.filter(isRunning), []);
});

scenario(
  "Claude Code that is not logged in costs one launch",
  async (project) => {
    project.task(undefined, "Write one");
    await realAgent(project, "claude", finishBox("one"));
    delete project.env.ANTHROPIC_API_KEY;
    assert.match(
      (await project.ralph("agent_error")).lastLine,
      /^The agent cannot work: Not logged in/,
    );
    assert.equal((await project.status()).calls_made_this_hour, 1);
  },
);

scenario("Claude Code stops itself at --max-cost", async (project) => {
  project.task(undefined, "Write one");
  const { requests } = await realAgent(project, "claude", [{
    tools: [{ shell: "ls" }],
    inputTokens: 30_000,
    times: 50,
  }]);
  await project.ralph("budget", ["--max-cost", "0.2"]);
  const { exit_reason, cost_usd } = await project.report();
  assert.equal(exit_reason, "budget");
  assert.ok(
    cost_usd >= 0.2 && requests.length < 5,
    `$${cost_usd} for ${requests.length} requests`,
  );
});

scenario(
  "Claude Code finishes a task with --output-format text",
  async (project) => {
    project.task("cat one.txt", "Write one");
    await realAgent(project, "claude", finishBox("one"));
    assert.match(
      (await project.ralph(0, ["--output-format", "text"])).stdout,
      /Wrote one\./,
    );
    assert.equal((await project.report()).cost_usd, null);
  },
);

scenario(
  "Claude Code is not idle while the model writes a long tool input",
  async (project) => {
    project.task("cat long.txt", "Write one");
    const long = {
      tools: [{ write: "long.txt", content: "line\n".repeat(1000) }],
      lasts: 15_000,
    };
    await realAgent(project, "claude", [long, ...finishBox("one")]);
    assert.doesNotMatch(
      (await project.ralph(0, ["-n", "1", "--idle-timeout", "10s"])).stdout,
      /TIMEOUT|SKIPPED/,
    );
  },
);

scenario(
  "Claude Code is not offered a worktree of its own",
  async (project) => {
    project.task(undefined, "Write one");
    const agent = await realAgent(project, "claude", [{
      tools: [{ name: "EnterWorktree" }],
    }, ...finishBox("one")]);
    await project.ralph(0, ["-n", "1"]);
    const offered = JSON.stringify(agent.requests[0].body);
    assert.deepEqual([
      offered.includes("NotebookEdit"),
      offered.includes("EnterWorktree"),
    ], [true, false]);
    assert.equal(project.git("worktree", "list").split("\n").length, 1);
  },
);

scenario(
  "without a sandbox, it takes --allowed-tools '*' for Claude Code to search the web",
  async (project) => {
    project.task(undefined, "Look around");
    await realAgent(project, "claude", [{
      tools: [{ name: "WebSearch", args: { query: "ralph" } }],
    }]);
    assert.match(
      (await project.ralph(0, ["once", "--no-sandbox"])).stdout,
      /DENIED +WebSearch/,
    );
    assert.doesNotMatch(
      (await project.ralph(0, ["once", "--no-sandbox", "--allowed-tools", "*"])).stdout,
      /DENIED/,
    );
  },
);

scenario(
  "a billing error names the key that Claude Code inherited",
  async (project) => {
    project.task(undefined, "Write one");
    await realAgent(project, "claude", [{
      error: { status: 400, message: "Your credit balance is too low." },
    }]);
    const { output } = await project.ralph("agent_error");
    assert.match(output, /Add credit.*the key in ANTHROPIC_API_KEY/);
    assert.ok(!output.includes(project.env.ANTHROPIC_API_KEY));
  },
);
