import { isWorkFor } from "../../core/checks/file_roles.ts";
import type { CheckResult, FileChanges, IterationResult } from "../../core/loop/outcome.ts";
import type { Span } from "../../core/loop/proof.ts";
import { stop } from "../../core/loop/stop.ts";
import type { LeftOut } from "../../core/record/left_out.ts";
import { type Emit, notice, type RunEvent } from "../../core/record/run_event.ts";
import type { Box } from "../../core/tasks/box.ts";
import { byLine, type PlanEdit } from "../../core/tasks/plan_edit.ts";
import { editTaskFile, loadTaskFile, taskRow, writeTaskList } from "../../store/task_file.ts";
import { recordPath, TaskRecord } from "../../store/task_record.ts";
import { StoppedError } from "../../system/deadline.ts";
import type { Snapshot } from "../../system/git_snapshot.ts";
import { markingAgentsTime } from "./agents_time.ts";
import { BoxFiles } from "./box_files.ts";
import { CheckResults } from "./check_results.ts";
import { CommitCount } from "./commit_count.ts";
import { Committer } from "./committer.ts";
import { type Crash, Observer } from "./observer.ts";
import { OwnChanges } from "./own_changes.ts";
import { agentsWork, isUsersFile } from "./ownership.ts";
import { Pusher } from "./pusher.ts";
import { SettingsGuard } from "./settings_guard.ts";
import type { Borrowed, WorkspaceSpec } from "./spec.ts";
import { type Audit, nothingHeld, TamperCheck, type Tampering } from "./tamper_check.ts";
import type { TaskState } from "./task_state.ts";
import type { TaskStateStore } from "./task_state_store.ts";
import type { TestGuard } from "./test_guard.ts";
import { TrustedPlan } from "./trusted_plan.ts";
import { UnclearFiles } from "./unclear_files.ts";
import type { WorkingTree } from "./working_tree.ts";

const FILES_NAMED = 100;

/** What one agent did to a workspace. */
export interface Observed extends FileChanges {
  /** It changed the project, beyond the plan and notes. */
  changed: boolean;
  /** Where that change lies, and its first files. */
  span?: Span;
  files?: string[];
  /** Some of the change is in no checkpoint. */
  isHidden?: boolean;
  /** The commits that it made, the oldest first, where the place has told them from other people's. */
  commits?: string[];
  /** Missing halfway through a rebase, and on a branch with another task. */
  audit?: Audit;
}

/** A folder under ralph's watch, and the only way to what the guards know of it. Each operation saves what it changes. */
export class Workspace extends TrustedPlan {
  /** The steering messages that agents here have been given. */
  readonly deliveredSteering = new Set<string>();
  readonly record: TaskRecord;
  readonly own: OwnChanges;
  readonly committer: Committer;
  readonly pusher: Pusher;
  readonly unclear: UnclearFiles;
  /** Missing without git. */
  readonly files?: BoxFiles;
  /** The commits since a script's supervisor last had its turn. */
  readonly unsupervised: CommitCount;
  /** The iteration that the last run here never finished. */
  crash?: Crash;
  /** What ralph repaired or refused after the last iteration, for the next agent to hear. */
  notesForAgent: string[] = [];
  /** Whether the check passed when it last ran in this run. */
  checkPassed?: boolean;
  /** Why git has refused to commit the last agent's work. */
  commitFailure?: string;
  private readonly observer: Observer;
  private readonly recovered: RunEvent[] = [];
  private readonly results = new CheckResults();

  /** Use `open_workspace.ts`. */
  constructor(
    spec: WorkspaceSpec,
    private readonly tree: WorkingTree,
    private readonly store: TaskStateStore,
    state: TaskState,
    borrowed?: Borrowed,
  ) {
    super(spec, state);
    const { project, project: { repo, privateDir } } = spec;
    // An iteration that leads to another task is over, and its state stays behind.
    const leftBranch = (branch: string | undefined): void => store.write({ ...state, inFlight: false }, branch);
    this.observer = new Observer(spec, tree, state, leftBranch, borrowed);
    this.record = borrowed?.record ?? new TaskRecord(recordPath(project, this.taskId));
    this.unclear = this.observer.unclear;
    this.committer = new Committer(project, tree, this.observer.usersWork);
    this.own = new OwnChanges(this, state, this.observer);
    const { protection } = this.observer;
    this.files = repo && protection && new BoxFiles({ repo, privateDir }, tree, protection.safeguard);
    this.pusher = new Pusher(tree, state, () => this.check, () => this.save());
    this.unsupervised = new CommitCount(tree, state.unsupervised, (count) => {
      state.unsupervised = count;
      this.save();
    });
  }

  get dir(): string {
    return this.spec.project.dir;
  }

