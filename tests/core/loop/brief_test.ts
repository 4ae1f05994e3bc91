import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { composeBrief, MOST_PROMPT_BYTES } from "../../../lib/core/loop/brief.ts";
import { MOST_NOTE_BYTES } from "../../../lib/core/loop/notes.ts";
import { titlesAround } from "../../../lib/core/tasks/box_titles.ts";
import { boxesIn } from "../../../lib/core/tasks/new_plan.ts";
import { lastSentences } from "../../../lib/core/text/sentences.ts";

for (
  const [text, most, kept] of [
    ["One. Two is here. Three.", 100, "One. Two is here. Three."],
    ["One. Two is here. Three.", 19, "Two is here. Three."],
    ["One. Two is here. Three.", 18, "Three."],
    ["See src/a.ts for it. It is new.", 22, "It is new."],
    ["a single sentence with no end", 14, "…with no end"],
    ["一つ目です。二つ目です。", 8, "二つ目です。"],
  ] as const
) {
  Deno.test(`the last ${most} characters of "${text}"`, () => assert.equal(lastSentences(text, most), kept));
}

Deno.test("of a long plan, a brief has the titles that are nearest to its box", () => {
  const boxes = boxesIn(Array.from({ length: 100 }, (_, at) => `- [ ] Box ${at}\n  - [ ] Part\n`).join(""));
  const lines = titlesAround([boxes[100]], boxes).split("\n");
  assert.deepEqual(lines.slice(0, 2), ["(42 more boxes)", "- [ ] Box 42"]);
  assert.deepEqual(lines.slice(8, 10), ["- [ ] Box 49", "- [ ] Box 51"]);
  assert.equal(lines.at(-1), "(41 more boxes)");
});

Deno.test("a brief leaves room for ralph's notes, whatever the size of its parts", () => {
  let seed = 1;
  const next = (below: number) => (seed = seed * 48271 % 2147483647) % below;
  const text = () => ["A word. ", "漢字", "`````````"][next(3)].repeat([0, 10, 300, 3000][next(4)]);
  const [box] = boxesIn("- [ ] A box");
  for (let round = 0; round < 200; round++) {
    const { prompt, closing } = composeBrief({
      rules: "r".repeat(3000),
      taskFile: "RALPH_TASK.md",
      prose: text(),
      decisions: [text(), text()],
      signs: { file: "signs.md", text: text() },
      state: [],
      otherBoxes: text(),
      commits: text(),
      order: "o".repeat(1500),
      boxText: text(),
      needed: [{ box, words: text(), commits: [text()] }],
      ownCommits: [text()],
      attempts: [{ iteration: 1, words: text(), files: "", why: "it changed nothing" }],
      answers: [{ question: "", text: text() }],
      lastLook: { untested: text(), notDone: text(), files: text() },
    });
    assert.ok(Buffer.byteLength(prompt + closing) < MOST_PROMPT_BYTES - MOST_NOTE_BYTES);
  }
});
