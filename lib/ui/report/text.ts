import type { LaunchRecord } from "../../core/record/launches.ts";
import { jobWord } from "../../core/record/log_line.ts";
import type { Report } from "../../core/record/report.ts";
import type { ReportBox } from "../../core/record/report_boxes.ts";
import { formatCount, listSome } from "../../core/text/format.ts";
import { indent, oneLine, plainText, showControls } from "../../core/text/plain_text.ts";
import type { BoxDetails } from "../../store/box_details.ts";
import { hanging, table } from "../layout.ts";
import { type Colors, colors } from "../terminal.ts";
import { explainProofs, labelOf, labelWords, MEANINGS } from "./labels.ts";
import { allTakenOut, keptCopies, localRows } from "./local.ts";
import { asItStands, type Need, needsOf, needsYou } from "./needs.ts";
import { IN_EVIDENCE, lookAt, lookLines, risksOf, tellLook } from "./risks.ts";
import {
  credit,
  effort,
  facts,
  type Item,
  proofWords,
  type Row,
  tellLaunch,
  titleById,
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
  const nesting = "  ".repeat(box.depth ?? 0);
  const whole = hanging(`${description}  ${note}`.trimEnd(), 6 + nesting.length);
  const end = hanging(description, 6 + nesting.length).length;
  return `  ${nesting}${marks[box.status]} ${whole.slice(0, end)}${whole.length > end ? dim(whole.slice(end)) : ""}`;
}

const joined = (...parts: string[]): string => parts.filter(Boolean).join("; ");

function lastLine({ exit_code, last_line }: Report, paint: Colors): string {
  const tint = exit_code === 0 ? paint.green : exit_code === null ? paint.yellow : paint.red;
  return paint.bold(tint(hanging(plainText(last_line), 0)));
}

const lastLook = ({ last_look }: Report): string => last_look ? `  ${hanging(plainText(last_look), 2)}` : "";

const nextRow = ({ next_step }: Report): Row[] => next_step ? [["Next", plainText(next_step)]] : [];

const unfinishedJobs = ({ jobs }: Report): string[] =>
  jobs.filter(({ state }) => state !== "done" && state !== "skipped").map(({ id, title, state, branch, detail }) =>
    `${id} (${title}) ${jobWord(state)}${detail ? `: ${detail}` : ""}${branch ? ` [branch ${branch}]` : ""}`
  );

/** One run, for a terminal. Its last line is the verdict. A summary leaves out old ticks and cuts a long list. */
export function renderReport(report: Report, length: "summary" | "full", paint = colors()): string {
  const news = report.boxes.filter(({ status, iteration }) => status === "pending" || iteration !== null);
  const shown = length === "full" ? report.boxes : news.slice(0, BOXES_IN_SUMMARY);
  const more = news.length > shown.length
    ? [`  and ${formatCount(news.length - shown.length)} more: see \`ralph report\``]
    : [];
  const note = (box: ReportBox): string =>
    joined(credit(box) || (box.status === "completed" ? "not ticked in this run" : ""), proofWords(box));
  const needs = Map.groupBy(needsOf(report), ({ kind }) => kind);
  const asked = (kind: Need["kind"]): string[] =>
    (needs.get(kind) ?? []).map(({ id, texts }) => [titleById(report, id), texts.join(" ")].filter(Boolean).join(": "));
  // The guards' findings have rows of their own, and a box's line says that it is not proved.
  const looks = lookAt({ ...report, dropped: [], weakened: [], not_adopted: [], accepted: [] })
    .filter((look) => look.risks.some(({ kind }) => kind !== "claimed" && kind !== "unproved"));
  const lists: [string, string[]][] = [
    ["Parked", asked("parked")],
    ["Questions", asked("asks")],
    ["Yours", asked("yours")],
    ...warnings(report),
    ["Jobs", unfinishedJobs(report)],
    ["Look at", looks.slice(0, BOXES_IN_SUMMARY).map(tellLook)],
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
    itemLines([...allTakenOut(report), ...keptCopies(report)], paint),
    lastLine(report, paint),
  );
}

function boxEntry(box: ReportBox, report: Report, paint: Colors): string {
  const note = [box.stable_id ?? box.id, joined(proofWords(box), effort(box, report.task?.cost_estimated))].filter(
    Boolean,
  ).join(": ");
  const said = box.summary ? `\n      ${hanging(`“${oneLine(box.summary.replace(/\s+/g, " "), 1000)}”`, 6)}` : "";
  return boxLine(box, oneLine(note, 300), paint) + said;
}

/** All runs of the task, with what needs the user first. */
export function renderTaskReport(current: Report, paint = colors()): string {
  const report = asItStands(current);
  const under = (heading: string, lines: string): string => lines && `${paint.bold(heading)}\n${lines}`;
  const diff: Row[] = report.task?.diff ? [["Diff", report.task.diff]] : [];
  return sections(
    under("The last look", lastLook(report)),
    under("Needs you", itemLines(needsYou(report), paint)),
    under("Can be restored", itemLines([...keptCopies(report), ...allTakenOut(report)], paint)),
    under("Look at these", itemLines(lookLines(report).map((text) => ({ text })), paint)),
    under(
      oneLine(report.task_title ?? report.title),
      report.boxes.map((box) => boxEntry(box, report, paint)).join("\n"),
    ),
    explainProofs(report).map(([words, meaning]) => paint.dim(`  ${hanging(`${words}: ${meaning}`, 4)}`)).join("\n"),
    table([...facts(report, "task"), ...localRows(report), ...diff, ...nextRow(report)], paint),
    lastLine(report, paint),
  );
}

function launchLines(launch: LaunchRecord, paint: Colors): string {
  const [heading, lines] = tellLaunch(launch);
  const steps = launch.steps.flatMap(({ what, command, passed, output, isRepeated }) => [
    `Ran ${what}${command ? ` (\`${oneLine(command)}\`)` : ""}: ${passed ? "passed" : "failed"}${
      isRepeated ? " twice" : ""
    }`,
    ...output ? [indent(output)] : [],
  ]);
  return [paint.bold(heading), ...[...lines, ...steps].map((line) => `  ${hanging(plainText(line), 2)}`)].join("\n");
}

/** One box, with its evidence, its attempts and its diff. */
export function renderBox(report: Report, box: ReportBox, details: BoxDetails, paint = colors()): string {
  const label = labelOf(box, report);
  const unwatched = box.untested_unknown ? [`not known, since ${box.untested_unknown}`] : [];
  const rows = {
    Proof: box.proof && [labelWords(label), box.evidence].filter(Boolean).join(": "),
    Meaning: box.proof && MEANINGS[label],
    Kind: box.kind,
    Untested: [...untestedLines(box.untested), ...unwatched].join("\n"),
    "Look at": risksOf(box, report).filter(({ kind }) => !IN_EVIDENCE.includes(kind)).map(({ text }) => text).join(
      "\n",
    ),
    Work: effort(box),
    Files: listSome(box.files ?? [], 20),
    Diff: details.diffNote,
  };
  const tint = (line: string): string =>
    line.startsWith("+") ? paint.green(line) : line.startsWith("-") ? paint.red(line) : line;
  return sections(
    boxLine({ ...box, depth: 0 }, box.stable_id ?? "", paint),
    table(Object.entries(rows).flatMap(([name, text]) => text ? [[name, plainText(text)] as Row] : []), paint),
    box.trial_output ? `${paint.bold("What the trial printed")}\n${indent(plainText(box.trial_output))}` : "",
    ...details.launches.map((launch) => launchLines(launch, paint)),
    showControls(details.diff).split("\n").map(tint).join("\n"),
  );
}
