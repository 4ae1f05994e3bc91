import type { Question } from "../../core/loop/box_state.ts";
import type { LaunchRecord } from "../../core/record/launches.ts";
import type { Report } from "../../core/record/report.ts";
import type { ReportBox } from "../../core/record/report_boxes.ts";
import { formatCount, listSome } from "../../core/text/format.ts";
import { indent, oneLine, plainText } from "../../core/text/plain_text.ts";
import { type Colors, colors, hanging, table } from "../terminal.ts";
import {
  credit,
  effort,
  facts,
  type Item,
  keptCopies,
  localRows,
  lookAt,
  needsYou,
  proofWords,
  remarks,
  reviewAdvice,
  type Row,
  takenOut,
  tellLaunch,
  untestedCode,
  untestedLines,
  warnings,
} from "./wording.ts";

const BOXES_IN_SUMMARY = 12;

const sections = (...parts: (string | false | undefined)[]): string => parts.filter(Boolean).join("\n\n");

/** A command has a line to itself and is never wrapped, so that it can be copied. */
const itemLines = (items: Item[], { yellow }: Colors): string =>
  items.map(({ text, command }) =>
    `  ${yellow(hanging(oneLine(text, 1000), 2))}${command ? `\n    ${oneLine(command, Infinity)}` : ""}`
  ).join("\n");

function boxLine(box: ReportBox, note: string, { green, dim }: Colors): string {
  const marks = { completed: green("[x]"), pending: "[ ]", skipped: dim("[-]") };
  const description = oneLine(box.description, 100);
  const whole = hanging(`${description}  ${note}`.trimEnd(), 6);
  const end = hanging(description, 6).length;
  return `  ${marks[box.status]} ${whole.slice(0, end)}${whole.length > end ? dim(whole.slice(end)) : ""}`;
}

const joined = (...parts: string[]): string => parts.filter(Boolean).join("; ");

function lastLine({ exit_code, last_line }: Report, paint: Colors): string {
  const tint = exit_code === 0 ? paint.green : exit_code === null ? paint.yellow : paint.red;
  return paint.bold(tint(hanging(plainText(last_line), 0)));
}

const lastLook = ({ last_look }: Report): string => last_look ? `  ${hanging(plainText(last_look), 2)}` : "";

const nextRow = ({ next_step }: Report): Row[] => next_step ? [["Next", plainText(next_step)]] : [];

/** One run, for a terminal. Its last line is the verdict. A summary leaves out old ticks and cuts a long list. */
export function renderReport(report: Report, length: "summary" | "full", paint = colors()): string {
  const { parked = [], questions = [], yours = [], taken_out = [] } = report;
  const news = report.boxes.filter(({ status, iteration }) => status === "pending" || iteration !== null);
  const shown = length === "full" ? report.boxes : news.slice(0, BOXES_IN_SUMMARY);
  const more = news.length > shown.length
    ? [`  and ${formatCount(news.length - shown.length)} more: see \`ralph report\``]
    : [];
  const note = (box: ReportBox): string =>
    joined(credit(box) || (box.status === "completed" ? "not ticked in this run" : ""), proofWords(box));
  const asked = (items: Question[]): string[] => items.map(({ id, text }) => `${id}: ${text}`);
  const lists: [string, string[]][] = [
    ["Parked", asked(questions.slice(0, parked.length))],
    ["Questions", asked(questions.slice(parked.length))],
    ["Yours", asked(yours.filter(({ id }) => !questions.some((question) => question.id === id)))],
    ...warnings(report),
    ["Look at", [...[...remarks(report), ...untestedCode(report)].slice(0, BOXES_IN_SUMMARY), ...reviewAdvice(report)]],
  ];
  const rows: Row[] = [
    ...facts(report, "run"),
    ...localRows(report).map(([name, text]): Row => [name, paint.yellow(text)]),
    ...lists.filter(([, items]) => items.length > 0)
      .map(([name, items]): Row => [name, paint.yellow(items.map((item) => oneLine(item, 500)).join("\n"))]),
    ...nextRow(report),
  ];
  return sections(
    length === "full" && paint.bold(`${oneLine(report.task_title ?? report.title)}, run ${report.run_id}`),
    lastLook(report),
    [...shown.map((box) => boxLine(box, note(box), paint)), ...more].join("\n"),
    table(rows, paint),
    itemLines([...takenOut(taken_out), ...keptCopies(report)], paint),
    lastLine(report, paint),
  );
}

function boxEntry(box: ReportBox, report: Report, paint: Colors): string {
  const note = [box.id, joined(proofWords(box), effort(box, report.task?.cost_estimated))].filter(Boolean).join(": ");
  const said = box.summary ? `\n      ${hanging(`“${oneLine(box.summary.replace(/\s+/g, " "), 1000)}”`, 6)}` : "";
  return boxLine(box, oneLine(note, 300), paint) + said;
}

/** All runs of the task, with what needs the user first. */
export function renderTaskReport(report: Report, paint = colors()): string {
  const under = (heading: string, lines: string): string => lines && `${paint.bold(heading)}\n${lines}`;
  const diff: Row[] = report.task?.diff ? [["Diff", report.task.diff]] : [];
  return sections(
    under("The last look", lastLook(report)),
    under("Needs you", itemLines([...needsYou(report), ...keptCopies(report)], paint)),
    under("Look at these", itemLines(lookAt(report).map((text) => ({ text })), paint)),
    under(
      oneLine(report.task_title ?? report.title),
      report.boxes.map((box) => boxEntry(box, report, paint)).join("\n"),
    ),
    table([...facts(report, "task"), ...localRows(report), ...diff, ...nextRow(report)], paint),
    lastLine(report, paint),
  );
}

/** One box, with its attempts and its diff. */
export function renderBox(box: ReportBox, launches: LaunchRecord[], diff: string, paint = colors()): string {
  const rows = {
    Proof: [proofWords(box), box.evidence].filter(Boolean).join(": "),
    Kind: box.kind,
    Untested: untestedLines(box.untested).join("\n"),
    "Look at": box.remarks?.join("\n"),
    Work: effort(box),
    Files: listSome(box.files ?? [], 20),
  };
  const tint = (line: string): string =>
    line.startsWith("+") ? paint.green(line) : line.startsWith("-") ? paint.red(line) : line;
  return sections(
    boxLine(box, box.id ?? "", paint),
    table(Object.entries(rows).flatMap(([name, text]) => text ? [[name, plainText(text)] as Row] : []), paint),
    box.trial_output ? `${paint.bold("What the trial printed")}\n${indent(plainText(box.trial_output))}` : "",
    ...launches.map(tellLaunch).map(([heading, lines]) =>
      [paint.bold(heading), ...lines.map((line) => `  ${hanging(plainText(line), 2)}`)].join("\n")
    ),
    plainText(diff).split("\n").map(tint).join("\n"),
  );
}
