import fs from "node:fs";
import { basename, dirname, join } from "node:path";
import { UserError } from "../../core/user_error.ts";
import { whyItFailed } from "../../system/command.ts";
import { isFolder, listFolder, remove } from "../../system/files.ts";
import { askGit, git, resolveCommit, tryGit } from "../../system/git.ts";
import { runGitCommand } from "../../system/git_command.ts";
import { gitlinks, isRepository, submodulePaths } from "../../system/git_nested.ts";
import { MECHANICAL } from "../../system/git_worktree.ts";
import type { ParallelRun } from "./parallel_run.ts";

// `git submodule update` would clone over the network for each worktree, miss the commits that the user has not
// pushed, and write to the user's configuration.

/** The commit that ralph checked out. As a remote's ref, it also says that the commit has a copy elsewhere. */
const FILLED = "refs/remotes/ralph/filled";
const LOCALLY = [...MECHANICAL, "-c", "protocol.file.allow=always", "-c", "protocol.version=2"];
const FETCH = ["fetch", "--quiet", "--no-tags", "--no-recurse-submodules"];

/** Where one repository's commits can be had on this machine. */
interface Sources {
  /** The user's checkout of it. */
  users: string;
  /** The jobs' checkouts, which may have the only copy of a commit. */
  jobs: string[];
}

/** Makes a clone of the user's that has the same origin, so that a push from it does not go to the user's. */
async function cloneLocally(users: string, dir: string): Promise<void> {
  await git(users, [...LOCALLY, "clone", "--quiet", "--no-checkout", "--origin=origin", "--", users, dir]);
  const url = await askGit(users, ["config", "remote.origin.url"]);
  await git(dir, url ? ["config", "remote.origin.url", url] : ["config", "remote.origin.pushurl", "/dev/null"]);
}

async function checkOut(dir: string, commit: string, { users, jobs }: Sources, signal: AbortSignal): Promise<void> {
  const isHere = (): Promise<string | undefined> => resolveCommit(dir, commit);
  for (const source of [users, ...jobs.filter(isRepository)]) {
    if (await isHere()) break;
    await tryGit(dir, [...LOCALLY, ...FETCH, source, commit]);
  }
  if (!await isHere()) {
    const result = await runGitCommand([...MECHANICAL, ...FETCH, "origin", commit], { cwd: dir, signal });
    if (result.exitCode !== 0) {
      throw new UserError(
        `The submodule ${users} lacks the commit ${commit.slice(0, 7)}, and fetching it failed: ` +
          `${whyItFailed(result)}\nPush that commit from where it was made, and run ralph again.`,
      );
    }
  }
  await git(dir, [...MECHANICAL, "checkout", "--quiet", "--no-overwrite-ignore", "--detach", commit]);
  await git(dir, [...MECHANICAL, "update-ref", FILLED, commit]);
}

async function fill(root: string, { users, jobs }: Sources, signal: AbortSignal): Promise<void> {
  const paths = await submodulePaths(root);
  if (paths.length === 0) return;
  for (const [path, commit] of await gitlinks(root)) {
    const dir = join(root, path);
    const sources = { users: join(users, path), jobs: jobs.map((job) => join(job, path)) };
    if (!paths.includes(path) || !isFolder(dir) || !isRepository(sources.users)) continue;
    if (listFolder(dir).length === 0) {
      // Half a clone, left by a crash, would look as if the agent had deleted the files.
      const draft = join(dirname(dir), `.${basename(dir)}.ralph-tmp`);
      remove(draft);
      await cloneLocally(sources.users, draft);
      await checkOut(draft, commit, sources, signal);
      fs.renameSync(draft, dir);
    } else if (isRepository(dir)) {
      const head = await resolveCommit(dir, "HEAD");
      if (head !== commit && head === await resolveCommit(dir, FILLED)) await checkOut(dir, commit, sources, signal);
    } else continue;
    await fill(dir, sources, signal);
  }
}

/** Checks out, in the worktree at `root`, the submodules that the user has. One that an agent has moved stays as it is. */
export function fillSubmodules({ run }: ParallelRun, root: string): Promise<void> {
  const jobs = run.copies.worktrees.roots();
  return fill(root, { users: run.spec.project.repo!.root, jobs }, run.signal);
}
