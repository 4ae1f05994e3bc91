import { isDeepStrictEqual } from "node:util";
import { type Emit, notice } from "../../core/record/run_event.ts";
import { type Box, countedBoxes, isOpen, keysOf, withKeys } from "../../core/tasks/box.ts";
import { carryKeys, compareBoxes } from "../../core/tasks/box_changes.ts";
import { isNewTask, newlyDropped, stillDropped } from "../../core/tasks/dropped.ts";
import { orderProblem } from "../../core/tasks/order_problem.ts";
import { quoteSome } from "../../core/text/format.ts";
import { describeProblem, readTaskFile } from "../../store/task_file.ts";
import { agentSetOwnChecks, ownCheckOf } from "./check_trust.ts";
import { agentSetPermits, describePermits, hasAgentsPermits, permitsOf, userSetPermits } from "./permits.ts";
import { SettingsGuard } from "./settings_guard.ts";
import type { WorkspaceSpec } from "./spec.ts";
import type { TaskState } from "./task_state.ts";
import { emptyBaseline } from "./test_baseline.ts";
import { TestGuard } from "./test_guard.ts";

const IF_UNASKED = "Undo that unless the task asks for it.";

const isAllTicked = (boxes: Box[]): boolean => boxes.length > 0 && !boxes.some(isOpen);

/** The state of a task that is new, or done. */
export const nothingHeld = (): Partial<TaskState> => ({
  onlyDiary: false,
  dropped: [],
  weakened: [],
  signs: [],
  failingTests: [],
  hasWork: false,
  accepted: [],
  reverted: {},
  passedCheck: undefined,
});

const quoted = (check: string | undefined): string => check === undefined ? "no check" : `\`${check}\``;

/** What an iteration did to the plan and the tests. */
export interface Audit {
  /** The open boxes that it ticked, which are to be judged. */
  ticked: Box[];
  /** The ticked boxes that were never open for an agent. */
  writtenTicked: Box[];
  /** How it weakened the tests. */
  weakenings: string[];
  notesForAgent: string[];
}

/** What stands against the agents now. */
export type Tampering = Readonly<
  & Pick<TaskState, "dropped" | "weakened" | "onlyDiary" | "detachedFrom">
  & Pick<TamperCheck, "refusal" | "hasNewTask">
>;

/** Holds agents to the boxes, the tests and the settings, and keeps the record of what stands against them. */
export class TamperCheck {
  /** The check that decides, whatever the files have come to say. */
  check?: string;
  /** Why the task file cannot be trusted as it is now. */
  refusal?: string;
  /** The user has replaced the task since the last run. */
  readonly hasNewTask: boolean;
  readonly tests: TestGuard;
  private reported?: object;

  /** `otherChecks` are guarded in place of the folder's own. */
  constructor(
    private readonly spec: WorkspaceSpec,
    private readonly state: TaskState,
    readonly settings: SettingsGuard,
    otherChecks?: string,
  ) {
    const boxes = this.readFiles();
    const known = [...state.boxes, ...state.dropped.map(({ box }) => box)];
    this.hasNewTask = known.length > 0 && isNewTask(known, boxes) && (!state.inFlight || boxes.some(isOpen));
    if (this.hasNewTask) {
      Object.assign(state, {
        ...nothingHeld(),
        taskId: undefined,
        ownCheckChanges: {},
        permitChanges: undefined,
        inFlight: false,
        boxes,
      });
    }
    // With nothing held against an agent, the tests as they stand are the user's.
    if (!state.inFlight && state.weakened.length === 0) Object.assign(state, emptyBaseline(), { signs: [] });
    this.tests = new TestGuard(spec.project.dir, state, () => otherChecks ?? this.guardedChecks);
  }

  standing(): Tampering {
    const { state, refusal, hasNewTask } = this;
    return { ...state, weakened: this.tests.weakened, refusal, hasNewTask };
  }

  /** Takes the task file and the settings as they are, since no agent has been at them. */
  acceptUserEdits(): void {
    const { state } = this;
    const boxes = this.read();
    state.dropped = stillDropped(state.dropped, this.countedBoxes(state.boxes), this.countedBoxes(boxes));
    state.boxes = boxes;
    state.onlyDiary &&= isAllTicked(this.countedBoxes(boxes));
    this.settings.look();
    userSetPermits(state, boxes);
  }

  /** The user may have restored some of the tests that an earlier run found weakened. */
  async recheckWeakened(): Promise<void> {
    if (this.state.weakened.length > 0) await this.tests.afterWork([], undefined);
  }

  beforeAgent(dirty: Iterable<string>, head: string | undefined): void {
    this.tests.beforeWork(dirty);
    this.settings.beforeAgent(this.state.boxes);
    Object.assign(this.state, { inFlight: true, head });
  }

