import assert from "node:assert/strict";
import { COMMIT, type Launch, print } from "../agent.ts";
import type { Bench } from "../bench.ts";
import { say, turns } from "../claude_events.ts";
import { openBoxes, Project } from "../project.ts";
import { megabytes, type Row, under } from "../rows.ts";

const CROWD = 50;

const READ_JOB = "[[ $prompt =~ Your\\ job:\\ Job\\ ([0-9]+) ]]; job=${BASH_REMATCH[1]}";

/** Gives up after two minutes, so that a scheduler which never starts them all fails the measure. */
const AWAIT_CROWD = `: > "$SIDE/here-$job"
until here=("$SIDE"/here-*); ((\${#here[@]} == ${CROWD})); do ((SECONDS < 120)); sleep 0.5; done`;

const mostAtOnce = (launches: Launch[]): number =>
  Math.max(...launches.map((one) => launches.filter(({ start, end }) => start <= one.start && one.start < end).length));

export async function crowd(bench: Bench): Promise<Row[]> {
  const project = new Project(bench, { "RALPH_TASK.md": openBoxes(CROWD).replaceAll("Task", "Job") });
  project.write({ "../turns": turns(100) });
  const work = ['cat "$SIDE/turns"', 'echo "$job" > "job-$job.txt"', COMMIT, print(say("<ralph>COMPLETE</ralph>"))];
  project.agent(READ_JOB, AWAIT_CROWD, ...work);
  const flags = ["--agent=claude", `--max-parallel=${CROWD}`, "--check=test -e work.txt"];
  const { peak } = await project.weigh(0, [bench.ralph, ...flags]);
  assert.equal(mostAtOnce(project.launches(CROWD)), CROWD);
  assert.equal(project.git("ls-tree", "--name-only", "main").match(/^job-/gm)?.length, CROWD);
  assert.equal(project.git("show", "main:RALPH_TASK.md").match(/\[x\]/g)?.length, CROWD);
  await project.expectReport({ exit_reason: "plan_complete", verified: true });
  return [under("50 jobs at once: peak memory", peak, megabytes, 200)];
}
