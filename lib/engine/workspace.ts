import { type Box, isOpen } from "../core/box.ts";
import { compareBoxes } from "../core/box_changes.ts";
import { isNewTask, newlyDropped, stillDropped } from "../core/dropped.ts";
import { listSome } from "../core/format.ts";
import { type Changes, type IterationResult, usesIteration } from "../core/outcome.ts";
import { type Emit, notice, type RunEvent } from "../core/run_event.ts";
import { ControlFiles } from "../store/control_files.ts";
import { emptyLedger, type Ledger, ledgerFile } from "../store/ledger.ts";
import type { Project } from "../store/project.ts";
import { type Config, isFromUser, readFileSettings } from "../store/settings.ts";
import type { Settings } from "../store/settings_table.ts";
import type { StateFile, Warn } from "../store/state_file.ts";
import { describeProblem, readTaskFile, taskRow, writeTaskList } from "../store/task_file.ts";
import { NO_GIT, type Snapshot, takeSnapshot } from "../system/git_snapshot.ts";
import { agentSetCheck, chooseCheck, userSetCheck } from "./check_trust.ts";
import { Publisher } from "./publisher.ts";
import { TestWatch } from "./test_watch.ts";
import { branchChange, creditTicks, ownPaths, treeChanges } from "./tree_changes.ts";

export interface WorkspaceSpec {
  project: Project;
  config: Config;
  taskFile?: string;
  /** The user's own prompt, which is restored like the task file. */
  promptFile?: string;
  /** Boxes under a heading such as "Optional" need not be done. */
  optionalSections?: boolean;
}

/** Back-to-back iterations share one `git status`. After this long, someone else may have been at the files. */
const SNAPSHOT_LIFE_MS = 100;

/**
 * A folder under ralph's watch. It tells what an iteration changed from what the user did between two, and holds the
 * agent to the boxes, the tests and the check. Opening one writes nothing.
 */
export class Workspace {
  /** The check that decides, whatever the files have come to say. */
  check?: string;
  /** What the project's files say now. */
  fileSettings!: Settings;
  /** What ralph repaired or refused after the last iteration, for the next agent to hear. */
  remarks: string[] = [];
  /** The steering messages that agents here have been given. */
  readonly heard = new Set<string>();
  readonly isOwn: (path: string) => boolean;
  readonly publisher: Publisher;
  private readonly controls: ControlFiles;
  private file: StateFile<Ledger>;
  private tests: TestWatch;
  /** The boxes that `tasks.yaml` shows. */
  private listed?: Box[];
  private snapshotAt = performance.now();
  private recovered: { boxes: Box[]; events: RunEvent[] } = { boxes: [], events: [] };

  private constructor(readonly spec: WorkspaceSpec, public snapshot: Snapshot, readonly ledger: Ledger) {
    this.isOwn = ownPaths(spec.project, spec.taskFile);
    this.file = ledgerFile(spec.project, spec.taskFile, snapshot.branch);
    this.controls = new ControlFiles(spec.project);
    this.publisher = new Publisher(spec.project, snapshot.head);
    this.tests = new TestWatch(spec.project.dir, ledger);
  }

  static async open(spec: WorkspaceSpec, warn?: Warn): Promise<Workspace> {
    const { project, taskFile } = spec;
    const snapshot = project.repo ? await takeSnapshot(project.dir, project.repo.prefix) : NO_GIT;
    const ledger = ledgerFile(project, taskFile, snapshot.branch).read(warn) ?? emptyLedger();
    const { boxes } = readTaskFile(taskFile);
    const known = [...ledger.boxes, ...ledger.dropped.map(({ box }) => box)];
    if (isNewTask(known, boxes) && (!ledger.inFlight || boxes.some(isOpen))) {
      Object.assign(ledger, { inFlight: false, boxes, dropped: [], weakened: [] });
    }
    // With nothing held against an agent, the tests as they stand are the user's.
    if (!ledger.inFlight && ledger.weakened.length === 0) Object.assign(ledger, { tests: {}, definition: {} });
    const workspace = new Workspace(spec, snapshot, ledger);
    await workspace.takeUp();
    return workspace;
  }

  get dir(): string {
    return this.spec.project.dir;
  }

  get boxes(): Box[] {
    return this.ledger.boxes;
  }

  /** The boxes that an agent is held to. */
  binding(boxes = this.boxes): Box[] {
    return this.spec.optionalSections ? boxes.filter(({ optional }) => !optional) : boxes;
  }

