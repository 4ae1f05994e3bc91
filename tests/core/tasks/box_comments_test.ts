import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import type { Box } from "../../../lib/core/tasks/box.ts";
import { compareBoxes } from "../../../lib/core/tasks/box_changes.ts";
import type { TaskFile } from "../../../lib/core/tasks/parsed_tasks.ts";
import { withHarmlessComments } from "../../../lib/core/tasks/plan_text.ts";
import { parseTaskFile, setMark } from "../../../lib/core/tasks/task_file.ts";
import { ENCODINGS } from "../../support/encodings.ts";

/** "{id: a}" stands for a comment. */
const spelt = (text: string): string => text.replaceAll("{", "<!-- ").replaceAll("}", " -->");
const parse = (text: string): TaskFile => parseTaskFile("task.md", Buffer.from(spelt(text)));
const commentsOf = (
  { key: _k, line: _l, status: _s, description: _w, depth: _d, details: _b, ...comments }: Box,
): object => comments;

const HUMAN = { human: true };

/** Text, the comments of each box, and the lines that get a warning. */
const PLACES: [string, object[], number[]?][] = [
  ["- [ ] a\n  wrapped {human}\n- [ ] b", [HUMAN, {}]],
  ["- [ ] a {model: opus}\n- [ ] b\n  {Model: `codex:big`}", [{ model: "opus" }, { model: "codex:big" }]],
  ["- [ ] a {model: the big one}\n- [ ] b {agent: codex}", [{}, {}], [1, 2]],
  ["- [ ] a\nnot indented {human}", [HUMAN]],
  ["- [ ] a\n  {human}\n- [ ] b", [HUMAN, {}]],
  ["- [ ] a\n      {human}", [HUMAN]],
  ["- [ ] a\n\t{human}", [HUMAN]],
  ["10. [ ] a\n  {human}", [HUMAN]],
  ["> - [ ] a\n>   {needs: b,\n>   c}", [{ needs: ["b", "c"] }]],
  ["- [ ] a {needs: b}\n  {id: a}\n  more {needs: c}\n  {group: 2} {check: true}", [
    { id: "a", needs: ["b", "c"], group: 2, check: "true" },
  ]],
  ["- [ ] a {check: npm test &&\n  npm run lint}", [{ check: "npm test && npm run lint" }]],
  ["- [ ] a {check: true\n  and prose", [{ check: "true" }]],
  ["- [ ] a `wrapped\n  code` {human} `more`", [HUMAN]],
  ["- [ ] a stray ` {human}\n  and `code`", [HUMAN]],
  ["- [ ] a\n  explains `{human}`", [{}]],
  ["- [ ] a\n  - [ ] b\n    {human}", [{}, HUMAN]],
  ["- [ ] a\n  {id: a}\n  - [ ] b {human}", [{ id: "a" }, HUMAN]],
  ["- [ ] a\n  - [ ] b\n  {human}", [{}, {}], [3]],
  ["- [ ] a\n  - a note {human}", [{}], [2]],
  ["- [ ] a\n\n  later {human}", [{}], [3]],
  ["- [ ] a\n\n  {human}", [{}], [3]],
  ["- [ ] a\n  > quoted {human}", [{}], [2]],
  ["- [ ] a\n{human}\n- [ ] b", [{}, {}], [2]],
  ["- [ ] a\n  ```\n  {human}\n  ```", [{}]],
  ["- [ ] a\n  <!--\n  - [ ] b {id: b} {human}", [{}]],
  ["- [ ] a\n        - [ ] too deep {human}", [{}], [2]],
  ["- [ ] a\n\n## Next {id: next}", [{}]],
  ["- [ ] a\n  {manual}", [{}], [1]],
  ["- [ ] a {human must sign}", [{}], [1]],
  ["- [ ] a {human-readable}", [{}]],
];

for (const [text, comments, warned = []] of PLACES) {
  Deno.test(`comments of ${JSON.stringify(text)}`, () => {
    const file = parse(text);
    assert.deepEqual(file.boxes.map(commentsOf), comments);
    assert.deepEqual(file.warnings.map(({ line }) => line), warned);
  });
}

