import { randomBytes } from "node:crypto";
import { mkdirSync, mkdtempSync, realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import process from "node:process";
import { messageOf } from "../../core/user_error.ts";
import type { Project } from "../../store/project.ts";
import { treeOf } from "../../store/run_lock.ts";
import { Sandbox } from "../../store/sandbox.ts";
import { StoppedError } from "../../system/deadline.ts";
import { isFolder, isWithin, listFolder, readText, remove } from "../../system/files.ts";
import { git, type Repository, resolveCommit, tryGit } from "../../system/git.ts";
import { ignoredEntries } from "../../system/git_ignored.ts";
import { MECHANICAL } from "../../system/git_worktree.ts";
import { writePrivate } from "../../system/private_files.ts";
import { processStart } from "../../system/process_table.ts";
import { Copy } from "./copy.ts";
import { COPIES_FOLDER } from "./left_out.ts";
import type { Tree } from "./mirror.ts";
import { removeAnyway } from "./remove_anyway.ts";
import { Surroundings } from "./surroundings.ts";
import { Worktrees } from "./worktrees.ts";

/** Each process has a record of its temporary folder, by its pid. Release 0.2.0 had one without a pid. */
const RECORD = /^scratch(?:-(\d+))?$/;

/** A copy of a working tree's files. Once it has a `problem`, it is not tried again. */
interface TemporaryCopy {
  folder: string;
  copy: Copy;
  problem?: string;
}

/** All of one process's copies of a project: temporary ones of a working tree's files, and worktrees of commits. */
export class Copies {
  readonly worktrees: Worktrees;
  /** By the roots of their sources. */
  private readonly temporary = new Map<string, TemporaryCopy>();
  private readonly record: string;
  private folder?: string;
  private survey?: Promise<Surroundings>;

  /** `sandbox` is the one that checks run in, or why there is none. Without it, nothing is to be run in the copies. */
  constructor(
    private readonly project: Project,
    private readonly sandbox: Sandbox | string | undefined,
    private readonly check: string | undefined,
  ) {
    const { privateDir } = project;
    this.record = join(privateDir, `scratch-${process.pid}`);
    this.worktrees = new Worktrees(project, () => this.surroundings(), (root) => this.discard(root));
    for (const name of listFolder(privateDir).filter((name) => RECORD.test(name))) {
      const pid = Number(RECORD.exec(name)?.[1]);
      if (!pid || pid === process.pid || processStart(pid) === undefined) clearRecorded(join(privateDir, name));
    }
  }

  /** The copy that a folder is in, unless it is the user's own. */
  holding(dir: string): Copy | undefined {
    const copies = [...this.temporary.values(), ...this.worktrees.all].map(({ copy }) => copy);
    return copies.find(({ root }) => isWithin(root, dir));
  }

  /** A copy of the files of the checkout or a worktree, as they are now. Or else says why there is none. */
  async ofFiles({ dir, repo }: Project, signal: AbortSignal, skipsFile?: Tree["skipsFile"]): Promise<Copy | string> {
    const root = repo?.root ?? dir;
    try {
      const { copy, problem } = this.temporary.get(root) ?? await this.begin(root);
      if (problem) return problem;
      if (repo) await followHead(repo, copy.root);
      const untracked = new Set(repo ? await ignoredEntries(root) : [""]);
      await copy.take({ root, outside: this.holding(root)?.outside, untracked, skipsFile }, signal);
      return copy;
    } catch (error) {
      if (error instanceof StoppedError) throw error;
      const problem = `the project could not be copied: ${messageOf(error)}`;
      const failed = this.temporary.get(root);
      if (failed) {
        failed.problem = problem;
        removeAnyway(failed.folder);
      }
      return problem;
    }
  }

  /** Removes the copy of the files at `root`. */
  discard(root: string): void {
    const made = this.temporary.get(root);
    if (made) removeAnyway(made.folder);
    this.temporary.delete(root);
  }

  close(): void {
    clearRecorded(this.record);
  }

  private surroundings(): Promise<Surroundings> {
    this.survey ??= Surroundings.of(this.project, this.sandbox, this.check);
    return this.survey;
  }

  private async begin(source: string): Promise<TemporaryCopy> {
    const surroundings = await this.surroundings();
    const { lastNames } = surroundings;
    const folder = this.newFolder();
    const root = join(folder, "files", ...lastNames.length > 0 ? lastNames : [basename(treeOf(this.project))]);
    mkdirSync(root, { recursive: true });
    const copy = new Copy(surroundings, { root, outside: join(folder, "outside") }, this.project.repo?.prefix ?? "");
    this.temporary.set(source, { folder, copy });
    return { folder, copy };
  }

  /** The folder is on record before it is made, so that the next start clears up after a kill. */
  private newFolder(): string {
    if (!this.folder) {
      const folder = join(realpathSync(tmpdir()), `ralph-copy-${randomBytes(6).toString("hex")}`);
      writePrivate(this.record, folder);
      mkdirSync(folder, { mode: 0o700 });
      this.folder = folder;
    }
    return mkdtempSync(`${this.folder}/`);
  }
}

function clearRecorded(record: string): void {
  const folder = readText(record);
  if (folder && COPIES_FOLDER.test(folder)) removeAnyway(folder);
  remove(record);
}

/** Gives the copy a repository of its own at the same commit, for checks that ask git. It only reads the user's objects. */
async function followHead({ root: source }: Repository, root: string): Promise<void> {
  if (!isFolder(join(root, ".git"))) {
    removeAnyway(root);
    const flags = ["--quiet", "--shared", "--no-checkout", "--origin=origin"];
    await git(source, [...MECHANICAL, "clone", ...flags, source, root]);
    await git(root, ["config", "--remove-section", "remote.origin"]);
  }
  const head = await resolveCommit(source, "HEAD");
  if (!head) return;
  const inCopy = [...MECHANICAL, `--git-dir=${join(root, ".git")}`];
  await tryGit(root, [...inCopy, "update-ref", "HEAD", head]);
  await tryGit(root, [...inCopy, "read-tree", head]);
}
