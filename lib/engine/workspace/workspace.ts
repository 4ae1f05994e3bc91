import { type Changes, endedWell, gotToWork, type IterationResult } from "../../core/loop/outcome.ts";
import { type Emit, notice, type RunEvent } from "../../core/record/run_event.ts";
import type { Box } from "../../core/tasks/box.ts";
import { advance } from "../../core/tasks/dropped.ts";
import { UserError } from "../../core/user_error.ts";
import type { Warn } from "../../store/state_file.ts";
import { readTaskFile, taskRow, writeTaskList } from "../../store/task_file.ts";
import type { TaskState } from "../../store/task_state.ts";
import { TaskStateStore } from "../../store/task_state_store.ts";
import { isFile } from "../../system/files.ts";
import { NO_GIT, type Snapshot } from "../../system/git_snapshot.ts";
import { chooseCheck } from "./check_trust.ts";
import { Committer } from "./committer.ts";
import { FileRestorer } from "./file_restorer.ts";
import { creditTicks } from "./git_history.ts";
import {
  creditCheck,
  creditUser,
  divideAtStart,
  followUsersFiles,
  isMidRebase,
  isUsersFile,
  noteOperation,
} from "./ownership.ts";
import { branchOfTaskState } from "./recovery.ts";
import type { WorkspaceSpec } from "./spec.ts";
import { TamperCheck } from "./tamper_check.ts";
import { UsersWork } from "./users_work.ts";
import { snapshotOf, WorkingTree } from "./working_tree.ts";

/** A folder under ralph's watch. It tells what an iteration changed from what the user did between two. */
export class Workspace {
  /** What ralph repaired or refused after the last iteration, for the next agent to hear. */
  notesForAgent: string[] = [];
  /** The steering messages that agents here have been given. */
  readonly deliveredSteering = new Set<string>();
  readonly tree: WorkingTree;
  readonly tamperCheck: TamperCheck;
  readonly committer: Committer;
  private readonly restorer: FileRestorer;
  private readonly usersWork: UsersWork;
  /** What changed since the last look is the check's doing. */
  private hasChecked = false;
  /** The boxes that `tasks.yaml` shows. */
  private listed?: Box[];
  private recovered: { ticked: Box[]; events: RunEvent[] } = { ticked: [], events: [] };

  private constructor(
    readonly spec: WorkspaceSpec,
    snapshot: Snapshot,
    private readonly store: TaskStateStore,
    warn?: Warn,
  ) {
    const { project, taskFile } = spec;
    this.tree = new WorkingTree(project, taskFile, snapshot);
    this.tamperCheck = new TamperCheck(spec, store.read(warn));
    this.restorer = new FileRestorer(spec, this.tree, this.state);
    this.usersWork = new UsersWork(spec, this.tree, this.state);
    this.committer = new Committer(project, this.tree, this.usersWork);
  }

  /** Takes up where the last run here left off. It writes nothing. */
  static async open(spec: WorkspaceSpec, warn?: Warn): Promise<Workspace> {
    const { project, taskFile } = spec;
    const snapshot = await snapshotOf(project);
    const store = new TaskStateStore(project, taskFile, await branchOfTaskState(project, taskFile, snapshot));
    const workspace = new Workspace(spec, snapshot, store, warn);
    await workspace.resume();
    return workspace;
  }

  get dir(): string {
    return this.spec.project.dir;
  }

  get snapshot(): Snapshot {
    return this.tree.snapshot;
  }

  get state(): TaskState {
    return this.tamperCheck.state;
  }

  get boxes(): Box[] {
    return this.state.boxes;
  }

  get check(): string | undefined {
    return this.tamperCheck.check;
  }

  set check(command: string | undefined) {
    this.tamperCheck.check = command;
  }

  /** The name of the git operation that an agent has left under way. One of the user's is not ralph's concern. */
  get unfinished(): string | undefined {
    return this.state.operation?.byAgent ? this.state.operation.name : undefined;
  }

  /** Why the work here cannot count as done, whatever its boxes and its check say. */
  get blocker(): string | undefined {
    return this.tamperCheck.refusal ?? (this.unfinished && `a ${this.unfinished} is under way`);
  }

  /** The boxes that an agent is held to. */
  countedBoxes(): Box[] {
    return this.tamperCheck.countedBoxes(this.boxes);
  }

  /** The uncommitted files that are not ralph's own, by whose they are. */
  uncommitted(): { leftovers: string[]; usersFiles: string[] } {
    const paths = [...this.snapshot.dirty.keys()].filter((path) => !this.tree.isOwn(path));
    const agents = new Set(this.uncommittedWork().filter((path) => !isUsersFile(this.state, path)));
    return {
      leftovers: paths.filter((path) => agents.has(path) && !this.committer.leftOut.has(path)),
      usersFiles: paths.filter((path) => !agents.has(path)),
    };
  }

