// What a report says, whichever form it is shown in.
import { UNNOTICED } from "../../core/checks/failing_code.ts";
import { gistOf } from "../../core/checks/failure_lines.ts";
import { describeSetupChange } from "../../core/checks/git_setup.ts";
import { sandboxDoubt } from "../../core/checks/refused_write.ts";
import { countProofs, PROOF_WORDS, type Untested } from "../../core/loop/proof.ts";
import type { TakenOut } from "../../core/record/box_event.ts";
import { describeThings } from "../../core/record/kept.ts";
import type { LaunchRecord } from "../../core/record/launches.ts";
import { describeLeftOut, describeUsersCommitted } from "../../core/record/left_out.ts";
import { agentWords, checkVerdict, jobWord } from "../../core/record/log_line.ts";
import type { Report } from "../../core/record/report.ts";
import type { ReportBox } from "../../core/record/report_boxes.ts";
import type { FileRestore } from "../../core/record/restore_commands.ts";
import { formatDuration } from "../../core/text/duration.ts";
import { formatCost, formatCount, listSome, plural } from "../../core/text/format.ts";
import { oneLine, shellQuote } from "../../core/text/plain_text.ts";
import { TASK_FILE } from "../../store/paths.ts";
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

export const proofWords = ({ proof }: ReportBox): string => proof ? PROOF_WORDS[proof] : "";

/** What the box has taken over all runs. */
export function effort(box: ReportBox, estimated = false): string {
  const { attempts, seconds = 0, cost_usd, status } = box;
  if (!attempts) return credit(box) || (status === "completed" ? "ticked before" : "");
  const commits = commitsOf(box).map((commit) => commit.slice(0, 7));
  return [
    plural(attempts, "attempt"),
    formatDuration(seconds * 1000),
    typeof cost_usd === "number" && formatCost(cost_usd, estimated),
    commits.length > 0
      ? `${commits.length > 1 ? "commits" : "commit"} ${listSome(commits, 3).replaceAll(",", "")}`
      : "not committed",
  ].filter(Boolean).join(", ");
}

function checkFact({ check, verified, status, baseline, flaky_check, check_runs_copy }: Report): string {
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
    status === "completed" && check.passed && !verified && `${whyUnverified}, so that verifies nothing`,
    flaky_check && "it is flaky",
  ].filter(Boolean).join("; ");
}

function costFact({ cost_usd, cost_estimated, tokens, unpriced_launches, agents }: Report): string {
  if (agents.length === 0 && cost_usd === null) return "none, as no agent was started";
  const cost = formatCost(cost_usd, cost_estimated) + (tokens === null ? "" : ` for ${formatCount(tokens)} tokens`);
  if (cost_usd === null || !unpriced_launches) return cost;
  return `at least ${cost}; ${plural(unpriced_launches, "launch", "launches")} reported none`;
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
      ["Cost", formatCost(task.cost_usd, task.cost_estimated)],
      ["Last run", `${work}; cost ${costFact(report)}`],
    ]
    : undefined;
  return [
    ...tasks.total > 0 ? [["Boxes", `${tasks.done} of ${tasks.total} ticked${proofs && `: ${proofs}`}`] as Row] : [],
    ...report.branch ? [["Branch", oneLine(report.branch)] as Row] : [],
    ["Check", checkFact(report)],
    ...report.sandbox === null ? [["Sandbox", "none, so the agent could write wherever you can"] as Row] : [],
    ...report.sandbox_suspected && report.check
      ? [["Sandbox", oneLine(sandboxDoubt(report.check.command), 1000)] as Row]
      : [],
    ...whole ?? [["Work", work], ["Cost", costFact(report)]],
    ...spendingRows(report),
  ];
}

const FILES_RESTORED_ALONE = 10;

export function needsYou({ parked = [], questions = [], yours = [], taken_out = [], task_file }: Report): Item[] {
  const task = !task_file || task_file === TASK_FILE ? "" : ` --task ${shellQuote(task_file)}`;
  return [
    ...questions.map(({ id, text }, index) => ({
      text: `${id} ${index < parked.length ? "is parked" : "asks"}: ${text}`,
      command: `ralph answer ${shellQuote(id)} "..."`,
    })),
    ...yours.filter(({ id }) => !questions.some((question) => question.id === id)).map(({ id, text }) => ({
      text: `${id} is yours: ${text}`,
      command: `ralph task complete ${shellQuote(id)}${task}`,
    })),
    ...takenOut(taken_out),
  ];
}

export const takenOut = (works: TakenOut[]): Item[] =>
  works.flatMap(({ id, reason, files, command, restore }) => {
    const text = reason === "parked"
      ? `The uncommitted work on ${id} is set aside until it is tried again: ${listSome(files, 10)}. To restore:`
      : `The work on ${id} broke the check, so ${listSome(files, 10)} went back. To restore:`;
    return [{ text, command }, ...eachFile(restore)];
  });

/** The last one shown stands for those that are not. */
export function eachFile(restore: FileRestore[]): Item[] {
  if (restore.length < 2) return [];
  const shown = restore.slice(0, FILES_RESTORED_ALONE);
  const more = restore.length > shown.length ? ", and likewise any other" : "";
  return shown.map(({ path, command }, index) => ({
    text: `Only ${path}${index === shown.length - 1 ? more : ""}:`,
    command,
  }));
}

export const keptCopies = ({ kept = [] }: Report): Item[] =>
  kept.map((copy) => ({
    text: `A run changed or removed your ${describeThings(copy)}. To restore:`,
    command: copy.command,
  }));

