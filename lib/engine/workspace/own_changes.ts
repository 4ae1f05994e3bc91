import type { Emit } from "../../core/record/run_event.ts";
import { type Box, isTicked } from "../../core/tasks/box.ts";
import { markBoxes } from "../../store/task_file.ts";
import { fromProject, type Snapshot } from "../../system/git_snapshot.ts";
import type { BoxChange, BoxFiles } from "./box_files.ts";
import type { BoxWork } from "./box_work.ts";
import type { CheckResults } from "./check_results.ts";
import type { Committer } from "./committer.ts";
import { commitsSince, withCommits } from "./git_history.ts";
import type { Observer } from "./observer.ts";
import { uncommittedWork } from "./ownership.ts";
import type { WorkspaceSpec } from "./spec.ts";
import type { TaskState } from "./task_state.ts";

/** What ralph needs of the folder that it changes. */
interface Folder {
  spec: WorkspaceSpec;
  dir: string;
  snapshot: Snapshot;
  work: BoxWork;
  files?: BoxFiles;
  committer: Committer;
  branchChanged?: string;
  commitFailure?: string;
  isUsers(path: string): boolean;
  look(): Promise<void>;
  save(): void;
}

/** What ralph itself does to a workspace: its ticks, reverts and commits, and the record of what stands. */
export class OwnChanges {
  constructor(
    private readonly workspace: Folder,
    private readonly state: TaskState,
    private readonly observer: Observer,
    private readonly results: CheckResults,
  ) {}

  /** Ticks or clears boxes as ralph's own doing, which is neither the user's edit nor an agent's. */
  async mark(boxes: Box[], ticked: boolean): Promise<void> {
    const { spec: { taskFile }, work } = this.workspace;
    if (taskFile) {
      await this.workspace.look();
      const keys = new Set(boxes.map(({ key }) => key));
      this.results.despite(() => {
        markBoxes(taskFile, this.state.boxes.filter(({ key }) => keys.has(key)), ticked);
        this.observer.tamperCheck.acceptUserEdits();
      });
      work.balance += ticked ? boxes.length : -boxes.length;
    }
    if (ticked) this.state.uncredited = [...this.state.uncredited ?? [], ...boxes.map(({ key }) => key)];
    work[ticked ? "expect" : "release"](boxes);
    for (const { key } of boxes) delete this.state.records?.[key]?.grounds;
    await this.takeIn();
  }

  /** Takes a change out of the files and the branch. Returns the command that brings it back. */
  async takeOut(change: BoxChange, message: string, emit: Emit): Promise<string> {
    const command = await this.workspace.files!.takeOut(change, message);
    this.results.forget("all");
    await this.takeIn();
    await this.observer.tamperCheck.afterTakingOut(
      change.files.map(({ path }) => fromProject(this.workspace.files!.place.repo.prefix, path)),
      emit,
    );
    this.workspace.save();
    return command;
  }

  /** Commits the agents' work. False when git refuses. */
  async commitLeftovers(message: string, signal: AbortSignal, emit: Emit): Promise<boolean> {
    const { state, workspace: { snapshot } } = this;
    const isUntouchedPlan = (path: string): boolean =>
      !this.workspace.isUsers(path) && state.usersFiles[path] === snapshot.dirty.get(path);
    const paths = uncommittedWork(state, snapshot).filter((path) => !isUntouchedPlan(path));
    if (paths.length === 0) return true;
    if (this.workspace.commitFailure) return false;
    const committed = await this.workspace.committer.commit(paths, message, signal, emit, this.workspace.isUsers);
    this.workspace.commitFailure = this.workspace.committer.failure;
    await this.takeIn();
    await this.tellCommits(state.latest?.iteration ?? 0, snapshot.head, emit);
    return committed;
  }

  async tellCommits(iteration: number, base: string | undefined, emit: Emit): Promise<void> {
    const commits = this.workspace.snapshot.head === base || this.workspace.branchChanged
      ? []
      : await commitsSince(this.workspace.dir, base);
    if (commits.length > 0) emit({ type: "committed", iteration, commits });
  }

  /** Records the ticks that have been observed, each with its commit since `base`. */
  async creditTicks(iteration: number, base: string | undefined, emit: Emit): Promise<void> {
    const keys = new Set(this.state.uncredited);
    const ticked = this.state.boxes.filter((box) => keys.has(box.key) && isTicked(box));
    if (ticked.length > 0) {
      const boxes = await withCommits(
        this.workspace.dir,
        this.workspace.spec.taskFile!,
        ticked,
        base,
        this.workspace.snapshot.head,
      );
      emit({ type: "ticked", iteration, boxes });
    }
    this.state.uncredited = [];
    this.workspace.save();
  }

  private async takeIn(): Promise<void> {
    await this.observer.refresh();
    this.observer.protection?.safeguard.commits.movedByRalph(this.workspace.snapshot);
    this.workspace.save();
  }
}