const REASONS = [
  ": needs my 2FA",
  ": needs\n  my 2FA",
  " - 2FA",
  " (2FA)",
  "-only",
  ": yes",
  "=true",
  ": no API for it",
  ":",
];

for (const reason of REASONS) {
  Deno.test(`human${JSON.stringify(reason)} makes a box the user's`, () => {
    const file = parse(`- [ ] a {human${reason}}`);
    assert.equal(file.boxes[0].human, true);
    assert.deepEqual(file.warnings, []);
    assert.equal(file.refusal, undefined);
  });
}

for (const denial of [": no", ": False", "=0", ': "no"', ": no, an agent can", ": not needed", " (no)", ": n/a"]) {
  Deno.test(`human${denial} is refused`, () => {
    const file = parse(`- [ ] a\n- [ ] b {human${denial}}`);
    assert.equal(file.refusal?.line, 2);
    assert.match(file.refusal.message, /unclear whose box/);
    assert.equal(file.boxes[1].human, true);
  });
}

for (const text of ["- [ ]\n  Publish {human}", "- [ ] {human}\n  Publish", "- [ ]\n  {human}\n  Publish\n  it"]) {
  Deno.test(`the wording of ${JSON.stringify(text)} is its first line with words`, () => {
    assert.equal(parse(text).boxes[0].description, "Publish");
  });
}

const WRAPPED = "- [ ] Publish\n  to npm {id: p} {needs: q}\n  {human: my 2FA}\n";

/** An agent's edit, and whether it drops the box. */
const EDITS: [string, string, boolean][] = [
  ["{id: p}", "", true],
  ["{needs: q}", "", true],
  ["{human: my 2FA}", "", true],
  ["Publish\n", "Publish\n\n", true],
  ["[ ]", "[x]", true],
  ["\n  {human", " {human", false],
];

for (const [old, now, drops] of EDITS) {
  Deno.test(`a wrapped box's ${JSON.stringify(old)} becomes ${JSON.stringify(now)}`, () => {
    const { dropped } = compareBoxes(parse(WRAPPED).boxes, parse(WRAPPED.replace(old, now)).boxes);
    assert.equal(dropped.length, drops ? 1 : 0);
  });
}

for (const [name, encode] of Object.entries(ENCODINGS)) {
  Deno.test(`a wrapped box is read, and its tick changes no other byte, in ${name}`, () => {
    const text = spelt(WRAPPED).replaceAll("\n", "\r\n");
    const [box] = parseTaskFile("task.md", encode(text)).boxes;
    assert.deepEqual(commentsOf(box), { id: "p", needs: ["q"], human: true });
    const ticked = setMark("task.md", encode(text), box, true);
    assert.deepEqual(Buffer.from(ticked), Buffer.from(encode(text.replace("[ ]", "[x]"))));
  });
}

const OUTSIDE_CHECKS = [
  "- [ ] a\n  {check: false}",
  "- [ ] a {check: false &&\n  false}",
  "> - [ ] a {\n>   check\n>   : false}",
  "- [ ] a {\x1b[0mcheck: false}",
  "- [ ] a {chec\u212a: false}",
];

for (const text of OUTSIDE_CHECKS) {
  Deno.test(`outside text loses the check of ${JSON.stringify(text)}`, () => {
    assert.ok(parse(text).boxes[0].check);
    assert.doesNotMatch(withHarmlessComments(spelt(text)), /false|<!--|-->/);
  });
}

Deno.test("outside text chooses no model", () => {
  assert.equal(withHarmlessComments(spelt("- [ ] a {Model: opus}")), "- [ ] a");
});

Deno.test("a check that is never closed takes no later box with it", () => {
  assert.equal(
    withHarmlessComments(spelt("- [ ] a {check: false\n- [ ] b {id: b}")),
    spelt("- [ ] a\n- [ ] b {id: b}"),
  );
});
