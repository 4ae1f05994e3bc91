import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { parseTaskFile } from "../../../lib/core/tasks/task_file.ts";

const parse = (text: string) => parseTaskFile("RALPH_TASK.md", Buffer.from(text));
const MARKS = { pending: "o", completed: "x", skipped: "-" };

/** Text, one letter for each box (open, ticked, skipped), and the lines that get a warning. */
const BOXES: [string, string, number[]?][] = [
  ["- [ ] a\n* [x] b\n+ [X] c\n1. [ ] d\n2) [x] e", "oxxox"],
  ["- [ ] a\n  - [x] b\n\t- [ ] c", "oxo"],
  ["-[ ] a\n- [] b\n- [\u00a0] c\n-\u00a0[ ]\u00a0d\n1.[ ] e\n- [ ]f\n-      [ ] g", "ooooooo"],
  ["- [ x] a\n- [x ] b\n- [✓] c\n- [✔] d\n- [✔️] e\n- [-] f", "xxxxx-"],
  ["- [~] a\n- [/] b\n- [>] c\n- [!] d\n- [?] e", "ooooo", [1, 2, 3, 4, 5]],
  ["- [x] ship\n- [2031-04-02] note", "x"],
  ["- [P] a\n- [x](link)\n- [x][ref]\n- []string\n- [[x]]\n- see [ ] this", ""],
  ["> - [ ] quoted\n\n- - [x] twice nested", "ox"],
  ["- [ ] a\n```\n- [ ] b\n- [x] c\n```\n~~~\n- [ ] d\n~~~", "o", [3, 7]],
  ["````\n```\n- [x] a\n```\n````\n- [ ] b", "o"],
  ["- [x] a\n\ntext\n\n    - [ ] indented", "x", [5]],
  ["- [ ] a\n<!--\n- [ ] b\n\n- [ ] c\n-->\n<!-- - [ ] d -->\n- [x] e", "ox"],
  ["<details>\n<!--\n- [ ] a\n-->\n</details>", ""],
  ["<details>\n\n- [ ] a\n\n</details>\n- [ ] b", "o", [6]],
  ["- [ ] a\n\n| task | done |\n|--|--|\n| b | [ ] |\n| c | [x] |", "o", [5]],
  ["- [ ] a\n- [ ]\n- [ ]\n  on the next line", "oo", [2]],
  ["- [ ] a\n\n[ ] no bullet\n\n• [ ] pasted", "o", [3, 5]],
  ["---\ntask: |\n  - [ ] a\n---\n- [x] b", "x"],
  ["---\n- [ ] between rules\n---\n- [x] b", "ox"],
  ["- [ ] a\n```\n- [ ] b", "o", [3]],
  ["- [ ] a\n\n```yaml\ntest_command: an example\n```", "o"],
  ["- [ ] a\n\ufeff- [ ] from a second file", "oo"],
  ["\x1b[32m- [ ] pasted in colour\x1b[0m\n\u200b- [x] b", "ox"],
  ["", ""],
];

for (const [text, marks, warned = []] of BOXES) {
  Deno.test(`boxes of ${JSON.stringify(text)}`, () => {
    const file = parse(text);
    assert.equal(file.boxes.map((box) => MARKS[box.status]).join(""), marks);
    assert.deepEqual(file.warnings.map(({ line }) => line), warned);
    assert.equal(file.refusal, undefined);
  });
}

Deno.test("a box has its line, text, depth and group", () => {
  const text = "---\ntask: t\n---\n- plain\n  - [ ] a <!-- group: 2 --> b\n    - [x] `<!-- group: 3 -->`\n- [ ] c";
  assert.deepEqual(parse(text).boxes.map(({ key: _, ...box }) => box), [
    { line: 5, status: "pending", description: "a b", depth: 0, group: 2, details: { lines: 0, words: 4 } },
    { line: 6, status: "completed", description: "`<!-- group: 3 -->`", depth: 1 },
    { line: 7, status: "pending", description: "c", depth: 0 },
  ]);
});

