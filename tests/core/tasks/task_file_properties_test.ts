import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import fc from "fast-check";
import { parseTaskFile, setMark } from "../../../lib/core/tasks/task_file.ts";
import { UserError } from "../../../lib/core/user_error.ts";
import { ENCODINGS, LINE_ENDS } from "../../support/encodings.ts";

const SEEDED = { seed: 1, numRuns: 60 };

for (const [name, encode] of Object.entries(ENCODINGS)) {
  const wide = name === "Windows-1252" ? [] : ["日本語 🎉", "✓"];
  const item = fc.record({
    bullet: fc.constantFrom("- ", "-", "*\u00a0", "1. ", "> + "),
    mark: fc.constantFrom(" ", "", "\u00a0", "-", "~", "x", "X", " x", ...wide.slice(1)),
    text: fc.constantFrom("plain", "café 5 €", "has [ ] and [x]", "passes: false", ...wide),
  });
  const edit = [fc.array(item, { minLength: 1 }), fc.nat(), fc.constantFrom(...LINE_ENDS)] as const;

  Deno.test(`ticking Markdown in ${name} changes the mark and no other byte`, () => {
    const property = fc.property(...edit, (items, pick, end) => {
      const save = () => encode(["# Café", ...items.map((i) => `${i.bullet}[${i.mark}] ${i.text}`)].join(end));
      const bytes = save();
      const chosen = pick % items.length;
      const box = parseTaskFile("a.md", bytes).boxes[chosen];
      const done = box.status !== "completed";
      items[chosen] = { ...items[chosen], mark: done ? "x" : " " };
      assert.deepEqual([...setMark("a.md", bytes, box, done)], [...save()]);
    });
    fc.assert(property, SEEDED);
  });

  Deno.test(`ticking prd.json in ${name} changes the mark and no other byte`, () => {
    const property = fc.property(...edit, fc.constantFrom(0, 2), (items, pick, end, indent) => {
      const userStories = items.map(({ text, mark }) => ({ title: text, passes: mark === "x" }));
      const save = () => encode(JSON.stringify({ userStories }, null, indent).replaceAll("\n", end));
      const bytes = save();
      const chosen = pick % items.length;
      const box = parseTaskFile("prd.json", bytes).boxes[chosen];
      userStories[chosen].passes = !userStories[chosen].passes;
      assert.deepEqual([...setMark("prd.json", bytes, box, userStories[chosen].passes)], [...save()]);
    });
    fc.assert(property, SEEDED);
  });
}

Deno.test("ticking a ticked box keeps its own mark, and a line without a box is an error", () => {
  const bytes = Buffer.from("- [✓] a\ntext");
  const [box] = parseTaskFile("a.md", bytes).boxes;
  assert.deepEqual([...setMark("a.md", bytes, box, true)], [...bytes]);
  assert.throws(() => setMark("a.md", bytes, { ...box, line: 2 }, true), UserError);
});

Deno.test("no bytes make parsing throw, and every box that it finds can be ticked", () => {
  const piece = fc.constantFrom(
    ...["\n", "\n", "\r", "---\n", "- [ ] a", "-[", "]", "```", "<!--", "-->", "    ", "> ", "|", "|-|", "# ", "<p>"],
    ...["test_command: ", "*a", "&a ", "\0", "\ufeff", "\u2028", '{"userStories":[', '{"title":"a"}', "]}", ",", '"'],
  );
  const nearlyValid = fc.array(piece, { maxLength: 30, size: "max" }).map((pieces) => Buffer.from(pieces.join("")));
  const property = fc.property(
    fc.oneof(fc.uint8Array(), nearlyValid),
    fc.constantFrom("a.md", "a.json"),
    (bytes, name) => {
      for (const box of parseTaskFile(name, bytes).boxes) {
        const { boxes } = parseTaskFile(name, setMark(name, bytes, box, true));
        assert.equal(boxes.find(({ line }) => line === box.line)?.status, "completed");
      }
    },
  );
  fc.assert(property, { ...SEEDED, numRuns: 3000 });
});