  /** Whether a file is the plan or one of ralph's own, which belong in the commits whoever wrote them. */
  isExempt(path: string): boolean {
    return this.usersWork.isExempt(path);
  }

  /** Tells what an agent did just before a crash. */
  reportRecovery(emit: Emit, iteration: number): void {
    const { ticked, events } = this.recovered;
    if (ticked.length > 0) {
      emit({ type: "ticked", iteration, boxes: ticked.map(({ description }) => ({ description })) });
    }
    for (const event of events) emit(event);
    this.tamperCheck.report(emit);
  }

  /** Takes in what changed outside any iteration, which is not an agent's doing. */
  async look(): Promise<void> {
    if (this.tree.isStale) {
      const before = await this.refresh();
      if (this.hasChecked) creditCheck(this.state, before, this.snapshot);
      else creditUser(this.state, before, this.snapshot, this.tree.isOwn);
      this.hasChecked = false;
      const { operation } = this.snapshot;
      if (operation?.branch && operation.id !== before.operation?.id) {
        this.tree.branchChanged ??= `you have begun to rebase ${operation.branch}.`;
      }
    }
    if (isMidRebase(this.state)) return;
    const { taskFile } = this.spec;
    if (taskFile && this.boxes.length > 0 && !this.tree.branchChanged && !isFile(taskFile)) {
      throw new UserError(`${taskFile} was removed while no agent was at work. Put it back, and run ralph again.`);
    }
    this.tamperCheck.acceptUserEdits();
  }

  /** Something other than an agent may have changed the files. */
  forgetSnapshot(): void {
    this.tree.forget();
  }

  /** Runs something that may clean the tree, such as the check, and puts back the control files that it deletes. */
  async withRestore<Result>(act: () => Promise<Result>, emit: Emit): Promise<Result> {
    await this.look();
    this.restorer.backUp();
    const result = await act();
    this.restorer.restore(emit);
    this.forgetSnapshot();
    // A check can take minutes, in which the user may also add a box or switch branches.
    this.hasChecked = true;
    await this.look();
    return result;
  }

  /** From here on, changes are the agent's. All that a restart needs to know that is on disk first. */
  async begin(): Promise<void> {
    await this.usersWork.beforeAgent();
    this.restorer.backUp();
    if (!isMidRebase(this.state)) this.tamperCheck.beforeAgent(this.snapshot.dirty.keys(), this.snapshot.head);
    this.save();
  }

  /** Repairs what the agent broke, and finds what it changed. */
  async settle(
    result: IterationResult,
    iteration: number,
    autoCommit: boolean,
    signal: AbortSignal,
    emit: Emit,
  ): Promise<Changes> {
    const { state, tree, boxes: was, spec: { project, taskFile } } = this;
    const wasMidRebase = isMidRebase(state);
    const usersFiles = Object.entries(state.usersFiles);
    // New commits are compared and the task file is parsed beside `git status`. Both results are kept for later.
    const looks = [this.refresh(), tree.compareAhead(), Promise.try(readTaskFile, taskFile)] as const;
    const [before] = await Promise.all(looks).catch((error) => {
      // The repository itself may be gone, with any rebase, and then the copies in memory are the only ones.
      state.operation = undefined;
      this.restorer.restore(emit);
      throw error;
    });
    if (tree.branchChanged) return { ticked: 0, committed: false, progress: false };
    noteOperation(state, this.snapshot, true);
    if (this.unfinished) emit(notice("error", "UNFINISHED", `the agent left a ${this.unfinished} under way`));

    const restored = [...this.restorer.restore(emit), ...await this.restorer.restoreDrafts(emit)];
    if (restored.length > 0) await this.refresh();
    const changes = await tree.changes(before);
    const { paths, committed, edited } = changes;
    const reverted = await this.restorer.findReverted(usersFiles, changes, emit);
    await this.usersWork.afterAgent(usersFiles.map(([path]) => path), before.head, paths);
    if (gotToWork(result) || committed || edited) state.cutOff = !endedWell(result);
    if (isMidRebase(this.state)) return { ticked: 0, committed, progress: committed || edited };

    const ranItsCourse = result.ending !== "interrupted";
    if (gotToWork(result) && ranItsCourse) {
      state.dropped = state.dropped.map((one) => ({ ...one, chanceUsed: true }));
    }
    const audited = wasMidRebase ? await this.changedSince(state.head, this.snapshot) : paths;
    const { ticked, notesForAgent } = await this.tamperCheck.afterAgent(audited, emit);
    this.notesForAgent = [...restored, ...reverted, ...notesForAgent];
    if (autoCommit && ranItsCourse) await this.commitLeftovers(`ralph: iteration ${iteration}`, signal, emit);
    if (ticked.length > 0) {
      const boxes = await creditTicks(this.dir, taskFile!, ticked, before.head, this.snapshot.head);
      emit({ type: "ticked", iteration, boxes });
    }
    const wrote = !project.repo && result.written.some((path) => !tree.isOwn(path));
    const { closed, planned } = advance(was, this.boxes, ticked);
    return { ticked: closed, committed, progress: closed > 0 || committed || edited || wrote || planned };
  }

