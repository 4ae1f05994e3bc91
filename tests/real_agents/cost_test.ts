import assert from "node:assert/strict";
import { scenario } from "../support/project.ts";
import { editSettings, neverAnswers, realAgent } from "./support/in_project.ts";

const PRICE_LISTS = {
  pi: ".pi/agent/models.json",
  opencode: ".config/opencode/opencode.json",
};

for (const name of ["codex", "gemini", "pi", "opencode"] as const) {
  scenario(
    `${name} is stopped in the middle of an iteration by --max-cost, though it names no price`,
    async (project) => {
      project.task(undefined, "Write one");
      await realAgent(project, name, [{
        tools: [{ shell: "ls" }],
        inputTokens: 40_000,
        times: 2,
      }, neverAnswers]);
      if (name === "pi" || name === "opencode") {
        editSettings(
          project,
          PRICE_LISTS[name],
          (text) => text.replace(/"(input|output)":\d+/g, '"$1":0'),
        );
      }
      await project.ralph("budget", ["--agent", name, "--max-cost", "0.09"]);
      const { exit_reason, cost_usd, tokens } = await project.report();
      assert.equal(exit_reason, "budget");
      assert.ok(
        cost_usd >= 0.09 && tokens <= 80_020,
        `$${cost_usd} for ${tokens} tokens`,
      );
    },
  );
}
