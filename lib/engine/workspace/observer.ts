import { isDeepStrictEqual } from "node:util";
import { endedWell, type FileChanges, gotToWork, type IterationResult } from "../../core/loop/outcome.ts";
import { type Emit, notice } from "../../core/record/run_event.ts";
import { advance } from "../../core/tasks/dropped.ts";
import { UserError } from "../../core/user_error.ts";
import { isFile } from "../../system/files.ts";
import { editedPaths, NO_GIT, type Snapshot } from "../../system/git_snapshot.ts";
import { chooseCheck } from "./check_trust.ts";
import { FileRestorer } from "./file_restorer.ts";
import { creditCheck, creditUser, divideAtStart, followUsersFiles, isMidRebase, noteOperation } from "./ownership.ts";
import type { WorkspaceSpec } from "./spec.ts";
import { TamperCheck } from "./tamper_check.ts";
import type { TaskState } from "./task_state.ts";
import { UsersWork } from "./users_work.ts";
import { snapshotOf, type WorkingTree } from "./working_tree.ts";

/** Says whose each change is: an agent's, the check's or the user's. It repairs what the first two destroy. */
export class Observer {
  readonly tamperCheck: TamperCheck;
  readonly usersWork: UsersWork;
  private readonly restorer: FileRestorer;

  /** `leftBranch` is called when HEAD has moved from a branch to one with another task. */
  constructor(
    private readonly spec: WorkspaceSpec,
    private readonly tree: WorkingTree,
    private readonly state: TaskState,
    private readonly leftBranch: (branch: string | undefined) => void,
  ) {
    this.tamperCheck = new TamperCheck(spec, state);
    this.restorer = new FileRestorer(spec, tree, state);
    this.usersWork = new UsersWork(spec, tree, state);
  }

  /** Takes up where the last run left off. After a crash, what has changed is its agent's doing, and notes for the next come back. */
  async atStart(emit: Emit): Promise<string[]> {
    let notes: string[] = [];
    const { state, tamperCheck, tree: { snapshot }, spec: { config } } = this;
    const usersFiles = Object.keys(state.usersFiles);
    divideAtStart(state, snapshot);
    if (state.inFlight) {
      tamperCheck.check = chooseCheck({ ...state }, config);
      if (isMidRebase(state)) {
        this.restorer.controls.recall();
        return notes;
      }
      const paths = await this.changedSince(state.head, snapshot);
      await this.usersWork.afterAgent(usersFiles, state.head, paths);
      state.cutOff = true;
      notes = (await tamperCheck.afterAgent(paths, emit)).notesForAgent;
    }
    await this.usersWork.atStart();
    tamperCheck.acceptUserEdits();
    tamperCheck.check = chooseCheck(state, config);
    await tamperCheck.recheckWeakened();
    return notes;
  }

  /** Takes in what changed while no agent was at work. True if anything did. */
  async look(author: "user" | "check"): Promise<boolean> {
    const { state, state: { boxes }, tree, spec: { taskFile } } = this;
    const before = await this.refresh();
    const { snapshot, snapshot: { operation } } = tree;
    if (author === "check") creditCheck(state, before, snapshot);
    else creditUser(state, before, snapshot, tree.isOwn);
    if (operation?.branch && operation.id !== before.operation?.id) {
      tree.branchChanged ??= `you have begun to rebase ${operation.branch}.`;
    }
    if (!isMidRebase(state)) {
      if (taskFile && boxes.length > 0 && !tree.branchChanged && !isFile(taskFile)) {
        throw new UserError(`${taskFile} was removed while no agent was at work. Put it back, and run ralph again.`);
      }
      this.tamperCheck.acceptUserEdits();
    }
    return snapshot.head !== before.head || editedPaths(before, snapshot).length > 0 ||
      !isDeepStrictEqual(boxes, state.boxes);
  }

  /** Runs the check, which may clean the tree, and puts back the control files that it deletes. */
  async withRestore<Result>(act: () => Promise<Result>, emit: Emit): Promise<Result> {
    if (isMidRebase(this.state)) return await act();
    this.restorer.backUp();
    const result = await act();
    this.restorer.restore(emit);
    return result;
  }

  /** From here on, changes are the agent's. */
  async beforeAgent(): Promise<void> {
    const { dirty, head } = this.tree.snapshot;
    await this.usersWork.beforeAgent();
    if (isMidRebase(this.state)) return;
    this.restorer.backUp();
    this.tamperCheck.beforeAgent(dirty.keys(), head);
  }

  /** Repairs what the agent broke, and finds what it changed. */
  async afterAgent(result: IterationResult, emit: Emit): Promise<FileChanges & { notes?: string[] }> {
    const { state, state: { boxes: was }, tree, restorer } = this;
    const wasMidRebase = isMidRebase(state);
    const usersFiles = Object.entries(state.usersFiles);
    const before = await this.refresh().catch((error) => {
      // The repository itself may be gone, with any rebase, and then the copies in memory are the only ones.
      state.operation = undefined;
      restorer.restore(emit);
      throw error;
    });
    const base = before.head;
    if (tree.branchChanged) return { ticked: 0, committed: false, progress: false, base };
    noteOperation(state, tree.snapshot, true);
    if (state.operation?.byAgent) {
      emit(notice("error", "UNFINISHED", `the agent left a ${state.operation.name} under way`));
    }

    const restored = isMidRebase(state) ? [] : [...restorer.restore(emit), ...await restorer.restoreDrafts(emit)];
    if (restored.length > 0) await this.refresh();
    const changes = await tree.changes(before);
    const { paths, committed, edited } = changes;
    const reverted = await restorer.findReverted(usersFiles, changes, emit);
    await this.usersWork.afterAgent(usersFiles.map(([path]) => path), base, paths);
    if (gotToWork(result) || committed || edited) state.cutOff = !endedWell(result);
    if (isMidRebase(state)) return { ticked: 0, committed, progress: committed || edited, base };

    if (gotToWork(result) && result.ending !== "interrupted") {
      state.dropped = state.dropped.map((one) => ({ ...one, chanceUsed: true }));
    }
    const audited = wasMidRebase ? await this.changedSince(state.head, tree.snapshot) : paths;
    const { ticked, notesForAgent } = await this.tamperCheck.afterAgent(audited, emit);
    const notes = [...restored, ...reverted, ...notesForAgent];
    const wrote = !this.spec.project.repo && result.written.some((path) => !tree.isOwn(path));
    const { closed, planned } = advance(was, state.boxes, ticked);
    return { ticked: closed, committed, progress: closed > 0 || committed || edited || wrote || planned, base, notes };
  }

  /** The user agrees to the task, the tests and the check as they stand now. */
  async accept(): Promise<void> {
    const now = await snapshotOf(this.spec.project);
    this.tamperCheck.accept(await this.changedSince(this.state.inFlight ? this.state.head : now.head, now));
  }

  atEnd(): void {
    if (!isMidRebase(this.state)) this.restorer.controls.discard();
  }

  /** Looks at the files without saying whose the changes are. Returns the snapshot from before. */
  async refresh(): Promise<Snapshot> {
    const { tree, tree: { branchChanged: hadLeft } } = this;
    const before = await tree.refresh();
    followUsersFiles(this.state, tree.snapshot);
    if (tree.branchChanged && !hadLeft) this.leftBranch(before.branch);
    return before;
  }

  private async changedSince(head: string | undefined, now: Snapshot): Promise<string[]> {
    return (await this.tree.changes({ ...NO_GIT, head }, now)).paths;
  }
}
