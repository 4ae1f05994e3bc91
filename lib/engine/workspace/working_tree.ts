import { realpathSync } from "node:fs";
import { join, relative } from "node:path";
import { fromProject } from "../../core/text/project_path.ts";
import { isOwnPath, RALPH_DIR } from "../../store/paths.ts";
import type { Project } from "../../store/project.ts";
import { endHolds } from "../../system/file_tail.ts";
import { isFile } from "../../system/files.ts";
import { operationUnderWay } from "../../system/git_operation.ts";
import {
  committedPaths,
  editedPaths,
  NO_GIT,
  type Snapshot,
  takeSnapshot,
  withoutFiles,
} from "../../system/git_snapshot.ts";
import { branchChange } from "./git_history.ts";

const MOST_SEARCHED = 50;

export interface TreeChanges {
  /** The repository's files that changed, committed or not, by their paths from the project. */
  paths: string[];
  committed: boolean;
  edited: boolean;
}

/** A branch that is being rebased still counts as the one that is checked out. */
export async function snapshotOf({ dir, repo }: Project, earlier?: Snapshot): Promise<Snapshot> {
  if (!repo) return NO_GIT;
  const snapshot = await takeSnapshot(dir, repo.prefix, earlier);
  const operation = await operationUnderWay(repo);
  return operation ? { ...snapshot, operation, branch: snapshot.branch ?? operation.branch } : snapshot;
}

/** A project's files as git last saw them, without those that ralph itself keeps writing to. */
export class WorkingTree {
  /** Says how, once HEAD has moved to a branch with another task. */
  branchChanged?: string;
  /** The task file, as git names it from the project. */
  readonly task?: string;
  /** Where the task file was, before an agent filed it away as finished. */
  planMovedFrom?: string;
  private outputMark?: string;
  private readonly outputs = new Set<string>();

  constructor(readonly project: Project, taskFile: string | undefined, public snapshot: Snapshot) {
    // Where the task file is a link, git sees its target change.
    this.task = taskFile && relative(project.dir, isFile(taskFile) ? realpathSync(taskFile) : taskFile);
  }

  /** The task file is ralph's too: it counts as progress only through its boxes. */
  isOwn = (path: string): boolean => path === this.task || isOwnPath(path) || this.outputs.has(path);

  isOutput = (path: string): boolean => this.outputs.has(path);

  /** Another project of the same repository may have a ralph of its own. */
  isWork = (path: string): boolean => !this.isOwn(path) && !path.includes(`/${RALPH_DIR}/`);

  /** Leaves out `paths`, and any file in which `mark` turns up, as in nohup.out. Their growth is no progress. */
  ignoreOutput(paths: string[], mark: string): void {
    for (const path of paths) this.outputs.add(path);
    this.outputMark = mark;
  }

  /** Looks again, and returns the snapshot from before. */
  async refresh(): Promise<Snapshot> {
    const { project, snapshot: before, outputMark } = this;
    const now = await snapshotOf(project, before);
    const prefix = project.repo?.prefix ?? "";
    const edited = editedPaths(before, now, "inRepo").filter((path) => now.inRepo.has(path));
    const suspects = edited.map((path) => fromProject(prefix, path)).filter(this.isWork);
    for (const path of suspects.slice(0, MOST_SEARCHED)) {
      if (outputMark && endHolds(join(project.dir, path), outputMark)) this.outputs.add(path);
    }
    if (this.task) this.branchChanged ??= await branchChange(project.dir, this.task, before, now);
    this.snapshot = withoutFiles(now, prefix, [...this.outputs]);
    return before;
  }

  async changes(before: Snapshot, after = this.snapshot): Promise<TreeChanges> {
    const { dir, repo } = this.project;
    const moved = after.head !== undefined && after.head !== before.head;
    const inCommits = moved ? await committedPaths(dir, repo!.prefix, before.head, after.head!) : [];
    const { isWork } = this;
    const edited = editedPaths(before, after, "inRepo").map((path) => fromProject(repo!.prefix, path)).filter(isWork);
    return {
      paths: [...new Set([...inCommits.filter(isWork), ...edited])],
      committed: moved && (inCommits.length === 0 || inCommits.some(isWork)),
      edited: edited.length > 0,
    };
  }
}
