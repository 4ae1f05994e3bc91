import assert from "node:assert/strict";
import { scenario } from "../support/project.ts";
import { editSettings, finishBox, realAgent } from "./support/in_project.ts";
import type { Turn } from "./support/script.ts";

const NOT_FOUND: Turn = {
  error: {
    status: 404,
    message: "Not found.",
    fields: { type: "not_found_error" },
  },
};
const OVERLOADED: Turn = {
  error: {
    status: 529,
    message: "Overloaded",
    fields: { type: "overloaded_error" },
  },
};
const CUT: Turn = { text: "Half of this arrives.", cut: true };

for (const name of ["claude", "codex"] as const) {
  scenario(
    `${name} finishes a task through a 404, a 401, an overload and a cut stream`,
    async (project) => {
      project.task("cat draft.txt one.txt two.txt", "Write one", "Write two");
      const origin = project.remote();
      const pushed = project.git("-C", origin, "show-ref");
      // A fault lasts for the rest of its launch. The 404 and the cut come in mid-work, the others at the start.
      const conversations = [
        finishBox("one"),
        [{ tools: [{ write: "draft.txt", content: "draft\n" }] }, NOT_FOUND],
        [{ badKey: true }],
        [OVERLOADED],
        [{ tools: [{ shell: "cat draft.txt" }] }, CUT],
        finishBox("two"),
      ];
      await realAgent(project, name, { conversations });
      if (name === "claude") project.env.CLAUDE_CODE_MAX_RETRIES = "0";
      else {editSettings(project, ".codex/config.toml", (text) =>
          `${text}\nrequest_max_retries = 0\nstream_max_retries = 0`);}
      const { stdout, lastLine } = await project.ralph(0, [
        "--agent",
        name,
        "-n",
        "2",
      ]);

      assert.match(lastLine, /^Done: 2 box/);
      assert.equal(stdout.match(/ DEFER /g)?.length, 4, stdout);
      assert.deepEqual([
        (await project.report()).iterations,
        (await project.status()).calls_made_this_hour,
      ], [2, 6]);
      assert.equal(project.git("-C", origin, "show-ref"), pushed);
    },
  );
}
