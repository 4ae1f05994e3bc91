import assert from "node:assert/strict";
import { scenario } from "../support/sandbox.ts";
import { until } from "../support/until.ts";
import { realAgent, tickFirst } from "./support/in_sandbox.ts";

scenario("ralph steer reaches Claude Code's model in the middle of an iteration", async (box) => {
  box.task("true", "One");
  const busy = { tools: [{ shell: "sleep 0.5" }], times: 6 };
  const waiting = { tools: [{ shell: "touch waiting; until [ -e go ]; do sleep 0.1; done" }] };
  const { requests } = await realAgent(box, "claude", [waiting, busy, { tools: [{ shell: tickFirst() }] }, {
    text: "Done.",
  }]);
  const loop = box.start(["--agent", "claude"]);
  await until(() => box.exists("waiting"));
  await box.ralph(0, ["steer", "prefer the blue parser"]);
  box.write({ go: "" });

  const { code, output } = await loop.finished;
  assert.equal(code, 0, output);
  assert.match(output, /STEER delivered: prefer the blue parser/);
  const heard = requests.findIndex(({ input }) => input.includes("prefer the blue parser"));
  assert.ok(heard > 0 && heard < requests.length - 1, `heard in request ${heard} of ${requests.length}`);
  assert.equal((await box.report()).iterations, 1);
});
