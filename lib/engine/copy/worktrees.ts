import fs from "node:fs";
import { join, relative } from "node:path";
import { UserError } from "../../core/user_error.ts";
import { WORKTREES } from "../../store/paths.ts";
import type { Project } from "../../store/project.ts";
import { isFolder, listFolder, makeFolder, readText, remove, removeIfEmpty, writeAtomic } from "../../system/files.ts";
import { findRepository, git } from "../../system/git.ts";
import { isRepository } from "../../system/git_nested.ts";
import { operationUnderWay } from "../../system/git_operation.ts";
import { addWorktree, discardWorktree, MECHANICAL } from "../../system/git_worktree.ts";
import { hideCheckoutsPackages, stopHidingPackages } from "./hidden_packages.ts";
import { removeAnyway } from "./remove_anyway.ts";
import type { Surroundings } from "./surroundings.ts";
import { WorktreeCopy } from "./worktree_copy.ts";

/** The worktrees in `.ralph-worktrees/`. One that has served is used again, since a new one costs a whole checkout. */
export class Worktrees {
  private readonly byRoot = new Map<string, WorktreeCopy>();
  private readonly spares: WorktreeCopy[] = [];
  /** Only these are used again. One of an earlier run may lie at another depth, or be older than its ignored files. */
  private readonly madeNow = new Set<string>();
  private readonly folder: string;
  /** Has a file for each worktree that holds nobody's work, with the way to its root. */
  private readonly marks: string;

  /** `onRemoved` hears of each worktree that is gone. */
  constructor(
    private readonly project: Project,
    private readonly surroundings: () => Promise<Surroundings>,
    private readonly onRemoved: (root: string) => void,
  ) {
    this.folder = join(project.dir, WORKTREES);
    this.marks = join(project.privateDir, "spare-worktrees");
  }

  get all(): WorktreeCopy[] {
    return [...this.byRoot.values()];
  }

  /** The roots of all that are on the disk, those of earlier runs too. */
  roots(): string[] {
    return listFolder(this.folder).flatMap((name) => rootIn(join(this.folder, name)) ?? []);
  }

  /** A spare worktree at a commit, on no branch. A new one is named `name` and a number. */
  async at(commit: string, name: string): Promise<WorktreeCopy> {
    const spare = this.spares.pop();
    if (!spare) return await this.add(commit, name);
    if (!spare.isWhole) return await this.remove(spare.root).then(() => this.at(commit, name));
    await spare.checkOut(commit);
    return spare;
  }

  /** Puts a spare worktree on a branch. From then on it may hold work, and outlasts the run. */
  async assign({ root }: WorktreeCopy, switchArguments: string[]): Promise<void> {
    await git(root, [...MECHANICAL, "switch", "--quiet", ...switchArguments]);
    remove(join(this.marks, this.nameOf(root)));
  }

  /** A worktree that is on the disk already, as it was left. */
  async open(root: string, madeAt?: number): Promise<WorktreeCopy> {
    const known = this.byRoot.get(root);
    if (known) return known;
    const repo = await findRepository(root);
    if (repo?.root !== root) throw new UserError(`${root} is no longer a git worktree. Move it away.`);
    const prefix = this.project.repo?.prefix ?? "";
    const worktree = new WorktreeCopy(await this.surroundings(), { ...repo, prefix }, madeAt);
    makeFolder(worktree.copy.dir);
    this.byRoot.set(root, worktree);
    return worktree;
  }

  /** Frees a worktree's branch, and keeps the worktree until the run ends. The caller must know that it holds no work. */
  async release(root: string, { mayBeReused }: { mayBeReused: boolean }): Promise<void> {
    const worktree = this.byRoot.get(root);
    if (!worktree?.isWhole || await operationUnderWay(worktree.repo)) return this.remove(root);
    this.markAsSpare(root);
    await git(root, [...MECHANICAL, "update-ref", "--no-deref", "HEAD", "HEAD"]);
    // What ralph knew of the last job is not true of the next.
    remove(join(worktree.repo.gitDir, "ralph"));
    if (mayBeReused && this.madeNow.has(root)) this.spares.push(worktree);
  }

  async remove(root: string): Promise<void> {
    await discardWorktree(this.project.dir, root);
    const name = this.nameOf(root);
    if (name && name !== "..") {
      removeAnyway(join(this.folder, name));
      remove(join(this.marks, name));
    }
    this.byRoot.delete(root);
    this.onRemoved(root);
  }

  /** Removes those that hold no work, also where a run that was killed has left them. */
  async removeSpares(): Promise<void> {
    this.spares.length = 0;
    const marked = listFolder(this.marks).filter((name) => !name.startsWith(".")).flatMap((name) =>
      readText(join(this.marks, name)) || []
    );
    // Release 0.2.0 left no mark for its worktree for merges.
    if (isFolder(join(this.folder, "merge"))) marked.push("merge");
    for (const way of marked) await this.remove(join(this.folder, way));
    stopHidingPackages(this.folder);
    removeIfEmpty(this.folder);
  }

  private async add(commit: string, name: string): Promise<WorktreeCopy> {
    const { lastNames, root: checkout } = await this.surroundings();
    if (this.madeNow.size === 0) hideCheckoutsPackages(checkout, this.folder);
    const madeAt = Date.now();
    let number = 1;
    while (fs.existsSync(join(this.folder, `${name}-${number}`))) number++;
    const root = join(this.folder, `${name}-${number}`, ...lastNames);
    this.markAsSpare(root);
    makeFolder(root);
    await addWorktree(this.project.dir, root, ["--force", "--detach", commit]);
    this.madeNow.add(root);
    return await this.open(root, madeAt);
  }

  private nameOf(root: string): string {
    return relative(this.folder, root).split("/")[0];
  }

  private markAsSpare(root: string): void {
    writeAtomic(join(this.marks, this.nameOf(root)), relative(this.folder, root));
  }
}

/** A worktree lies deeper where the project has neighbours, which are links beside the way to it. */
function rootIn(folder: string): string | undefined {
  if (!isFolder(folder)) return undefined;
  if (isRepository(folder)) return folder;
  const inner = fs.readdirSync(folder, { withFileTypes: true }).find((entry) => entry.isDirectory());
  return inner && rootIn(join(folder, inner.name));
}