/** What the guards hold against the work, each kind under its name. */
export function warnings({ dropped, weakened, accepted = [], jobs }: Report): [string, string[]][] {
  const unfinished = jobs.filter(({ state }) => state !== "done" && state !== "skipped").map((
    { id, title, state, branch, detail },
  ) => `${id} (${title}) ${jobWord(state)}${detail ? `: ${detail}` : ""}${branch ? ` [branch ${branch}]` : ""}`);
  const lists = { Dropped: dropped, Weakened: weakened, Accepted: accepted, Jobs: unfinished };
  return Object.entries(lists).filter(([, items]) => items.length > 0);
}

export const remarks = ({ boxes, test_changes = [], no_verify = [] }: Report): string[] => [
  ...no_verify.length > 0
    ? [`git's hooks were skipped with --no-verify, in iteration ${listSome(no_verify.map(String), 10)}`]
    : [],
  ...test_changes,
  ...boxes.flatMap(({ id, remarks = [] }) => remarks.map((remark) => `${id}: ${remark}`)),
];

export const untestedLines = (untested: Untested[] = []): string[] =>
  untested.map(({ file, line, name }) => `${name} (${file}:${line})`);

export const untestedCode = ({ boxes }: Report): string[] =>
  boxes.flatMap(({ id, untested }) =>
    untested?.length ? `${id}: no test runs ${listSome(untestedLines(untested), 8)}` : []
  );

function unwatchedCode({ boxes }: Report): string[] {
  const alike = Map.groupBy(boxes.filter((box) => box.untested_unknown), (box) => box.untested_unknown);
  return [...alike].map(([why, own]) =>
    `It is not known what no test runs of ${listSome(own.flatMap(({ id }) => id ?? []), 12)}, since ${why}`
  );
}

/** Nobody expects a test of a manual, a setting or a new layout. */
const needsTests = ({ kind }: ReportBox): boolean => !kind || kind === "code" || kind === "tests";

export const reviewAdvice = ({ boxes, reviews }: Report): string[] =>
  !reviews && boxes.some((box) => box.proof === "checked" && needsTests(box))
    ? ["With --review, a fresh agent would read the boxes that are only checked."]
    : [];

/** How things stand, which is no longer how the last run ended once the user has reopened a box. */
export function asItStands(report: Report): Report {
  const { status, tasks: { open, done, total } } = report;
  if (status !== "completed" || open === 0) return report;
  const last_line = `Reopened since the last run: ${plural(open, "box", "boxes")}. ${done} of ${total} done.`;
  return { ...report, last_line, exit_code: null, next_step: "`ralph resume` has them done again." };
}

export function lookAt(report: Report): string[] {
  const doubtful = report.boxes.filter((box) => box.attempts && box.proof && box.proof !== "proved" && needsTests(box));
  const alike = Map.groupBy(doubtful, (box) => `${proofWords(box)}${box.evidence ? `: ${box.evidence}` : ""}`);
  return [
    ...warnings(report).flatMap(([name, items]) => items.map((item) => `${name}: ${item}`)),
    ...remarks(report),
    ...untestedCode(report),
    ...unwatchedCode(report),
    ...[...alike].map(([why, boxes]) =>
      `${listSome(boxes.map(({ id }) => id!), 12)} ${boxes.length > 1 ? "are" : "is"} ${why}`
    ),
    ...reviewAdvice(report),
  ];
}

/** The user's own files are no matter for a pull request. */
export function localRows(report: Report): Row[] {
  const { put_back = [], not_kept = [], left_out = [], push_held, git_changed, checkpoints } = report;
  const { unclear = [], left_in_place = [], yours_committed = [], changed_in_checkout = [] } = report;
  const left = left_in_place.map(({ id, files }) => `${listSome(files, 10)}, uncommitted and probably from ${id}`);
  const { lock_files = [], branch } = report;
  const installs = [...new Set(lock_files.map(({ command }) => `\`${command}\``))].join(" and ");
  const rows = {
    Checkout: changed_in_checkout.length > 0 && `a job changed your ${listSome(changed_in_checkout)}`,
    Install: installs &&
      `${listSome(lock_files.map(({ path }) => path))} changed, so run ${installs}${branch ? " after the merge" : ""}`,
    "Put back": [...new Set(put_back.map((swept) => `your ${describeThings(swept)}`))].join("; "),
    "No copy": listSome(not_kept.map(({ path, reason }) => `${path} (${reason})`)),
    "Unclear": unclear.length > 0 && `${listSome(unclear, 10)} changed while an agent worked, and may be yours`,
    "Left in": left.join("; "),
    "Committed": yours_committed.map(describeUsersCommitted).join("; "),
    "Disk": checkpoints &&
      `checkpoints take ${formatCount(checkpoints.bytes / 2 ** 20)} MB. Once the task is done, and you need neither ` +
        `undo nor the boxes' diffs, free that with: ${checkpoints.command}`,
    "Left out": left_out.length > 0 && `ralph did not commit ${describeLeftOut(left_out)}`,
    "Not pushed": push_held && `${push_held.reason}. To push all the same: ${push_held.command}`,
    "Git": git_changed &&
      `${describeSetupChange(git_changed)} changed while an agent worked. Look before you run git here.`,
  };
  return Object.entries(rows).flatMap(([name, text]) => text ? [[name, oneLine(text, 1000)]] : []);
}

/** One launch at a box, as its heading and then its lines. */
export function tellLaunch(
  { kind, iteration, model, ms, cost, commits, outcomes, summary }: LaunchRecord,
): [string, string[]] {
  const facts = [
    model && oneLine(model),
    formatDuration(ms),
    cost !== null && formatCost(cost),
    ...commits.map((commit) => commit.slice(0, 7)),
  ];
  const name = kind === "review" ? "Review" : `Iteration ${iteration}`;
  return [`${name}: ${facts.filter(Boolean).join(", ")}`, [summary ?? [], outcomes.map((text) => `→ ${text}`)].flat()];
}
