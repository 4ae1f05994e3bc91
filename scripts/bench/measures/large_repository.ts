import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { EDIT, gapsOf, tick } from "../agent.ts";
import type { Bench } from "../bench.ts";
import { ralphLoop } from "../loops.ts";
import { openBoxes, Project } from "../project.ts";
import { atMost, figure, megabytes, ms, type Row, times } from "../rows.ts";
import { race } from "../statistics.ts";

const ITERATIONS = 6;
const TRACKED = 50_000;
const UNTRACKED = 20_000;

const HABITS = { edit: [EDIT], commit: [EDIT, tick(), "git commit -qam 'ralph: do some work'"] };

/** The least that git needs to see what changed and to store it all, with an index that is warm. */
const GITS_OWN = `echo "$RANDOM" >> work.txt; git status --porcelain -uall > /dev/null
export GIT_INDEX_FILE="$SIDE/index"; git add -A; git update-ref refs/bench "$(git commit-tree "$(git write-tree)" -m x)"`;

export const files = (folder: string, count: number): Record<string, string> =>
  Object.fromEntries(
    Array.from(
      { length: count },
      (_, n) => [`${folder}/${Math.floor(n / 100)}/${n % 100}.txt`, `${folder} ${n % 1000}\n`],
    ),
  );

async function repository(bench: Bench, share: number): Promise<Project> {
  const project = new Project(bench, files("src", TRACKED * share));
  project.write(files("mine", UNTRACKED * share));
  // Git rereads every file that is as new as its index, which no settled repository has.
  await sleep(1100);
  project.git("status");
  return project;
}

async function gaps(project: Project, habit: keyof typeof HABITS, peaks: number[] = []): Promise<number[]> {
  project.write({ "RALPH_TASK.md": openBoxes(ITERATIONS) });
  project.git("add", "RALPH_TASK.md");
  project.git("commit", "-qam", "Set the task", "--allow-empty");
  project.agent(...HABITS[habit]);
  peaks.push((await project.weigh(habit === "commit" ? 0 : 1, ralphLoop(project, ITERATIONS))).peak);
  await project.expectReport({ iterations: ITERATIONS, not_kept: [] });
  const ref = project.git("for-each-ref", "--sort=-committerdate", "--count=1", "--format=%(refname)", "refs/ralph")
    .trim();
  assert.equal(project.git("show", `${ref}:work.txt`, `${ref}:mine/0/0.txt`), `${project.read("work.txt")}mine 0\n`);
  return gapsOf(project.launches(ITERATIONS));
}

export async function largeRepository(bench: Bench): Promise<Row[]> {
  const [tenth, large] = [await repository(bench, 0.1), await repository(bench, 1)];
  const gitsOwn = async (): Promise<number> => (await large.run(0, ["bash", "-ec", GITS_OWN])).ms;
  await gitsOwn();
  const peaks: number[] = [];
  const { small, edit, commit, git } = await race(bench.runs, {
    small: () => gaps(tenth, "edit"),
    edit: () => gaps(large, "edit", peaks),
    commit: () => gaps(large, "commit", peaks),
    git: async () => [await gitsOwn(), await gitsOwn(), await gitsOwn()],
  });
  return [
    figure("50,000 tracked and 20,000 untracked files: git's own status and checkpoint", git, ms),
    atMost(`There, the gap after an edit (${ms(edit)}), to git's own`, edit / git, times, 2),
    atMost(`There, the gap after a tick and a commit (${ms(commit)}), to git's own`, commit / git, times, 2),
    atMost(`There, the gap to that with a tenth of the files (${ms(small)})`, edit / small, times, 12),
    figure("There, peak memory", Math.max(...peaks), megabytes),
  ];
}
