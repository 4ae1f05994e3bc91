import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { shellQuote } from "../../../lib/core/text/plain_text.ts";
import { RALPH_DIR } from "../../../lib/store/paths.ts";
import { SETTINGS } from "../../../lib/store/settings_table.ts";
import { gapsOf } from "../agent.ts";
import { type Bench, MEGABYTE } from "../bench.ts";
import { turns } from "../claude_events.ts";
import { ONE_BOX, ralphLoop } from "../loops.ts";
import { Project } from "../project.ts";
import { atMost, megabytes, ms, type Row, times, under, type Unit } from "../rows.ts";
import { median } from "../statistics.ts";

const ITERATIONS = 5000;
/** Enough to rotate the activity log and the raw stream, at the default limit. */
const TURNS_EACH = 20;
const WINDOW = 200;
/** The activity log, the error log and the raw stream, each with one rotated copy. */
const CAPPED_FILES = 6;

/** The agent notes its parent's resident KB and open files, once it is sure that its parent is ralph. A sandbox would hide them. */
const sampleParent = (ralph: string): string =>
  `[[ /proc/$PPID/exe -ef ${shellQuote(ralph)} ]]
[[ $(</proc/$PPID/status) =~ VmRSS:[^0-9]*([0-9]+) ]]
files=(/proc/$PPID/fd/*)
echo "\${BASH_REMATCH[1]} \${#files[@]}" >> "$SIDE/samples"`;

function sizeOf(path: string): number {
  const stats = fs.lstatSync(path, { throwIfNoEntry: false });
  if (!stats?.isDirectory()) return stats?.size ?? 0;
  return fs.readdirSync(path).reduce((sum, name) => sum + sizeOf(join(path, name)), 0);
}

/** Compares the last iterations with early ones. The very first are left out, as the runtime is still warming up. */
function drift(what: string, samples: number[], unit: Unit, limit: number): Row {
  const [early, late] = [samples.slice(WINDOW, 2 * WINDOW), samples.slice(-WINDOW)].map(median);
  return atMost(`5,000 iterations: ${what}, ${unit(early)} early and ${unit(late)} late`, late / early, times, limit);
}

export async function endurance(bench: Bench): Promise<Row[]> {
  const project = new Project(bench, ONE_BOX);
  project.write({ "../turns": turns(TURNS_EACH) });
  project.agent(sampleParent(bench.ralph), 'cat "$SIDE/turns"', 'echo "$start" > work.txt');
  const gitBefore = sizeOf(project.path(".git"));
  const { peak } = await project.weigh(1, [...ralphLoop(project, ITERATIONS), "--no-sandbox"]);
  await project.expectReport({ exit_reason: "max_iterations", iterations: ITERATIONS, cost_usd: ITERATIONS * 0.25 });
  const samples = project.read("../samples").trimEnd().split("\n").map((line) => line.split(" ").map(Number));
  assert.equal(samples.length, ITERATIONS);
  const disk = sizeOf(project.path(RALPH_DIR)) + sizeOf(project.path(".git")) - gitBefore;
  const cap = CAPPED_FILES * SETTINGS.logLimit.default * 1024;
  return [
    drift("memory", samples.map(([kilobytes]) => kilobytes * 1024 / MEGABYTE), megabytes, 1.1),
    drift("open files", samples.map(([, files]) => files), String, 1),
    drift("gap", gapsOf(project.launches(ITERATIONS)), ms, 1.25),
    under("5,000 iterations: peak memory", peak, megabytes, 100),
    atMost("5,000 iterations: disk use", disk / MEGABYTE, megabytes, cap / MEGABYTE),
  ];
}
