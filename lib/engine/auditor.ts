import { isDeepStrictEqual } from "node:util";
import { bindingBoxes, type Box, isOpen } from "../core/box.ts";
import { compareBoxes } from "../core/box_changes.ts";
import { isNewTask, newlyDropped, stillDropped } from "../core/dropped.ts";
import { quoteSome } from "../core/format.ts";
import { type Emit, notice } from "../core/run_event.ts";
import type { Ledger } from "../store/ledger.ts";
import { isFromUser, readFileConfig } from "../store/settings.ts";
import { keyOf, SETTING_NAMES, type SettingName, type Settings } from "../store/settings_table.ts";
import { describeProblem, frontMatterOf, readTaskFile } from "../store/task_file.ts";
import { agentSetCheck, userSetCheck } from "./check_trust.ts";
import { TestWatch } from "./test_watch.ts";
import type { WorkspaceSpec } from "./workspace.ts";

/** The model may change mid-run, and the check has rules of its own. */
const LIVE: SettingName[] = ["model", "check"];

const isAllTicked = (boxes: Box[]): boolean => boxes.length > 0 && !boxes.some(isOpen);

const quoted = (check: string | undefined): string => check === undefined ? "no check" : `\`${check}\``;

/** Holds agents to the boxes, the tests and the check, and keeps the ledger of what stands against them. */
export class Auditor {
  /** The check that decides, whatever the files have come to say. */
  check?: string;
  /** What the project's files say now. */
  fileSettings!: Settings;
  /** Why the task file cannot be trusted as it is now. */
  refusal?: string;
  /** The user has replaced the task since the last run. */
  readonly hasNewTask: boolean;
  private settingsError?: string;
  private reported?: object;
  private tests: TestWatch;

  constructor(private readonly spec: WorkspaceSpec, readonly ledger: Ledger) {
    const boxes = this.read();
    const known = [...ledger.boxes, ...ledger.dropped.map(({ box }) => box)];
    this.hasNewTask = known.length > 0 && isNewTask(known, boxes) && (!ledger.inFlight || boxes.some(isOpen));
    if (this.hasNewTask) {
      Object.assign(ledger, { inFlight: false, boxes, onlyDiary: false, dropped: [], weakened: [], reverted: {} });
      ledger.passedCheck = undefined;
    }
    // A check in the config may still be an agent's, but one in a new task is the user's.
    if (this.hasNewTask && "test_command" in readTaskFile(spec.taskFile).frontMatter) ledger.checkChange = undefined;
    // With nothing held against an agent, the tests as they stand are the user's.
    if (!ledger.inFlight && ledger.weakened.length === 0) Object.assign(ledger, { tests: {}, definition: {} });
    this.tests = new TestWatch(spec.project.dir, ledger);
  }

  /** The boxes that an agent is held to. */
  binding(boxes: Box[]): Box[] {
    return bindingBoxes(boxes, this.spec.optionalSections);
  }

  /** Takes the task file and the check as they are, since no agent has been at them. */
  takeUsersEdits(): void {
    const { ledger } = this;
    const boxes = this.read();
    if (boxes !== ledger.boxes) {
      ledger.dropped = stillDropped(ledger.dropped, this.binding(ledger.boxes), this.binding(boxes));
    }
    ledger.boxes = boxes;
    ledger.onlyDiary &&= isAllTicked(this.binding(boxes));
    userSetCheck(ledger, this.fileSettings.check);
  }

  /** The user may have restored some of the tests that an earlier run found weakened. */
  async reviewWeakened(): Promise<void> {
    if (this.ledger.weakened.length > 0) this.ledger.weakened = await this.tests.findings([], undefined, this.check);
  }

  beforeAgent(dirty: Iterable<string>, head: string | undefined): void {
    this.tests.noteOriginals(dirty, this.check);
    Object.assign(this.ledger, { inFlight: true, head });
  }

  /** Holds the agent to account for the files as they are now, of which it changed `paths`. */
  async afterAgent(paths: string[], emit: Emit): Promise<{ ticked: Box[]; remarks: string[] }> {
    const { ledger } = this;
    const before = this.fileSettings;
    const boxes = this.read();
    const remarks = [this.refusal, this.settingsError].filter((problem) => problem !== undefined);
    const changed = SETTING_NAMES.filter((name) =>
      !LIVE.includes(name) && `${before[name]}` !== `${this.fileSettings[name]}`
    );
    if (changed.length > 0) {
      emit(
        notice("error", "SETTINGS", `changed during the iteration, for later runs: ${changed.map(keyOf).join(", ")}`),
      );
    }
    if (agentSetCheck(ledger, this.fileSettings.check)) {
      const refused = `The check was changed to ${quoted(ledger.fileCheck)}, which is not adopted`;
      remarks.push(`${refused}: ${quoted(this.check)} still decides.`);
    }
    for (const text of remarks) emit(notice("error", "REFUSED", text));

    const [was, is] = [this.binding(ledger.boxes), this.binding(boxes)];
    const { ticked, dropped } = boxes === ledger.boxes ? { ticked: [], dropped: [] } : compareBoxes(was, is);
    const blocks = this.spec.config.settings.droppedBoxes === "block";
    ledger.dropped = [...stillDropped(ledger.dropped, was, is), ...newlyDropped(dropped, is, blocks)];
    ledger.boxes = boxes;
    ledger.onlyDiary = (was.length === 0 || ledger.onlyDiary) && isAllTicked(is);
    if (dropped.length > 0) emit(notice("error", "DROPPED", quoteSome(dropped.map((box) => box.description))));

    const weakened = await this.tests.findings(paths, ledger.head, this.check);
    for (const text of weakened) if (!ledger.weakened.includes(text)) emit(notice("error", "WEAKENED", text));
    Object.assign(ledger, { weakened, inFlight: false });
    this.report(emit);
    return { ticked, remarks };
  }

  /** The user agrees to all as it stands, and so to the `paths` that a running agent has changed so far. */
  accept(paths: string[]): void {
    const { ledger, spec: { project, config } } = this;
    const now = this.read();
    // A running agent's ticks are still to be credited, so only what it dropped leaves the list.
    const gone = new Set(compareBoxes(ledger.boxes, now).dropped);
    const boxes = ledger.inFlight ? ledger.boxes.filter((box) => !gone.has(box)) : now;
    const fileCheck = this.fileSettings.check;
    Object.assign(ledger, {
      boxes,
      onlyDiary: false,
      dropped: [],
      weakened: [],
      tests: {},
      definition: {},
      fileCheck,
      checkChange: undefined,
    });
    if (!isFromUser(config, "check")) this.check = fileCheck;
    this.tests = new TestWatch(project.dir, ledger);
    this.tests.noteOriginals(paths, this.check);
  }

  /** Tells of the findings when they have changed. */
  report(emit: Emit): void {
    const { dropped, weakened, reverted } = this.ledger;
    const findings = { dropped: dropped.map(({ box }) => box.description), weakened, reverted: Object.keys(reverted) };
    if (isDeepStrictEqual(findings, this.reported)) return;
    this.reported = findings;
    emit({ type: "findings", ...findings });
  }

  private read(): Box[] {
    const { taskFile, promptFile, config: { input } } = this.spec;
    const task = readTaskFile(taskFile);
    const { boxes, refusal } = task;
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