  /** Commits the agents' work. False when git refuses. */
  async commitLeftovers(message: string, signal: AbortSignal, emit: Emit): Promise<boolean> {
    const { state, snapshot: { dirty } } = this;
    const isUntouched = (path: string): boolean => state.usersFiles[path] === dirty.get(path);
    const paths = this.uncommittedWork().filter((path) => !(this.isExempt(path) && isUntouched(path)));
    if (paths.length === 0) return true;
    const committed = await this.committer.commit(paths, message, signal, emit, (path) => isUsersFile(state, path));
    await this.refresh();
    return committed;
  }

  /** The user agrees to the task, the tests and the check as they stand now. */
  async accept(emit: Emit): Promise<void> {
    const now = await snapshotOf(this.spec.project);
    this.tamperCheck.accept(await this.changedSince(this.state.inFlight ? this.state.head : now.head, now));
    this.save();
    this.tamperCheck.report(emit);
  }

  save(): void {
    const { state } = this;
    if (this.tree.branchChanged) return;
    // A restart needs these only between iterations. Leaving them out spares many a write before an agent starts.
    const left = state.inFlight ? [] : this.uncommittedWork().filter((path) => !isUsersFile(state, path));
    state.agentsFiles = Object.fromEntries(left.map((path) => [path, this.snapshot.dirty.get(path)!]));
    this.store.write(state, this.snapshot.branch);
  }

  /** Brings `tasks.yaml` up to date. Nothing depends on it, so it can wait until an agent is under way. */
  writeList(): void {
    const { boxes, spec: { taskFile, config } } = this;
    if (!taskFile || this.listed === boxes) return;
    this.listed = boxes;
    writeTaskList(this.dir, taskFile, boxes.map((box) => taskRow(box, config.settings.defaultGroup)));
  }

  /** Once the work is done, what was only reported has been reported. */
  close(done: boolean): void {
    if (done) Object.assign(this.state, { onlyDiary: false, dropped: [], weakened: [], reverted: {} });
    if (done) this.state.passedCheck = undefined;
    this.save();
    this.restorer.discard();
    this.writeList();
  }

  private uncommittedWork(): string[] {
    return [...this.snapshot.dirty].filter(([path, print]) => this.state.checksFiles?.[path] !== print).map(([path]) =>
      path
    );
  }

  private async resume(): Promise<void> {
    const { state, tamperCheck, snapshot, spec: { config } } = this;
    const usersFiles = Object.keys(state.usersFiles);
    divideAtStart(state, snapshot);
    if (state.inFlight) {
      tamperCheck.check = chooseCheck({ ...state }, config);
      if (isMidRebase(this.state)) return;
      const paths = await this.changedSince(state.head, snapshot);
      await this.usersWork.afterAgent(usersFiles, state.head, paths);
      state.cutOff = true;
      const { ticked, notesForAgent } = await tamperCheck.afterAgent(
        paths,
        (event) => this.recovered.events.push(event),
      );
      this.recovered.ticked = ticked;
      this.notesForAgent = notesForAgent;
    }
    await this.usersWork.atStart();
    tamperCheck.acceptUserEdits();
    tamperCheck.check = chooseCheck(state, config);
    await tamperCheck.recheckWeakened();
  }

  private async changedSince(head: string | undefined, now: Snapshot): Promise<string[]> {
    return (await this.tree.changes({ ...NO_GIT, head }, now)).paths;
  }

  /** Returns the snapshot from before. */
  private async refresh(): Promise<Snapshot> {
    const { state, tree, tree: { branchChanged: hadLeft } } = this;
    const before = await tree.refresh();
    followUsersFiles(state, this.snapshot);
    // An iteration that leads to another task is over, and its record stays behind.
    if (tree.branchChanged && !hadLeft) this.store.write({ ...state, inFlight: false }, before.branch);
    return before;
  }
}