  get snapshot(): Snapshot {
    return this.tree.snapshot;
  }

  /** HEAD has moved to a branch with another task. */
  get hasLeftBranch(): boolean {
    return this.tree.branchChanged !== undefined;
  }

  /** The plan, as git names it from the project. */
  get planPath(): string | undefined {
    return this.tree.task;
  }

  /** The branch that --branch made this one from. */
  get madeFrom(): string | undefined {
    return this.state.madeFrom;
  }

  get check(): string | undefined {
    return this.observer.tamperCheck.check;
  }

  /** Its result on the files as they are, if it has run on them. */
  get lastCheck(): CheckResult | undefined {
    return this.check === undefined ? undefined : this.results.of(this.filesName, this.check);
  }

  get taskId(): string {
    return this.observer.taskId;
  }

  get tamperCheck(): TamperCheck {
    return this.observer.tamperCheck;
  }

  get settings(): SettingsGuard {
    return this.tamperCheck.settings;
  }

  get tests(): TestGuard {
    return this.tamperCheck.tests;
  }

  /** Agents have changed something for this task, or have had a red check to turn green. */
  get hasWork(): boolean {
    return this.state.hasWork ?? false;
  }

  /** The files, as the latest checkpoint has them. */
  get checkpointTree(): string | undefined {
    return this.observer.protection?.safeguard.tree;
  }

  /** Where the checkpoints of this task are, those of its jobs among them. */
  get checkpointRefs(): string | undefined {
    return this.observer.checkpointRefs;
  }

  get agentEnvironment(): Record<string, string> {
    return this.observer.protection?.safeguard.environment ?? {};
  }

  get tampering(): Tampering {
    return this.observer.tamperCheck.standing();
  }

  /** The name of the git operation that an agent has left under way. One of the user's is not ralph's concern. */
  get unfinished(): string | undefined {
    return this.state.operation?.byAgent ? this.state.operation.name : undefined;
  }

  /** The user's files that the commits of the last iteration hold. */
  get usersFilesInHead(): LeftOut[] {
    return this.state.usersCommitted?.findLast(({ commit }) => commit === this.snapshot.head)?.files ?? [];
  }

  /** Whether the work that was done on `branch` is here. */
  carriesOn(branch: string | undefined): boolean {
    return [undefined, this.snapshot.branch, this.state.madeFrom, this.state.detachedFrom].includes(branch);
  }

  noteWork(): void {
    this.state.hasWork = true;
  }

  isOwn = (path: string): boolean => this.tree.isOwn(path);

  /** Whether a file, other than the plan and ralph's own, holds uncommitted changes of the user's. */
  isUsers = (path: string): boolean => isUsersFile(this.state, path) && !this.observer.usersWork.isExempt(path);

  /** Those of `paths` that git ignored when the run began. */
  async ignoredAtStart(paths: string[]): Promise<string[]> {
    return [...(await this.observer.usersWork.ignoredAtStart(paths)).keys()];
  }

  ignoreOutput(paths: string[], mark: string): void {
    this.tree.ignoreOutput(paths, mark);
  }

  /** Changes the task file for the user, also while an agent is at work. Returns the boxes that it changed. */
  editPlan(edit: PlanEdit): Box[] {
    const { boxes } = loadTaskFile(this.spec.taskFile);
    const changed = editTaskFile(this.spec.taskFile!, byLine(edit, this.withOwnKeys(boxes)));
    this.observer.tamperCheck.acceptEdit(boxes, changed);
    this.save();
    return changed;
  }

  /** The uncommitted files that are not ralph's own: those for an agent to finish, and those for it to leave alone. */
  uncommitted(): { leftovers: string[]; unclear: string[]; usersFiles: string[] } {
    const paths = [...this.snapshot.dirty.keys()].filter((path) => !this.isOwn(path));
    const unclear = this.unclear.inProject;
    const agents = new Set(agentsWork(this.state, this.snapshot)).difference(unclear);
    return {
      leftovers: paths.filter((path) => agents.has(path) && !this.committer.leftOut.has(path)),
      unclear: paths.filter((path) => unclear.has(path)),
      usersFiles: paths.filter((path) => !agents.has(path) && !unclear.has(path)),
    };
  }

  /** Takes up where the last run here left off. It writes nothing, and `recover` tells what it found. */
  async takeUp(): Promise<void> {
    this.crash = await this.observer.atStart((event) => this.recovered.push(event));
    this.notesForAgent = this.crash?.audit.notesForAgent ?? [];
  }

  /** Keeps what an agent destroyed just before a crash, and tells what else it did. */
  async recover(emit: Emit): Promise<void> {
    await this.observer.recover(emit);
    for (const event of this.recovered) emit(event);
    this.tamperCheck.report(emit);
  }

