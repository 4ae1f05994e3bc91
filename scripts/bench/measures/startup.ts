import assert from "node:assert/strict";
import fs from "node:fs";
import { ACTIVITY_LOG, ERRORS_LOG } from "../../../lib/store/paths.ts";
import { JOURNAL, runFile } from "../../../lib/store/runs.ts";
import { EDIT, tick } from "../agent.ts";
import { type Bench, MEGABYTE } from "../bench.ts";
import { ONE_BOX, ralphLoop } from "../loops.ts";
import { Project } from "../project.ts";
import { figure, ms, type Row, under } from "../rows.ts";
import { type Contender, race } from "../statistics.ts";

const STARTS_PER_RUN = 7;
const LARGE_LOG = 50 * MEGABYTE;

/** A project after a run, with its logs and journal padded. */
async function finishedProject(bench: Bench): Promise<Project> {
  const project = new Project(bench, ONE_BOX).agent(EDIT, tick());
  await project.run(0, ralphLoop(project, 1));
  const { run_id } = await project.expectReport({ exit_reason: "plan_complete" });
  const line = `${JSON.stringify({ type: "notice", level: "info", label: "PAD", text: "padding", at: Date.now() })}\n`;
  for (const path of [ACTIVITY_LOG, ERRORS_LOG, runFile(project.dir, run_id, JOURNAL)]) {
    fs.appendFileSync(project.path(path), line.repeat(LARGE_LOG / line.length));
  }
  return project;
}

const start = (project: Project, argv: string[], answer: RegExp): Contender => async () => {
  const { ms, stdout } = await project.run(0, argv);
  assert.match(stdout, answer);
  return ms;
};

export async function startup(bench: Bench): Promise<Row[]> {
  const large = await finishedProject(bench);
  const unrun = new Project(bench, ONE_BOX);
  const completed = /"status": ?"completed"/;
  const { help, status, counting, peer } = await race(bench.runs * STARTS_PER_RUN, {
    help: start(large, [bench.ralph, "--help"], /Usage: ralph /),
    status: start(large, [bench.ralph, "--status"], completed),
    counting: start(unrun, [bench.ralph, "--status"], /"open": ?1/),
    peer: bench.peer && start(large, [bench.peer.binary, "--help"], /Usage: ralphy /),
  });
  return [
    figure("`ralph --help`", help, ms),
    figure("`ralphy --help`, without npm's launcher", peer, ms),
    under("`ralph --status`, with 150 MB of logs", status, ms, 50),
    under("`ralph --status`, when it has to count the boxes", counting, ms, 50),
  ];
}
