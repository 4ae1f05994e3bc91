import type { LeftOut } from "../../core/record/left_out.ts";
import type { Emit } from "../../core/record/run_event.ts";
import { type BoxKey, isOpen, isTicked } from "../../core/tasks/box.ts";
import { markBoxes } from "../../store/task_file.ts";
import type { Snapshot } from "../../system/git_snapshot.ts";
import type { Committer } from "./committer.ts";
import { commitsSince } from "./git_history.ts";
import type { Observer } from "./observer.ts";
import { uncommittedWork } from "./ownership.ts";
import type { WorkspaceSpec } from "./spec.ts";
import type { TaskState } from "./task_state.ts";
import type { UnclearFiles } from "./unclear_files.ts";

/** What ralph needs of the folder that it changes. */
interface Folder {
  spec: WorkspaceSpec;
  dir: string;
  snapshot: Snapshot;
  committer: Committer;
  unclear: UnclearFiles;
  commitFailure?: string;
  isUsers(path: string): boolean;
  look(): Promise<void>;
  keepingResults(change: () => void): void;
  save(): void;
  throwIfBranchChanged(): void;
}

/** What ralph itself does to a workspace, which is neither the user's edit nor an agent's. */
export class OwnChanges {
  constructor(
    private readonly workspace: Folder,
    private readonly state: TaskState,
    private readonly observer: Observer,
  ) {}

  /** Ticks or clears boxes in the plan. One that the user has skipped meanwhile stays so. */
  async mark(keys: BoxKey[], ticked: boolean): Promise<void> {
    const { workspace } = this;
    await workspace.look();
    const boxes = this.state.boxes.filter(ticked ? isOpen : isTicked).filter(({ key }) => keys.includes(key));
    const { taskFile } = workspace.spec;
    if (!taskFile || boxes.length === 0) return;
    workspace.keepingResults(() => {
      markBoxes(taskFile, boxes, ticked);
      this.observer.tamperCheck.acceptUserEdits();
    });
    await this.takeIn();
  }

  /** Takes in that ralph has put these files back as they were. Their paths start at the project. */
  async tookBack(paths: string[], emit: Emit): Promise<void> {
    const { observer, observer: { tamperCheck } } = this;
    observer.edition++;
    await this.takeIn();
    await tamperCheck.tests.afterTakingBack(paths);
    tamperCheck.report(emit);
    this.workspace.save();
  }

  /** Commits the agents' work, as that of `iteration`. False when git refuses. */
  async commitLeftovers(iteration: number, message: string, signal: AbortSignal, emit: Emit): Promise<boolean> {
    const { state, workspace, workspace: { snapshot } } = this;
    const isUntouchedPlan = (path: string): boolean =>
      !workspace.isUsers(path) && state.usersFiles[path] === snapshot.dirty.get(path);
    const paths = uncommittedWork(state, snapshot).filter((path) => !isUntouchedPlan(path));
    if (paths.length === 0) return true;
    if (workspace.commitFailure) return false;
    const unclear = workspace.unclear.inProject;
    const whyNot = (path: string): LeftOut["reason"] | false =>
      workspace.isUsers(path) ? "yours" : unclear.has(path) && "unclear";
    const committed = await workspace.committer.commit(paths, message, signal, emit, whyNot);
    workspace.commitFailure = workspace.committer.failure;
    await this.takeIn();
    const commits = workspace.snapshot.head === snapshot.head ? [] : await commitsSince(workspace.dir, snapshot.head);
    if (commits.length > 0) emit({ type: "committed", iteration, commits });
    return committed;
  }

  private async takeIn(): Promise<void> {
    await this.observer.refresh();
    this.workspace.throwIfBranchChanged();
    this.observer.protection?.safeguard.commits.movedByRalph(this.workspace.snapshot);
    this.workspace.save();
  }
}
