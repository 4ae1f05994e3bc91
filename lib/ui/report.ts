import type { Question } from "../core/loop/box_record.ts";
import { describeThings } from "../core/record/kept.ts";
import { describeLeftOut } from "../core/record/left_out.ts";
import { checkVerdict } from "../core/record/log_line.ts";
import type { Report, ReportBox } from "../core/record/report.ts";
import { formatDuration } from "../core/text/duration.ts";
import { formatCost, formatCount, listSome, plural } from "../core/text/format.ts";
import { oneLine, plainText } from "../core/text/plain_text.ts";
import { type Colors, colors, hanging, table } from "./terminal.ts";

const BOXES_IN_SUMMARY = 12;

function credit({ iteration, commit, status }: ReportBox): string {
  if (iteration === null) return status === "completed" ? "not ticked in this run" : "";
  return `iteration ${iteration}, ${commit ? `commit ${commit.slice(0, 7)}` : "not committed"}`;
}

function checkFact({ check, verified, status }: Report): string {
  if (!check) return status === "completed" ? "none, so the work is only claimed" : "not run";
  const verdict = checkVerdict({ passed: check.passed, exitCode: check.exit_code });
  return `\`${oneLine(check.command)}\` ${verdict}${verified ? ", run by ralph" : " when last run"}`;
}

function costFact({ cost_usd, cost_estimated, tokens, unpriced_launches, agents }: Report): string {
  if (agents.length === 0 && cost_usd === null) return "none, as no agent was started";
  const cost = formatCost(cost_usd, cost_estimated) + (tokens === null ? "" : ` for ${formatCount(tokens)} tokens`);
  if (cost_usd === null || !unpriced_launches) return cost;
  return `at least ${cost}; ${plural(unpriced_launches, "launch", "launches")} reported none`;
}

function facts(report: Report): [string, string][] {
  const { tasks, iterations, rotations, rejected_claims, seconds, agents } = report;
  const work = [
    plural(iterations, "iteration"),
    rotations > 0 && plural(rotations, "rotation"),
    rejected_claims > 0 && plural(rejected_claims, "rejected claim"),
  ];
  const by = agents.length > 0 ? `, by ${oneLine(agents.join(" and "))}` : "";
  const rows: [string, string][] = [
    ["Check", checkFact(report)],
    ["Work", `${work.filter(Boolean).join(", ")} in ${formatDuration(seconds * 1000)}${by}`],
    ["Cost", costFact(report)],
  ];
  return tasks.total > 0 ? [["Boxes", `${tasks.done} of ${tasks.total} ticked`], ...rows] : rows;
}

function needsYou({ parked = [], questions = [], yours = [] }: Report): [string, string[]][] {
  const lines = (items: Question[]): string[] => items.map(({ id, text }) => `${id}: ${text}`);
  return [
    ["Parked", lines(questions.slice(0, parked.length))],
    ["Questions", lines(questions.slice(parked.length))],
    ["Yours", lines(yours)],
  ];
}

function warnings(report: Report): [string, string[]][] {
  const { dropped, weakened, test_changes = [], accepted = [], jobs } = report;
  const unfinished = jobs.filter(({ state }) => state !== "done").map(({ id, title, state, branch, detail }) =>
    `${id} (${title}) ${state}${detail ? `: ${detail}` : ""}${branch ? ` [branch ${branch}]` : ""}`
  );
  const lists: [string, string[]][] = [...needsYou(report), ["Dropped", dropped], ["Weakened", weakened], [
    "Look at",
    test_changes,
  ], [
    "Accepted",
    accepted,
  ], [
    "Jobs",
    unfinished,
  ]];
  return lists.filter(([, items]) => items.length > 0).map((
    [name, items],
  ) => [name, items.map((item) => oneLine(item, 500))]);
}

