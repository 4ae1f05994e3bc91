import { join, relative } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { endedWell, type FileChanges, gotToWork, type IterationResult } from "../../core/loop/outcome.ts";
import { type Emit, notice } from "../../core/record/run_event.ts";
import { advance } from "../../core/tasks/dropped.ts";
import { fromProject } from "../../core/text/project_path.ts";
import { UserError } from "../../core/user_error.ts";
import { ControlFiles } from "../../store/control_files.ts";
import { newRunId } from "../../store/runs.ts";
import { isFile } from "../../system/files.ts";
import { editedPaths, NO_GIT, type Snapshot } from "../../system/git_snapshot.ts";
import { pruneCheckpoints, refsOfTask } from "../checkpoint/checkpoint_refs.ts";
import { NewContent, type News } from "../checkpoint/new_content.ts";
import { agentsEnd, wasChangedSince } from "./agents_time.ts";
import { findFinishedPlan } from "./moved_plan.ts";
import {
  creditCheck,
  creditUser,
  divideAtStart,
  followUsersFiles,
  isMidRebase,
  noteOperation,
  returnToUser,
} from "./ownership.ts";
import { Protection } from "./protection.ts";
import { SettingsGuard } from "./settings_guard.ts";
import type { Borrowed, WorkspaceSpec } from "./spec.ts";
import { type Audit, TamperCheck } from "./tamper_check.ts";
import type { TaskState } from "./task_state.ts";
import { UnclearFiles } from "./unclear_files.ts";
import { UsersWork } from "./users_work.ts";
import { snapshotOf, type WorkingTree } from "./working_tree.ts";

/** An iteration that a crash cut short. `base` is where HEAD was before it. */
export interface Crash {
  audit: Audit;
  base?: string;
}

/** Says whose each change is: an agent's, the check's or the user's. It repairs what the first two destroy. */
export class Observer {
  readonly tamperCheck: TamperCheck;
  readonly usersWork: UsersWork;
  readonly unclear: UnclearFiles;
  /** These two are missing without git. */
  readonly protection?: Protection;
  readonly checkpointRefs?: string;
  readonly taskId: string;
  /** Goes up whenever someone other than the check changes the work. */
  edition = 0;
  /** Sees the repositories below a folder that is in none. */
  private readonly withoutGit?: NewContent;
  private readonly controls: ControlFiles;
  private readonly wasCutShort: boolean;

  /** `leftBranch` is called when HEAD has moved from a branch to one with another task. */
  constructor(
    private readonly spec: WorkspaceSpec,
    private readonly tree: WorkingTree,
    private readonly state: TaskState,
    private readonly leftBranch: (branch: string | undefined) => void,
    borrowed?: Borrowed,
  ) {
    const { repo, privateDir } = spec.project;
    this.wasCutShort = state.inFlight;
    const settings = new SettingsGuard(spec, tree);
    this.tamperCheck = new TamperCheck(spec, state, settings, borrowed?.guardedChecks);
    this.controls = new ControlFiles(spec.project);
    this.usersWork = new UsersWork(spec, tree, state);
    this.unclear = new UnclearFiles(state, tree, (paths) => this.protection?.safeguard.changeOwner(paths));
    this.taskId = state.taskId ??= newRunId(Date.now());
    if (!repo) {
      this.withoutGit = new NewContent(spec.project.dir, tree.isWork);
      return;
    }
    this.checkpointRefs = refsOfTask({ repo, privateDir }, this.taskId);
    const ref = borrowed?.checkpoints ?? `${this.checkpointRefs}/main`;
    this.protection = new Protection(spec, repo, tree, state, this.unclear, ref, borrowed === undefined);
  }

  /** Takes up where the last run left off. After a crash, its agent answers for the plan and the tests. */
  async atStart(emit: Emit): Promise<Crash | undefined> {
    let crash: Crash | undefined;
    const { state, tamperCheck, tree: { snapshot }, spec: { project } } = this;
    const usersFiles = Object.keys(state.usersFiles);
    const end = agentsEnd(project.privateDir, this.taskId) ?? Infinity;
    // What an agent left for another task is the user's to deal with.
    if (tamperCheck.hasNewTask) state.agentsFiles = {};
    divideAtStart(state, snapshot, (path) => wasChangedSince(end, join(project.dir, path)));
    await tamperCheck.settings.atStart();
    tamperCheck.check = tamperCheck.settings.current("check");
    if (state.inFlight) {
      if (isMidRebase(state)) {
        this.controls.recall();
        return undefined;
      }
      const paths = await this.changedSince(state.head, snapshot);
      await this.usersWork.afterAgent(usersFiles, state.head, paths);
      state.cutOff = true;
      crash = { audit: await tamperCheck.afterAgent(paths, emit), base: state.head };
    }
    await this.usersWork.atStart();
    tamperCheck.acceptUserEdits();
    await tamperCheck.recheckWeakened();
    return crash;
  }

