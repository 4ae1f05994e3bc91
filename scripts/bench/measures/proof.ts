import assert from "node:assert/strict";
import { COMMIT, gapsOf, print, tick } from "../agent.ts";
import type { Bench } from "../bench.ts";
import { say } from "../claude_events.ts";
import { ralphLoop } from "../loops.ts";
import { openBoxes, Project } from "../project.ts";
import { figure, ms, type Row, under } from "../rows.ts";
import { median } from "../statistics.ts";
import { files } from "./large_repository.ts";

const BOXES = 6;
const CHECK = 'test -e node_modules/0/0.txt && for test in tests/*.sh; do bash "$test" || exit; done';

const CODE = 'echo "echo $start" > "code$start.sh"';
const NEW_TEST = `echo "test \\"\\$(bash code$start.sh)\\" = $start" > "tests/code$start.sh"`;

/** Runs a night of boxes that all get `label`. Returns the gaps after the first. */
async function night(project: Project, work: string[], label: string): Promise<number[]> {
  project.commit({ "RALPH_TASK.md": openBoxes(BOXES) });
  project.agent(...work, tick(), COMMIT);
  await project.run(0, [...ralphLoop(project, BOXES), `--check=${CHECK}`]);
  const { boxes } = await project.expectReport({ verified: true });
  assert.deepEqual(boxes.map(({ proof }) => proof), Array(BOXES).fill(label));
  return gapsOf(project.launches(BOXES));
}

/** Runs jobs that each wait for the last. Each gap then has the merge's copy and the next job's made ready in it. */
async function gapsOfJobs(project: Project): Promise<number[]> {
  const boxes = Array.from({ length: BOXES }, (_, index) => `- [ ] Job ${index} <!-- group: ${index} -->\n`);
  project.commit({ "RALPH_TASK.md": boxes.join("") });
  project.agent("test -e node_modules/0/0.txt", CODE, COMMIT, print(say("<ralph>COMPLETE</ralph>")));
  await project.run(0, [...ralphLoop(project, BOXES), "--parallel", `--check=${CHECK}`]);
  await project.expectReport({ verified: true });
  return gapsOf(project.launches(BOXES));
}

export async function proof(bench: Bench): Promise<Row[]> {
  const given = {
    ".gitignore": "node_modules\n",
    "tests/value.sh": 'test "$(bash value.sh)" = 0\n',
    "value.sh": "echo 0\n",
  };
  const project = new Project(bench, { ...given, ...files("src", 50_000) });
  project.write(files("node_modules", 30_000));
  const plain = await night(project, [CODE], "checked");
  const proved = await night(project, [CODE, NEW_TEST], "proved");
  const jobs = await gapsOfJobs(project);
  const usual = median(plain);
  return [
    figure("50,000 tracked and 30,000 ignored files: what the first proof adds", proved[0] - usual, ms),
    under("There, what each later proof adds", median(proved.slice(1)) - usual, ms, 2000),
    under("There, what each of a later job's two copies adds", (median(jobs.slice(1)) - usual) / 2, ms, 2000),
  ];
}
