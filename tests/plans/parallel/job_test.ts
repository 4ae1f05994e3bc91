import assert from "node:assert/strict";
import fc from "fast-check";
import type { Box } from "../../../lib/core/tasks/box.ts";
import { parseMarkdownTasks } from "../../../lib/core/tasks/markdown_tasks.ts";
import { jobsOf, readyJobs } from "../../../lib/plans/parallel/job.ts";

const jobsIn = (text: string, defaultGroup = 999_999) => jobsOf(parseMarkdownTasks(text).boxes, defaultGroup, "main");

Deno.test("a job is a top-level box with anything open in it", () => {
  const jobs = jobsIn("- [x] a\n- [ ] b\n  - [x] b1\n  - [ ] b2\n- [x] c\n  - [ ] c1\n- [-] d\n");
  assert.deepEqual(jobs.map(({ id, open }) => [id, ...open.map(({ description }) => description)]), [
    ["job2", "b", "b2"],
    ["job3", "c1"],
  ]);
});

Deno.test("groups ascend as numbers, and the default group has its place among them", () => {
  const text = "- [ ] a\n- [ ] b <!-- group: 10 -->\n- [ ] c <!-- group: 9 -->\n- [ ] d <!-- group: 9 -->\n";
  const { boxes } = parseMarkdownTasks(text);
  const ready = (group: number) => readyJobs({ boxes, jobs: jobsOf(boxes, group, "main") }).map(({ id }) => id);
  assert.deepEqual(jobsIn(text).map(({ id }) => id), ["job3", "job4", "job2", "job1"]);
  assert.deepEqual(ready(999_999), ["job3", "job4"]);
  assert.deepEqual(ready(0), ["job1"]);
});

Deno.test("every job has a plain branch name of its own, which a tick elsewhere does not change", () => {
  const words = fc.oneof(fc.constant("same"), fc.string({ unit: "binary" }));
  const property = fc.property(fc.array(words, { minLength: 1 }), (descriptions) => {
    const boxes = descriptions.map((description, line): Box => ({ description, line, depth: 0, status: "pending" }));
    const jobs = jobsOf(boxes, 0, "main");
    assert.equal(new Set(jobs.map(({ branch }) => branch)).size, boxes.length);
    for (const { branch } of jobs) assert.match(branch, /^ralph\/[a-z\d][a-z\d-]*$/);
    assert.deepEqual(jobsOf(boxes.with(0, { ...boxes[0], status: "completed" }), 0, "main"), jobs.slice(1));
  });
  fc.assert(property, { seed: 1, numRuns: 100 });
});