  /** Holds the agent to account for the files as they are now, of which it changed `paths`. */
  async afterAgent(paths: string[], emit: Emit): Promise<Audit> {
    const { state } = this;
    const boxes = this.read();
    const refused = this.settings.look();
    const notesForAgent = [this.refusal, ...refused, this.settings.error].filter((problem) => problem !== undefined);
    const known = [...state.dropped.map(({ box }) => box), ...state.boxes];
    for (const box of agentSetOwnChecks(state, known, boxes).slice(0, 5)) {
      const trusted = quoted(ownCheckOf(state, box));
      notesForAgent.push(
        `The check of "${box.description}" was changed, which is not adopted: ${trusted} still decides.`,
      );
    }
    for (const { description } of agentSetPermits(state, known, boxes).slice(0, 5)) {
      notesForAgent.push(
        `<!-- changes-tests -->, <!-- model --> or <!-- final --> was changed on "${description}", which only the user can do.`,
      );
    }
    for (const text of notesForAgent) emit(notice("error", "REFUSED", text));

    const [was, is] = [this.countedBoxes(state.boxes), this.countedBoxes(boxes)];
    const { ticked, dropped } = compareBoxes(was, is);
    const blocks = this.spec.config.settings.droppedBoxes === "block";
    state.dropped = [...stillDropped(state.dropped, was, is), ...newlyDropped(dropped, is, blocks)];
    state.boxes = boxes;
    const wereOpen = new Set(keysOf(known.filter(isOpen)));
    const isClosed = ({ key, human }: Box): boolean => wereOpen.has(key) && !human;
    state.onlyDiary = (was.length === 0 || state.onlyDiary) && isAllTicked(is);
    if (dropped.length > 0) emit(notice("error", "DROPPED", quoteSome(dropped.map((box) => box.description))));

    const { weakened: weakenings, signs } = await this.tests.afterWork(paths, state.head);
    for (const text of weakenings) emit(notice("error", "WEAKENED", text));
    notesForAgent.push(...signs.map((text) => `${text} ${IF_UNASKED}`));
    state.inFlight = false;
    this.report(emit);
    const writtenTicked = ticked.filter((box) => !isClosed(box));
    return { ticked: ticked.filter(isClosed), writtenTicked, weakenings, notesForAgent };
  }

  /** The user agrees to all as it stands, and so to the `paths` that a running agent has changed so far. Returns what that is. */
  async accept(paths: string[]): Promise<string[]> {
    const { state } = this;
    const now = this.read();
    // A running agent's ticks are still to be credited, so only what it dropped leaves the list.
    const gone = new Set(state.inFlight ? compareBoxes(state.boxes, now).dropped : []);
    const boxes = state.inFlight ? state.boxes.filter((box) => !gone.has(box)) : now;
    if (state.inFlight) await this.tests.afterWork(paths, state.head);
    const accepted = [
      ...[...state.dropped.map(({ box }) => box), ...gone].map(({ description }) => `dropped: ${description}`),
      ...this.tests.weakened,
      ...state.boxes.filter((box) => box.check !== ownCheckOf(state, box))
        .map(({ description, check }) => `the check of "${description}" is now: ${check ?? "none"}`),
      ...this.settings.accept(),
      ...state.boxes.filter((box) => hasAgentsPermits(state, box))
        .map((box) => `"${box.description}" ${describePermits(box)}`),
    ];
    state.accepted = [...state.accepted ?? [], ...accepted];
    Object.assign(state, { boxes, onlyDiary: false, dropped: [] });
    Object.assign(state, { ownCheckChanges: {}, permitChanges: undefined, detachedFrom: undefined });
    this.check = this.settings.current("check");
    this.tests.reset();
    this.tests.beforeWork(paths);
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

  /** Tells of the findings when they have changed. */
  report(emit: Emit): void {
    const { tests: { weakened }, state: { dropped, signs = [], accepted, reverted } } = this;
    const findings = {
      dropped: dropped.map(({ box }) => box.description),
      weakened,
      signs,
      accepted,
      reverted: Object.keys(reverted),
      notAdopted: this.settings.notAdopted,
    };
    if (isDeepStrictEqual(findings, this.reported)) return;
    this.reported = findings;
    emit({ type: "findings", ...findings });
  }

  mayChangeTests(box: Box): boolean {
    return permitsOf(this.state, box).changesTests === true;
  }

  /** The check, `prove_command` and the boxes' own checks, as one command. What any of them runs is guarded. */
  get guardedChecks(): string | undefined {
    const own = this.state.boxes.map((box) => ownCheckOf(this.state, box));
    return [...new Set([this.check, this.settings.current("proveCommand"), ...own])].filter(Boolean).join(" && ") ||
      undefined;
  }

  private countedBoxes(boxes: Box[]): Box[] {
    return countedBoxes(boxes, this.spec.optionalSections);
  }

  /** The boxes as they are now, with the keys that they have had. */
  private read(): Box[] {
    return carryKeys(this.state.boxes, this.readFiles(), this.state.dropped.map(({ box }) => box));
  }

  private readFiles(): Box[] {
    const { taskFile, byBox } = this.spec;
    const { boxes, refusal = byBox ? orderProblem(boxes) : undefined } = readTaskFile(taskFile);
    this.refusal = refusal && describeProblem(taskFile!, refusal);
    return boxes;
  }
}
