import assert from "node:assert/strict";
import fs from "node:fs";
import { ACTIVITY_LOG, ERRORS_LOG } from "../../../lib/store/paths.ts";
import { JOURNAL, runFile } from "../../../lib/store/runs.ts";
import { EDIT, tick } from "../agent.ts";
import { type Bench, MEGABYTE } from "../bench.ts";
import { ONE_BOX, ralphLoop } from "../loops.ts";
import { Project } from "../project.ts";
import { figure, ms, type Row, times } from "../rows.ts";
import { type Contender, race, ratio } from "../statistics.ts";

const STARTS_PER_RUN = 7;
const LARGE_LOG = 50 * MEGABYTE;

/** A project after a run, with its logs and journal padded by this many bytes each. */
async function finishedProject(bench: Bench, padding: number): Promise<Project> {
  const project = new Project(bench, ONE_BOX).agent(EDIT, tick());
  await project.run(0, ralphLoop(project, 1));
  const { run_id } = await project.expectReport({ exit_reason: "plan_complete" });
  const line = `${JSON.stringify({ type: "notice", level: "info", label: "PAD", text: "padding", at: Date.now() })}\n`;
  for (const path of [ACTIVITY_LOG, ERRORS_LOG, runFile(project.dir, run_id, JOURNAL)]) {
    fs.appendFileSync(project.path(path), line.repeat(padding / line.length));
  }
  return project;
}

const start = (project: Project, argv: string[], answer: RegExp): Contender => async () => {
  const { ms, stdout } = await project.run(0, argv);
  assert.match(stdout, answer);
  return ms;
};

export async function startup(bench: Bench): Promise<Row[]> {
  const small = await finishedProject(bench, 0);
  const large = await finishedProject(bench, LARGE_LOG);
  const unrun = new Project(bench, ONE_BOX);
  const completed = /"status": ?"completed"/;
  const { help, status, statusOfLarge, counting, peer, launcher } = await race(bench.runs * STARTS_PER_RUN, {
    help: start(large, [bench.ralph, "--help"], /Usage: ralph /),
    status: start(small, [bench.ralph, "--status"], completed),
    statusOfLarge: start(large, [bench.ralph, "--status"], completed),
    counting: start(unrun, [bench.ralph, "--status"], /"open": ?1/),
    peer: bench.peer && start(small, [bench.peer.binary, "--help"], /Usage: ralphy /),
    launcher: bench.peer && start(small, ["node", bench.peer.launcher, "--help"], /Usage: ralphy /),
  });
  return [
    figure("`ralph --help`", help, ms),
    figure("`ralph --status`", status, ms),
    figure("`ralph --status`, with 150 MB of logs", statusOfLarge, ms),
    figure("`ralphy --help`, its executable alone", peer, ms),
    figure("`ralphy --help`, through npm's launcher", launcher, ms),
    figure("The slowest of ralph's to ralphy's executable", ratio(Math.max(help, status, statusOfLarge), peer), times),
    figure("`ralph --status` when it has to count the boxes", counting, ms),
    figure("That to ralphy's executable", ratio(counting, peer), times),
  ];
}
