import { isDeepStrictEqual } from "node:util";
import { isTestFile } from "../../core/checks/test_files.ts";
import { tellsLossOf } from "../../core/checks/weakened_tests.ts";
import { type Emit, notice } from "../../core/record/run_event.ts";
import { type Box, countedBoxes, isOpen, withKeys } from "../../core/tasks/box.ts";
import { carryKeys, compareBoxes } from "../../core/tasks/box_changes.ts";
import { isNewTask, newlyDropped, stillDropped } from "../../core/tasks/dropped.ts";
import { orderProblem } from "../../core/tasks/order_problem.ts";
import { quoteSome } from "../../core/text/format.ts";
import { isFromUser, readFileConfig } from "../../store/settings.ts";
import { keyOf, SETTING_NAMES, type SettingName, type Settings } from "../../store/settings_table.ts";
import { describeProblem, frontMatterOf, readTaskFile } from "../../store/task_file.ts";
import { noBoxWork } from "./box_work_schema.ts";
import { agentSetCheck, agentSetOwnChecks, ownCheckOf, userSetCheck } from "./check_trust.ts";
import type { WorkspaceSpec } from "./spec.ts";
import type { FailingTests, TaskState } from "./task_state.ts";
import { emptyBaseline } from "./test_baseline.ts";
import { TestWatch } from "./test_watch.ts";

/** The model may change mid-run, and the check has rules of its own. */
const LIVE: SettingName[] = ["model", "check"];

const IF_UNASKED = "Undo that unless the task asks for it.";

const isAllTicked = (boxes: Box[]): boolean => boxes.length > 0 && !boxes.some(isOpen);

/** The state of a task that is new, or done. */
export const nothingHeld = (): Partial<TaskState> => ({
  onlyDiary: false,
  dropped: [],
  weakened: [],
  signs: [],
  failingTests: [],
  ...noBoxWork(),
  accepted: [],
  reverted: {},
  passedCheck: undefined,
});

const quoted = (check: string | undefined): string => check === undefined ? "no check" : `\`${check}\``;

/** What stands against the agents now. */
export type Tampering = Readonly<
  & Pick<TaskState, "dropped" | "weakened" | "failingTests" | "onlyDiary" | "checkChange" | "detachedFrom">
  & Pick<TamperCheck, "refusal" | "refusedCheck" | "hasNewTask" | "fileSettings">
>;

/** Holds agents to the boxes, the tests and the check, and keeps the record of what stands against them. */
export class TamperCheck {
  /** The check that decides, whatever the files have come to say. */
  check?: string;
  /** What the project's files say now. */
  fileSettings!: Settings;
  /** Why the task file cannot be trusted as it is now. */
  refusal?: string;
  /** Says so, when the last agent changed the check. */
  refusedCheck?: string;
  /** The user has replaced the task since the last run. */
  readonly hasNewTask: boolean;
  private settingsError?: string;
  private reported?: object;
  private tests: TestWatch;

  constructor(private readonly spec: WorkspaceSpec, private readonly state: TaskState) {
    const boxes = this.readFiles();
    const known = [...state.boxes, ...state.dropped.map(({ box }) => box)];
    this.hasNewTask = known.length > 0 && isNewTask(known, boxes) && (!state.inFlight || boxes.some(isOpen));
    if (this.hasNewTask) {
      Object.assign(state, {
        ...nothingHeld(),
        taskId: undefined,
        records: {},
        ownCheckChanges: {},
        closingWords: undefined,
        inFlight: false,
        boxes,
        uncredited: [],
      });
    }
    // A check in the config may still be an agent's, but one in a new task is the user's.
    if (this.hasNewTask && "test_command" in readTaskFile(spec.taskFile).frontMatter) state.checkChange = undefined;
    // With nothing held against an agent, the tests as they stand are the user's.
    if (!state.inFlight && state.weakened.length === 0) Object.assign(state, emptyBaseline(), { signs: [] });
    this.tests = new TestWatch(spec.project.dir, state);
  }

  standing(): Tampering {
    const { state, refusal, refusedCheck, hasNewTask, fileSettings } = this;
    return { ...state, weakened: this.weakened, refusal, refusedCheck, hasNewTask, fileSettings };
  }

  /** Takes the task file and the check as they are, since no agent has been at them. */
  acceptUserEdits(): void {
    const { state } = this;
    const boxes = this.read();
    state.dropped = stillDropped(state.dropped, this.countedBoxes(state.boxes), this.countedBoxes(boxes));
    state.boxes = boxes;
    state.onlyDiary &&= isAllTicked(this.countedBoxes(boxes));
    userSetCheck(state, this.fileSettings.check);
  }

