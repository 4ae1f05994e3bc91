import { type FileChange, hasInlineTests, withHalfTakenBack } from "../checks/file_change.ts";
import { withoutOtherTests } from "../checks/own_tests.ts";
import { CHECK_FAILS } from "../loop/proof.ts";
import type { SourceFunction } from "../syntax/functions.ts";
import { MINUTE, SECOND } from "../text/duration.ts";
import { listSome } from "../text/format.ts";
import type { Trial, TrialFile, TrialResult, TrialRunner } from "./candidate.ts";

export const FAILS_IN_COPY = "the check fails in a copy of the project";
export const REFUSES_MARKS = "the tests fail with the lines that ralph adds to see what they run. " +
  "If the check also lints, name the part that runs tests in prove_command";

/** A quick check's time varies by more than three times on a busy machine. */
const SHORTEST_LIMIT = 10 * SECOND;

/** Why something could not be shown, with the output of the trial that says so. */
export interface Obstacle {
  reason: string;
  output?: string;
}

export const isObstacle = (found: object): found is Obstacle => "reason" in found;

/** Where the check is not run in place, the copy alone tells whether it passes. */
export async function whyNoTrial(run: TrialRunner): Promise<string | undefined> {
  if (run.whyNoTrials) return run.whyNoTrials;
  return (await run.check())?.passed === false ? CHECK_FAILS : undefined;
}

type Undoing = Required<Pick<Trial, "takeBack" | "files">>;

/** Takes files back whole, but for Rust's sources, of which it takes back one half. */
export function takingBack(files: readonly FileChange[], half: "code" | "tests"): Undoing {
  const inline = files.filter(hasInlineTests);
  return {
    takeBack: files.filter((file) => !inline.includes(file)).map(({ path }) => path),
    files: inline.map((file) => ({ path: file.path, text: withHalfTakenBack(file, half) })),
  };
}

/** The check on all the files as they are. A failure in the copy means nothing unless this passes. */
export const WHOLE_CHECK: Trial = { what: "the check in a copy", isWholeCheck: true, mustPass: true };

export const checkWithout = (takeBack: string[]): Trial => (
  { what: `the check without ${listSome(takeBack)}`, isWholeCheck: true, takeBack }
);

/**
 * Whether the whole check passes with some files as they were. Returns undefined where the copy cannot tell, and where a
 * command that could not even start `isReplaced`.
 */
export async function passWhenPutBack(
  run: TrialRunner,
  undoing: Partial<Undoing>,
  isReplaced = false,
): Promise<boolean | undefined> {
  const old = await run.trial({ what: "the tests as they were", isWholeCheck: true, ...undoing });
  if (typeof old === "string" || old.timedOut || (isReplaced && old.cannotStart)) return undefined;
  if (old.passed) return true;
  const now = await run.trial(WHOLE_CHECK);
  return typeof now !== "string" && now.passed ? false : undefined;
}

export interface Located {
  path: string;
  source: SourceFunction;
}

/** A function's place in `functions` numbers its mark. Go replays a passing run of the same text, so each trial has its own `prefix`. */
export function marking(
  functions: readonly Located[],
  textOf: (path: string) => string,
  prefix: string,
  empties = false,
): TrialFile[] {
  const probes = functions.flatMap(({ path, source: { entry } }, at) =>
    entry ? { path, probe: { entry, mark: `${prefix}${at}`, empties } } : []
  );
  return [...Map.groupBy(probes, ({ path }) => path)]
    .map(([path, own]) => ({ path, text: textOf(path), probes: own.map(({ probe }) => probe) }));
}

/** The trial with all of the code. `ran` are those of the watched functions that its tests called. */
export interface Green {
  ran: Located[];
  ms: number;
  /** What keeps other boxes' tests from running. */
  narrowing: TrialFile[];
}

/** The trials of one change. All run the same tests, its own if those pass alone, and they share one allowance of time. */
export class OwnTrials {
  private greenTrial?: Promise<Green | Obstacle>;
  private spent = 0;

  constructor(
    private readonly files: readonly FileChange[],
    private readonly watched: readonly Located[],
    private readonly run: TrialRunner,
  ) {}

  green(): Promise<Green | Obstacle> {
    this.greenTrial ??= this.findGreen();
    return this.greenTrial;
  }

  /** A run of the green trial's tests on other code. One that does not finish is an obstacle. */
  async attempt(trial: Trial): Promise<TrialResult | Obstacle> {
    const green = await this.green();
    if (isObstacle(green)) return green;
    const files = [...green.narrowing, ...trial.files ?? []];
    return await this.within(Math.max(3 * green.ms, SHORTEST_LIMIT), { ...trial, files }, green.ms);
  }

  private async findGreen(): Promise<Green | Obstacle> {
    const { files, watched, run } = this;
    const own = withoutOtherTests(files, await run.paths(), run.read);
    const textOf = (path: string): string => files.find((file) => file.path === path)?.after ?? "";
    let failure: Obstacle = { reason: FAILS_IN_COPY };
    for (const narrowing of own.length > 0 ? [own, []] : [[]]) {
      const prefix = narrowing.length > 0 ? "own" : "all";
      const what = narrowing.length > 0 ? "its own tests, with its code" : "all the tests, with its code";
      const edits = [...narrowing, ...marking(watched, textOf, prefix)];
      const result = await this.within(Infinity, { what, files: edits, mustPass: edits.length === 0 });
      if (isObstacle(result)) return result;
      const ran = watched.filter((_, at) => result.marks.has(`${prefix}${at}`));
      if (result.passed) return { ran, ms: result.ms, narrowing };
      failure = { reason: FAILS_IN_COPY, output: result.output };
    }
    if (watched.length === 0) return failure;
    const unmarked = await this.within(Infinity, { what: "all the tests, without ralph's lines", mustPass: true });
    return !isObstacle(unmarked) && unmarked.passed ? { ...failure, reason: REFUSES_MARKS } : failure;
  }

  /** Where the check is not run in place, the green trial's time stands in for the check's. */
  private async within(limit: number, trial: Trial, greenMs = Infinity): Promise<TrialResult | Obstacle> {
    const checkMs = (await this.run.check())?.ms ?? greenMs;
    const left = Math.max(4 * checkMs, MINUTE) - this.spent;
    if (left <= 0) return { reason: "its trials have used up their time" };
    const result = await this.run.trial({ ...trial, timeLimit: Math.min(limit, left) });
    if (typeof result === "string") return { reason: result };
    this.spent += result.ms;
    const reason = `the trial of ${trial.what} did not finish${result.timedOut ? " in time" : ""}`;
    return result.exitCode === null ? { reason, output: result.output } : result;
  }
}
