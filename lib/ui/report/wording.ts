// What a report says, whichever form it is shown in.
import { UNNOTICED } from "../../core/checks/failing_code.ts";
import { gistOf } from "../../core/checks/failure_lines.ts";
import { sandboxDoubt } from "../../core/checks/refused_write.ts";
import { WHOLE_TASK } from "../../core/loop/box_state.ts";
import { countProofs, PROOF_WORDS, type Untested } from "../../core/loop/proof.ts";
import { formatSpent } from "../../core/record/cost.ts";
import type { LaunchRecord } from "../../core/record/launches.ts";
import { agentWords, checkVerdict } from "../../core/record/log_line.ts";
import type { Report } from "../../core/record/report.ts";
import type { ReportBox } from "../../core/record/report_boxes.ts";
import type { TaskTotals } from "../../core/record/task_report.ts";
import { quoteTitle } from "../../core/tasks/box.ts";
import { formatDuration } from "../../core/text/duration.ts";
import { formatCost, formatCount, listSome, plural } from "../../core/text/format.ts";
import { oneLine, shellQuote } from "../../core/text/plain_text.ts";
import { spendingRows } from "./spending.ts";

export type Row = [name: string, text: string];

/** `command` is what the user can type for it. */
export interface Item {
  text: string;
  command?: string;
}

const commitsOf = ({ commits = [], commit }: ReportBox): string[] => commits.length > 0 || !commit ? commits : [commit];

/** Which of the last run's iterations ticked it. */
export function credit({ iteration, commit }: ReportBox): string {
  return iteration === null
    ? ""
    : `iteration ${iteration}, ${commit ? `commit ${commit.slice(0, 7)}` : "not committed"}`;
}

/** No agent has worked on the box, so nobody has claimed anything. */
export const isTickedByHand = ({ proof, attempts }: ReportBox): boolean => proof === "claimed" && !attempts;

export const proofWords = (box: ReportBox): string => box.proof && !isTickedByHand(box) ? PROOF_WORDS[box.proof] : "";

/** What the box has taken over all runs. */
export function effort(box: ReportBox, estimated = false): string {
  const { attempts, seconds = 0, cost_usd, status } = box;
  if (!attempts) return credit(box) || (status === "completed" ? "ticked by hand, or before ralph began" : "");
  const commits = commitsOf(box).map((commit) => commit.slice(0, 7));
  return [
    plural(attempts, "attempt"),
    formatDuration(seconds * 1000),
    typeof cost_usd === "number" && `${box.unpriced_launches ? "at least " : ""}${formatCost(cost_usd, estimated)}`,
    commits.length > 0
      ? `${commits.length > 1 ? "commits" : "commit"} ${listSome(commits, 3).replaceAll(",", "")}`
      : "not committed",
  ].filter(Boolean).join(", ");
}

function checkFact({ check, verified, status, since_run, baseline, flaky_check, check_runs_copy }: Report): string {
  if (!check) return status === "completed" ? "none, so the work is only claimed" : "not run";
  const verdict = checkVerdict({ passed: check.passed, exitCode: check.exit_code, without: check.without });
  const before = baseline && (baseline.cannot_start ? "could not start" : baseline.passed ? "passed" : "failed");
  const whyUnverified = (check.without && "it fails with those") || (check_runs_copy === false && UNNOTICED) ||
    "nothing changed";
  const cause = !check.passed && gistOf(check.output);
  return [
    `\`${oneLine(check.command)}\` ${verdict}${verified ? ", run by ralph" : " when last run"}${
      cause ? `: ${cause}` : ""
    }`,
    before && `it ${before} before this run`,
    status === "completed" && check.passed && !verified && !since_run && `${whyUnverified}, so that verifies nothing`,
    flaky_check && "it is flaky",
  ].filter(Boolean).join("; ");
}

function costFact({ cost_usd, cost_estimated, tokens, unpriced_launches, agents }: Report): string {
  if (agents.length === 0 && cost_usd === null) return "none, as no agent was started";
  const cost = formatCost(cost_usd, cost_estimated) + (tokens === null ? "" : ` for ${formatCount(tokens)} tokens`);
  if (cost_usd === null || !unpriced_launches) return cost;
  return `at least ${cost}; ${plural(unpriced_launches, "launch", "launches")} did not report all of it`;
}