  /** The user may have restored some of the tests that an earlier run found weakened. */
  async recheckWeakened(): Promise<void> {
    if (this.state.weakened.length > 0) {
      Object.assign(this.state, await this.tests.findings([], undefined, this.allChecks));
    }
  }

  beforeAgent(dirty: Iterable<string>, head: string | undefined): void {
    this.tests.noteOriginals(dirty, this.allChecks);
    Object.assign(this.state, { inFlight: true, head });
  }

  /** Holds the agent to account for the files as they are now, of which it changed `paths`. */
  async afterAgent(paths: string[], emit: Emit): Promise<{ ticked: Box[]; notesForAgent: string[] }> {
    const { state } = this;
    const before = this.fileSettings;
    const boxes = this.read();
    const notesForAgent = [this.refusal, this.settingsError].filter((problem) => problem !== undefined);
    const changed = SETTING_NAMES.filter((name) =>
      !LIVE.includes(name) && `${before[name]}` !== `${this.fileSettings[name]}`
    );
    if (changed.length > 0) {
      emit(
        notice("error", "SETTINGS", `changed during the iteration, for later runs: ${changed.map(keyOf).join(", ")}`),
      );
    }
    this.refusedCheck = agentSetCheck(state, this.fileSettings.check)
      ? `The check was changed to ${quoted(state.fileCheck)}, which is not adopted: ${
        quoted(this.check)
      } still decides.`
      : undefined;
    const known = [...state.dropped.map(({ box }) => box), ...state.boxes];
    for (const box of agentSetOwnChecks(state, known, boxes).slice(0, 5)) {
      const trusted = quoted(ownCheckOf(state, box));
      notesForAgent.push(
        `The check of "${box.description}" was changed, which is not adopted: ${trusted} still decides.`,
      );
    }
    for (const text of notesForAgent.concat(this.refusedCheck ?? [])) emit(notice("error", "REFUSED", text));

    const [was, is] = [this.countedBoxes(state.boxes), this.countedBoxes(boxes)];
    const { ticked, dropped } = compareBoxes(was, is);
    const blocks = this.spec.config.settings.droppedBoxes === "block";
    state.dropped = [...stillDropped(state.dropped, was, is), ...newlyDropped(dropped, is, blocks)];
    state.boxes = boxes;
    state.uncredited = [...state.uncredited ?? [], ...ticked.map(({ key }) => key)];
    const wereOpen = new Set(known.filter(isOpen).map(({ key }) => key));
    const closed = ticked.filter(({ key, human }) => wereOpen.has(key) && !human).map(({ key }) => key);
    state.unjudged = [...new Set([...state.unjudged ?? [], ...closed])];
    for (const key of closed) delete state.records?.[key]?.grounds;
    state.onlyDiary = (was.length === 0 || state.onlyDiary) && isAllTicked(is);
    if (dropped.length > 0) emit(notice("error", "DROPPED", quoteSome(dropped.map((box) => box.description))));

    const { weakened, signs } = await this.tests.findings(paths, state.head, this.allChecks);
    for (const text of weakened) if (!state.weakened.includes(text)) emit(notice("error", "WEAKENED", text));
    notesForAgent.push(...signs.filter((text) => !state.signs?.includes(text)).map((text) => `${text} ${IF_UNASKED}`));
    Object.assign(state, { weakened, signs, inFlight: false });
    this.report(emit);
    return { ticked, notesForAgent };
  }

  /** The user agrees to all as it stands, and so to the `paths` that a running agent has changed so far. Returns what that is. */
  async accept(paths: string[]): Promise<string[]> {
    const { state, spec: { project, config } } = this;
    const now = this.read();
    // A running agent's ticks are still to be credited, so only what it dropped leaves the list.
    const gone = new Set(state.inFlight ? compareBoxes(state.boxes, now).dropped : []);
    const boxes = state.inFlight ? state.boxes.filter((box) => !gone.has(box)) : now;
    const fileCheck = this.fileSettings.check;
    const { weakened } = state.inFlight ? await this.tests.findings(paths, state.head, this.allChecks) : state;
    const accepted = [
      ...[...state.dropped.map(({ box }) => box), ...gone].map(({ description }) => `dropped: ${description}`),
      ...weakened,
      ...(state.failingTests ?? []).map(({ text }) => text),
      ...state.boxes.filter((box) => box.check !== ownCheckOf(state, box))
        .map(({ description, check }) => `the check of "${description}" is now: ${check ?? "none"}`),
      ...state.checkChange || fileCheck !== state.fileCheck ? [`the check is now: ${fileCheck ?? "none"}`] : [],
    ];
    state.accepted = [...state.accepted ?? [], ...accepted];
    this.refusedCheck = undefined;
    Object.assign(state, { boxes, onlyDiary: false, dropped: [], weakened: [], signs: [], ...emptyBaseline() });
    Object.assign(state, {
      fileCheck,
      checkChange: undefined,
      ownCheckChanges: {},
      failingTests: [],
      detachedFrom: undefined,
    });
    if (!isFromUser(config, "check")) this.check = fileCheck;
    this.tests = new TestWatch(project.dir, state);
    this.tests.noteOriginals(paths, this.allChecks);
    return accepted;
  }

