import assert from "node:assert/strict";
import fc from "fast-check";
import stringWidth from "string-width";
import { plainText } from "../../lib/core/text/plain_text.ts";
import { boxList, lines, NOW, screen, snapshot } from "./monitor_state.ts";

const WEEK = { agent: "claude", window: "weekly", used: 0.6, used_by_run: 0.25, resets_at: null };

const EVERYTHING = [
  /RUNNING +TASK\.md in shop +iteration 3 of 20 · 2m 5s/,
  /Boxes +━+─+ +1 of 3/,
  /Context +━+─*┃─*┃ +45k · warn 70k, rotate 80k/,
  /Cost +━+─+ +\$1\.50 of \$5\.00/,
  /Calls +━─+ +3 of 100, resets in 10m/,
  /5 hours +━+─+ +40% \(\+10%\), 2h/,
  /Circuit +closed/,
  /Check +✗ failed 30s ago +make test/,
  /[▁-█]+ █+ [▁-█]/,
  /✓ Parse.*\n ▶ Print.*\n ○ Ship/,
  /11:59:58 READ +src\/a\.ts/,
  /11:59:30 CHECK +make test → failed \(exit 2\): boom/,
  /p pause +s steer .*\? help +q quit$/,
];

for (const [columns, rows] of [[80, 24], [200, 50], [60, 24]]) {
  Deno.test(`one screen of ${columns}x${rows} shows everything`, () => {
    for (const pattern of EVERYTHING) assert.match(screen(snapshot(), columns, rows), pattern);
  });
}

Deno.test("beside the loop in 80 columns, no reading is cut", () => {
  assert.match(screen(snapshot(), 44, 23), /45k of 80k\n.*\$5\.00\n.*3 of 100, 10m\n.*40% \(\+10%\), 2h\n/);
});

const STATES = [
  [{ status: { status: "crashed" } }, /CRASHED.* 1m 5s\n The loop \(pid 42\) is gone/],
  [
    { status: { status: "completed" }, live: { ended_at: NOW - 120_000, last_line: "Done: all." } },
    / 5s\n Done: all\./,
  ],
  [
    { status: { status: "paused" }, live: { waiting: { reason: "hourly_limit", until: NOW + 90_000 } } },
    /WAITING.*\n 1m 30s left to wait: hourly call limit/,
  ],
  [{ live: { pause_requested: true } }, /Pausing after this iteration/],
  [{ status: { last_action: "checking" } }, /Running the check: make test/],
  [{ status: { cost_usd: null }, live: { max_cost: null } }, /Cost +unknown, no budget/],
  [{ live: { context: { estimated: true, warn_at: 7, rotate_at: 8 } } }, /~45k/],
  [{ live: { check: null } }, /Check +none, so done is not verified/],
  [{ status: { circuit: "OPEN" } }, /Circuit +open/],
  [{ live: { allowances: [] } }, /Calls.*\n Circuit/],
  [{ live: { allowances: [{ ...WEEK, resets_at: NOW - 1 }] } }, /Calls.*\n Circuit/],
  [{ live: { allowances: [WEEK, { ...WEEK, agent: "codex" }] } }, /Week .* 60% \(\+25%\) claude .*\n Week .* codex /],
  [{ live: { next_box: "Ship" } }, /○ Print\n ▶ Ship/],
];

Deno.test("each state of a run is told apart", () => {
  for (const [change, pattern] of STATES) assert.match(screen(snapshot(change)), pattern);
});

Deno.test("the next box of thousands is in sight", () => {
  const boxes = boxList(5000, Array.from({ length: 10_000 }, (_, index) => `box ${index}`));
  assert.match(screen(snapshot({ boxes })), /Boxes 5000-\d+ of 10000[^]*✓ box 4999\n ▶ box 5000/);
});

const job = (index, state, title = `part ${index}`) => ({
  id: `job${index}`,
  title,
  state,
  context_tokens: 12_000,
  cost_usd: 0.25,
  last_action: "READ a.ts",
});

Deno.test("of fifty jobs, those at work come first, and activity keeps its place", () => {
  const jobs = Array.from({ length: 50 }, (_, index) => job(index, index < 47 ? "done" : "running"));
  const shown = screen(snapshot({ status: { jobs } }));
  assert.match(shown, /Jobs 1-\d of 50.*\n job47 running part 47 +12k +\$0\.25 READ a\.ts\n job48[^]*READ +src/);
});

Deno.test("any text at any size fills the screen exactly, and carries no escape of its own", () => {
  const piece = fc.constantFrom("word ", "漢字", "👨‍👩‍👧", "🟢", "é", "\x1b[2J", "\x1b]0;x\x07", "\t", "\r", "\n");
  const text = fc.array(piece, { maxLength: 60 }).map((pieces) => pieces.join(""));
  const size = fc.tuple(fc.integer({ min: 1, max: 220 }), fc.integer({ min: 1, max: 60 }));
  const property = fc.property(text, size, fc.boolean(), (words, [columns, rows], help) => {
    const state = snapshot({
      dir: words,
      boxes: boxList(1, [words, words]),
      activity: [words, `[12:00:00] 🟢 SAY ${words}`],
      errors: [words],
      live: { title: words, check: words },
      status: { model: words, jobs: [job(1, "running", words)] },
    });
    const view = { focus: "Activity", help, note: words };
    const plain = lines(state, columns, rows, view);
    assert.equal(plain.length, rows);
    for (const line of plain) {
      assert.ok(stringWidth(line) < columns, line);
      assert.equal(plainText(line).replace(/[\t\n]/, ""), line);
    }
    assert.deepEqual(lines(state, columns, rows, view, true).map((line) => plainText(line).trimEnd()), plain);
  });
  fc.assert(property, { seed: 5, numRuns: 150 });
});

Deno.test("in a parallel run, the context gauge shows the fullest job that is at work", () => {
  const jobs = [["running", 9000], ["running", 61_000], ["done", 75_000]].map(([state, context_tokens], index) => ({
    ...job(index, state),
    context_tokens,
  }));
  assert.match(screen(snapshot({ status: { jobs } })), /Context .* 61k · warn/);
});

Deno.test("the headline gives the logs' number for an iteration, and only a live loop can be paused", () => {
  assert.match(screen(snapshot({ status: { loop_count: 7 } })), /iteration 7 of 24[^]*p pause/);
  assert.doesNotMatch(screen(snapshot({ status: { loop_count: 3 }, live: { ended_at: 1 } })), /no\. 3|p pause/);
});
