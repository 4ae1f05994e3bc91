import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { COMMIT, EDIT, gapsOf, tick } from "../agent.ts";
import type { Bench } from "../bench.ts";
import { ralphLoop, runPeer, runShellLoop } from "../loops.ts";
import { openBoxes, Project } from "../project.ts";
import { figure, ms, type Row, times } from "../rows.ts";
import { race, ratio } from "../statistics.ts";

const ITERATIONS = 30;
const SMALL_FILES = 20;

/** After a commit and a tick, ralph has more to find out from git. */
const HABITS = { edit: [EDIT], commit: [EDIT, tick(), COMMIT] };
type Habit = keyof typeof HABITS;

async function repository(bench: Bench, count: number): Promise<Project> {
  const paths = Array.from({ length: count }, (_, file) => `src/${Math.floor(file / 100)}/${file % 100}.txt`);
  const project = new Project(bench, Object.fromEntries(paths.map((path) => [path, "text\n"])));
  assert.ok(project.git("ls-files").split("\n").length > count);
  // Git rereads every file that is as new as its index, which no settled repository has.
  await sleep(1100);
  project.git("status");
  return project;
}

async function ralphGaps(project: Project, habit: Habit, iterations: number): Promise<number[]> {
  project.commit({ "RALPH_TASK.md": openBoxes(iterations) });
  project.agent(...HABITS[habit]);
  const finishes = habit === "commit";
  await project.run(finishes ? 0 : 1, ralphLoop(project, iterations));
  await project.expectReport({ exit_reason: finishes ? "plan_complete" : "max_iterations", iterations });
  return gapsOf(project.launches(iterations));
}

export async function gap(bench: Bench): Promise<Row[]> {
  const project = await repository(bench, SMALL_FILES);
  const otherGaps = (loop: typeof runShellLoop) => async (): Promise<number[]> => {
    await loop(project.agent(EDIT), ITERATIONS);
    return gapsOf(project.launches(ITERATIONS));
  };
  const { edit, commit, shell, withGit, peer } = await race(bench.runs, {
    edit: () => ralphGaps(project, "edit", ITERATIONS),
    commit: () => ralphGaps(project, "commit", ITERATIONS),
    shell: otherGaps(runShellLoop),
    withGit: otherGaps((project, iterations) => runShellLoop(project, iterations, "git status --porcelain")),
    peer: bench.peer && otherGaps(runPeer),
  });
  return [
    figure("Gap between agents, after an edit: ralph", edit, ms),
    figure("Gap, after a tick and a commit: ralph", commit, ms),
    figure("Gap: shell loop", shell, ms),
    figure("Gap: shell loop that also runs `git status`", withGit, ms),
    figure("Gap: ralphy", peer, ms),
    figure("Gap after an edit, to ralphy's", ratio(edit, peer), times),
    figure("Gap after a tick and a commit, to ralphy's", ratio(commit, peer), times),
  ];
}
