import assert from "node:assert/strict";
import { setImmediate } from "node:timers/promises";
import type { CheckResult } from "../../lib/core/loop/outcome.ts";
import { CheckTurns } from "../../lib/engine/run/check_turns.ts";

/** Runs checks at once. With `needsPort`, one fails if another is running as it starts. */
async function runTogether(verdicts: boolean[], needsPort: boolean) {
  const turns = new CheckTurns();
  const seen = { runs: 0, running: 0, most: 0 };
  const results = await Promise.all(verdicts.map((verdict) =>
    turns.run(async () => {
      const passed = verdict && !(needsPort && seen.running > 0);
      seen.runs++;
      seen.most = Math.max(seen.most, ++seen.running);
      await setImmediate();
      seen.running--;
      return { passed } as CheckResult;
    })
  ));
  return { ...seen, passed: results.map(({ passed }) => passed) };
}

Deno.test("checks that pass run side by side, once each", async () => {
  const { runs, most } = await runTogether([true, true, true], false);
  assert.equal(runs, 3);
  assert.equal(most, 3);
});

Deno.test("a check that fails alone is not run again", async () => {
  assert.equal((await runTogether([false], false)).runs, 1);
});

Deno.test("checks that need one port get the verdicts that they would get alone", async () => {
  const verdicts = [true, false, true, true, false];
  assert.deepEqual((await runTogether(verdicts, true)).passed, verdicts);
});
