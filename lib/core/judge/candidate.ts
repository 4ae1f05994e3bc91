import type { FileChange } from "../checks/file_change.ts";
import type { Objection } from "../loop/finding.ts";
import type { CheckResult } from "../loop/outcome.ts";
import type { Grounds } from "../loop/proof.ts";
import type { Markers } from "../stream/claims.ts";
import type { Box, BoxKey } from "../tasks/box.ts";

/** One box whose tick is to be judged. */
export interface CandidateBox {
  readonly box: Box;
  /** The box's own check, as the user wrote or accepted it. */
  readonly ownCheck?: string;
  readonly ownCheckFailedBefore: boolean;
  /** The boxes that are nested in it. `wasUnchanged` is for one whose earlier tick stood without a change. */
  readonly parts: readonly { readonly box: Box; readonly wasUnchanged: boolean }[];
  /** Work was done for the box that the candidate's change does not show. */
  readonly hasOtherWork: boolean;
}

/** One way in which the tests stand weakened. `lostFile` is a test file that is gone, by its path from the project. */
export interface Weakness {
  readonly text: string;
  readonly lostFile?: string;
}

/** Work that is handed in: some ticks, and the one change that they share. Work that is for no box has no ticks. */
export interface Candidate {
  readonly boxes: readonly CandidateBox[];
  /** Missing outside a git repository. Its paths start at the repository's root. */
  readonly change?: {
    readonly files: FileChange[];
    /** The files in which later work stands on the change. */
    readonly conflicts: string[];
  };
  /** The way from the repository's root to the project. */
  readonly prefix: string;
  /** Why the agent says that no change was needed. */
  readonly already?: string;
  /** The agent was given these boxes, and so was told to say why one needs no change. */
  readonly needsReason: boolean;
  /** The check passed before this work. */
  readonly wasGreen: boolean;
  /** What the guard of the tests has found in this work. */
  readonly weaknesses: readonly Weakness[];
  /** The old test files that have been found to fail when they are put back. */
  readonly disputedTests: readonly string[];
}

/** A reviewer's verdict, or `none` where it gave none, or `later` where no reviewer may be launched now. */
export type Review = NonNullable<Markers["review"]> | "none" | "later";

/** All that the judge can have run. A call throws when the run is cancelled, so no result is ever of a run cut short. */
export interface Runner {
  /** The check on the candidate's files. Returns undefined where the check is not run for each tick. */
  check(): Promise<CheckResult | undefined>;
  ownCheck(command: string): Promise<CheckResult>;
  /** Says why, where no trial can be made. */
  readonly whyNoTrials?: string;
  /** The check in a copy, with the change to `paths` taken back. A string says why that gave no result. */
  trial(paths: readonly string[], what: string): Promise<CheckResult | string>;
  /** Whether the check has failed and then passed on the same files, in this run. */
  isFlaky(): boolean;
  /** Missing where no review is asked for. `evidence` is what the judge has found, a sentence each. */
  review?(evidence: string[]): Promise<Review>;
}

/** What running the old tests has shown. */
export interface OldTests {
  /** The test files that are gone, and whose tests have only moved, by their paths from the project. */
  moved: string[];
  /** The old tests fail, and the change was made to hide that. `paths` start at the repository's root. */
  failing?: { text: string; paths: string[] };
  remarks: string[];
}

/** These boxes lose their ticks. A held tick comes back by itself once the check passes. */
export interface Refusal {
  is: "reopen" | "hold";
  boxes: Box[];
  objection: Objection;
}

export type Verdict =
  & (Refusal | { is: "stands"; grounds: Map<BoxKey, Grounds> } | { is: "undecided" })
  & { oldTests?: OldTests };

export const boxesOf = (candidate: Candidate): Box[] => candidate.boxes.map(({ box }) => box);

/** The boxes' words, for rules that go by what was asked. */
export const wordingOf = (candidate: Candidate): string =>
  boxesOf(candidate).map(({ description }) => description).join("; ");
