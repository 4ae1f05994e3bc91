import assert from "node:assert/strict";
import { join } from "node:path";
import { scenario } from "../support/project.ts";
import { until } from "../support/until.ts";
import { editSettings, finishBox, realAgent, toldIn, untilLogged } from "./support/in_project.ts";

scenario("Codex commits in a linked worktree", async (project) => {
  project.task("cat one.txt", "Write one");
  const cwd = join(project.root, "linked");
  project.git("worktree", "add", "-q", "-b", "side", cwd);
  await realAgent(project, "codex", finishBox("one"));
  await project.ralph(0, ["--agent", "codex"], { cwd });
  assert.equal(
    project.git("log", "--format=%s", "side"),
    "ralph: one\nby the user",
  );
});

for (const name of ["claude", "pi"] as const) {
  scenario(
    `${name} gets the warning and a steer while it runs`,
    async (project) => {
      project.task(undefined, "Write one");
      const agent = await realAgent(project, name, [
        { tools: [{ read: "RALPH_TASK.md" }] },
        { tools: [untilLogged("WARN")], inputTokens: 71_000 },
        {
          tools: [{ shell: "grep -q STEER .ralph/activity.log || sleep 2" }],
          times: 15,
        },
        ...finishBox("one"),
      ]);
      const run = project.start(["--agent", name]);
      await until(() => agent.requests.length >= 3);
      await project.ralph(0, ["steer", "Use tabs"]);
      const { code, output } = await run.finished;

      assert.equal(code, 0, output);
      assert.match(toldIn(agent, 0), /context is nearly full[^]*Use tabs/);
      assert.equal((await project.report()).iterations, 1);
    },
  );
}

scenario(
  "OpenCode waiting silently on a limit does not hang the run",
  async (project) => {
    project.task(undefined, "Write one");
    await realAgent(project, "opencode", [{ usageLimit: 3600 }]);
    await project.ralph("api_5hour_limit", ["--agent", "opencode", "--on-limit", "exit"]);
    const { exit_reason, calls_made_this_hour } = await project.status();
    assert.deepEqual([exit_reason, calls_made_this_hour], [
      "api_5hour_limit",
      1,
    ]);
  },
);

scenario(
  "a usage limit on Claude Code is finished on Codex with --fallback",
  async (project) => {
    project.task("cat one.txt two.txt", "Write one", "Write two");
    await realAgent(project, "claude", {
      conversations: [finishBox("one"), [{ usageLimit: 3600 }]],
    }, {
      subscription: true,
    });
    const codex = await realAgent(project, "codex", finishBox("two"));
    const { stdout } = await project.ralph(0, [
      "--agent",
      "claude",
      "--model",
      "sonnet",
      "--fallback",
      "codex",
    ]);

    assert.match(stdout, /LIMIT[^]*codex takes over/);
    assert.equal(codex.requests[0].model, "gpt-5.5");
    assert.equal(
      project.git("log", "--format=%s"),
      "ralph: two\nralph: one\nby the user",
    );
    const { agents, iterations } = await project.report();
    assert.deepEqual([agents, iterations], [["claude (sonnet)", "codex"], 2]);
  },
);

scenario(
  "where Codex's sandbox cannot start the run stops with the fix, and the fix works",
  async (project) => {
    project.task("cat one.txt", "Write one");
    await realAgent(project, "codex", finishBox("one"));
    // Codex prefers a bubblewrap on PATH to its own. This one fails as the real one does in a container.
    project.program(
      "bwrap",
      `#!/bin/sh
    [ "$1" = --help ] && echo --argv0 --perms --as-pid-1 --ro-bind-fd && exit
    echo "bwrap: Creating new namespace failed: Operation not permitted" >&2; exit 1`,
    );
    assert.match(
      (await project.ralph("agent_error", ["--agent", "codex"])).output,
      /sandbox cannot start: bwrap[^]*danger-full-access/,
    );
    const { exit_reason, calls_made_this_hour } = await project.status();
    assert.deepEqual([exit_reason, calls_made_this_hour], ["agent_error", 1]);

    editSettings(
      project,
      ".codex/config.toml",
      (text) => `sandbox_mode = "danger-full-access"\n${text}`,
    );
    await project.ralph(0, ["--agent", "codex"]);
  },
);

scenario(
  "a question from an extension of pi is cancelled, and logged as denied",
  async (project) => {
    project.task(undefined, "Write one");
    const agent = await realAgent(project, "pi", [{
      tools: [{ shell: "touch gated.txt" }],
    }, ...finishBox("one")]);
    editSettings(
      project,
      ".pi/agent/extensions/gate.ts",
      () =>
        `export default (pi) => pi.on("tool_call", async ({ input }, { ui }) => {
      if (!input.command?.includes("gated")) return;
      ui.notify("Asking");
      if (await ui.select("Allow this?", ["Yes", "No"]) !== "Yes") return { block: true, reason: "Not allowed" };
    });`,
    );
    assert.match(
      (await project.ralph(0, ["--agent", "pi"])).stdout,
      /DENIED.*Allow this\?/,
    );
    assert.match(toldIn(agent, 0), /Not allowed/);
    assert.ok(!project.exists("gated.txt"));
  },
);

scenario(
  "Gemini does not take @deprecated in a box for a file",
  async (project) => {
    project.write({ "src/deprecated_api.ts": "the file's content\n" });
    project.task(undefined, "Mark it @deprecated today");
    const agent = await realAgent(project, "gemini", finishBox("one"));
    await project.ralph(0, ["--agent", "gemini"]);
    assert.match(toldIn(agent, 0), /Mark it \\@deprecated today/);
    assert.doesNotMatch(toldIn(agent, 0), /the file's content/);
  },
);
