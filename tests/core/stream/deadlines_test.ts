import assert from "node:assert/strict";
import { Deadlines } from "../../../lib/core/stream/deadlines.ts";
import { formatDuration, parseDuration } from "../../../lib/core/text/duration.ts";

const LIMITS = { timeout: 3_600_000, idleTimeout: 600_000, quietTools: true, exitGrace: 3000, toolGrace: 30_000 };

const CASES: [string, (deadlines: Deadlines) => void, string, number][] = [
  ["silence", () => {}, "idle", 600],
  ["a long, quiet tool", (it) => it.toolsRunning(1), "timeout", 3600],
  ["a result", (it) => it.turnEnded(), "lingered", 3],
  ["a result with a message pending", (it) => [it.pendingMessages++, it.turnEnded()], "lingered", 33],
  ["a new turn after a result", (it) => [it.turnEnded(), it.turnBegan()], "idle", 600],
  ["a full context", (it) => it.rotationDue(), "rotated", 1],
  ["a full context during a tool", (it) => [it.toolsRunning(1), it.rotationDue()], "rotated", 30],
  [
    "a full context once the tool is done",
    (it) => [it.toolsRunning(1), it.rotationDue(), it.toolsRunning(0)],
    "rotated",
    0,
  ],
];

for (const [name, happen, ending, seconds] of CASES) {
  Deno.test(`${name} ends the agent as "${ending}" after ${seconds} s`, () => {
    const deadlines = new Deadlines(LIMITS);
    happen(deadlines);
    while (!deadlines.due()) deadlines.advance(500);
    assert.deepEqual([deadlines.due(), deadlines.elapsed / 1000], [ending, seconds]);
  });
}

Deno.test("durations are read and written", () => {
  const read = ["30s", "5m", "1h30m", "2", "0.5", "", "5x", "m", "-1"].map((text) => parseDuration(text, 60_000));
  assert.deepEqual(read, [30_000, 300_000, 5_400_000, 120_000, 30_000, undefined, undefined, undefined, undefined]);
  assert.deepEqual([0, 250, 59_600, 61_000, 3_900_000].map(formatDuration), ["0s", "0.3s", "1m", "1m 1s", "1h 5m"]);
});
