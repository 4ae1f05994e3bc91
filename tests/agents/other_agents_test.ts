import assert from "node:assert/strict";
import { join } from "node:path";
import { scenario } from "../support/sandbox.ts";
import { until } from "../support/until.ts";
import { editSettings, finishBox, realAgent, toldIn, untilLogged } from "./support/in_sandbox.ts";

scenario("Codex commits in a linked worktree", async (box) => {
  box.task("cat one.txt", "Write one");
  const cwd = join(box.root, "linked");
  box.git("worktree", "add", "-q", "-b", "side", cwd);
  await realAgent(box, "codex", finishBox("one"));
  await box.ralph(0, ["--agent", "codex"], { cwd });
  assert.equal(box.git("log", "--format=%s", "side"), "ralph: one\nby the user");
});

for (const name of ["claude", "pi"] as const) {
  scenario(`${name} gets the warning and a steer while it runs`, async (box) => {
    box.task(undefined, "Write one");
    const agent = await realAgent(box, name, [
      { tools: [{ read: "RALPH_TASK.md" }] },
      { tools: [untilLogged("WARN")], inputTokens: 71_000 },
      { tools: [{ shell: "grep -q STEER .ralph/activity.log || sleep 2" }], times: 15 },
      ...finishBox("one"),
    ]);
    const run = box.start(["--agent", name]);
    await until(() => agent.requests.length >= 3);
    await box.ralph(0, ["steer", "Use tabs"]);
    const { code, output } = await run.finished;

    assert.equal(code, 0, output);
    assert.match(toldIn(agent, 0), /context is nearly full[^]*Use tabs/);
    assert.equal((await box.report()).iterations, 1);
  });
}

scenario("OpenCode waiting silently on a limit does not hang the run", async (box) => {
  box.task(undefined, "Write one");
  await realAgent(box, "opencode", [{ usageLimit: 3600 }]);
  await box.ralph(1, ["--agent", "opencode"]);
  const { exit_reason, calls_made_this_hour } = await box.status();
  assert.deepEqual([exit_reason, calls_made_this_hour], ["api_5hour_limit", 1]);
});

scenario("a usage limit on Claude Code is finished on Codex with --fallback", async (box) => {
  box.task("cat one.txt two.txt", "Write one", "Write two");
  await realAgent(box, "claude", { conversations: [finishBox("one"), [{ usageLimit: 3600 }]] }, { subscription: true });
  const codex = await realAgent(box, "codex", finishBox("two"));
  const { stdout } = await box.ralph(0, ["--agent", "claude", "--model", "sonnet", "--fallback", "codex"]);

  assert.match(stdout, /LIMIT[^]*codex takes over/);
  assert.equal(codex.requests[0].model, "gpt-5.5");
  assert.equal(box.git("log", "--format=%s"), "ralph: two\nralph: one\nby the user");
  const { agents, iterations } = await box.report();
  assert.deepEqual([agents, iterations], [["claude (sonnet)", "codex"], 2]);
});

scenario("where Codex's sandbox cannot start the run stops with the fix, and the fix works", async (box) => {
  box.task("cat one.txt", "Write one");
  await realAgent(box, "codex", finishBox("one"));
  // Codex prefers a bubblewrap on PATH to its own. This one fails as the real one does in a container.
  box.program(
    "bwrap",
    `#!/bin/sh
    [ "$1" = --help ] && echo --argv0 --perms --as-pid-1 --ro-bind-fd && exit
    echo "bwrap: Creating new namespace failed: Operation not permitted" >&2; exit 1`,
  );
  assert.match((await box.ralph(1, ["--agent", "codex"])).output, /sandbox cannot start: bwrap[^]*danger-full-access/);
  const { exit_reason, calls_made_this_hour } = await box.status();
  assert.deepEqual([exit_reason, calls_made_this_hour], ["agent_error", 1]);

  editSettings(box, ".codex/config.toml", (text) => `sandbox_mode = "danger-full-access"\n${text}`);
  await box.ralph(0, ["--agent", "codex"]);
});

scenario("a question from an extension of pi is cancelled, and logged as denied", async (box) => {
  box.task(undefined, "Write one");
  const agent = await realAgent(box, "pi", [{ tools: [{ shell: "touch gated.txt" }] }, ...finishBox("one")]);
  editSettings(
    box,
    ".pi/agent/extensions/gate.ts",
    () =>
      `export default (pi) => pi.on("tool_call", async ({ input }, { ui }) => {
      if (!input.command?.includes("gated")) return;
      ui.notify("Asking");
      if (await ui.select("Allow this?", ["Yes", "No"]) !== "Yes") return { block: true, reason: "Not allowed" };
    });`,
  );
  assert.match((await box.ralph(0, ["--agent", "pi"])).stdout, /DENIED.*Allow this\?/);
  assert.match(toldIn(agent, 0), /Not allowed/);
  assert.ok(!box.exists("gated.txt"));
});

scenario("Gemini does not take @deprecated in a box for a file", async (box) => {
  box.write({ "src/deprecated_api.ts": "the file's content\n" });
  box.task(undefined, "Mark it @deprecated today");
  const agent = await realAgent(box, "gemini", finishBox("one"));
  await box.ralph(0, ["--agent", "gemini"]);
  assert.match(toldIn(agent, 0), /Mark it \\@deprecated today/);
  assert.doesNotMatch(toldIn(agent, 0), /the file's content/);
});
