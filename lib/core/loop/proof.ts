import * as z from "zod/mini";
import { KINDS } from "../checks/kinds.ts";
import { listSome } from "../text/format.ts";

/** What a tick stands on, the strongest first. */
export const PROOFS = ["proved", "reviewed", "checked", "unchanged", "claimed"] as const;
export type Proof = typeof PROOFS[number];

/** What one run of all the tests has shown of the functions that a box added or changed. */
const coverageSchema = z.object({
  functions: z.number(),
  /** Those that never ran. */
  untested: z.array(z.object({ file: z.string(), line: z.number(), name: z.string() })),
  /** Why `untested` may lack some. */
  unknown: z.optional(z.string()),
});
export type Coverage = z.infer<typeof coverageSchema>;
export type Untested = Coverage["untested"][number];

/** What ralph has found out about one tick. */
export const groundsSchema = z.object({
  /** Why no change was needed, where there was none. */
  unchanged: z.optional(z.string()),
  /** The check, or the box's own, passed with it. */
  checked: z.optional(z.boolean()),
  /** How it was proved, or why it was not. */
  proved: z.optional(z.string()),
  notProved: z.optional(z.string()),
  /** The end of what the trial printed that `notProved` tells of. */
  trialOutput: z.optional(z.string()),
  kind: z.optional(z.enum(KINDS)),
  /** It is a final box's. */
  final: z.optional(z.boolean()),
  /** The lines of code that it added or removed, tests aside. */
  linesChanged: z.optional(z.number()),
  /** False where a reviewer gave no verdict. */
  approved: z.optional(z.boolean()),
  remarks: z.optional(z.array(z.string())),
  /** The test files that are gone, and whose tests were found to have moved. */
  moved: z.optional(z.array(z.string())),
  /** How it weakened the tests, with the permission of its box. */
  permitted: z.optional(z.array(z.string())),
  /** Added at the end of a run. */
  coverage: z.optional(coverageSchema),
});
export type Grounds = z.infer<typeof groundsSchema>;

export const NO_NEW_TEST = "it changed no test file";
export const WEAKENED = "it weakened the tests";
export const CHECK_FAILS = "the check fails";

/** How a tick was proved, why it was not, or why it needed no change. Of code with no new test, what the old ones ran. */
export function evidenceOf({ proved, unchanged, notProved, coverage }: Grounds): string | undefined {
  if (notProved !== NO_NEW_TEST || !coverage || coverage.unknown || coverage.functions === 0) {
    return proved ?? unchanged ?? notProved;
  }
  const missed = coverage.untested.map(({ name }) => name);
  return `it has no new test; the old tests pass unchanged, and ${
    missed.length > 0 ? `never run ${listSome(missed)}` : "run every function that it changed"
  }`;
}

/** What git's own checkout would not restore of a file. `entry` is the file as git holds it, before the change. */
export interface Original {
  entry: string;
  /** Its bytes on the disk. */
  raw?: string;
  permissions?: number;
  staged?: string;
}

/** The agent's change in one iteration: two trees that differ by that alone. Paths start at the repository's root. */
export interface Span {
  iteration: number;
  from: string;
  to: string;
  /** Where HEAD was before and after the iteration, and on which branch it began. */
  base?: string;
  head?: string;
  branch?: string;
  /** The tree of `head` without the agent's commits, where other commits came in too. */
  withoutCommits?: string;
  /** The files that are the agent's on evidence. The rest of the change is only probably the agent's. */
  onEvidence?: "all" | string[];
  /** The first of the files that also changed, and are not in the span: they are unclear, or in no checkpoint. */
  left?: string[];
  originals?: Record<string, Original>;
  /** It ends at the start after a crash, and ralph cannot tell the user's own work in it from the agent's. */
  afterCrash?: boolean;
}

export const isOnEvidence = ({ onEvidence = [] }: Span, path: string): boolean =>
  onEvidence === "all" || onEvidence.includes(path);

/** A box that ralph did not see ticked has no grounds. */
export function proofOf(grounds: Grounds | undefined, checkPasses: boolean): Proof {
  if (!grounds) return "claimed";
  if (grounds.proved) return "proved";
  if (grounds.approved) return "reviewed";
  if (grounds.unchanged) return "unchanged";
  return grounds.checked || checkPasses ? "checked" : "claimed";
}

/** How the task's check stands. It is `unknown` until it has been run. */
export type CheckState = "passes" | "fails" | "none" | "unknown";

const WHY_CLAIMED = { fails: CHECK_FAILS, none: "there is no check", unknown: "no check has passed with it" };

/** Why a tick has its label, and no other. */
export function reasonForProof(grounds: Grounds, check: CheckState): string | undefined {
  const proof = proofOf(grounds, check === "passes");
  if (proof === "reviewed") return "a fresh agent read its change, and approved it";
  if (proof === "claimed" && check !== "passes") return WHY_CLAIMED[check];
  return grounds.notProved === CHECK_FAILS ? "the check failed when it was ticked" : evidenceOf(grounds);
}

export const PROOF_WORDS: Record<Proof, string> = {
  proved: "proved",
  reviewed: "reviewed",
  checked: "only checked",
  unchanged: "unchanged",
  claimed: "only claimed",
};

/** Such as "4 proved, 2 only checked". */
export function countProofs(proofs: readonly Proof[]): string {
  const alike = Map.groupBy(proofs, (proof) => proof);
  return PROOFS.flatMap((proof) => alike.has(proof) ? `${alike.get(proof)!.length} ${PROOF_WORDS[proof]}` : []).join(
    ", ",
  );
}