Deno.test("an optional section lasts until a heading of its own rank", () => {
  for (const heading of ["Optional", "Future", "Future Enhancements", "Nice to Have", "🎁 **nice-to-haves:**"]) {
    const { boxes } = parse(`- [ ] a\n## ${heading}\n- [ ] b\n### Sub\n- [ ] c\n## Optional arguments\n- [ ] d`);
    assert.deepEqual(boxes.map((box) => box.optional), [undefined, true, true, undefined], heading);
  }
});

const FRONT_MATTER: [string, Record<string, unknown>][] = [
  ['---\ntask: A\ntest_command: "exit 1"\nmax_iterations: 5\n---', {
    task: "A",
    test_command: "exit 1",
    max_iterations: 5,
  }],
  ["\n\n--- \n# why\ntest_command: npm test\n...", { test_command: "npm test" }],
  ["---\ntest_command: true\n---", { test_command: "true" }],
  ["---\ntest_command: |\n  a\n  b\n---", { test_command: "a\nb\n" }],
  ["---\ntest_command:\u00a0make\n---", { test_command: "make" }],
  ["---\ntask: A\ntest_command:\n---", { task: "A" }],
  ["---\n---", {}],
];

for (const [text, values] of FRONT_MATTER) {
  Deno.test(`front matter ${JSON.stringify(text)}`, () => {
    const file = parse(`${text}\n- [ ] a\n`);
    assert.deepEqual([file.frontMatter, file.refusal, file.boxes.length], [values, undefined, 1]);
  });
}

/** Text, the refusal's line and words, and how many boxes are still read. */
const REFUSED: [string, number, RegExp, number][] = [
  ["---\ntask: a\ntest_command: echo a: b\n---\n- [ ] a", 3, /front matter/, 1],
  ["---\ntest_command: a\ntest_command: b\n---\n- [ ] a", 3, /unique/, 1],
  ["---\ntest_command: npm test\n- [ ] a", 1, /never closed/, 1],
  ["---\ntest_command:npm test\n---\n- [ ] a", 2, /with the space/, 1],
  ["---\ntest_command: [ -f out ]\n---\n- [ ] a", 2, /quotes/, 1],
  ["---\ntest_command: ! grep TODO a\n---\n- [ ] a", 2, /quotes/, 1],
  ["---\ntest_command: “npm test”\n---\n- [ ] a", 2, /straight quotes/, 1],
  ["---\ntask: a\ntest-command: x\n---\n- [ ] a", 3, /Write test_command/, 1],
  ["---\ntask: |\n  a\n  test_command: x\n---\n- [ ] a", 4, /indent/, 1],
  ["---\nsettings:\n  test_command: x\n---\n- [ ] a", 3, /indent/, 1],
  ["---\ntask: *nowhere\n---\n- [ ] a", 1, /alias/, 1],
  ["# Title\n---\ntest_command: npm test\n---\n- [ ] a", 3, /outside the front matter/, 1],
  ["test_command: npm test\n\n- [ ] a", 1, /outside the front matter/, 1],
  ["+++\ntest_command = 'x'\n+++\n- [ ] a", 2, /outside the front matter/, 1],
  ["    ---\n    test_command: x\n    ---\n- [ ] a", 1, /not indented/, 1],
  ["# T\n```\n- [ ] a\n```", 3, /code block/, 0],
  ["| a | b |\n|--|--|\n| [ ] | c |", 3, /table/, 0],
  ["# T\n\n```sh\nmake\n\n- [ ] a\n- [ ] b\n", 3, /fence is never closed/, 0],
  ["- [x] a\n```\n- [ ] b", 2, /fence is never closed/, 1],
  ["# T\n<!-- note\n\n- [ ] a", 2, /comment is never closed/, 0],
  ["PK\x03\x04\0\0\0\0", 1, /not a text file/, 0],
];

for (const [text, line, message, boxCount] of REFUSED) {
  Deno.test(`refuses ${JSON.stringify(text)}`, () => {
    const { refusal, boxes } = parse(text);
    assert.match(refusal?.message ?? "", message);
    assert.deepEqual([refusal?.line, boxes.length], [line, boxCount]);
  });
}

Deno.test("refuses a file over 10 MB", () => {
  assert.match(parse("a".repeat(10 * 1024 * 1024 + 1)).refusal?.message ?? "", /10 MB/);
});
