import type { LaunchRecord } from "../../../core/record/launches.ts";
import type { Report } from "../../../core/record/report.ts";
import type { ReportBox } from "../../../core/record/report_boxes.ts";
import type { Timeline } from "../../../core/record/timeline.ts";
import { listSome } from "../../../core/text/format.ts";
import { oneLine, shellQuote } from "../../../core/text/plain_text.ts";
import {
  effort,
  facts,
  type Item,
  keptCopies,
  localRows,
  lookAt,
  needsYou,
  proofWords,
  type Row,
  tellLaunch,
  untestedLines,
} from "../wording.ts";
import { renderCharts } from "./charts.ts";
import { renderDiff, type Room } from "./diff.ts";
import { Html, tag } from "./html.ts";
import style from "./style.txt" with { type: "text" };

/** With more, a browser takes seconds to open the page. */
const MOST_DIFF_LINES = 25_000;
/** A page that can neither run nor fetch anything is safe whatever it quotes. */
const POLICY = "default-src 'none'; style-src 'unsafe-inline'";

/** What the page has on a box, beyond the report. */
export interface BoxDetails {
  launches: LaunchRecord[];
  diff: string;
}

const rows = (rows: Row[]): Html => tag`<dl>${rows.map(([name, text]) => tag`<dt>${name}<dd>${text}`)}</dl>`;

const list = (heading: string, items: Item[]): Html | false =>
  items.length > 0 &&
  tag`<h2>${heading}</h2><ul>${
    items.map(({ text, command }) => tag`<li>${text} ${command && tag`<code>${command}</code>`}`)
  }</ul>`;

function stateOf({ id, status, proof }: ReportBox, { parked = [], yours = [] }: Report): string {
  if (status !== "pending") return proof ?? (status === "skipped" ? "skipped" : "ticked");
  return parked.includes(id!) ? "parked" : yours.some((box) => box.id === id) ? "yours" : "open";
}

function boxSection(box: ReportBox, { launches, diff }: BoxDetails, report: Report, room: Room): Html {
  const { id, description, evidence, remarks = [], files = [], proof } = box;
  const [state, name] = [stateOf(box, report), shellQuote(id ?? "")];
  const found = {
    Evidence: evidence,
    Kind: box.kind,
    Untested: untestedLines(box.untested).join(", "),
    "Look at": remarks.join("; "),
    Files: listSome(files, 20),
  };
  const trial = Boolean(box.trial_output) &&
    tag`<h3>What the trial printed</h3><p class="said">${box.trial_output}</p>`;
  const attempts = launches.map(tellLaunch).map(([heading, lines]) =>
    tag`<h3>${heading}</h3>${lines.map((line) => tag`<p class="said">${line}</p>`)}`
  );
  return tag`<details><summary><span class="label ${state}">${proofWords(box) || state}</span> ${
    oneLine(description, 300)
  }
<span class="note">${[id, effort(box, report.task?.cost_estimated)].filter(Boolean).join(": ")}</span></summary>
${rows(Object.entries(found).flatMap(([name, text]) => text ? [[name, text] as Row] : []))}${trial}${attempts}
${renderDiff(diff, room, `\`ralph report ${name}\` has it all.`)}
${proof && diff && tag`<p class="note">To take it back: <code>ralph undo ${name}</code></p>`}</details>`;
}

/** The report as one page that needs nothing else. `details` go with the report's boxes, in their order. */
export function renderPage(report: Report, scope: "run" | "task", timeline: Timeline, details: BoxDetails[]): string {
  const room = { lines: MOST_DIFF_LINES };
  const { last_line, next_step, task, boxes } = report;
  const title = report.task_title ?? report.title;
  return tag`<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="${POLICY}"><title>ralph: ${title}</title>
<style>${new Html(style)}</style>
<main><p class="note">ralph: ${title}</p><h1>${oneLine(last_line, 500)}</h1>
${report.last_look && tag`<p class="said">${report.last_look}</p>`}
${rows([...facts(report, scope), ...localRows(report), ...next_step ? [["Next", next_step] as Row] : []])}
${list("Needs you", [...needsYou(report), ...keptCopies(report)])}
${list("Look at these", lookAt(report).map((text) => ({ text })))}
${timeline.lanes.length > 0 && tag`<h2>The night</h2>${renderCharts(timeline)}`}
${boxes.length > 0 && tag`<h2>Boxes</h2>${boxes.map((box, index) => boxSection(box, details[index], report, room))}`}
${task?.diff && tag`<p>All of it: <code>${task.diff}</code></p>`}</main></html>
`.markup;
}
