import assert from "node:assert/strict";
import { withReading } from "../../../lib/core/record/allowances.ts";
import { HOUR, SECOND } from "../../../lib/core/text/duration.ts";

/** Readings of one window, each with its reset, and how much of the window the run has then used. */
const CASES: [string, [number, number?][], number][] = [
  ["what was gone before the run is not the run's", [[0.3, HOUR]], 0],
  ["a rise is", [[0.3, HOUR], [0.4, HOUR], [0.55, HOUR]], 0.25],
  ["a reset that drifts is the same one", [[0.3, HOUR], [0.4, HOUR + SECOND]], 0.1],
  ["readings out of order count once", [[0.3, HOUR], [0.5, HOUR], [0.4, HOUR], [0.6, HOUR]], 0.3],
  ["after a reset all of the new period is the run's", [[0.3, HOUR], [0.9, HOUR], [0.7, 6 * HOUR]], 1.3],
  ["a window with no reset rises too", [[0.3], [0.5]], 0.2],
];

for (const [name, readings, expected] of CASES) {
  Deno.test(`allowances: ${name}`, () => {
    const events = readings.map(([used, resetsAt]) => ({ agent: "claude", window: "five_hour", used, resetsAt }));
    assert.deepEqual(events.reduce(withReading, []).map(({ used_by_run }) => used_by_run), [expected]);
  });
}
