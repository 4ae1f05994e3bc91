import { type CheckResult, type FileChanges, gotToWork, type IterationResult } from "../../core/loop/outcome.ts";
import type { Span } from "../../core/loop/proof.ts";
import { type Emit, notice, type RunEvent } from "../../core/record/run_event.ts";
import { type Box, countedBoxes } from "../../core/tasks/box.ts";
import { carryKeys } from "../../core/tasks/box_changes.ts";
import type { PlanEdit } from "../../core/tasks/plan_edit.ts";
import type { Warn } from "../../store/state_file.ts";
import { editTaskFile, loadTaskFile, taskRow, writeTaskList } from "../../store/task_file.ts";
import { git } from "../../system/git.ts";
import { changedBlobs } from "../../system/git_objects.ts";
import type { Snapshot } from "../../system/git_snapshot.ts";
import { type BoxChange, BoxFiles } from "./box_files.ts";
import { BoxHistory } from "./box_history.ts";
import { BoxWork, countsFor } from "./box_work.ts";
import { CheckResults } from "./check_results.ts";
import { ownCheckOf } from "./check_trust.ts";
import { CommitCount } from "./commit_count.ts";
import { Committer } from "./committer.ts";
import { Observer } from "./observer.ts";
import { OwnChanges } from "./own_changes.ts";
import { agentsWork, isMidRebase, isUsersFile } from "./ownership.ts";
import { Pusher } from "./pusher.ts";
import { branchOfTaskState } from "./recovery.ts";
import type { WorkspaceSpec } from "./spec.ts";
import { nothingHeld, TamperCheck, type Tampering } from "./tamper_check.ts";
import type { TaskState } from "./task_state.ts";
import { TaskStateStore } from "./task_state_store.ts";
import { snapshotOf, WorkingTree } from "./working_tree.ts";

const FILES_NAMED = 100;

/** A folder under ralph's watch, and the only way to its task's state. Each operation saves what it changes. */
export class Workspace {
  /** The steering messages that agents here have been given. */
  readonly deliveredSteering = new Set<string>();
  readonly own: OwnChanges;
  readonly committer: Committer;
  readonly pusher: Pusher;
  readonly history: BoxHistory;
  readonly work: BoxWork;
  /** Missing without git. */
  readonly files?: BoxFiles;
  /** The commits since a script's supervisor last had its turn. */
  readonly unsupervised: CommitCount;
  /** What ralph repaired or refused after the last iteration, for the next agent to hear. */
  notesForAgent: string[] = [];
  /** Whether the check passed when it last ran in this run. */
  checkPassed?: boolean;
  /** Why git has refused to commit the last agent's work. */
  commitFailure?: string;
  /** How often the files have been looked at between agents. */
  looks = 0;
  /** Where the run's boxes are not those of this folder's file, but of another branch. */
  boxesElsewhere?: Box[];
  private readonly observer: Observer;
  private readonly recovered: RunEvent[] = [];
  private readonly results = new CheckResults(() => this.state.boxes);

  private constructor(
    readonly spec: WorkspaceSpec,
    private readonly tree: WorkingTree,
    private readonly store: TaskStateStore,
    private readonly state: TaskState,
  ) {
    // An iteration that leads to another task is over, and its record stays behind.
    this.observer = new Observer(spec, tree, state, (branch) => store.write({ ...state, inFlight: false }, branch));
    this.committer = new Committer(spec.project, tree, this.observer.usersWork);
    this.own = new OwnChanges(this, state, this.observer, this.results);
    this.history = new BoxHistory(state, () => this.save());
    this.work = new BoxWork(spec, state);
    const { project: { repo, privateDir } } = spec;
    this.files = repo && new BoxFiles({ repo, privateDir }, tree, this.observer.protection!.safeguard);
    this.pusher = new Pusher(tree, state, () => this.check, () => this.save());
    this.unsupervised = new CommitCount(tree, state.unsupervised, (count) => {
      state.unsupervised = count;
      this.save();
    });
  }

