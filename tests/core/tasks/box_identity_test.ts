import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import fc from "fast-check";
import { carryKeys } from "../../../lib/core/tasks/box_changes.ts";
import { openBoxes } from "../../../lib/core/tasks/select_box.ts";
import { parseTaskFile } from "../../../lib/core/tasks/task_file.ts";

const parse = (...lines: string[]) => parseTaskFile("task.md", Buffer.from(lines.join("\n"))).boxes;

const BEFORE = parse("- [ ] Parse the config file", "- [ ] Add tests", "- [ ] Add tests");

/** For each box after the edit, the place of the box whose key it has, or -1. */
const CARRIED: [string, string[], number[]][] = [
  ["a tick", ["- [x] Parse the config file", "- [ ] Add tests", "- [ ] Add tests"], [0, 1, 2]],
  ["a move", ["- [ ] Add tests", "- [ ] Add tests", "# Later", "- [ ] Parse the config file"], [1, 2, 0]],
  ["a note", ["- [x] Parse the config file (done in config.ts)", "- [ ] Add tests", "- [ ] Add tests"], [0, 1, 2]],
  ["a new box in an old one's place", ["- [ ] Draw the logo", "- [ ] Add tests", "- [ ] Add tests"], [-1, 1, 2]],
];

for (const [name, lines, places] of CARRIED) {
  Deno.test(`keys through ${name}`, () => {
    const after = carryKeys(BEFORE, parse(...lines), []);
    assert.deepEqual(after.map(({ key }) => BEFORE.findIndex((box) => box.key === key)), places);
  });
}

Deno.test("a dropped box gets its key back, and a namesake that stayed keeps its own", () => {
  const [, stayed, dropped] = BEFORE;
  const after = carryKeys([stayed], parse("- [ ] Add tests", "- [ ] Add tests"), [dropped]);
  assert.deepEqual(after.map(({ key }) => key), [stayed.key, dropped.key]);
});

Deno.test("no two boxes share a key, through any series of edits", () => {
  const line = fc.tuple(fc.constantFrom(" ", "x"), fc.constantFrom("Add tests", "Add more tests", "Draw the logo"));
  const file = fc.array(line.map(([mark, text]) => `- [${mark}] ${text}`), { maxLength: 6 });
  const holds = fc.property(fc.array(file, { maxLength: 5 }), (files) => {
    let boxes = BEFORE;
    for (const lines of files) {
      boxes = carryKeys(boxes, parse(...lines), BEFORE);
      assert.equal(new Set(boxes.map(({ key }) => key)).size, boxes.length);
    }
  });
  fc.assert(holds, { seed: 14 });
});

const NESTED = parse("- [ ] A", "  - [x] A1", "  - [ ] A2", "- [x] B", "  - [ ] B1", "- [-] C", "- [ ] D");

for (const [unit, order] of [["box", "A A2 B1 D"], ["part", "A2 B1 D"], ["family", "A B D"]] as const) {
  Deno.test(`by the ${unit}, what is left to do is ${order}`, () => {
    assert.equal(openBoxes(NESTED, unit).map(({ description }) => description).join(" "), order);
  });
}
