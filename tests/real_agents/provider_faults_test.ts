import assert from "node:assert/strict";
import { scenario } from "../support/project.ts";
import { editSettings, finishBox, realAgent } from "./support/in_project.ts";
import type { RealAgentName } from "./support/real_agent.ts";
import type { Turn } from "./support/script.ts";
import { unixTimeIn } from "./support/wire.ts";

const CUT = { text: "Half of this arrives.", cut: true };
const AT_CAPACITY = {
  error: {
    status: 503,
    message: "Busy.",
    fields: { code: "server_is_overloaded" },
  },
};

const FAULTS: [
  RealAgentName,
  what: string,
  conversations: Turn[][],
  logged: RegExp,
][] = [
  ["codex", "a model at capacity", [[AT_CAPACITY]], /DEFER.*at capacity/],
  ["pi", "a cut stream", [[CUT]], /DEFER.*terminated/],
  // Gemini CLI names no session, so its next launch looks like a retry.
  ["gemini", "a cut stream", [[CUT, ...finishBox("one")]], /DEFER.*terminated/],
  // Gemini CLI asks four times, and each time looks like a new conversation.
  ["gemini", "an empty reply", Array(4).fill([{}]), /DEFER.*empty response/],
];

for (const [name, what, failing, logged] of FAULTS) {
  scenario(
    `${what} on the first launch of ${name} uses no iteration`,
    async (project) => {
      project.task(undefined, "Write one");
      await realAgent(project, name, {
        conversations: [...failing, finishBox("one")],
      });
      if (name === "pi") {
        editSettings(
          project,
          ".pi/agent/settings.json",
          (text) => text.replace("{", '{"retry":{"enabled":false},'),
        );
      }
      assert.match(
        (await project.ralph(0, ["--agent", name, "-n", "1"])).stdout,
        logged,
      );
    },
  );
}

scenario(
  "ralph waits for the reset when Codex's workspace is out of credits",
  async (project) => {
    project.task(undefined, "Write one");
    const resets_at = unixTimeIn(3 * 3600);
    await realAgent(project, "codex", [{
      error: {
        status: 429,
        message: "The usage limit has been reached",
        fields: { type: "usage_limit_reached", plan_type: "team", resets_at },
        headers: {
          "x-codex-rate-limit-reached-type": "workspace_member_credits_depleted",
          "x-codex-primary-used-percent": "100",
          "x-codex-primary-window-minutes": "300",
          "x-codex-primary-reset-at": String(resets_at),
        },
      },
    }]);
    const run = project.start(["--agent", "codex", "--on-limit", "wait"]);
    await run.printed(/LIMIT.*out of credits[^]*WAIT.*(3h|2h ?5\dm)/);
  },
);

scenario(
  "Codex without a network is waited for as in an outage",
  async (project) => {
    project.task(undefined, "Write one");
    await (await realAgent(project, "codex", [])).close();
    await project.start(["--agent", "codex"]).printed(
      /DEFER.*waiting for network[^]*WAIT/,
    );
  },
);

scenario(
  "errors that OpenCode retries decide nothing, whatever their words",
  async (project) => {
    project.task(undefined, "Write one");
    const [writes, ...finishes] = finishBox("one");
    await realAgent(project, "opencode", [
      {
        error: {
          status: 503,
          message: "Unauthorized by the upstream: model not found",
        },
      },
      writes,
      {
        error: {
          status: 429,
          message: "Per-second usage limit",
          headers: { "retry-after": "1" },
        },
        times: 2,
      },
      { tools: [{ shell: "ls" }], lasts: 4_000 },
      ...finishes,
    ]);
    assert.doesNotMatch(
      (await project.ralph(0, ["--agent", "opencode"])).stdout,
      /ERROR|LIMIT|DEFER|ENDED/,
    );
    assert.equal((await project.status()).calls_made_this_hour, 1);
  },
);