  /** Takes in what changed outside any iteration, which is not an agent's doing. */
  async look(author: "user" | "check" = "user"): Promise<void> {
    await this.observer.look(author);
    this.throwIfBranchChanged();
    this.save();
  }

  /** Nothing may be judged, committed or pushed on a branch with another task. */
  throwIfBranchChanged(): void {
    const how = this.tree.branchChanged;
    if (how !== undefined) throw new StoppedError(stop("branch_changed", how));
  }

  /**
   * Whatever changes between the last look and the end of `act` is an agent's doing, even if ralph is killed meanwhile.
   * `take` gets what was observed before that is saved, so that a crash cannot lose it, and returns the agent's part.
   */
  async duringAgent(
    iteration: number,
    given: Box[],
    act: () => Promise<IterationResult>,
    take: (observed: Observed, result: IterationResult) => Promise<Observed>,
    emit: Emit,
  ): Promise<IterationResult & Observed> {
    this.writeList();
    await this.observer.beforeAgent(iteration, emit);
    const from = this.checkpointTree;
    const result = await markingAgentsTime(this.spec.project.privateDir, this.taskId, () => {
      this.save();
      return act();
    });
    const { news, paths = [], ...changes } = await this.observer.afterAgent(iteration, result, emit);
    const boxes = [...given, ...changes.audit?.ticked ?? []];
    const files = news?.paths.filter((path) => isWorkFor(boxes, path));
    const changed = Boolean(news?.isHidden || files?.length);
    const to = this.checkpointTree;
    const left = this.files?.withNoCopy(paths);
    const span = from && to ? { iteration, from, to, base: changes.base, head: this.snapshot.head, left } : undefined;
    const observed = { ...changes, changed, span, files, isHidden: news?.isHidden };
    if (changed) this.noteWork();
    // The agent may have installed what the check lacked, which git does not see.
    if (result.acted) this.results.doubtFailures();
    this.commitFailure = undefined;
    this.notesForAgent = changes.audit?.notesForAgent ?? this.notesForAgent;
    const own = await take(observed, result);
    this.save();
    return { ...result, ...own, span: own.changed ? own.span : undefined, files: own.files?.slice(0, FILES_NAMED) };
  }

  /** Has `act` run the check, or a box's own, unless that has run on the files as they are. `weigh` has the last word. */
  async duringCheck(
    command: string,
    act: () => Promise<CheckResult>,
    emit: Emit,
    weigh?: (result: CheckResult) => Promise<CheckResult>,
  ): Promise<CheckResult> {
    let result = this.results.of(this.filesName, command);
    if (!result) {
      await this.look();
      // A check can take minutes, in which the user may also add a box or switch branches.
      result = await this.observer.withRestore(act, emit).finally(() => this.look("check"));
      if (weigh) result = await weigh(result);
      this.results.note(this.filesName, command, result);
    }
    if (command === this.check) this.checkPassed = result.passed;
    if (command === this.check && result.passed) this.state.passedCheck = command;
    return result;
  }

  /** For ralph's own change to a mark, after which each result of a check still holds. */
  keepingResults(change: () => void): void {
    const before = this.filesName;
    change();
    this.results.share(before, this.filesName);
  }

  /** The user agrees to the task, the tests and the check as they stand now. Returns what that forgives. */
  async accept(emit: Emit): Promise<string[]> {
    const accepted = await this.observer.accept();
    this.save();
    for (const text of accepted) emit(notice("warn", "ACCEPTED", text));
    this.observer.tamperCheck.report(emit);
    return accepted;
  }

  /** Once the work is done, what was only reported has been reported. */
  close(done: boolean): void {
    if (done) Object.assign(this.state, nothingHeld());
    // With no boxes, nothing else tells one task from the next.
    if (done && this.state.boxes.length === 0) this.state.taskId = undefined;
    this.save();
    this.observer.atEnd();
    this.observer.protection?.safeguard.close();
    this.writeList();
  }

  save(): void {
    const { state, snapshot } = this;
    if (this.hasLeftBranch) return;
    this.record.flush();
    this.settings.save();
    state.agentsFiles = Object.fromEntries(
      agentsWork(state, snapshot).map((path) => [path, snapshot.dirty.get(path)!]),
    );
    this.store.write(state, snapshot.branch);
  }

  /** Names the files as they are. A check may read the plan, so the boxes' marks count too. */
  private get filesName(): string {
    return `${this.observer.edition} ${this.state.boxes.map(({ status }) => status[0]).join("")}`;
  }

  private writeList(): void {
    const { taskFile, config: { settings } } = this.spec;
    if (taskFile) writeTaskList(this.dir, taskFile, this.boxes.map((box) => taskRow(box, settings.defaultGroup)));
  }
}
