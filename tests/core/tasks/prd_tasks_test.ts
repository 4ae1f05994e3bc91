import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { parseTaskFile, setMark } from "../../../lib/core/tasks/task_file.ts";

const parse = (text: string) => parseTaskFile("prd.json", Buffer.from(text));

const PRD = {
  test_command: "npm test",
  userStories: [
    { title: "Later", priority: 10, passes: false },
    { title: "Unranked" },
    { title: "First", priority: "2", passes: true },
  ],
};

Deno.test("stories are boxes in order of priority, on the line of their passes", () => {
  const { boxes, ...rest } = parse(JSON.stringify(PRD, null, 2));
  assert.deepEqual({ ...rest, boxes: boxes.map(({ key: _, ...box }) => box) }, {
    frontMatter: { test_command: "npm test" },
    warnings: [],
    howToTick: "setting its `passes` to true",
    boxes: [
      { line: 15, status: "completed", description: "First", depth: 0 },
      { line: 7, status: "pending", description: "Later", depth: 0 },
      { line: 9, status: "pending", description: "Unranked", depth: 0 },
    ],
  });
});

Deno.test("each story of a minified file has its own id, and can be ticked", () => {
  const bytes = Buffer.from(JSON.stringify(PRD));
  const { boxes } = parseTaskFile("prd.json", bytes);
  assert.deepEqual(boxes.map(({ line }) => line), [3, 1, 2]);
  for (const box of boxes) {
    const expected = boxes.map((other) => other === box ? { ...box, status: "completed" } : other);
    assert.deepEqual(parseTaskFile("prd.json", setMark("prd.json", bytes, box, true)).boxes, expected);
  }
});

const REFUSED: [string, number, RegExp][] = [
  ['{"userStories": [\n{"title": "a"}\n{"title": "b"}]}', 3, /comma/],
  ['{"stories": []}', 1, /userStories/],
  ["[]", 1, /userStories/],
  ['{"userStories": [\n{"passes": false}]}', 2, /title/],
  ['{"userStories": [\nnull]}', 2, /title/],
  ['{"userStories": [{"title": "a",\n"passes": "true"}]}', 2, /without quotes/],
  ['{"userStories": [],\n"test_command": ["a"]}', 2, /must be text/],
  ['{"userStories": [],\n"testCommand": "a"}', 2, /test_command/],
];

for (const [text, line, message] of REFUSED) {
  Deno.test(`refuses ${JSON.stringify(text)}`, () => {
    const { refusal } = parse(text);
    assert.match(refusal?.message ?? "", message);
    assert.equal(refusal?.line, line);
  });
}
