import type { FileChange } from "../checks/file_change.ts";
import type { FileEdit } from "../checks/own_tests.ts";
import type { Objection } from "../loop/finding.ts";
import type { CheckResult } from "../loop/outcome.ts";
import type { Grounds } from "../loop/proof.ts";
import type { Markers } from "../stream/claims.ts";
import type { Probe } from "../syntax/probes.ts";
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
  /** For a final box: whether it was ticked by the agent that was given it, or by another. */
  readonly final?: "given" | "early";
}

/** One way in which the tests stand weakened. `lostFile` is a test file that is gone, by its path from the project. */
export interface Weakness {
  readonly text: string;
  readonly lostFile?: string;
}

/** Its paths start at the repository's root. */
export interface CandidateChange {
  readonly files: FileChange[];
  /** The files in which later work stands on the change. */
  readonly conflicts: string[];
}

/** Work that is handed in: some ticks, and the one change that they share. Work that is for no box has no ticks. */
export interface Candidate {
  readonly boxes: readonly CandidateBox[];
  /** Missing outside a git repository. */
  readonly change?: CandidateChange;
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
  /** The user has written or accepted `<!-- changes-tests -->` on one of the boxes. */
  readonly mayChangeTests: boolean;
  /** The old test files that have been found to fail when they are put back. */
  readonly disputedTests: readonly string[];
}

/** A reviewer's verdict, or `none` where it gave none, or `later` where no reviewer may be launched now. */
export type Review = NonNullable<Markers["review"]> | "none" | "later";

/** The marks of its `probes` are only names, since the runner chooses their folder. */
export interface TrialFile extends FileEdit {
  probes?: Probe[];
}

/** A run of the tests in a copy. Paths start at the repository's root. */
export interface Trial {
  what: string;
  /** The files that are as they were before the change. */
  takeBack?: string[];
  files?: TrialFile[];
  /** The check runs whole, and not only the part that `prove_command` names. */
  isWholeCheck?: boolean;
  /** It has all of the code and the tests, so a failure is worth a warning. */
  mustPass?: boolean;
  /** It lacks code that its tests need, so a failure is no surprise. */
  isMeantToFail?: boolean;
  timeLimit?: number;
}

export type TrialResult = CheckResult & { marks: Set<string> };

/** All that a proof can have run. A call throws when the run is cancelled, so no result is ever of a run cut short. */
export interface TrialRunner {
  /** The check on the files as they are. Returns undefined where the check is not run for each tick. */
  check(): Promise<CheckResult | undefined>;
  /** Says why, where no trial can be made. */
  readonly whyNoTrials?: string;
  /** A string says why there is no result. */
  trial(trial: Trial): Promise<TrialResult | string>;
  /** The project's tracked files, and the text of a file as it is. */
  paths(): Promise<string[]>;
  read(path: string): string | undefined;
}

/** All that the judge can have run. */
export interface Runner extends TrialRunner {
  readonly checkCommand?: string;
  ownCheck(command: string): Promise<CheckResult>;
  /** Missing where no review is asked for. `evidence` is what the judge has found, a sentence each. */
  review?(evidence: string[]): Promise<Review>;
}

/** What running the old tests has shown. */
export interface OldTests {
  /** The test files that are gone, and whose tests have only moved, by their paths from the project. */
  moved: string[];
  /** The weaknesses that `<!-- changes-tests -->` permits. */
  permitted?: string[];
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

export const boxesOf = (candidate: Pick<Candidate, "boxes">): Box[] => candidate.boxes.map(({ box }) => box);

/** The boxes' words, for rules that go by what was asked. */
export const wordingOf = (candidate: Candidate): string =>
  boxesOf(candidate).map(({ description }) => description).join("; ");
