// What a task's record comes to, and how each event about a box changes that.
import { type BoxAttempt, type BoxState, newBoxState, type Parking } from "../loop/box_state.ts";
import type { Span } from "../loop/proof.ts";
import { type BoxKey, keysOf } from "../tasks/box.ts";
import { listSome } from "../text/format.ts";
import { oneLine } from "../text/plain_text.ts";
import type { Beginning, Blame, BoxEvent, Landing, OpenSpan, TakeBack } from "./box_event.ts";
import type { RunEvent } from "./run_event.ts";

const ATTEMPTS_KEPT = 3;
const QUESTIONS_KEPT = 10;
/** Work with no boxes and a red check would gather spans without end. */
const SPANS_KEPT = 100;

/** What the events of a task come to. */
export interface RecordState {
  boxes: Map<BoxKey, BoxState>;
  /** The iteration in the user's checkout that has begun, and whose change is not yet among the `spans`. */
  beginning?: Beginning;
  /** A run has begun on this task. */
  hasRun?: boolean;
  /** The last iteration that began there, and its boxes. */
  lastIteration?: number;
  lastGiven?: BoxKey[];
  spans: OpenSpan[];
  blame?: Blame;
  /** What stands in, when the work is checked, for the files with which someone else has broken the check. */
  judgedWithout: Record<string, string>;
  /** No box has changed anything, or been undone, since ralph last watched what the tests run. */
  isCoverageCurrent?: boolean;
  /** The actions that have begun, and are not finished. */
  takeBack?: TakeBack;
  landing?: Landing;
  /** What boxes have been parked with in this run, since the last progress. */
  parkedInARow: Parking[];
  /** Where the task has no boxes: the end of the last agent's last message. */
  closingWords?: string;
  /** The files of format 1 that have been taken in. */
  carriedOver: string[];
}

type EventOf<Type, Event = RunEvent> = Event extends { type: infer Own } ? Type extends Own ? Event : never : never;
export type Moves<Type extends RunEvent["type"]> = {
  [One in Type]: (record: RecordState, event: EventOf<One>) => void;
};

function boxOf({ boxes }: RecordState, key: BoxKey): BoxState {
  const state = boxes.get(key) ?? newBoxState();
  boxes.set(key, state);
  return state;
}

export const isSameSpan = (a: Span, b: Span): boolean => a.from === b.from && a.to === b.to;

/** Removes `settled` from the open spans, and returns them as they were there. */
function closeSpans(record: RecordState, settled: readonly Span[]): OpenSpan[] {
  const closed = record.spans.filter((open) => settled.some((span) => isSameSpan(span, open)));
  record.spans = record.spans.filter((open) => !closed.includes(open));
  return closed;
}

function addAttempt(box: BoxState, attempt: BoxAttempt): void {
  box.attempts = [...box.attempts, attempt].slice(-ATTEMPTS_KEPT);
}

export function liftBlame(record: RecordState): void {
  if (!record.blame) return;
  record.blame = undefined;
  for (const box of record.boxes.values()) if (box.stage.is === "held") box.stage = { is: "open" };
}

/** The box has no unjudged work left. */
function clearUnjudged(box: BoxState): void {
  box.weakenings = [];
  box.hasSharedWork = false;
  box.objection = undefined;
}

/** The box's next attempt is its first agent's again. */
function endEscalation(box: BoxState): void {
  box.stuckAgents = [];
  box.failedTicks = 0;
}

/** The boxes' work is out of the files for good. */
function dropWork(record: RecordState, keys: BoxKey[], spans: readonly Span[]): void {
  for (const key of keys) {
    const box = boxOf(record, key);
    clearUnjudged(box);
    box.setAside = undefined;
  }
  if (keys.some((key) => key === record.blame?.box)) liftBlame(record);
  closeSpans(record, spans);
}

