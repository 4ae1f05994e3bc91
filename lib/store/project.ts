import { createHash } from "node:crypto";
import { realpathSync } from "node:fs";
import { join, resolve } from "node:path";
import { UserError } from "../core/user_error.ts";
import { isFolder } from "../system/files.ts";
import { findRepository, type Repository } from "../system/git.ts";

/** The folder that ralph works in. */
export interface Project {
  dir: string;
  repo?: Repository;
  /** Holds the lock, requests, ledgers and restore copies. With git it is out of `git clean`'s reach. */
  vault: string;
}

export const shortHash = (text: string): string => createHash("sha1").update(text).digest("hex").slice(0, 12);

export function projectDir(path = ".", exitCode = 1): string {
  if (!isFolder(path)) throw new UserError(`There is no folder "${path}". Check the path.`, exitCode);
  return realpathSync(resolve(path));
}

export async function openProject(path = "."): Promise<Project> {
  const dir = projectDir(path);
  const repo = await findRepository(dir);
  const vault = repo
    ? join(repo.gitDir, "ralph", repo.prefix ? shortHash(repo.prefix) : "root")
    : join(dir, ".ralph/state");
  return { dir, repo, vault };
}
