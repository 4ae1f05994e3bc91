import assert from "node:assert/strict";
import { gapsOf, parseLaunches } from "../../scripts/bench/agent.ts";
import { longestPath } from "../../scripts/bench/night_plan.ts";
import { atLeast, atMost, markdownTable, times, under } from "../../scripts/bench/rows.ts";
import { growth, median, race } from "../../scripts/bench/statistics.ts";

Deno.test("a median needs samples, and all of them numbers", () => {
  assert.deepEqual([median([100, 9, 10]), median([4, 1, 2, 3])], [10, 2.5]);
  for (const samples of [[], [1, NaN, 3]]) assert.throws(() => median(samples));
});

Deno.test("a fixed cost cannot hide growth, and noise is no result", () => {
  assert.equal(growth({ fixed: 1000, small: 1001, large: 1100 }), 100);
  assert.throws(() => growth({ fixed: 10, small: 9, large: 50 }), /noise/);
});

Deno.test("the longest path is that of the boxes which wait for each other", () => {
  const plan = [[3], [5], [4, 1], [1, 3]].map(([seconds, ...needs], at) => ({ number: at + 1, seconds, needs }));
  assert.equal(longestPath(plan), 8);
});

Deno.test("a gap leaves out the agent's own time", () => {
  assert.deepEqual(gapsOf(parseLaunches("1.0 2.0\n2.5 9.0\n9.25 10.0\n")), [500, 250]);
});

Deno.test("contenders take turns", async () => {
  let turn = 0;
  const next = () => Promise.resolve(++turn);
  assert.deepEqual(await race(3, { odd: next, absent: undefined, even: next }), { odd: 3, even: 4 });
});

Deno.test("a target is met only by a figure that meets it", () => {
  const rows = [
    atLeast("a", 0.5, times, 0.5),
    atLeast("b", Infinity, times, 4),
    under("c", 2, times, 2),
    atMost("d", undefined, times, 3),
  ];
  assert.deepEqual(markdownTable(rows).split("\n").slice(2), [
    "| a       | 0.500×       | ≥ 0.5× | yes    |",
    "| b       | Infinity×    | ≥ 4×   | **no** |",
    "| c       | 2.00×        | < 2×   | **no** |",
    "| d       | needs --peer | ≤ 3×   |        |",
  ]);
});