/** Tells the next agent of each box that the action named what became of its work. */
function noteTakeBack(record: RecordState, { named, spans }: TakeBack, paths: string[], why: string): void {
  const attempt = { iteration: spans.at(-1)?.iteration ?? 0, words: "", files: oneLine(listSome(paths), 150), why };
  for (const { key } of named) addAttempt(boxOf(record, key), attempt);
}

/** Setting work aside is one more change for its box. Without it, the box's spans would not add up to the files. */
function noteSetAside(record: RecordState, { named: [{ key }], spans, ref }: TakeBack): void {
  boxOf(record, key).setAside = ref;
  const iteration = spans.at(-1)?.iteration ?? 0;
  if (ref) record.spans.push({ iteration, from: ref, to: `${ref}^`, onEvidence: "all", boxes: [key] });
}

export const BOX_MOVES: Moves<BoxEvent["type"]> = {
  work_began(record, { beginning, isBlamed }) {
    record.beginning = beginning;
    // A taking back that no start could finish must not undo the work that begins now.
    record.takeBack = undefined;
    record.lastIteration = beginning.iteration;
    record.lastGiven = beginning.given;
    // The user has opened the box again, so its old verdict says nothing of its next tick.
    for (const box of beginning.given.map((key) => boxOf(record, key))) {
      if (box.stage.is === "stands") box.stage = { is: "open" };
    }
    const { greenTree = beginning.from, greenAt = beginning.iteration } = record.blame ?? {};
    if (isBlamed) record.blame = { box: beginning.given[0], branch: beginning.branch, greenTree, greenAt };
    else liftBlame(record);
  },
  work_ended(record, { spans, branch }) {
    record.beginning = undefined;
    record.spans = [...record.spans, ...spans].slice(-SPANS_KEPT);
    if (record.blame) record.blame.branch = branch;
  },
  own_check_tried(record, { key, passed }) {
    boxOf(record, key).ownCheckFailedBefore = !passed;
  },
  tests_weakened(record, { keys, texts }) {
    for (const key of keys) boxOf(record, key).weakenings.push(...texts);
  },
  handed_in(record, { keys, tick }) {
    for (const key of keys) boxOf(record, key).stage = { is: "ticked", tick };
  },
  reopened(record, { boxes, isHeld, text, lead, output, byReview }) {
    for (const { key } of boxes) {
      const box = boxOf(record, key);
      box.stage = { is: isHeld ? "held" : "open" };
      box.objection = { text, lead, output, byReview };
      if (byReview) box.rejections++;
    }
    if (isHeld && record.blame) record.blame.box ??= boxes[0].key;
  },
  judged(record, { boxes, spans, files }) {
    if (boxes.some(({ grounds }) => !grounds.unchanged)) record.isCoverageCurrent = false;
    for (const key of closeSpans(record, spans).flatMap((span) => span.boxes)) boxOf(record, key).hasSharedWork = true;
    for (const { key, grounds } of boxes) {
      const box = boxOf(record, key);
      clearUnjudged(box);
      endEscalation(box);
      box.stage = { is: "stands", grounds };
      box.isUndone = false;
      if (!grounds.unchanged) box.spans.push(...spans);
      box.files = [...new Set([...box.files, ...files])];
    }
    liftBlame(record);
    record.parkedInARow = [];
    if (record.landing?.boxes[0].key === boxes[0].key) record.landing = undefined;
  },
  tests_watched(record, { boxes }) {
    record.isCoverageCurrent = true;
    for (const { key, coverage } of boxes) {
      const box = boxOf(record, key);
      if (box.stage.is === "stands") box.stage = { is: "stands", grounds: { ...box.stage.grounds, coverage } };
    }
  },
  loose_work_judged(record) {
    record.spans = record.spans.filter(({ boxes }) => boxes.length > 0);
  },
  blame_lifted: liftBlame,
  judged_without(record, { entries }) {
    record.judgedWithout = entries;
  },
  attempted(record, { key, attempt, hasTick, hasFailedTick }) {
    const box = boxOf(record, key);
    addAttempt(box, attempt);
    box.iterationsWithoutTick = hasTick ? 0 : box.iterationsWithoutTick + 1;
    if (hasFailedTick) box.failedTicks++;
  },
  closing_words(record, { text }) {
    record.closingWords = text;
  },
  question(record, { key, text }) {
    const box = boxOf(record, key);
    box.questions = [...box.questions, text].slice(-QUESTIONS_KEPT);
  },
  answered(record, { key, family, text }) {
    const box = boxOf(record, key);
    const asked = box.stage.is === "parked" ? [box.stage.parking.text, ...box.questions] : box.questions;
    box.answers.push({ question: oneLine(asked.join(" "), 300), text });
    box.questions = [];
    for (const relative of family.map((key) => boxOf(record, key))) {
      if (relative.stage.is === "parked") relative.stage = { is: "open" };
      relative.wasParked = false;
      relative.hasNewAnswer = true;
      relative.iterationsWithoutTick = 0;
    }
  },
  answers_heard(record, { keys }) {
    for (const key of keys) boxOf(record, key).hasNewAnswer = false;
  },
  objections_heard(record, { keys }) {
    for (const key of keys) boxOf(record, key).objection = undefined;
  },
  parked(record, { key, reason, text }) {
    const box = boxOf(record, key);
    box.stage = { is: "parked", parking: { reason, text } };
    box.objection = undefined;
    box.rejections = 0;
    endEscalation(box);
    if (!box.wasParked) record.parkedInARow.push({ reason, text });
  },
  escalated(record, { key, from }) {
    const box = boxOf(record, key);
    box.stuckAgents.push(from);
    box.failedTicks = 0;
    box.rejections = 0;
    box.iterationsWithoutTick = 0;
  },
  postponed(record, { key }) {
    boxOf(record, key).isPostponed = true;
  },
  take_back_began(record, { takeBack }) {
    record.takeBack = takeBack;
  },
  take_back_dropped(record) {
    record.takeBack = undefined;
  },
  taken_out(record, { reason, files, command }) {
    const { takeBack, blame } = record;
    if (!takeBack) return;
    record.takeBack = undefined;
    if (blame && takeBack.ref) blame.takenOut = [...blame.takenOut ?? [], takeBack.ref];
    const why = `its work broke the check, and was taken out. This brings it back: ${command}`;
    if (reason === "parked") noteSetAside(record, takeBack);
    else noteTakeBack(record, takeBack, files, why);
  },
  put_away(record, { key, left, closed }) {
    const box = boxOf(record, key);
    if (box.stage.is === "parked") box.stage.isPutAway = true;
    box.leftInPlace = left;
    if (closed.length > 0) dropWork(record, [key], closed);
  },
  brought_back(record, { key }) {
    boxOf(record, key).setAside = undefined;
  },
  undone(record, { boxes }) {
    record.isCoverageCurrent = false;
    const { takeBack } = record;
    record.takeBack = undefined;
    if (takeBack) {
      noteTakeBack(record, takeBack, [], "the user undid its work");
      dropWork(record, keysOf(boxes), takeBack.spans);
    }
    for (const box of boxes.map(({ key }) => boxOf(record, key))) {
      if (box.stage.is !== "parked") box.stage = { is: "open" };
      box.spans = [];
      box.files = [];
      box.isUndone = true;
    }
  },
  landing_began(record, { landing }) {
    record.landing = landing;
  },
  landing_dropped(record) {
    record.landing = undefined;
  },
  carried_over(record, { source, boxes, checkout, closingWords }) {
    record.carriedOver.push(source);
    for (const [key, known] of Object.entries(boxes)) Object.assign(boxOf(record, key), known);
    Object.assign(record, checkout);
    record.closingWords ??= closingWords;
  },
};
