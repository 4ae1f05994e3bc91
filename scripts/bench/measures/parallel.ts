import assert from "node:assert/strict";
import { COMMIT, type Launch, print } from "../agent.ts";
import type { Bench } from "../bench.ts";
import { say, turns } from "../claude_events.ts";
import { Project, type Weighed } from "../project.ts";
import { atMost, figure, megabytes, ms, type Row, times, under } from "../rows.ts";
import { idealSchedule } from "../statistics.ts";

const WIDTH = 10;
/** From 1 to 12 seconds, in no order that favours a scheduler. */
const UNEVEN = Array.from({ length: 30 }, (_, job) => job * 7 % 12 + 1);
const CROWD = 50;

const READ_JOB =
  "[[ $prompt =~ Your\\ job:\\ Job\\ ([0-9]+),\\ ([0-9]+) ]]; job=${BASH_REMATCH[1]} seconds=${BASH_REMATCH[2]}";

/** Gives up after two minutes, so that a scheduler which never starts them all fails the measure. */
const AWAIT_CROWD = `: > "$SIDE/here-$job"
until here=("$SIDE"/here-*); ((\${#here[@]} == ${CROWD})); do ((SECONDS < 120)); sleep 0.5; done`;

const mostAtOnce = (launches: Launch[]): number =>
  Math.max(...launches.map((one) => launches.filter(({ start, end }) => start <= one.start && one.start < end).length));

/** Checks that every job ran once, at the full width, and was merged, checked and ticked. */
async function runJobs(bench: Bench, lengths: number[], width: number, work: string[]): Promise<Weighed> {
  const boxes = lengths.map((seconds, job) => `- [ ] Job ${job}, ${seconds} s\n`);
  const project = new Project(bench, { "RALPH_TASK.md": boxes.join("") });
  project.write({ "../turns": turns(100) });
  project.agent(READ_JOB, ...work, 'echo "$job" > "job-$job.txt"', COMMIT, print(say("<ralph>COMPLETE</ralph>")));
  const flags = ["--agent=claude", `--max-parallel=${width}`, "--check=test -e work.txt"];
  const weighed = await project.weigh(0, [bench.ralph, ...flags]);
  assert.equal(mostAtOnce(project.launches(lengths.length)), width);
  assert.equal(project.git("ls-tree", "--name-only", "main").match(/^job-/gm)?.length, lengths.length);
  assert.equal(project.git("show", "main:RALPH_TASK.md").match(/\[x\]/g)?.length, lengths.length);
  await project.expectReport({ exit_reason: "plan_complete", verified: true });
  return weighed;
}

export async function schedule(bench: Bench): Promise<Row[]> {
  const ideal = idealSchedule(UNEVEN, WIDTH) * 1000;
  const { ms: took } = await runJobs(bench, UNEVEN, WIDTH, ['sleep "$seconds"']);
  return [
    figure("30 uneven jobs at width 10, to the last merge", took, ms),
    atMost(`30 uneven jobs, to the ideal schedule (${ms(ideal)})`, took / ideal, times, 1.15),
  ];
}

export async function crowd(bench: Bench): Promise<Row[]> {
  const { peak } = await runJobs(bench, Array(CROWD).fill(0), CROWD, [AWAIT_CROWD, 'cat "$SIDE/turns"']);
  return [under("50 jobs at once: peak memory", peak, megabytes, 200)];
}
