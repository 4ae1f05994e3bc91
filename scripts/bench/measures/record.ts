import assert from "node:assert/strict";
import fs from "node:fs";
import { COMMIT, EDIT, tick } from "../agent.ts";
import { type Bench, MEGABYTE } from "../bench.ts";
import { ralphLoop } from "../loops.ts";
import { openBoxes, Project } from "../project.ts";
import { figure, megabytes, ms, type Row, under } from "../rows.ts";
import { type Contender, race } from "../statistics.ts";

const BOXES = 20;
const ITERATIONS = 5000;

/** Reads a record of 5,000 iterations, which is that of one real night written 250 times. */
export async function record(bench: Bench): Promise<Row[]> {
  const project = new Project(bench, { "RALPH_TASK.md": openBoxes(BOXES) }).agent(EDIT, tick(), COMMIT);
  await project.run(0, [...ralphLoop(project, BOXES), "--check=true"]);
  const [path] = fs.globSync(project.path(".git/ralph/root/tasks/*"));
  fs.writeFileSync(path, project.read(path).repeat(ITERATIONS / BOXES));
  // With these gone, the status and the report have only the record to go by.
  project.git("clean", "-fdxq");
  const timed = (args: string[], answer: RegExp): Contender => async () => {
    const { ms, stdout } = await project.run(0, [bench.ralph, ...args]);
    assert.match(stdout, answer);
    return ms;
  };
  const { status, report } = await race(bench.runs, {
    status: timed(["--status"], new RegExp(`"done": ${BOXES}`)),
    report: timed(["report", "--json"], new RegExp(`"iterations": ${ITERATIONS}`)),
  });
  return [
    figure("The record of 5,000 iterations", fs.statSync(path).size / MEGABYTE, megabytes),
    under("`ralph --status` from it, after `git clean`", status, ms, 500),
    under("`ralph report` from it", report, ms, 2000),
  ];
}
