import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { readBoxComments } from "../../../lib/core/tasks/box_comments.ts";
import { orderProblem } from "../../../lib/core/tasks/order_problem.ts";
import { editPlan } from "../../../lib/core/tasks/plan_edit.ts";
import { selectBoxes } from "../../../lib/core/tasks/select_box.ts";
import { parseTaskFile } from "../../../lib/core/tasks/task_file.ts";
import { ENCODINGS } from "../../support/encodings.ts";

/** "{id: a}" stands for a comment. */
const parse = (...lines: string[]) =>
  parseTaskFile("task.md", Buffer.from(lines.join("\n").replaceAll("{", "<!-- ").replaceAll("}", " -->"))).boxes;

const COMMENTS: [string, object, number][] = [
  ["<!--id:array--><!-- NEEDS: a,b ; c --> <!-- Human -->", { id: "array", needs: ["a", "b", "c"], human: true }, 0],
  ["<!-- needs: a --> <!-- needs: b -->", { needs: ["a", "b"] }, 0],
  ["<!-- id: größe -->", { id: "größe" }, 0],
  ["Explain `<!-- human -->` to users", {}, 0],
  ["<!-- ask a human first --> <!-- group: 2 -->", { group: 2 }, 0],
  ["<!-- after: a --> <!-- depends on: a --> <!-- manual -->", {}, 3],
  ["<!-- id: two words --> <!-- id: line_3 -->", {}, 2],
];

for (const [text, comments, warnings] of COMMENTS) {
  Deno.test(`comments: ${text}`, () => {
    const read = readBoxComments(text);
    assert.deepEqual([read.comments, read.warnings.length], [comments, warnings]);
  });
}

const READY: [string, string[], string][] = [
  ["a box waits for a later one", ["- [ ] A {needs: b}", "- [ ] B {id: b}", "- [ ] C"], "B C"],
  ["a skipped box frees what needs it", ["- [-] A {id: a}", "- [ ] B {needs: a}"], "B"],
  ["a need is met once its parts are done too", ["- [x] A {id: a}", "  - [ ] A1", "- [ ] B {needs: a}"], "A1"],
  [
    "a person's box holds its parts and dependants",
    ["- [ ] A {id: a} {human}", "  - [ ] A1", "- [ ] B {needs: a}"],
    "",
  ],
  ["a person's part leaves the other parts", ["- [ ] A", "  - [ ] A1 {human}", "  - [ ] A2"], "A2"],
  ["needs among parts go with the whole", ["- [ ] A", "  - [ ] A1 {id: a}", "  - [ ] A2 {needs: a}"], "A"],
];

for (const [name, lines, ready] of READY) {
  Deno.test(`ready: ${name}`, () => {
    assert.equal(orderProblem(parse(...lines)), undefined);
    assert.equal(selectBoxes(parse(...lines)).map(({ description }) => description).join(" "), ready);
  });
}

const REFUSED: [string[], number, RegExp][] = [
  [["- [ ] A {id: a}", "- [ ] B {id: a}"], 2, /taken by line 1/],
  [["- [ ] A", "- [ ] B {needs: zebra}"], 2, /no box has that id/],
  [["- [ ] A {id: a} {needs: a}"], 1, /a → a/],
  [["- [ ] A {id: a}", "  - [ ] A1 {needs: a}"], 2, /wait for each other/],
];

for (const [lines, line, message] of REFUSED) {
  Deno.test(`refused: ${lines.join(" ")}`, () => {
    assert.equal(orderProblem(parse(...lines))?.line, line);
    assert.match(orderProblem(parse(...lines))!.message, message);
  });
}

for (const [name, encode] of Object.entries(ENCODINGS)) {
  Deno.test(`to add and to skip changes no other byte of ${name}`, () => {
    const text = (first: string, added = "") =>
      `# Café\r\n\r\n- [${first}] One\r\n  - [${first}] Part\r\n${added}\r\nNotes\r\n`;
    const edited = (kind: "add" | "skip", words: string) =>
      Buffer.from(editPlan("t.md", encode(text(" ")), { kind, text: words })[0]);
    assert.deepEqual(edited("add", "Crème\nbrûlée"), Buffer.from(encode(text(" ", "- [ ] Crème brûlée\r\n"))));
    assert.deepEqual(edited("skip", "line_3"), Buffer.from(encode(text("-"))));
  });
}
