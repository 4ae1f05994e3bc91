import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { shellQuote } from "../../lib/core/plain_text.ts";
import { boxes } from "../../scripts/bench/measures/boxes.ts";
import { gap } from "../../scripts/bench/measures/gap.ts";
import { longLine } from "../../scripts/bench/measures/long_line.ts";
import { openBench } from "../../scripts/bench/set_up.ts";
import { RALPH, type Sandbox, scenario } from "../support/sandbox.ts";

function benchOf(box: Sandbox, ralph: string) {
  const bench = openBench(ralph, 1);
  box.defer(() => fs.rmSync(bench.root, { recursive: true }));
  return bench;
}

scenario("the benchmark measures the binary, and judges nothing against a peer that it did not run", async (box) => {
  const rows = await gap(benchOf(box, RALPH));
  assert.match(rows[0].result, /^[\d.,]+ ms$/);
  const targets = rows.filter(({ target }) => target).map(({ result, met }) => [result, met]);
  assert.deepEqual(targets, [["needs --peer", undefined], ["needs --peer", undefined]]);
});

scenario("the benchmark gives no figure for a ralph that skimps", async (box) => {
  const ralph = shellQuote(RALPH);
  const cases = [
    [gap, "exit 0", /exited 0/],
    [gap, `[ "$1" = report ] || set -- "$@" -n 2; exec ${ralph} "$@"`, /iterations: 2/],
    [longLine, `: > "$SIDE/line"; exec ${ralph} "$@"`, /read:19531KB/],
    [boxes, `${ralph} "$@" | sed 500q`, /500 !== 1000/],
  ] as const;
  for (const [measure, script, complaint] of cases) {
    box.program("skimper", `#!/bin/sh\n${script}\n`);
    await assert.rejects(measure(benchOf(box, join(box.bin, "skimper"))), complaint);
  }
});