  /** Takes up where the last run here left off. It writes nothing. */
  static async open(spec: WorkspaceSpec, warn?: Warn): Promise<Workspace> {
    const { project, taskFile } = spec;
    const snapshot = await snapshotOf(project);
    const store = new TaskStateStore(project, taskFile, await branchOfTaskState(project, taskFile, snapshot));
    const workspace = new Workspace(spec, new WorkingTree(project, taskFile, snapshot), store, store.read(warn));
    workspace.notesForAgent = await workspace.observer.atStart((event) => workspace.recovered.push(event));
    return workspace;
  }

  /** A job's worktree goes by the run's check. All that is uncommitted there is the job's, but for `setupFiles`. */
  static async openForJob(
    spec: WorkspaceSpec,
    check: string | undefined,
    setupFiles: Record<string, string>,
  ): Promise<Workspace> {
    const workspace = await Workspace.open(spec);
    workspace.observer.tamperCheck.check = check;
    workspace.state.usersFiles = { ...setupFiles };
    return workspace;
  }

  get dir(): string {
    return this.spec.project.dir;
  }

  get snapshot(): Snapshot {
    return this.tree.snapshot;
  }

  /** Says how, once HEAD has moved to a branch with another task. */
  get branchChanged(): string | undefined {
    return this.tree.branchChanged;
  }

  /** The branch that --branch made this one from. */
  get madeFrom(): string | undefined {
    return this.state.madeFrom;
  }

  get boxes(): Box[] {
    return this.boxesElsewhere ?? this.state.boxes;
  }

  get check(): string | undefined {
    return this.observer.tamperCheck.check;
  }

  /** Its result on the files as they are, if it has run on them. */
  get lastCheck(): CheckResult | undefined {
    return this.results.of(this.check);
  }

  get taskId(): string {
    return this.state.taskId!;
  }

