import assert from "node:assert/strict";
import { onAwakeTime } from "../../lib/system/clock.ts";
import { until } from "../support/until.ts";

Deno.test("an hour in which the machine slept counts for two seconds at most", async () => {
  const realNow = performance.now;
  const steps: number[] = [];
  const stop = onAwakeTime((ms) => steps.push(ms));
  performance.now = () => realNow.call(performance) + 3_600_000;
  try {
    await until(() => steps.length > 0);
  } finally {
    performance.now = realNow;
    stop();
  }
  assert.equal(steps[0], 2000);
});