  /** The user has changed these boxes by a command. They had the keys of `before`, the file as it was just then. */
  acceptEdit(before: Box[], changed: Box[]): void {
    const { state } = this;
    if (!state.inFlight) return this.acceptUserEdits();
    // All else in the file may be a running agent's doing, and is still to be judged.
    const known = carryKeys(state.boxes, before, []);
    const statuses = new Map(
      changed.map(({ key, status }) => [known[before.findIndex((box) => box.key === key)]?.key, status]),
    );
    const added = changed.filter(({ key }) => !before.some((box) => box.key === key)).map((box) => ({
      ...box,
      key: "",
    }));
    const boxes = state.boxes.map((box) => ({ ...box, status: statuses.get(box.key) ?? box.status }));
    state.boxes = withKeys([...boxes, ...added], state.dropped.map(({ box }) => box));
  }

  /** The tests of these files still pass, and have only moved. Returns the files that an alarm was about. */
  clearMoved(paths: string[], emit: Emit): string[] {
    const moved = paths.filter((path) => this.state.weakened.some((text) => tellsLossOf(text, path)));
    this.state.weakened = this.state.weakened.filter((text) => !moved.some((path) => tellsLossOf(text, path)));
    this.tests.forget(moved);
    this.report(emit);
    return moved;
  }

  /** ralph has put these files back as they were, so the tests that went with them are not lost. */
  async afterTakingOut(paths: string[], emit: Emit): Promise<void> {
    this.tests.forget(paths.filter(isTestFile));
    const { checkSteps } = this.state;
    if (checkSteps) checkSteps.later = checkSteps.start;
    Object.assign(this.state, await this.tests.findings([], undefined, this.allChecks));
    this.report(emit);
  }

  setFailingTests(failing: FailingTests[], emit: Emit): void {
    for (const { text } of failing) if (!this.weakened.includes(text)) emit(notice("error", "WEAKENED", text));
    this.state.failingTests = failing;
    this.report(emit);
  }

  /** Tells of the findings when they have changed. */
  report(emit: Emit): void {
    const { weakened, state: { dropped, signs = [], accepted, reverted } } = this;
    const findings = {
      dropped: dropped.map(({ box }) => box.description),
      weakened,
      signs,
      accepted,
      reverted: Object.keys(reverted),
    };
    if (isDeepStrictEqual(findings, this.reported)) return;
    this.reported = findings;
    emit({ type: "findings", ...findings });
  }

  private get weakened(): string[] {
    return [...this.state.weakened, ...(this.state.failingTests ?? []).map(({ text }) => text)];
  }

  /** What a box's own check runs is guarded as well. */
  private get allChecks(): string | undefined {
    const own = (this.spec.job?.boxes ?? this.state.boxes).map((box) => ownCheckOf(this.state, box));
    return [...new Set([this.check, ...own])].filter(Boolean).join(" && ") || undefined;
  }

  private countedBoxes(boxes: Box[]): Box[] {
    return countedBoxes(boxes, this.spec.optionalSections);
  }

  /** The boxes as they are now, with the keys that they have had. */
  private read(): Box[] {
    return carryKeys(this.state.boxes, this.readFiles(), this.state.dropped.map(({ box }) => box));
  }

  private readFiles(): Box[] {
    const { taskFile, promptFile, config: { input } } = this.spec;
    const task = readTaskFile(taskFile);
    const { boxes, refusal = this.spec.byBox ? orderProblem(boxes) : undefined } = task;
    const frontMatter = frontMatterOf({ taskFile, promptFile }, task);
    // A job has no task file of its own, and goes by the run's.
    const { settings, errors } = readFileConfig(taskFile ? { ...input, frontMatter } : input);
    // A slip in the config must not put the run on another model.
    this.fileSettings = errors.length > 0 ? { ...settings, model: this.fileSettings?.model } : settings;
    this.settingsError = errors[0];
    this.refusal = refusal && describeProblem(taskFile!, refusal);
    return boxes;
  }
}