  /** The test guard, for what running the old tests has shown. */
  get testGuard(): Pick<TamperCheck, "clearMoved" | "setFailingTests"> {
    return this.observer.tamperCheck;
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

  ownCheckOf = (box: Box): string | undefined => ownCheckOf(this.state, box);

  isOwn = (path: string): boolean => this.tree.isOwn(path);

  /** Whether a file, other than the plan and ralph's own, holds uncommitted changes of the user's. */
  isUsers = (path: string): boolean => isUsersFile(this.state, path) && !this.observer.usersWork.isExempt(path);

  ignoreOutput(paths: string[], mark: string): void {
    this.tree.ignoreOutput(paths, mark);
  }

  /** The boxes that an agent is held to. */
  countedBoxes(): Box[] {
    return countedBoxes(this.boxes, this.spec.optionalSections);
  }

  /** The boxes to choose from. One that an agent has stripped of its comments, or closed unduly, is as it was. */
  boxesAsPlanned(): Box[] {
    const dropped = new Map(
      this.state.dropped.map((
        { box: { key, id, needs, human } },
      ) => [key, { id, needs, human, ...(id || human) && { status: "pending" as const } }]),
    );
    return this.countedBoxes().map((box) => dropped.has(box.key) ? { ...box, ...dropped.get(box.key) } : box);
  }

  /** Gives boxes that were read elsewhere, or just now, the keys that they have here. */
  withOwnKeys = (boxes: readonly Box[]): Box[] => carryKeys(this.state.boxes, boxes, []);

  /** Changes the task file for the user, also while an agent is at work. Returns the boxes that it changed. */
  editPlan(edit: PlanEdit): Box[] {
    const { boxes } = loadTaskFile(this.spec.taskFile);
    const changed = editTaskFile(this.spec.taskFile!, edit);
    this.observer.tamperCheck.acceptEdit(boxes, changed);
    this.save();
    return changed;
  }

  /** The uncommitted files that are not ralph's own: those for an agent to finish, and those for it to leave alone. */
  uncommitted(): { leftovers: string[]; usersFiles: string[] } {
    const paths = [...this.snapshot.dirty.keys()].filter((path) => !this.isOwn(path));
    const agents = new Set(agentsWork(this.state, this.snapshot));
    return {
      leftovers: paths.filter((path) => agents.has(path) && !this.committer.leftOut.has(path)),
      usersFiles: paths.filter((path) => !agents.has(path)),
    };
  }

  /** Tells what an agent did just before a crash, in the iteration of that number. */
  async reportRecovery(emit: Emit, iteration: number): Promise<void> {
    await this.observer.recover(emit);
    const { from } = this.state.latest ?? {};
    // Release 0.1.0 kept no record of what an iteration began with, so its ticks cannot be judged.
    if (!this.state.latest) this.work.release(this.work.pending);
    if (from && this.files && !isMidRebase(this.state)) {
      const to = await this.files.checkpoint("after a crash");
      const changed = await changedBlobs(this.files.place.repo.root, from, to).catch(() => undefined);
      const paths = changed?.map(([path]) => path) ?? [];
      this.work.end(to, this.snapshot.head, { paths, isNew: true, isHidden: !changed });
    }
    if (from) await this.own.tellCommits(iteration, this.state.head, emit);
    await this.own.creditTicks(iteration, this.state.head, emit);
    for (const event of this.recovered) emit(event);
    this.observer.tamperCheck.report(emit);
  }

  /** Takes in what changed outside any iteration, which is not an agent's doing. */
  async look(author: "user" | "check" = "user"): Promise<void> {
    if (await this.observer.look(author) && author === "user") this.results.forget("all");
    this.looks++;
    this.save();
  }

  /** Whatever changes between the last look and the end of `act` is an agent's doing, even if ralph is killed meanwhile. */
  async duringAgent(
    iteration: number,
    given: Box[],
    act: () => Promise<IterationResult>,
    emit: Emit,
  ): Promise<IterationResult & FileChanges & { changed: boolean; span?: Span; files?: string[] }> {
    this.writeList();
    await this.observer.beforeAgent(iteration, emit);
    const { work, observer: { protection } } = this;
    work.begin(iteration, given, this.lastCheck?.passed === true, protection?.safeguard.tree, this.snapshot.head);
    this.save();
    const result = await act();
    const { notes, news, ...changes } = await this.observer.afterAgent(iteration, result, emit);
    const changed = news !== undefined &&
      work.end(protection?.safeguard.tree, this.snapshot.head, news, result.markers);
    if (changed || changes.committed || news?.paths.length !== 0) this.results.forget("all");
    // It may have installed what the check lacked, which git does not see.
    if (result.acted) this.results.forget("failures");
    Object.assign(work, { balance: 0, objections: gotToWork(result) ? [] : work.objections });
    this.commitFailure = undefined;
    this.notesForAgent = notes ?? this.notesForAgent;
    this.save();
    const span = work.spansOf(given.length > 0 ? given : work.pending).findLast((span) =>
      changed && span.iteration === iteration
    );
    return { ...result, ...changes, changed, span, files: news?.paths.filter(countsFor(given)).slice(0, FILES_NAMED) };
  }

  /** Has `act` run the check, or a box's own, unless it has run on the files as they are. */
  async duringCheck(command: string, act: () => Promise<CheckResult>, emit: Emit): Promise<CheckResult> {
    let result = this.results.of(command);
    if (!result) {
      await this.look();
      result = await this.observer.withRestore(act, emit);
      // A check can take minutes, in which the user may also add a box or switch branches.
      await this.look("check");
      this.results.note(command, result);
    }
    if (command === this.check) this.checkPassed = result.passed;
    if (command === this.check && result.passed) this.state.passedCheck = command;
    return result;
  }

  /** The change that has been made for these boxes and is not yet settled. Nothing without git. */
  async changeOf(boxes: Box[]): Promise<BoxChange | undefined> {
    const { files, spec: { job }, state, snapshot: { head, dirty } } = this;
    if (!files || !job) return await files?.changeOf(boxes, this.work.spansOf(boxes));
    const from = await git(this.dir, ["merge-base", job.base, "HEAD"]);
    const span = { iteration: this.work.latest?.iteration ?? 0, from, to: await files.checkpoint(), base: from, head };
    return await files.changeOf(boxes, [span], (path) => dirty.has(path) && dirty.get(path) === state.usersFiles[path]);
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
    this.writeList();
  }

  save(): void {
    const { state, snapshot } = this;
    if (this.branchChanged) return;
    state.agentsFiles = Object.fromEntries(
      agentsWork(state, snapshot).map((path) => [path, snapshot.dirty.get(path)!]),
    );
    this.store.write(state, snapshot.branch);
  }

  private writeList(): void {
    const { taskFile, config: { settings } } = this.spec;
    if (taskFile) writeTaskList(this.dir, taskFile, this.boxes.map((box) => taskRow(box, settings.defaultGroup)));
  }
}