  /** The uncommitted files that are not ralph's own, by whose they are. */
  uncommitted(): { leftovers: string[]; usersFiles: string[] } {
    const paths = [...this.snapshot.dirty.keys()].filter((path) => !this.isOwn(path));
    const isUsers = (path: string): boolean => path in this.ledger.usersFiles;
    return { leftovers: paths.filter((path) => !isUsers(path)), usersFiles: paths.filter(isUsers) };
  }

  /** Tells what an agent did just before a crash. */
  reportRecovery(emit: Emit, iteration: number): void {
    const { boxes, events } = this.recovered;
    if (boxes.length > 0) emit({ type: "ticked", iteration, boxes: boxes.map(({ description }) => ({ description })) });
    for (const event of events) emit(event);
    this.reportFindings(emit);
  }

  /** Takes in what changed outside any iteration, which is the user's doing. */
  async look(): Promise<void> {
    if (performance.now() - this.snapshotAt > SNAPSHOT_LIFE_MS) await this.refresh();
    const { boxes } = this.readFiles();
    if (boxes !== this.boxes) {
      this.ledger.dropped = stillDropped(this.ledger.dropped, this.binding(), this.binding(boxes));
    }
    this.ledger.boxes = boxes;
    userSetCheck(this.ledger, this.fileSettings.check);
  }

  /** Something other than an agent, such as the check, may have changed the files. */
  forgetSnapshot(): void {
    this.snapshotAt = -Infinity;
  }

  /** From here on, changes are the agent's. All that a restart needs to know that is on disk first. */
  begin(): void {
    const { taskFile, promptFile } = this.spec;
    this.tests.noteOriginals(this.snapshot.dirty.keys(), this.check);
    this.controls.copy([taskFile ?? [], promptFile ?? []].flat(), this.snapshot.branch);
    Object.assign(this.ledger, { inFlight: true, head: this.snapshot.head });
    this.save();
  }

  /** Repairs what the agent broke, and finds what it changed. */
  async settle(result: IterationResult, iteration: number, autoCommit: boolean, emit: Emit): Promise<Changes> {
    const { ledger, snapshot: before, boxes: was, spec: { project, taskFile } } = this;
    await this.refresh();
    const branchChanged = await branchChange(this.dir, before, this.snapshot, was, readTaskFile(taskFile).boxes);
    ledger.inFlight = false;
    if (branchChanged) return { ticked: 0, committed: false, progress: false, branchChanged };

    this.remarks = this.controls.restore();
    for (const text of this.remarks) emit(notice("error", "RESTORED", text));
    if (this.remarks.length > 0) await this.refresh();
    if (usesIteration(result) && result.ending !== "interrupted") {
      ledger.dropped = ledger.dropped.map((dropped) => ({ ...dropped, chanceUsed: true }));
    }
    const { paths, committed, edited } = await treeChanges(project, before, this.snapshot, this.isOwn);
    const ticked = await this.judge(paths, before.head, emit);
    if (autoCommit && result.ending !== "interrupted") {
      await this.commitLeftovers(`ralph: iteration ${iteration}`, emit);
    }
    if (ticked.length > 0) {
      emit({
        type: "ticked",
        iteration,
        boxes: await creditTicks(this.dir, taskFile!, ticked, before.head, this.snapshot.head),
      });
    }
    const wrote = !project.repo && result.written.some((path) => !this.isOwn(path));
    const planned = this.boxes.length > was.length;
    return { ticked: ticked.length, committed, progress: ticked.length > 0 || committed || edited || wrote || planned };
  }

  /** Commits all but the user's own files, where the agent has not changed them. */
  async commitLeftovers(message: string, emit: Emit): Promise<void> {
    const paths = [...this.snapshot.dirty].filter(([path, print]) => this.ledger.usersFiles[path] !== print);
    if (paths.length === 0) return;
    await this.publisher.commit(paths.map(([path]) => path), message, emit);
    await this.refresh();
  }

  /** The user agrees to the task, the tests and the check as they stand now. */
  async accept(emit: Emit): Promise<void> {
    const { boxes } = this.readFiles();
    const { project, config } = this.spec;
    const { inFlight, head } = this.ledger;
    // What a running agent has changed so far is accepted too, though its ticks are still to be credited.
    const gone = new Set(inFlight ? compareBoxes(this.boxes, boxes).dropped : []);
    const kept = inFlight ? this.boxes.filter((box) => !gone.has(box)) : boxes;
    const now = project.repo ? await takeSnapshot(this.dir, project.repo.prefix) : NO_GIT;
    const { paths } = await treeChanges(project, { ...NO_GIT, head: inFlight ? head : now.head }, now, this.isOwn);
    Object.assign(this.ledger, { boxes: kept, dropped: [], weakened: [], tests: {}, definition: {} });
    Object.assign(this.ledger, { fileCheck: this.fileSettings.check, checkChange: undefined });
    if (!isFromUser(config, "check")) this.check = this.fileSettings.check;
    this.tests = new TestWatch(this.dir, this.ledger);
    this.tests.noteOriginals(paths, this.check);
    this.save();
    this.reportFindings(emit);
  }