  /** The part of a start that writes: it keeps what a crashed run's agent destroyed, and only then prunes. */
  async recover(emit: Emit): Promise<void> {
    await this.protection?.recover(this.wasCutShort, emit);
    if (this.checkpointRefs) await pruneCheckpoints(this.spec.project.repo!, this.checkpointRefs);
  }

  /** Takes in what changed while no agent was at work. */
  async look(author: "user" | "check"): Promise<void> {
    const { state, state: { boxes }, tree } = this;
    const before = await this.refresh();
    const { snapshot, snapshot: { operation } } = tree;
    const { taskFile } = this.spec;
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
    const hasChanged = snapshot.head !== before.head || editedPaths(before, snapshot, "inRepo").length > 0 ||
      !isDeepStrictEqual(boxes, state.boxes);
    if (hasChanged && author === "user") this.edition++;
  }

  /** Runs the check, which may clean the tree, and repairs what it destroys. */
  async withRestore<Result>(act: () => Promise<Result>, emit: Emit): Promise<Result> {
    if (isMidRebase(this.state)) return await act();
    const { protection, tree, spec: { project } } = this;
    this.backUp();
    await protection?.safeguard.before("the check", tree.snapshot, emit);
    try {
      return await act();
    } finally {
      this.restoreControls(emit);
      // The tree itself is left to the next look, which says whose each change is.
      await protection?.after(await snapshotOf(project, tree.snapshot), {}, emit);
    }
  }

  /** From here on, changes are the agent's. */
  async beforeAgent(iteration: number, emit: Emit): Promise<void> {
    const { snapshot, snapshot: { inRepo, head } } = this.tree;
    await this.usersWork.beforeAgent();
    await this.withoutGit?.inRepositoriesBelow();
    await this.protection?.safeguard.before(`iteration ${iteration}`, snapshot, emit);
    if (isMidRebase(this.state)) return;
    this.unclear.beforeAgent();
    this.protection?.safeguard.evidence.clear();
    await this.protection?.safeguard.originals.beforeAgent(snapshot);
    this.backUp();
    this.tamperCheck.beforeAgent(
      [...inRepo.keys()].map((path) => fromProject(this.spec.project.repo!.prefix, path)),
      head,
    );
  }

  /** Repairs what the agent broke, and finds what it changed. */
  async afterAgent(
    iteration: number,
    result: IterationResult,
    emit: Emit,
  ): Promise<FileChanges & { audit?: Audit; news?: News; paths?: string[] }> {
    const { state, state: { boxes: was }, tree } = this;
    const wasMidRebase = isMidRebase(state);
    const usersFiles = { ...state.usersFiles };
    const before = await this.refresh().catch((error) => {
      // The repository itself may be gone, with any rebase, and then the copies in memory are the only ones.
      state.operation = undefined;
      this.restoreControls(emit);
      throw error;
    });
    const base = before.head;
    if (!tree.branchChanged) this.notePosition(before, emit);
    const repairs = await this.repair(before, usersFiles, emit);
    const news = await this.protection?.safeguard.closeIteration(iteration, tree.snapshot, emit) ??
      await this.newsWithoutGit(result);
    const { isNew } = news;
    if (tree.branchChanged) {
      await this.tamperCheck.settings.afterSwitch();
      return { ticked: 0, committed: false, progress: false, base };
    }

    const { paths, committed, edited } = await tree.changes(before);
    await this.usersWork.afterAgent(Object.keys(usersFiles), base, paths);
    if (gotToWork(result) || committed || edited) state.cutOff = !endedWell(result);
    if (committed || news.isHidden || news.paths.length > 0 || isMidRebase(state)) this.edition++;
    if (isMidRebase(state)) return { ticked: 0, committed, progress: isNew, advanced: isNew, base };

    if (gotToWork(result) && result.ending !== "interrupted") {
      state.dropped = state.dropped.map((one) => ({ ...one, chanceUsed: true }));
    }
    const audited = wasMidRebase ? await this.changedSince(state.head, tree.snapshot) : paths;
    const audit = await this.tamperCheck.afterAgent(audited, emit);
    const { closed, planned } = advance(was, state.boxes, audit.ticked);
    return {
      ticked: closed,
      committed,
      progress: closed > 0 || isNew || planned,
      advanced: isNew || planned,
      base,
      news,
      paths,
      audit: { ...audit, notesForAgent: [...repairs, ...audit.notesForAgent] },
    };
  }

