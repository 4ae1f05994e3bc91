import { createHash } from "node:crypto";
import { realpathSync } from "node:fs";
import { join, resolve } from "node:path";
import { UserError } from "../core/user_error.ts";
import { isFile, isFolder } from "../system/files.ts";
import { findRepository, type Repository } from "../system/git.ts";

/** The folder that ralph works in. */
export interface Project {
  dir: string;
  repo?: Repository;
  /** Holds the lock, requests, the state of each task and restore copies. With git it is out of `git clean`'s reach. */
  privateDir: string;
}

export const RUN_LOCK = "run.lock";

export const shortHash = (text: string): string => createHash("sha1").update(text).digest("hex").slice(0, 12);

export function projectDir(path = ".", exitCode = 1): string {
  const advice = isFile(path) ? "It is a file: for a task file, use --task." : "Check the path.";
  if (!isFolder(path)) throw new UserError(`There is no folder "${path}". ${advice}`, exitCode);
  return realpathSync(resolve(path));
}

export async function openProject(path = "."): Promise<Project> {
  const dir = projectDir(path);
  const repo = await findRepository(dir);
  const withoutGit = join(dir, ".ralph/state");
  // A loop that began before `git init` still has its lock there.
  if (!repo || isFile(join(withoutGit, RUN_LOCK))) return { dir, repo, privateDir: withoutGit };
  return { dir, repo, privateDir: join(repo.gitDir, "ralph", repo.prefix ? shortHash(repo.prefix) : "root") };
}