  save(): void {
    const { ledger, spec: { taskFile, config } } = this;
    ledger.leftovers = [...this.snapshot.dirty.keys()].filter((path) => !(path in ledger.usersFiles));
    this.file.write(ledger);
    if (!taskFile || this.listed === ledger.boxes) return;
    this.listed = ledger.boxes;
    writeTaskList(this.dir, taskFile, ledger.boxes.map((box) => taskRow(box, config.settings.defaultGroup)));
  }

  /** Once the work is done, what was only reported has been reported. */
  close(done: boolean): void {
    if (done) Object.assign(this.ledger, { dropped: [], weakened: [] });
    this.save();
    this.controls.discard();
  }

  private async takeUp(): Promise<void> {
    const { ledger, snapshot, spec: { project, config } } = this;
    const leftByAgents = (path: string): boolean =>
      ledger.inFlight ? !(path in ledger.usersFiles) : ledger.leftovers.includes(path);
    ledger.usersFiles = Object.fromEntries([...snapshot.dirty].filter(([path]) => !leftByAgents(path)));
    if (ledger.inFlight) {
      this.check = chooseCheck({ ...ledger }, config);
      const { paths } = await treeChanges(project, { ...NO_GIT, head: ledger.head }, snapshot, this.isOwn);
      this.recovered.boxes = await this.judge(paths, ledger.head, (event) => this.recovered.events.push(event));
      ledger.inFlight = false;
    }
    await this.look();
    this.check = chooseCheck(ledger, config);
    if (ledger.weakened.length > 0) ledger.weakened = await this.tests.findings([], undefined, this.check);
  }

  /** Holds the agent to account for the files as they are now. Returns the boxes that it ticked. */
  private async judge(paths: string[], head: string | undefined, emit: Emit): Promise<Box[]> {
    const { ledger, spec: { taskFile, config } } = this;
    const { boxes, refusal } = this.readFiles();
    const remark = (label: string, text: string): void => {
      this.remarks.push(text);
      emit(notice("error", label, text));
    };
    if (refusal) remark("TASK", describeProblem(taskFile!, refusal));
    if (agentSetCheck(ledger, this.fileSettings.check)) {
      const changed = `The check was changed to ${quoted(ledger.fileCheck)}, which is not adopted`;
      remark("REFUSED", `${changed}: ${quoted(this.check)} still decides.`);
    }

    const [was, is] = [this.binding(), this.binding(boxes)];
    const { ticked, dropped } = boxes === ledger.boxes ? { ticked: [], dropped: [] } : compareBoxes(was, is);
    const blocks = config.settings.droppedBoxes === "block";
    ledger.dropped = [...stillDropped(ledger.dropped, was, is), ...newlyDropped(dropped, is, blocks)];
    ledger.boxes = boxes;
    if (dropped.length > 0) emit(notice("error", "DROPPED", listSome(dropped.map((box) => `"${box.description}"`))));

    const weakened = await this.tests.findings(paths, head, this.check);
    for (const text of weakened) if (!ledger.weakened.includes(text)) emit(notice("error", "WEAKENED", text));
    ledger.weakened = weakened;
    this.reportFindings(emit);
    return ticked;
  }

  private reportFindings(emit: Emit): void {
    const { dropped, weakened } = this.ledger;
    emit({ type: "findings", dropped: dropped.map(({ box }) => box.description), weakened });
  }

  private readFiles(): ReturnType<typeof readTaskFile> {
    const { taskFile, config: { input } } = this.spec;
    const file = readTaskFile(taskFile);
    // A job has no task file of its own, and goes by the run's.
    this.fileSettings = readFileSettings(taskFile ? { ...input, frontMatter: file.frontMatter } : input);
    return file;
  }

  private async refresh(): Promise<void> {
    const { project, taskFile } = this.spec;
    const { branch } = this.snapshot;
    if (project.repo) this.snapshot = await takeSnapshot(project.dir, project.repo.prefix);
    this.snapshotAt = performance.now();
    if (this.snapshot.branch === branch) return;
    this.file.write({ ...this.ledger, inFlight: false });
    this.file = ledgerFile(project, taskFile, this.snapshot.branch);
  }
}

const quoted = (check: string | undefined): string => check === undefined ? "no check" : `\`${check}\``;
