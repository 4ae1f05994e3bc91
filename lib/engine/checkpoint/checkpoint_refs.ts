// Where checkpoints are, how much room they take, and when they go. What was destroyed or taken out has refs of its own.
import { join } from "node:path";
import type { CheckpointsSize } from "../../core/record/kept.ts";
import { shortHash } from "../../store/project.ts";
import { listFolder } from "../../system/files.ts";
import { askGit, type Repository } from "../../system/git.ts";
import { listRefs, setRefs } from "../../system/git_objects.ts";
import type { Site } from "./site.ts";

const CHECKPOINT_REFS = "refs/ralph/checkpoints";
/** How many tasks keep their checkpoints, beside the current one. */
const EARLIER_TASKS = 3;
const BYTES_WORTH_TELLING = 50 * 1024 * 1024;

const folderOf = (ref: string): string => ref.slice(0, ref.lastIndexOf("/"));

const refsOfProject = ({ repo, privateDir }: Site): string =>
  `${CHECKPOINT_REFS}/${shortHash(privateDir.slice(repo.commonDir.length))}`;

/** Where a task's checkpoints are, in refs that `git push --all` and `--tags` leave alone. */
export const refsOfTask = (site: Site, taskId: string): string => `${refsOfProject(site)}/${taskId}`;

/** Git removes a worktree's private folders with it, and so the records that undo would need. */
function refsOfLiveProjects(repo: Repository): Set<string> {
  const worktrees = join(repo.commonDir, "worktrees");
  const gitDirs = [repo.commonDir, ...listFolder(worktrees).map((name) => join(worktrees, name))];
  const privateDirs = gitDirs.flatMap((dir) => listFolder(join(dir, "ralph")).map((name) => join(dir, "ralph", name)));
  return new Set(privateDirs.map((privateDir) => refsOfProject({ repo, privateDir })));
}

/** Deletes the checkpoints of the project's oldest tasks, and of worktrees that have been removed. */
export async function pruneCheckpoints(repo: Repository, currentTask: string): Promise<void> {
  const refs = [...(await listRefs(repo.root, CHECKPOINT_REFS)).keys()];
  const project = folderOf(currentTask);
  const live = refsOfLiveProjects(repo);
  const tasks = [...new Set(refs.map(folderOf))].filter((task) => task !== currentTask);
  const old = tasks.filter((task) => folderOf(task) === project).sort().slice(0, -EARLIER_TASKS);
  // A project that is not found itself has its private folder elsewhere, and so may the others.
  const orphans = live.has(project) ? tasks.filter((task) => !live.has(folderOf(task))) : [];
  const pruned = new Set([...old, ...orphans]);
  await setRefs(repo.root, refs.filter((ref) => pruned.has(folderOf(ref))).map((ref) => [ref, undefined]));
}

/** Measures what only the project's checkpoints hold. Returns undefined while that is little. */
export async function measureCheckpoints(site: Site): Promise<CheckpointsSize | undefined> {
  const refs = refsOfProject(site);
  const theirsAlone = [`--glob=${refs}`, "--not", `--exclude=${refs}/*`, "--all"];
  // Without the edges, git would count files that another ref has too. It prints them before the size.
  const answer = await askGit(site.repo.root, [
    "rev-list",
    "--disk-usage",
    "--objects-edge-aggressive",
    ...theirsAlone,
  ]);
  const bytes = Number(answer?.split("\n").at(-1) ?? 0);
  if (bytes < BYTES_WORTH_TELLING) return undefined;
  const deleteRefs = `git for-each-ref --format='delete %(refname)' ${refs} | git update-ref --stdin`;
  return { bytes, command: `${deleteRefs} && git gc --prune=now` };
}
