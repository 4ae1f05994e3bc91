import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { readFileSync } from "node:fs";
import fc from "fast-check";
import { claude } from "../../../lib/agents/claude.ts";
import { LineSplitter } from "../../../lib/core/text/line_splitter.ts";

function split(bytes: Buffer, cuts: number[], longestLine?: number) {
  const lines: string[] = [];
  const splitter = new LineSplitter(
    { line: (text) => lines.push(text), skipped: (what) => lines.push(`(${what})`) },
    longestLine,
  );
  const edges = [0, ...cuts.map((cut) => cut % (bytes.length + 1)).sort((a, b) => a - b), bytes.length];
  for (const [index, end] of edges.slice(1).entries()) splitter.push(bytes.subarray(edges[index], end));
  splitter.end();
  return lines;
}

Deno.test("long lines and bad bytes are skipped, and their neighbours kept", () => {
  const bytes = Buffer.concat([Buffer.from("é\n\n123456789\n"), Buffer.from([0xff, 10]), Buffer.from("last")]);
  assert.deepEqual(split(bytes, [1], 8), ["é", "", "(a line that is too long)", "(a line that is not UTF-8)", "last"]);
});

Deno.test("any chunking of any bytes gives the same lines", () => {
  const pieces = fc.array(fc.constantFrom([10], [97], [0xc3, 0xa9], [0xf0, 0x9f, 0x9f, 0xa2], [0xff]), {
    size: "medium",
  });
  const holds = fc.property(pieces, fc.array(fc.nat()), (parts, cuts) => {
    const bytes = Buffer.from(parts.flat());
    assert.deepEqual(split(bytes, cuts, 12), split(bytes, [], 12));
  });
  fc.assert(holds, { seed: 3, numRuns: 500 });
});

Deno.test("any chunking of a real stream gives the same events", () => {
  const bytes = readFileSync(new URL("../../fixtures/recordings/claude/success.jsonl", import.meta.url));
  const events = (cuts: number[]) => {
    const launch = claude.launch({ prompt: "", cwd: "/", env: {}, gitDirs: [], format: "json", now: () => 0 });
    return split(bytes, cuts).flatMap((line) => launch.decode(line));
  };
  assert.ok(events([]).some(({ type }) => type === "end"));
  fc.assert(fc.property(fc.array(fc.nat(), { size: "large" }), (cuts) => assert.deepEqual(events(cuts), events([]))), {
    seed: 4,
  });
});
