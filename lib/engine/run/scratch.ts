import { randomBytes } from "node:crypto";
import { mkdirSync, mkdtempSync, realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { messageOf } from "../../core/user_error.ts";
import { RUNS, WORKTREES } from "../../store/paths.ts";
import type { Project } from "../../store/project.ts";
import { runBriefly } from "../../system/brief_command.ts";
import { StoppedError } from "../../system/deadline.ts";
import { isFolder, readText, remove } from "../../system/files.ts";
import { git, type Repository, resolveCommit, tryGit } from "../../system/git.ts";
import { MECHANICAL } from "../../system/git_worktree.ts";
import { Mirror } from "../../system/mirror.ts";
import { writePrivate } from "../../system/private_files.ts";

const NAME = /^ralph-copy-[\da-f]+$/;

/** A `.git` file would lead to the user's repository, and Python trusts bytecode that is as old as its source. */
const isLeftOut = (path: string): boolean =>
  ["/.git", "/__pycache__", `/${WORKTREES}`, `/${RUNS}`].some((end) => path.endsWith(end)) || NAME.test(basename(path));

/** A copy of a working tree. */
export interface Copy {
  root: string;
  /** The project's folder in it. */
  dir: string;
}

/** The run's scratch copies. Their folder is on record before it is made, so the next start clears up after a kill. */
export class Scratch {
  private readonly record: string;
  private readonly copies = new Map<string, { root: string; mirror: Mirror; problem?: string }>();
  private folder?: string;

  constructor({ privateDir }: Project) {
    this.record = join(privateDir, "scratch");
    this.close();
  }

  /** Brings the project's copy up to date, ignored files included, but for the paths `without`. Or else says why there is none. */
  async copyOf({ dir, repo }: Project, signal: AbortSignal, without: string[] = []): Promise<Copy | string> {
    const source = repo?.root ?? dir;
    try {
      if (!this.copies.has(source)) {
        const root = join(this.newFolder(), basename(source));
        const skipped = new Set(without.map((path) => `/${path.replace(/\/$/, "")}`));
        this.copies.set(source, {
          root,
          mirror: new Mirror(source, root, (path) => isLeftOut(path) || skipped.has(path)),
        });
      }
      const { root, mirror, problem } = this.copies.get(source)!;
      if (problem) return problem;
      if (repo) await followHead(repo, root);
      await mirror.update(signal);
      return { root, dir: join(root, repo?.prefix ?? "") };
    } catch (error) {
      if (error instanceof StoppedError) throw error;
      const [copy, problem] = [this.copies.get(source), `the project could not be copied: ${messageOf(error)}`];
      if (copy) removeIfAble(Object.assign(copy, { problem }).root);
      return problem;
    }
  }

  /** An empty folder. */
  newFolder(): string {
    if (!this.folder) {
      const folder = join(realpathSync(tmpdir()), `ralph-copy-${randomBytes(6).toString("hex")}`);
      writePrivate(this.record, folder);
      mkdirSync(folder, { mode: 0o700 });
      this.folder = folder;
    }
    return mkdtempSync(`${this.folder}/`);
  }

  discard({ dir, repo }: Project): void {
    const copy = this.copies.get(repo?.root ?? dir);
    if (copy) removeIfAble(copy.root);
    this.copies.delete(repo?.root ?? dir);
  }

  close(): void {
    const folder = readText(this.record);
    if (folder && NAME.test(basename(folder))) removeIfAble(folder);
    remove(this.record);
  }
}

/** A check may have left a folder there that is read-only, which is no reason to end a run. */
function removeIfAble(path: string): void {
  try {
    remove(path);
  } catch {
    runBriefly("/bin/sh", ["-c", 'chmod -R u+w "$0"; rm -rf "$0"', path]);
  }
}

/** Gives the copy a repository of its own at the same commit, for checks that ask git. It only reads the user's objects. */
async function followHead({ root: source }: Repository, root: string): Promise<void> {
  if (!isFolder(join(root, ".git"))) {
    remove(root);
    await git(source, [
      ...MECHANICAL,
      "clone",
      "--quiet",
      "--shared",
      "--no-checkout",
      "--origin=origin",
      source,
      root,
    ]);
    await git(root, ["config", "--remove-section", "remote.origin"]);
  }
  const head = await resolveCommit(source, "HEAD");
  if (!head) return;
  const inCopy = [...MECHANICAL, `--git-dir=${join(root, ".git")}`];
  await tryGit(root, [...inCopy, "update-ref", "HEAD", head]);
  await tryGit(root, [...inCopy, "read-tree", head]);
}
