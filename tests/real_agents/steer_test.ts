import assert from "node:assert/strict";
import { scenario } from "../support/project.ts";
import { until } from "../support/until.ts";
import { realAgent, tickFirst } from "./support/in_project.ts";

scenario(
  "ralph steer reaches Claude Code's model in the middle of an iteration",
  async (project) => {
    project.task("true", "One");
    const busy = { tools: [{ shell: "sleep 0.5" }], times: 6 };
    const waiting = {
      tools: [{ shell: "touch waiting; until [ -e go ]; do sleep 0.1; done" }],
    };
    const { requests } = await realAgent(project, "claude", [waiting, busy, {
      tools: [{ shell: tickFirst() }],
    }, {
      text: "Done.",
    }]);
    const loop = project.start(["--agent", "claude"]);
    await until(() => project.exists("waiting"));
    await project.ralph(0, ["steer", "prefer the blue parser"]);
    project.write({ go: "" });

    const { code, output } = await loop.finished;
    assert.equal(code, 0, output);
    assert.match(output, /STEER delivered: prefer the blue parser/);
    const deliveredSteering = requests.findIndex(({ input }) => input.includes("prefer the blue parser"));
    assert.ok(
      deliveredSteering > 0 && deliveredSteering < requests.length - 1,
      `heard in request ${deliveredSteering} of ${requests.length}`,
    );
    assert.equal((await project.report()).iterations, 1);
  },
);
