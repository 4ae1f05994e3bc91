import assert from "node:assert/strict";
import { buildReport } from "../../lib/core/record/report.ts";
import { commitSubject } from "../../lib/core/text/format.ts";
import { doubtIn, foldedAway, lookAt, lookLines } from "../../lib/ui/report/risks.ts";

const box = (description: string, more = {}) => ({
  id: description,
  description,
  status: "completed",
  proof: "proved",
  kind: "code",
  attempts: 1,
  ...more,
});
const reportOf = (...boxes) => ({ ...buildReport([], [], []), boxes });
const unproved = { proof: "checked", evidence: "it changed no test file" };

Deno.test("boxes are ranked by risk, each with its reason, and a plain proved box is not among them", () => {
  const report = reportOf(
    box("plain"),
    box("unproved", unproved),
    box("attempts", { attempts: 3 }),
    box("large", { lines_changed: 1200 }),
    box("doubt", { summary: "It is done. I could not test the upload." }),
    box("untested", { untested: [{ file: "a.js", line: 1, name: "parse" }] }),
    box("weakened", { weakened_tests: true }),
  );
  assert.deepEqual(lookLines(report), [
    '"weakened": it weakened the tests',
    '"untested": no test runs `parse` (a.js:1)',
    '"doubt": its agent had doubts: “I could not test the upload.”',
    '"large": a large change, of 1,200 lines of code',
    '"attempts": it took 3 attempts',
    '"unproved": only checked: it changed no test file',
  ]);
});

Deno.test("boxes with the same reason share one entry, the largest first", () => {
  const [look, ...rest] = lookAt(
    reportOf(box("a", { ...unproved, lines_changed: 5 }), box("b", { ...unproved, lines_changed: 50 })),
  );
  assert.deepEqual(look.boxes.map(({ id }) => id), ["b", "a"]);
  assert.deepEqual(rest, []);
});

Deno.test("docs, formatting, upgrades and settings are folded away, unless they weakened the tests", () => {
  const routine = ["docs", "format", "dependencies", "config"].map((kind) =>
    box(kind, { ...unproved, kind, attempts: 4 })
  );
  const report = reportOf(...routine, box("runner", { kind: "config", weakened_tests: true }));
  assert.deepEqual(foldedAway(report), routine);
  assert.deepEqual(lookAt(report).map(({ boxes }) => boxes[0].id), ["runner"]);
});

Deno.test("an agent's doubt is found by its sentence, and plain success is none", () => {
  const doubts = [
    "I’m not sure that DST is handled.",
    "I assumed UTC.",
    "This might break on Windows.",
    "I couldn't run it.",
  ];
  for (const doubt of doubts) assert.equal(doubtIn(`Done.\n- ${doubt} All tests pass.`), doubt.replace("’", "'"));
  for (const words of ["All 14 tests pass.", "I made sure that it runs.", "Added a test for the stub server."]) {
    assert.equal(doubtIn(words), undefined, words);
  }
});

Deno.test("the subject of a commit of ralph's is cut between words", () => {
  const title = "Move the configuration loader to its own module, and keep everything working";
  assert.equal(commitSubject(title), "chore: move the configuration loader to its own module, and keep…");
});
