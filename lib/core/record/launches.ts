import type { Span } from "../loop/proof.ts";
import type { Box } from "../tasks/box.ts";
import type { JournalEntry } from "./run_event.ts";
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
  commits: string[];
  files: string[];
  span?: Span;
  summary?: string;
  skippedHooks?: boolean;
  /** What came of it, where that was not a tick that stood. */
  outcomes: string[];
}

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
  return launches;
}
