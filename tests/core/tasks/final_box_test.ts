import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { isNewTask } from "../../../lib/core/tasks/dropped.ts";
import { selectBoxes } from "../../../lib/core/tasks/select_box.ts";
import { parseTaskFile } from "../../../lib/core/tasks/task_file.ts";
import { jobsOf, readyJobs } from "../../../lib/plans/parallel/job.ts";

/** Boxes are parted by "|", and "{final}" stands for a comment. */
const parse = (plan: string) =>
  parseTaskFile(
    "task.md",
    Buffer.from(plan.replaceAll("{", "<!-- ").replaceAll("}", " -->").replace(/(^|\|)( *)/g, "\n$2- ")),
  );
const isParked = ({ description }) => description === "parked";

for (
  const [plan, ready] of [
    ["[ ] look {final}|[ ] a", "a"],
    ["[x] a|[ ] look {final}", "look"],
    ["[x] a|[ ] parked {id: p}|[ ] b {needs: p}|[ ] yours {human}|[ ] look {final}", "look"],
    ["[ ] parked|[x] Why? {human}|[ ] look {final}", ""],
    ["[ ] look {final}", "look"],
    ["[x] a|[ ] look {final} {id: l}|[ ] release {needs: l}", "look"],
    ["[x] a|[ ] look {final} {needs: y}|[ ] yours {id: y} {human}", ""],
  ]
) {
  Deno.test(`of ${plan}, "${ready}" is ready`, () => {
    const { boxes } = parse(plan);
    const jobs = readyJobs({ boxes, jobs: jobsOf(boxes, 9, "") }, isParked);
    assert.equal(selectBoxes(boxes, isParked).map(({ description }) => description).join(), ready);
    assert.equal(jobs.map(({ box }) => box.description).join(), ready);
  });
}

for (
  const [plan, ready] of [
    ["[ ] look {final} {group: 1}|[ ] a {group: 2}", "a"],
    ["[x] a|[ ] parked {group: 1}|[ ] b {group: 2}|[ ] look {final}", "look"],
  ]
) {
  Deno.test(`groups make no final job wait or go early: ${plan}`, () => {
    const { boxes } = parse(plan);
    assert.equal(readyJobs({ boxes, jobs: jobsOf(boxes, 9, "") }, isParked)[0].box.description, ready);
  });
}

for (const plan of ["[ ] a|  [ ] look {final}", "[ ] look {final} {human}", "[ ] look {final: true}"]) {
  Deno.test(`${plan} has no final box, and a warning says so`, () => {
    const { boxes, warnings } = parse(plan);
    assert.ok(!boxes.some(({ final }) => final));
    assert.match(warnings[0].message, /<!-- final -->/);
  });
}

Deno.test("a plan is new though it shares its final box, and one other, with the last", () => {
  const before = parse("[x] Parse arrays|[x] Print them|[x] Update the docs|[x] Look {final}").boxes;
  const now = parse("[x] Why? {human}|[ ] Add a cache|[ ] Update the docs|[ ] Evict|[ ] Look {final}").boxes;
  assert.equal(isNewTask(before, now), true);
});