/** A launch that was killed may have spent more than it had told of. */
export function taskCost({ cost_usd, cost_estimated, unpriced_launches, kills }: TaskTotals): string {
  return formatSpent({ cost_usd, cost_estimated, cost_incomplete: Boolean(unpriced_launches || kills) });
}

/** `scope` is whether the task's earlier runs count too. */
export function facts(report: Report, scope: "run" | "task"): Row[] {
  const { tasks, task, boxes, iterations, rotations, rejected_claims, seconds, agents } = report;
  const counts = [
    plural(iterations, "iteration"),
    rotations > 0 && plural(rotations, "rotation"),
    rejected_claims > 0 && plural(rejected_claims, "rejected claim"),
  ];
  const by = agents.length > 0 ? `, by ${oneLine(agents.map(agentWords).join(" and "))}` : "";
  const work = `${counts.filter(Boolean).join(", ")} in ${formatDuration(seconds * 1000)}${by}`;
  const proofs = countProofs(boxes.flatMap(({ proof }) => proof ?? []));
  const whole: Row[] | undefined = scope === "task" && task && task.runs > 1
    ? [
      [
        "Work",
        `${plural(task.iterations, "iteration")} in ${formatDuration(task.seconds * 1000)}, over ${task.runs} runs`,
      ],
      ["Cost", taskCost(task)],
      ["Last run", `${work}; cost ${costFact(report)}`],
    ]
    : undefined;
  const ticked: Row[] = tasks.total > 0
    ? [["Boxes", `${tasks.done} of ${tasks.total} ticked${proofs && `: ${proofs}`}`]]
    : [];
  if (report.since_run === "new_plan") return ticked;
  const kills = scope === "task" ? task?.kills : 0;
  return [
    ...ticked,
    ...report.branch ? [["Branch", oneLine(report.branch)] as Row] : [],
    ["Check", checkFact(report)],
    ...report.sandbox === null ? [["Sandbox", "none, so the agent could write wherever you can"] as Row] : [],
    ...report.sandbox_suspected && report.check
      ? [["Sandbox", oneLine(sandboxDoubt(report.check.command), 1000)] as Row]
      : [],
    ...whole ?? [["Work", work], ["Cost", costFact(report)]],
    ...spendingRows(report),
    ...kills ? [["Killed", `ralph was killed ${kills === 1 ? "once" : `${kills} times`}`] as Row] : [],
  ];
}

/** What the guards hold against the work, each kind under its name. */
export function warnings({ dropped, weakened, not_adopted = [], accepted = [] }: Report): [string, string[]][] {
  const settings = not_adopted.map((setting) => `an agent's change to ${setting}`);
  const lists = { Dropped: dropped, Weakened: weakened, "Not adopted": settings, Accepted: accepted };
  return Object.entries(lists).filter(([, items]) => items.length > 0);
}

export const boxById = ({ boxes }: Report, id: string): ReportBox | undefined => boxes.find((box) => box.id === id);

/** The box with this id, as a sentence names it. */
export function titleById(report: Report, id: string): string {
  const box = boxById(report, id);
  return box ? quoteTitle(box) : id === WHOLE_TASK ? "The task" : id;
}

/** A report that release 0.2.0 saved has only the `id`. */
export const commandId = ({ id = "", stable_id = id }: ReportBox): string => shellQuote(stable_id);

export const untestedLines = (untested: Untested[] = []): string[] =>
  untested.map(({ file, line, name }) => `\`${name}\` (${file}:${line})`);

/** One launch at a box, as its heading and then its lines. */
export function tellLaunch(
  { kind, iteration, model, ms, cost, commits, outcomes, summary, isKilled }: LaunchRecord,
): [string, string[]] {
  const time = !isKilled ? formatDuration(ms) : ms > 0 ? `killed after ${formatDuration(ms)}` : "killed";
  const facts = [
    model && oneLine(model),
    time,
    cost !== null && formatCost(cost),
    ...commits.map((commit) => commit.slice(0, 7)),
  ];
  const name = kind === "review" ? "Review" : `Iteration ${iteration}`;
  return [`${name}: ${facts.filter(Boolean).join(", ")}`, [summary ?? [], outcomes.map((text) => `→ ${text}`)].flat()];
}
