import assert from "node:assert/strict";
import { stop } from "../../../lib/core/loop/stop.ts";
import { foldRecord } from "../../../lib/core/record/fold.ts";

const A = { key: "a", line: 1, depth: 0, status: "completed", description: "Build a" };
const SPAN = { iteration: 1, from: "old", to: "new" };

const EVENTS = {
  begins: { type: "work_began", beginning: { iteration: 1, given: ["a"] }, isBlamed: true },
  ends: { type: "work_ended", spans: [{ ...SPAN, boxes: ["a", "b"] }] },
  ticks: { type: "handed_in", keys: ["a"], tick: { iteration: 1 } },
  reopened: { type: "reopened", boxes: [A], isHeld: false, text: "no change" },
  rejected: { type: "reopened", boxes: [A], isHeld: false, text: "a stub", byReview: true },
  held: { type: "reopened", boxes: [A], isHeld: true, text: "it is red" },
  green: { type: "blame_lifted" },
  stands: { type: "judged", boxes: [{ ...A, grounds: { checked: true } }], spans: [SPAN], files: ["a.txt"] },
  parked: { type: "parked", key: "a", id: "a", reason: "needs_person", text: "which port?" },
  answered: { type: "answered", key: "a", family: ["a"], id: "a", text: "80" },
  takingBack: {
    type: "take_back_began",
    takeBack: { cause: "undo", named: [A], boxes: [A], spans: [SPAN], files: [], ref: "kept" },
  },
  takenOut: { type: "taken_out", id: "a", reason: "broke_check", files: [], command: "git apply" },
  setAside: { type: "taken_out", id: "a", reason: "parked", files: [], command: "git apply" },
  putAway: { type: "put_away", key: "a", left: [], closed: [SPAN] },
  broughtBack: { type: "brought_back", key: "a" },
  undone: { type: "undone", boxes: [A] },
  landing: { type: "landing_began", landing: { boxes: [A] } },
  newRun: { type: "run_started" },
  resumed: { type: "run_started", afterCrash: true },
  advanced: { type: "iteration_finished", advanced: true },
  done: { type: "run_finished", stop: stop("plan_complete") },
};

const after = (story: string, format?: number) =>
  foldRecord(story.split(" ").map((name) => ({ ...EVENTS[name], at: 0, format })));

const STAGES = [
  ["ticks", "ticked"],
  ["ticks stands", "stands"],
  ["ticks reopened", "open"],
  ["begins ticks held", "held"],
  ["begins ticks held newRun", "held"],
  ["begins ticks held green", "open"],
  ["begins ticks held ticks green", "ticked"],
  ["begins ticks held parked", "parked"],
  ["parked resumed", "parked"],
  ["parked newRun", "open"],
  ["parked answered", "open"],
  ["parked ticks", "ticked"],
  ["stands takingBack", "stands"],
  ["stands takingBack undone", "open"],
  ["begins parked takingBack takenOut", "parked"],
];

for (const [story, stage] of STAGES) {
  Deno.test(`record: after "${story}" the box is ${stage}`, () => {
    assert.equal(after(story).boxes.get("a")?.stage.is, stage);
  });
}

const FACTS: [string, string, (record) => unknown, unknown][] = [
  ["the blame outlasts a crash", "begins resumed", ({ blame }) => blame?.box, "a"],
  ["the blame outlasts an interrupt", "begins ends newRun", ({ blame }) => blame?.box, "a"],
  ["a tick that stands ends the blame", "begins ticks stands", ({ blame }) => blame, undefined],
  ["so does taking the work out", "begins parked takingBack takenOut putAway", ({ blame }) => blame, undefined],
  ["work that is set aside is known", "takingBack setAside newRun", ({ boxes }) => boxes.get("a").setAside, "kept"],
  ["it comes back once", "takingBack setAside broughtBack", ({ boxes }) => boxes.get("a").setAside, undefined],
  ["and not after an undo", "takingBack setAside takingBack undone", ({ boxes }) => boxes.get("a").setAside, undefined],
  ["a verdict closes its spans", "ends stands", ({ spans }) => spans, []],
  ["the other box of a span has shared work", "ends stands", ({ boxes }) => boxes.get("b").hasSharedWork, true],
  [
    "work that was taken out is shared by none",
    "ends takingBack takenOut putAway",
    ({ boxes }) => boxes.has("b"),
    false,
  ],
  ["a finished task has no open spans", "ends done", ({ spans }) => spans, []],
  ["an undone box stands on nothing", "stands undone", ({ boxes }) => boxes.get("a").spans, []],
  ["an action waits for the next start", "takingBack resumed", ({ takeBack }) => takeBack?.cause, "undo"],
  ["an action does not outlast new work", "takingBack begins", ({ takeBack }) => takeBack, undefined],
  ["a landing ends with its verdict", "landing stands", ({ landing }) => landing, undefined],
  ["rejections add up", "rejected reopened rejected", ({ boxes }) => boxes.get("a").rejections, 2],
  ["parking forgives them", "rejected parked", ({ boxes }) => boxes.get("a").rejections, 0],
  ["an answer keeps its question", "parked answered", ({ boxes }) => boxes.get("a").answers[0].question, "which port?"],
  ["parkings in a row outlast a crash", "parked resumed", ({ parkedInARow }) => parkedInARow.length, 1],
  ["progress ends the row", "parked advanced", ({ parkedInARow }) => parkedInARow.length, 0],
  ["to park a box again starts no row", "parked newRun parked", ({ parkedInARow }) => parkedInARow.length, 0],
];

for (const [name, story, read, expected] of FACTS) {
  Deno.test(`record: ${name}`, () => assert.deepEqual(read(after(story)), expected));
}

Deno.test("record: of format 1, only verdicts and undoing count", () => {
  assert.equal(after("stands parked", 1).boxes.get("a")?.stage.is, "stands");
});