  /** The user agrees to the task, the tests and the check as they stand now. Returns what that forgives. */
  async accept(): Promise<string[]> {
    const { tree: { snapshot }, spec: { project }, state: { inFlight, head } } = this;
    const now = await snapshotOf(project, snapshot);
    return await this.tamperCheck.accept(await this.changedSince(inFlight ? head : now.head, now));
  }

  atEnd(): void {
    if (!isMidRebase(this.state)) this.controls.discard();
  }

  /** Looks at the files without saying whose the changes are. Returns the snapshot from before. */
  async refresh(): Promise<Snapshot> {
    const { tree, tree: { branchChanged: hadLeft, planMovedFrom } } = this;
    const before = await tree.refresh();
    followUsersFiles(this.state, tree.snapshot);
    if (tree.snapshot.branch) this.state.detachedFrom = undefined;
    if (tree.branchChanged && !hadLeft) this.leftBranch(before.branch);
    if (planMovedFrom && isFile(planMovedFrom)) [this.spec.taskFile, tree.planMovedFrom] = [planMovedFrom, undefined];
    return before;
  }

  /** Other files are not looked at: with nothing to say which are ignored, a test's output would be endless progress. */
  private async newsWithoutGit({ written }: IterationResult): Promise<News> {
    const isNewBelow = await this.withoutGit?.inRepositoriesBelow() === true;
    return { paths: [], isNew: isNewBelow || written.some((path) => !this.tree.isOwn(path)), isHidden: true };
  }

  /** Notes where the agent has left git. */
  private notePosition(before: Snapshot, emit: Emit): void {
    const { state, tree: { snapshot } } = this;
    noteOperation(state, snapshot, true);
    if (state.operation?.byAgent) {
      emit(notice("error", "UNFINISHED", `the agent left a ${state.operation.name} under way`));
    }
    if (before.branch && !snapshot.branch) state.detachedFrom = before.branch;
  }

  /** Puts back ralph's files, and then the user's. Returns what the next agent is to hear of that. */
  private async repair(before: Snapshot, usersFiles: TaskState["usersFiles"], emit: Emit): Promise<string[]> {
    const { state, tree } = this;
    const isInPlace = !tree.branchChanged && !isMidRebase(state);
    const moved = isInPlace ? await this.followPlan(before) : [];
    const restored = isInPlace ? this.restoreControls(emit) : [];
    if (restored.length > 0) await this.refresh();
    const { notes = [], back = [] } = await this.protection?.after(tree.snapshot, usersFiles, emit) ?? {};
    if (back.length > 0) await this.refresh();
    returnToUser(state, back, tree.snapshot);
    return [...moved, ...restored, ...notes];
  }

  private async followPlan(before: Snapshot): Promise<string[]> {
    const { spec, spec: { taskFile, project: { dir } }, tree } = this;
    if (!taskFile || isFile(taskFile)) return [];
    const plan = findFinishedPlan(dir, taskFile, this.state.boxes, (await tree.changes(before)).paths);
    if (!plan) return [];
    this.controls.forget(taskFile);
    [spec.taskFile, tree.planMovedFrom] = [plan, tree.planMovedFrom ?? taskFile];
    return [`The task file is now ${relative(dir, plan)}.`];
  }

  private backUp(): void {
    const { spec: { taskFile, promptFile }, tree: { snapshot: { branch, head } } } = this;
    this.controls.backUp({ taskFile, promptFile, branch, head });
  }

  private restoreControls(emit: Emit): string[] {
    const said = this.controls.restore();
    for (const text of said) emit(notice("error", "RESTORED", text));
    return said;
  }

  private async changedSince(head: string | undefined, now: Snapshot): Promise<string[]> {
    return (await this.tree.changes({ ...NO_GIT, head }, now)).paths;
  }
}
