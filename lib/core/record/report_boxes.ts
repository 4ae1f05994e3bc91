import type { Kind } from "../checks/kinds.ts";
import { type CheckState, type Proof, proofOf, reasonForProof, type Untested, WEAKENED } from "../loop/proof.ts";
import { type Box, boxId, type BoxKey, type BoxStatus, isTicked, stableId } from "../tasks/box.ts";
import { plural } from "../text/format.ts";
import type { BoxStory } from "./box_stories.ts";
import { countUnpriced } from "./launches.ts";
import { type ReportAttempt, reportAttempts } from "./report_models.ts";
import type { EntryOf } from "./run_event.ts";
import { addCost } from "./update_status.ts";

const FILES_NAMED = 200;
const NOT_WATCHED = "the run has not come to its end";

/** What a report of release 0.1.0 lacks: the box over all runs of its task. */
interface OverTheTask {
  id: string;
  /** The id for commands, which outlasts edits to the plan. */
  stable_id: string;
  line: number;
  /** How many boxes it is nested in. */
  depth: number;
  /** Null while it is not ticked. */
  proof: Proof | null;
  /** Why it has that label. */
  evidence: string | null;
  /** The end of what the trial printed that kept it from being proved. */
  trial_output: string | null;
  /** Null for a box that changed nothing, or that an earlier release judged. */
  kind: Kind | null;
  /** Of code, tests aside. Null for any other kind. */
  lines_changed: number | null;
  weakened_tests: boolean;
  /** The functions that it added or changed and that no test runs, and why that list may lack some. */
  untested: Untested[];
  untested_unknown: string | null;
  remarks: string[];
  commits: string[];
  files: string[];
  attempts: number;
  attempted_by: ReportAttempt[];
  seconds: number;
  cost_usd: number | null;
  /** Its launches that have not told all that they cost. With any, its cost is a lower bound. */
  unpriced_launches: number;
  summary: string | null;
}

export interface ReportBox extends Partial<OverTheTask> {
  description: string;
  status: BoxStatus;
  /** Null for a box that this run did not tick. */
  iteration: number | null;
  commit: string | null;
}

type Credit = Pick<ReportBox, "iteration" | "commit">;

const NO_CREDIT: Credit = { iteration: null, commit: null };

/** The iteration and the commit of each box's latest tick. */
const creditsOf = (ticks: EntryOf<"ticked">[]): Map<BoxKey, Credit> =>
  new Map(ticks.flatMap(({ iteration, boxes }) => boxes.map(({ key, commit = null }) => [key, { iteration, commit }])));

/** A launch for several boxes is shared out equally, so that the boxes add up to the task. */
function overTheTask(box: Box, story: BoxStory, check: CheckState): OverTheTask {
  const { launches, rejections, grounds } = story;
  const work = launches.filter(({ kind }) => kind === "work");
  const rejected = rejections.length > 0
    ? [`it was rejected ${plural(rejections.length, "time")}; last, ${rejections.at(-1)}`]
    : [];
  return {
    id: boxId(box),
    stable_id: stableId(box),
    line: box.line,
    depth: box.depth,
    proof: isTicked(box) ? proofOf(grounds, check === "passes") : null,
    evidence: (grounds && reasonForProof(grounds, check)) ?? null,
    trial_output: grounds?.trialOutput ?? null,
    kind: grounds?.kind ?? null,
    lines_changed: grounds?.linesChanged ?? null,
    weakened_tests: grounds?.notProved === WEAKENED || Boolean(grounds?.permitted?.length),
    untested: grounds?.coverage?.untested ?? [],
    untested_unknown: grounds?.kind === "code" && !grounds.coverage ? NOT_WATCHED : grounds?.coverage?.unknown ?? null,
    remarks: [...story.isUndone ? ["you have undone it"] : [], ...rejected, ...grounds?.remarks ?? []],
    commits: [...new Set(work.flatMap(({ commits }) => commits))],
    files: story.files.slice(0, FILES_NAMED),
    attempts: work.filter(({ counted }) => counted).length,
    attempted_by: reportAttempts(launches),
    seconds: Math.round(launches.reduce((sum, { ms, boxes }) => sum + ms / boxes.length, 0) / 100) / 10,
    cost_usd: launches.reduce<number | null>(
      (sum, { cost, boxes }) => addCost(sum, cost === null ? undefined : cost / boxes.length),
      null,
    ),
    unpriced_launches: countUnpriced(launches),
    summary: work.findLast(({ summary }) => summary)?.summary ?? null,
  };
}

export function reportBoxes(
  boxes: readonly Box[],
  ticks: EntryOf<"ticked">[],
  storyOf: (box: Box) => BoxStory,
  check: CheckState,
): ReportBox[] {
  const credits = creditsOf(ticks);
  return boxes.map((box) => ({
    description: box.description,
    status: box.status,
    ...(isTicked(box) && credits.get(box.key)) || NO_CREDIT,
    ...overTheTask(box, storyOf(box), check),
  }));
}
