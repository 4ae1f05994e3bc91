import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import fc from "fast-check";
import { composeNotes } from "../../../lib/core/loop/notes.ts";

function notesFor(text: string, count: number) {
  const many = Array(count).fill(text);
  const listed = (lead: string) => many.map((item) => ({ source: lead, blocks: true, text, lead, item }));
  const output = `${many.join("\n")}\nthe very end`;
  const findings = [
    { source: "unfinished", blocks: true, text, lead: "A rebase is under way." },
    ...["Dropped:", "Weakened:", "Repaired:"].flatMap(listed),
    { source: "check", blocks: true, text, lead: "The check failed:", output },
  ];
  return composeNotes({
    status: { boxes: { done: 0, open: 1, total: 1 }, findings },
    last: { ending: "timeout", markers: { claim: true }, contextFull: true, outputBytes: 0, written: many, box: text },
    steering: ["Use tabs."],
    leftovers: many,
    usersFiles: many,
  });
}

Deno.test("however much there is to say, the notes fit in 4 KB and keep what matters most", () => {
  const text = fc.tuple(fc.string({ unit: "grapheme", minLength: 1 }), fc.integer({ min: 1, max: 100 }));
  const holds = fc.property(text, fc.nat(60), ([word, times], count) => {
    const notes = notesFor(word.repeat(times), count);
    assert.ok(Buffer.byteLength(notes) <= 4096, `${Buffer.byteLength(notes)} bytes`);
    assert.match(notes, /Use tabs\.[^]*the very end/);
  });
  fc.assert(holds, { seed: 6 });
});

Deno.test("with nothing to say there are no notes", () => {
  const status = { boxes: { done: 0, open: 1, total: 1 }, findings: [] };
  assert.equal(composeNotes({ status, steering: [], leftovers: [], usersFiles: [] }), "");
});
