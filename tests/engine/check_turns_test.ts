import assert from "node:assert/strict";
import { setImmediate, setTimeout } from "node:timers/promises";
import type { CheckResult } from "../../lib/core/loop/outcome.ts";
import { CheckTurns, type FailureIs } from "../../lib/engine/run/check_turns.ts";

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

const PASS = { command: "test", passed: true, exitCode: 0, output: "" };
const FAILURE = { ...PASS, passed: false, exitCode: 1 };

/** Runs checks with these results over the same stretch of time. Returns how often the last one was run. */
async function runsOfLast(turns: CheckTurns, results: object[], failure?: FailureIs) {
  const runs = results.map(() => 0);
  let ended: Promise<void> | undefined;
  await Promise.all(results.map((result, at) =>
    turns.run(async () => {
      runs[at]++;
      ended ??= setTimeout(100);
      await ended;
      return result as CheckResult;
    }, failure)
  ));
  return runs.at(-1);
}

for (
  const [name, earlier, result, failure, runs] of [
    ["an expected failure counts once the command has passed beside itself", [PASS, PASS], FAILURE, "expected", 1],
    ["an expected failure is run alone until then", [PASS], FAILURE, "expected", 2],
    ["another command's passes show nothing", [PASS, PASS], { ...FAILURE, command: "other" }, "expected", 2],
    ["a failure that names a port is run alone", [PASS, PASS], { ...FAILURE, output: "EADDRINUSE" }, "expected", 2],
    ["a failure that is not expected is run alone", [PASS, PASS], FAILURE, undefined, 2],
    ["a failure that is ignored is not run again", [], FAILURE, "ignored", 1],
  ] as const
) {
  Deno.test(`beside another check, ${name}`, async () => {
    const turns = new CheckTurns();
    await runsOfLast(turns, [...earlier]);
    assert.equal(await runsOfLast(turns, [PASS, result], failure), runs);
  });
}