/** Only the terminal gets these rows: the user's own files are no matter for a pull request. */
function localRows({ put_back = [], not_kept = [], left_out = [], push_held }: Report): [string, string][] {
  const rows = {
    "Put back": [...new Set(put_back.map((swept) => `your ${describeThings(swept)}`))].join("; "),
    "No copy": listSome(not_kept.map(({ path, reason }) => `${path} (${reason})`)),
    "Left out": left_out.length > 0 && `ralph did not commit ${describeLeftOut(left_out)}`,
    "Not pushed": push_held && `${push_held.reason}. To push all the same: ${push_held.command}`,
  };
  return Object.entries(rows).flatMap(([name, text]) => text ? [[name, oneLine(text, 1000)]] : []);
}

/** A command has a line to itself and is never wrapped, so that it can be copied. */
function keptLines({ kept = [] }: Report, { yellow }: Colors): string {
  return kept.map((copy) =>
    `  ${yellow(hanging(oneLine(`The run changed or removed your ${describeThings(copy)}. To restore:`, 1000), 2))}\n` +
    `    ${oneLine(copy.command, Infinity)}`
  ).join("\n");
}

function boxLines(boxes: ReportBox[], { green, dim }: Colors): string[] {
  const marks = { completed: green("[x]"), pending: "[ ]", skipped: dim("[-]") };
  return boxes.map((box) => {
    const description = oneLine(box.description, 100);
    const whole = hanging(`${description}  ${credit(box)}`.trimEnd(), 6);
    const end = hanging(description, 6).length;
    return `  ${marks[box.status]} ${whole.slice(0, end)}${whole.length > end ? dim(whole.slice(end)) : ""}`;
  });
}

/** The report for a terminal. Its last line is the verdict. A summary leaves out old ticks and cuts a long list. */
export function renderReport(report: Report, length: "summary" | "full", paint = colors()): string {
  const news = report.boxes.filter(({ status, iteration }) => status === "pending" || iteration !== null);
  const shown = length === "full" ? report.boxes : news.slice(0, BOXES_IN_SUMMARY);
  const more = news.length > shown.length
    ? [`  and ${formatCount(news.length - shown.length)} more: see \`ralph report\``]
    : [];
  const rows = [
    ...facts(report),
    ...localRows(report).map(([name, text]) => [name, paint.yellow(text)] as const),
    ...warnings(report).map(([name, items]) => [name, paint.yellow(items.join("\n"))] as const),
    ...report.next_step ? [["Next", plainText(report.next_step)] as const] : [],
  ];
  const tint = report.exit_code === 0 ? paint.green : report.exit_code === null ? paint.yellow : paint.red;
  return [
    length === "full" && paint.bold(`${oneLine(report.title)}, run ${report.run_id}`),
    [...boxLines(shown, paint), ...more].join("\n"),
    table(rows, paint),
    keptLines(report, paint),
    paint.bold(tint(hanging(plainText(report.last_line), 0))),
  ].filter(Boolean).join("\n\n");
}

/** GitHub refuses a body over 65,536 characters. */
const BOXES_IN_MARKDOWN = 200;

/** The report as the body of a pull request. */
export function renderMarkdown(report: Report): string {
  const marks = { completed: "x", pending: " ", skipped: "-" };
  const boxes = report.boxes.slice(0, BOXES_IN_MARKDOWN).map((box) =>
    `- [${marks[box.status]}] ${oneLine(box.description)}${credit(box) && ` (${credit(box)})`}`
  );
  if (report.boxes.length > boxes.length) boxes.push(`- and ${formatCount(report.boxes.length - boxes.length)} more`);
  const unfit = (report.left_out ?? []).filter(({ reason }) => reason === "secret" || reason === "huge");
  const sections = [
    `**${oneLine(report.last_line, 1000)}**`,
    boxes.join("\n"),
    facts(report).map(([name, value]) => `- **${name}:** ${value}`).join("\n"),
    unfit.length > 0 && `Not committed: ${oneLine(describeLeftOut(unfit), 1000)}.`,
    ...warnings(report).map(([name, items]) => `### ${name}\n\n${items.map((item) => `- ${item}`).join("\n")}`),
  ];
  return `${sections.filter(Boolean).join("\n\n")}\n`;
}
