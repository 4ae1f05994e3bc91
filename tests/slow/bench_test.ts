import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { shellQuote } from "../../lib/core/text/plain_text.ts";
import { boxes } from "../../scripts/bench/measures/boxes.ts";
import { gap } from "../../scripts/bench/measures/gap.ts";
import { longLine } from "../../scripts/bench/measures/long_line.ts";
import { openBench } from "../../scripts/bench/set_up.ts";
import { RALPH, scenario, type TestProject } from "../support/project.ts";

function benchOf(project: TestProject, ralph: string) {
  const bench = openBench(ralph, 1);
  project.defer(() => fs.rmSync(bench.root, { recursive: true }));
  return bench;
}

scenario(
  "the benchmark measures the binary, and judges nothing against a peer that it did not run",
  async (project) => {
    const rows = await gap(benchOf(project, RALPH));
    assert.match(rows[0].result, /^[\d.,]+ ms$/);
    const ratios = rows.filter(({ measure }) => measure.endsWith("to ralphy's")).map((
      { result, met },
    ) => [result, met]);
    assert.deepEqual(ratios, [["needs --peer", undefined], ["needs --peer", undefined]]);
  },
);

scenario("the benchmark gives no figure for a ralph that skimps", async (project) => {
  const ralph = shellQuote(RALPH);
  const cases = [
    [gap, "exit 0", /exited 0/],
    [gap, `[ "$1" = report ] || set -- --agent=claude -n 2; exec ${ralph} "$@"`, /iterations: 2/],
    [longLine, `: > "$SIDE/line"; exec ${ralph} "$@"`, /read:19531KB/],
    [boxes, `${ralph} "$@" | sed 500q`, /500 !== 1000/],
  ] as const;
  for (const [measure, script, complaint] of cases) {
    project.program("skimper", `#!/bin/sh\n${script}\n`);
    await assert.rejects(measure(benchOf(project, join(project.bin, "skimper"))), complaint);
  }
});
