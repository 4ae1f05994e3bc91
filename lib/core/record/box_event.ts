import type { BoxAttempt, BoxState, Tick } from "../loop/box_state.ts";
import type { Objection } from "../loop/finding.ts";
import type { Coverage, Grounds, Span } from "../loop/proof.ts";
import type { StopReason } from "../loop/stop.ts";
import type { Box, BoxKey } from "../tasks/box.ts";
import type { FileRestore } from "./restore_commands.ts";

/** An iteration in the user's checkout, as it began: `from` is the tree of its files, and `base` is HEAD. */
export interface Beginning {
  iteration: number;
  given: BoxKey[];
  from?: string;
  base?: string;
  branch?: string;
  startedAt?: number;
  /** The stashes, and the files that `from` has no copy of. */
  stashes?: string;
  noCopy?: string[];
}

/** A change that no tick stands on yet, with the boxes that it was made for. */
export interface OpenSpan extends Span {
  boxes: BoxKey[];
  /** More has changed than the span holds, and that may be the agent's too. */
  hidden?: boolean;
}

/** Who answers for a red check: it passed before the work on `box`, and has not been seen to pass since. */
export interface Blame {
  box?: BoxKey;
  branch?: string;
  /** The files on which the check passed, and the iteration that began with them. */
  greenTree?: string;
  greenAt?: number;
  /** The refs that keep what ralph has taken out of the files since, the oldest first. */
  takenOut?: string[];
}

/** Two trees that hold only the files of one change: without the change, and with it. */
export type TreePair = Pick<Span, "from" | "to">;

/** What one file is to become, unless it has changed since its `stamp` was taken. */
export interface FileStep {
  path: string;
  entry: string;
  /** The entry has the file's own bytes, which no filter may touch. */
  isRaw?: boolean;
  permissions?: number;
  stamp: string;
}

/** All that is needed to take boxes' work back, so that the next start can finish what a crash cut short. */
export interface TakeBack {
  cause: TakenOut["reason"] | "undo";
  /** The boxes that the user or the loop named, and those with all their parts. */
  named: Box[];
  boxes: Box[];
  /** The boxes whose ticks go. */
  reopens: BoxKey[];
  branch?: string;
  spans: Span[];
  /** Paths start at the repository's root. */
  files: FileStep[];
  index: { path: string; now: string; without: string }[];
  /** The branch is to go from `head` to the `commit` that reverts the change, where that was committed. */
  head?: string;
  commit?: string;
  /** Keeps the change. Missing where no file changes. */
  ref?: string;
}

/** Ticks that stand. `spans` hold their change, and `files` are its paths from the repository's root. */
export interface Standing {
  boxes: (Box & { grounds: Grounds })[];
  spans: Span[];
  files: string[];
}

/** The ticks stand once the branch at `ref` has `commit`. */
export interface Landing extends Standing {
  ref: string;
  commit: string;
  iteration: number;
}

/** A parked box's work that is out of the files. `command` brings all of it back, and `restore` each file alone. */
export interface TakenOut {
  id: string;
  /** It is `parked` where only uncommitted work was set aside. That comes back when the box is tried again. */
  reason: "broke_check" | "parked";
  files: string[];
  command: string;
  restore: FileRestore[];
}

/** What a release of format 1 knew and had not written to the record, or what a run on another machine knew. */
export interface CarriedOver {
  /** The file or the pull request that held it. */
  source: string;
  boxes: Record<BoxKey, Partial<BoxState>>;
  checkout?: { beginning?: Beginning; lastIteration: number; spans: OpenSpan[]; blame?: Blame };
  closingWords?: string;
}

/** A box's id and title when an event happened. Format 1 has no title, and neither has the task as a whole. */
export interface BoxNames {
  id: string;
  title?: string;
}

/** The events that a box's state is made from. */
export type BoxEvent =
  /** `isBlamed` where a red check after this iteration is its doing. */
  | { type: "work_began"; beginning: Beginning; isBlamed: boolean }
  | { type: "work_ended"; spans: OpenSpan[]; branch?: string }
  | { type: "own_check_tried"; key: BoxKey; passed: boolean }
  | { type: "tests_weakened"; keys: BoxKey[]; texts: string[] }
  /** These ticks are to be judged. */
  | { type: "handed_in"; keys: BoxKey[]; tick: Tick }
  | ({ type: "reopened"; boxes: Box[]; isHeld: boolean } & Objection)
  | ({ type: "judged" } & Standing)
  | { type: "tests_watched"; boxes: { key: BoxKey; coverage: Coverage }[] }
  /** The changes that were made for no box have been judged. */
  | { type: "loose_work_judged" }
  /** The check fails with someone else's changes, and passes with these entries in their place. */
  | { type: "judged_without"; entries: Record<string, string> }
  /** No box answers for the check any more. */
  | { type: "blame_lifted" }
  /** `hasTick` where a part of the box, or another box, was ticked in that iteration. */
  | { type: "attempted"; key: BoxKey; attempt: BoxAttempt; hasTick: boolean; hasFailedTick?: boolean }
  | { type: "closing_words"; text?: string }
  | ({ type: "question"; key: BoxKey; text: string } & BoxNames)
  /** `family` are the box, its parents and its parts. */
  | ({ type: "answered"; key: BoxKey; family: BoxKey[]; text: string } & BoxNames)
  | { type: "answers_heard" | "objections_heard"; keys: BoxKey[] }
  | ({ type: "parked"; key: BoxKey; reason: StopReason; text: string } & BoxNames)
  | ({ type: "postponed"; key: BoxKey; iterations: number } & BoxNames)
  /** The box goes `from` one agent `to` another, each as `agent:model`. */
  | ({ type: "escalated"; key: BoxKey; from: string; to: string; why: string } & BoxNames)
  | { type: "take_back_began"; takeBack: TakeBack }
  | { type: "take_back_dropped" }
  | ({ type: "taken_out"; key?: BoxKey } & TakenOut & BoxNames)
  /** No more of a parked box's work will be taken out. The files in `left` stay uncommitted, and `closed` are out. */
  | ({ type: "put_away"; key: BoxKey; left: string[]; closed: Span[] } & BoxNames)
  /** What `ref` kept of a box is back in the files, but for those in which it is `stuck`. */
  | ({ type: "brought_back"; key: BoxKey; ref: string; files: string[]; stuck: string[] } & BoxNames)
  /** The user has taken these boxes' work back. */
  | { type: "undone"; boxes: Box[] }
  | { type: "landing_began"; landing: Landing }
  | { type: "landing_dropped" }
  | ({ type: "carried_over" } & CarriedOver);
