import { type Box, boxId, type BoxKey, isOpen, isTicked } from "../tasks/box.ts";
import { selectBoxes, type Unit } from "../tasks/select_box.ts";
import type { Objection } from "./finding.ts";
import { type Grounds, type Proof, proofOf, type Span } from "./proof.ts";
import type { StopReason } from "./stop.ts";

/** When an agent ticked a box. `base` and `head` are where HEAD was before and after that iteration. */
export interface Tick {
  iteration: number;
  base?: string;
  head?: string;
  /** Why the agent says that the box needed no change. */
  already?: string;
}

export interface Parking {
  reason: StopReason;
  text: string;
}

/** How far a box has come. The user's own mark in the plan outranks it. docs/architecture.md has the moves. */
export type Stage =
  | { is: "open" }
  | { is: "ticked"; tick: Tick }
  | { is: "held" }
  | { is: "parked"; parking: Parking; isPutAway?: boolean }
  | { is: "stands"; grounds: Grounds };

/** An iteration that left its box open: what the agent said and wrote, and why that did not stand. */
export interface BoxAttempt {
  iteration: number;
  words: string;
  files: string;
  why: string;
  /** What it added to the progress notes. */
  note?: string;
}

export interface Answer {
  question: string;
  text: string;
}

/** All that ralph knows of one box, over all runs of its task. */
export interface BoxState {
  stage: Stage;
  /** The last few. */
  attempts: BoxAttempt[];
  /** The questions that have no answer yet. */
  questions: string[];
  answers: Answer[];
  /** An answer has come that no prompt has had yet. */
  hasNewAnswer: boolean;
  /** Why the last tick did not stand, until an agent has heard that. */
  objection?: Objection;
  /** By reviewers, since the box was last parked or escalated. */
  rejections: number;
  /** The iterations since then that ended with its tick reopened, held or rejected. */
  failedTicks: number;
  /** The agents, as `agent:model`, that the box has been taken from. They get it again once it is parked or done. */
  stuckAgents: string[];
  /** An earlier run parked the box, and no answer has come since. To park it again says nothing of the other boxes. */
  wasParked: boolean;
  /** In a row, in this run. */
  iterationsWithoutTick: number;
  /** The box has gone behind the others, in this run. */
  isPostponed: boolean;
  /** Whether the box's own check failed before any agent was given the box. Missing until that has been tried. */
  ownCheckFailedBefore?: boolean;
  /** How the tests were weakened while the box was being worked on. */
  weakenings: string[];
  /** An iteration that was given this box changed files, and that change went to another box's tick. */
  hasSharedWork: boolean;
  /** The ref that keeps the uncommitted work that was set aside when the box was parked, and the files that stayed. */
  setAside?: string;
  leftInPlace: string[];
  /** The change that the box's ticks stood on, unless that has been undone. */
  spans: Span[];
  files: string[];
  isUndone: boolean;
}

export type BoxStates = ReadonlyMap<BoxKey, Readonly<BoxState>>;

/** The key and the id of what is asked while no box is at hand. */
export const WHOLE_TASK = "task";

export const newBoxState = (): BoxState => ({
  stage: { is: "open" },
  attempts: [],
  questions: [],
  answers: [],
  hasNewAnswer: false,
  rejections: 0,
  failedTicks: 0,
  stuckAgents: [],
  wasParked: false,
  iterationsWithoutTick: 0,
  isPostponed: false,
  weakenings: [],
  hasSharedWork: false,
  leftInPlace: [],
  spans: [],
  files: [],
  isUndone: false,
});

/** With no box, this is the state of the task as a whole. */
export const stateOf = (states: BoxStates, box: Box | undefined): Readonly<BoxState> =>
  states.get(box?.key ?? WHOLE_TASK) ?? newBoxState();

export function parkingOf(states: BoxStates, box: Box): Parking | undefined {
  const stage = states.get(box.key)?.stage;
  return stage?.is === "parked" ? stage.parking : undefined;
}

export const isParkedIn = (states: BoxStates) => (box: Box): boolean => parkingOf(states, box) !== undefined;

/** Returns undefined for a box that is open, or whose tick ralph has not judged. */
export function groundsOf(states: BoxStates, box: Box): Grounds | undefined {
  const stage = states.get(box.key)?.stage;
  return stage?.is === "stands" && isTicked(box) ? stage.grounds : undefined;
}

export const proofsOf = (states: BoxStates, boxes: readonly Box[], checkPasses: boolean): Proof[] =>
  boxes.filter((box) => isTicked(box) && !box.isQuestion).map((box) => proofOf(groundsOf(states, box), checkPasses));

/** The boxes that an agent could start on now, in the plan's order, with the postponed ones last. */
export function readyBoxes(states: BoxStates, boxes: readonly Box[], unit?: Unit): Box[] {
  const ready = selectBoxes(boxes, isParkedIn(states), unit);
  const isPostponed = (box: Box): boolean => states.get(box.key)?.isPostponed === true;
  return [...ready.filter((box) => !isPostponed(box)), ...ready.filter(isPostponed)];
}

export interface Question {
  id: string;
  text: string;
}

/** What the boxes want of the user. Among the questions are the parked boxes, with their reasons, and the plan's own. */
export interface Waiting {
  parked: string[];
  questions: Question[];
  /** The open boxes that are for a person. */
  yours: Question[];
}

/** Each box counts once, however much it has asked. */
export const countNeeding = ({ questions = [], yours = [] }: Partial<Waiting>): number =>
  new Set([...questions, ...yours].map(({ id }) => id)).size;

const asQuestion = (box: Box): Question => ({ id: boxId(box), text: box.description });

export function waitingOn(boxes: readonly Box[], states: BoxStates): Waiting {
  const open = boxes.filter(isOpen);
  const parkings = open.flatMap((box) => {
    const parking = parkingOf(states, box);
    return parking ? { id: boxId(box), text: parking.text } : [];
  });
  const asked = (id: string, key: BoxKey): Question[] =>
    (states.get(key)?.questions ?? []).map((text) => ({ id, text }));
  return {
    parked: parkings.map(({ id }) => id),
    questions: [
      ...parkings,
      ...open.filter(({ isQuestion }) => isQuestion).map(asQuestion),
      ...boxes.filter(({ status }) => status !== "skipped").flatMap((box) => asked(boxId(box), box.key)),
      ...asked(WHOLE_TASK, WHOLE_TASK),
    ],
    yours: open.filter(({ human }) => human).map(asQuestion),
  };
}
