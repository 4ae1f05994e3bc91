import type { Span } from "../loop/proof.ts";
import type { Box } from "../tasks/box.ts";
import type { JournalEntry } from "./run_event.ts";
import { addStep, firstOwnChecks, type Step, stepOf } from "./steps.ts";
import { addCost } from "./update_status.ts";

/** One start of an agent, with all that the journal has on it. */
export interface LaunchRecord {
  kind: "work" | "review";
  iteration: number;
  agent: string;
  /** The model that was asked for, or else the one that the agent says it ran. */
  model?: string;
  /** Those that it was given, and those that it ticked. */
  boxes: Box[];
  /** False for one that was tried again. */
  counted: boolean;
  /** With the checks that followed it. */
  ms: number;
  cost: number | null;
  /** It may have spent more than that. */
  isCostIncomplete?: boolean;
  commits: string[];
  files: string[];
  span?: Span;
  summary?: string;
  skippedHooks?: boolean;
  /** What came of it, where that was not a tick that stood. */
  outcomes: string[];
  /** What ralph ran to judge it. */
  steps: Step[];
  /** ralph was killed while it ran. */
  isKilled?: boolean;
  /** Of its job. */
  branch?: string;
}

/** How many of these launches have not told all that they cost. */
export const countUnpriced = (launches: readonly LaunchRecord[]): number =>
  launches.filter(({ cost, isCostIncomplete, isKilled }) => cost === null || isCostIncomplete || isKilled).length;

const ENDINGS: Record<string, string> = {
  rotated: "it ran out of context",
  timeout: "it timed out",
  idle: "it timed out",
  interrupted: "it was interrupted",
};

function add(launch: LaunchRecord, entry: JournalEntry): void {
  switch (entry.type) {
    case "spent":
      launch.cost = addCost(launch.cost, entry.usd);
      launch.isCostIncomplete ||= entry.incomplete;
      return;
    case "iteration_finished": {
      const { counted, ms, span, summary, files = [], ending } = entry;
      Object.assign(launch, { counted, ms, span, summary, files });
      return void (ENDINGS[ending] && launch.outcomes.push(ENDINGS[ending]));
    }
    case "review_finished":
      launch.summary = entry.verdict?.approved ? "Approved." : entry.verdict?.reason ?? "It gave no verdict.";
      return void (launch.ms += entry.ms);
    case "check_finished":
      return void (launch.ms += entry.check.ms);
    case "trial_finished":
      return void (launch.ms += entry.ms);
    case "agent_failed":
      return void launch.outcomes.push(`it failed: ${entry.failure.message}`);
    case "reopened":
      return void (entry.byReview || launch.outcomes.push(entry.text));
    case "skipped_hooks":
      return void (launch.skippedHooks = true);
    case "parked":
      return void launch.outcomes.push(`it was parked: ${entry.text}`);
    case "committed":
      return void launch.commits.push(...entry.commits);
    case "ticked":
      // A job's landing is a commit that no agent has made.
      launch.commits.push(
        ...entry.boxes.flatMap(({ commit }) => launch.commits.includes(commit!) ? [] : commit ?? []).slice(0, 1),
      );
      launch.boxes.push(...entry.boxes.filter(({ key }) => !launch.boxes.some((box) => box.key === key)));
  }
}

const isStart = ({ type }: JournalEntry): boolean => type === "iteration_started" || type === "review_started";

/** A launch has what was run from its start to its verdict, which after a kill is in the next run. */
function addSteps(journal: readonly JournalEntry[], launches: LaunchRecord[]): void {
  const before = firstOwnChecks(journal);
  const areBefore = new Set(before.values());
  const unjudged = new Map<string | undefined, LaunchRecord>();
  let started = 0;
  for (const entry of journal) {
    if (isStart(entry)) unjudged.set(entry.job, launches[started++]);
    if (entry.type === "judged" || entry.type === "parked") unjudged.delete(entry.job);
    if (entry.type === "run_finished") unjudged.clear();
    const step = stepOf(entry);
    const launch = unjudged.get(entry.job);
    if (step && launch && !areBefore.has(entry)) addStep(launch.steps, step);
  }
  for (const [key, entry] of before) {
    const step = stepOf(entry);
    const first = launches.find(({ boxes }) => boxes.some((box) => box.key === key));
    if (step) first?.steps.unshift({ ...step, kind: "trial", what: "its own check, before the work" });
  }
}

function addKillsAndBranches(journal: readonly JournalEntry[], launches: LaunchRecord[]): void {
  const running = new Map<string | undefined, { launch: LaunchRecord; since: number }>();
  const branches = new Map<string | undefined, string | undefined>();
  let started = 0;
  for (const entry of journal) {
    if (entry.type === "job") branches.set(entry.job, entry.branch);
    if (entry.type === "iteration_finished" || entry.type === "review_finished") running.delete(entry.job);
    if (isStart(entry)) {
      const launch = launches[started++];
      launch.branch = branches.get(entry.job);
      running.set(entry.job, { launch, since: entry.at });
    }
    for (const { launch, since } of entry.type === "killed" ? running.values() : []) {
      launch.isKilled = true;
      launch.ms = entry.at - since;
      launch.outcomes.push("ralph was killed while it ran");
    }
    if (entry.type === "killed" || entry.type === "run_finished") running.clear();
  }
}

/** Every launch of a journal. One that was for no box goes to the boxes of the next, or else to those of the last. */
export function launchesOf(journal: readonly JournalEntry[]): LaunchRecord[] {
  const launches: LaunchRecord[] = [];
  const byJob = new Map<string | undefined, LaunchRecord>();
  const byIteration = new Map<number, LaunchRecord>();
  // A reviewer does not say which model it runs, so it gets the one that its agent last chose.
  const defaultModels = new Map<string, string>();
  for (const entry of journal) {
    if (entry.type === "run_started") byJob.clear();
    if (entry.type === "iteration_started" || entry.type === "review_started") {
      const [kind, iteration, boxes] = entry.type === "review_started"
        ? ["review" as const, byJob.get(entry.job)?.iteration ?? 0, entry.boxes]
        : ["work" as const, entry.iteration, entry.given ?? []];
      const launch = {
        kind,
        iteration,
        agent: entry.agent,
        model: entry.model ?? (kind === "review" ? defaultModels.get(entry.agent) : undefined),
        boxes: [...boxes],
        counted: true,
        ms: 0,
        cost: null,
        commits: [],
        files: [],
        outcomes: [],
        steps: [],
      };
      launches.push(launch);
      byJob.set(entry.job, launch);
      if (kind === "work") byIteration.set(iteration, launch);
    }
    // These may come in a later run.
    const launch = entry.type === "ticked" || entry.type === "committed"
      ? byIteration.get(entry.iteration)
      : byJob.get(entry.job);
    if (launch) add(launch, entry);
    if (launch && entry.type === "model" && !launch.model) {
      launch.model = entry.model;
      defaultModels.set(launch.agent, entry.model);
    }
  }
  let boxes = launches.findLast(({ boxes }) => boxes.length > 0)?.boxes ?? [];
  for (const launch of launches.toReversed()) boxes = launch.boxes = launch.boxes.length > 0 ? launch.boxes : boxes;
  addSteps(journal, launches);
  addKillsAndBranches(journal, launches);
  return launches;
}
