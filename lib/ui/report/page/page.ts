import { formatReported } from "../../../core/record/cost.ts";
import type { Report } from "../../../core/record/report.ts";
import type { ReportBox } from "../../../core/record/report_boxes.ts";
import type { Timeline } from "../../../core/record/timeline.ts";
import { agentLabel, formatCount } from "../../../core/text/format.ts";
import type { BoxDetails } from "../../../store/box_details.ts";
import { labelsInUse, MEANINGS } from "../labels.ts";
import { keptCopies, localRows } from "../local.ts";
import { asItStands, headline, type Need, needsOf } from "../needs.ts";
import { foldedAway, type Look, lookAt, severityOf, tellFolded } from "../risks.ts";
import { facts, type Row, titleById } from "../wording.ts";
import { hrefOf, linkTo, pill, renderBox, renderItem } from "./box.ts";
import { renderHeader } from "./header.ts";
import { capitalised, command, Html, prose, tag } from "./html.ts";
import style from "./style.txt" with { type: "text" };
import { renderTimeline } from "./timeline.ts";

/** With more, a browser takes seconds to open the page. */
const ROOM_FOR_DIFFS = { rows: 25_000, colouredRows: 6000 };
const LOOKS_IN_SIGHT = 6;
const TITLES_IN_SIGHT = 3;
/** A page that can neither run nor fetch anything is safe whatever it quotes. */
const POLICY = "default-src 'none'; style-src 'unsafe-inline'";

const section = (heading: string, content: Html | false): Html | false =>
  content && tag`<section><h2>${heading}</h2>${content}</section>`;

const fold = (summary: string, content: Html): Html =>
  tag`<details class="fold"><summary>${summary}</summary>${content}</details>`;

const rows = (rows: Row[]): Html => tag`<dl>${rows.map(([name, text]) => tag`<dt>${name}<dd>${prose(text)}`)}</dl>`;

const NEED_WORDS = { parked: "parked", asks: "question", yours: "yours" };

function renderNeed({ id, box, kind, texts, command: words }: Need, report: Report): Html {
  const isOut = report.taken_out?.some((work) => work.id === id);
  return tag`<li><span class="label ${kind}">${NEED_WORDS[kind]}</span><div><h3>${
    box ? linkTo(box, report) : titleById(report, id)
  }</h3>${texts.map((text) => tag`<p>${prose(text)}</p>`)}${
    isOut && box &&
    tag`<p class="dim">Its work was taken out, and <a href="${hrefOf(box, report)}">can be restored</a>.</p>`
  }${command(words)}</div>`;
}

const lastLook = ({ last_look }: Report): Html | false =>
  last_look ? tag`<p class="card padded said">${prose(last_look)}</p>` : false;

function needsYou(report: Report): Html | false {
  const needs = needsOf(report);
  return needs.length > 0 && tag`<ul class="card list needs">${needs.map((need) => renderNeed(need, report))}</ul>`;
}

function yourFiles(report: Report): Html | false {
  const copies = keptCopies(report);
  const local = localRows(report);
  return copies.length + local.length > 0 &&
    tag`<div class="card padded">${copies.map(renderItem)}${local.length > 0 && rows(local)}</div>`;
}

const links = (boxes: ReportBox[], report: Report): Html =>
  tag`<ul class="links">${boxes.map((box) => tag`<li>${linkTo(box, report)}`)}</ul>`;

function renderLook(look: Look, report: Report): Html {
  const { boxes, risks } = look;
  const rest = boxes.slice(TITLES_IN_SIGHT);
  const titles = boxes.slice(0, TITLES_IN_SIGHT).map((box) => tag`<h3>${linkTo(box, report)}</h3>`);
  const reasons = risks.map(({ kind, text }) => tag`<li class="${kind}">${prose(capitalised(text))}`);
  return tag`<li><span class="risk ${severityOf(look)}">${severityOf(look)}</span><div>${titles}${
    rest.length > 0 && fold(`and ${formatCount(rest.length)} more`, links(rest, report))
  }<ul class="reasons">${reasons}</ul></div>`;
}

function lookAtThese(looks: Look[], report: Report): Html | false {
  const list = (some: Look[]): Html => tag`<ol class="list">${some.map((look) => renderLook(look, report))}</ol>`;
  const rest = looks.slice(LOOKS_IN_SIGHT);
  const routine = foldedAway(report);
  return looks.length > 0 && tag`<div class="card looks">${list(looks.slice(0, LOOKS_IN_SIGHT))}
${rest.length > 0 && fold(`${formatCount(rest.length)} more, of less risk`, list(rest))}
${routine.length > 0 && fold(tellFolded(routine), links(routine, report))}</div>`;
}

/** The riskiest boxes get their room for diffs first. */
function allBoxes(report: Report, details: BoxDetails[], looks: Look[], mayUndo: boolean): Html | false {
  const { boxes } = report;
  const room = { ...ROOM_FOR_DIFFS };
  const rendered = new Map<ReportBox, Html>();
  for (const box of new Set([...looks.flatMap((look) => look.boxes), ...boxes])) {
    rendered.set(box, renderBox(box, details[boxes.indexOf(box)], report, room, mayUndo));
  }
  const legend = labelsInUse(report).map(([label]) => tag`<dt>${pill(label)}<dd>${MEANINGS[label]}`);
  return boxes.length > 0 &&
    tag`<dl class="meanings">${legend}</dl><div class="card">${boxes.map((box) => rendered.get(box))}</div>`;
}

function theNight(timeline: Timeline, report: Report, details: BoxDetails[]): Html | false {
  const boxLinks = new Map(
    report.boxes.map((box, index) => [details[index].key, { title: box.description, href: hrefOf(box, report) }]),
  );
  return timeline.main.length + timeline.slots.length > 0 && renderTimeline(timeline, boxLinks);
}

function models({ models = [], task }: Report): Html | false {
  const modelRows = models.map((one) =>
    tag`<tr><td>${agentLabel(one)}<td>${one.boxes.length}<td>${one.attempts}<td>${
      formatReported({ ...one, cost_estimated: task?.cost_estimated })
    }`
  );
  return models.length > 1 &&
    tag`<div class="card"><table class="models"><tr><th>Model<th>Boxes<th>Attempts<th>Cost${modelRows}</table></div>`;
}

function inAll(report: Report, scope: "run" | "task"): Html | false {
  const { task, last_line, since_run } = report;
  const ended: Row = ["It ended", last_line];
  return since_run !== "new_plan" &&
    tag`<div class="card padded">${rows([...facts({ ...report, models: [] }, scope), ended])}${
      task?.diff && tag`<div class="commands"><p>All of it ${command(task.diff)}</p></div>`
    }</div>`;
}

/** The report as one page that needs nothing else. `details` go with the report's boxes, in their order. */
export function renderPage(report: Report, scope: "run" | "task", timeline: Timeline, details: BoxDetails[]): string {
  const looks = lookAt(report);
  return tag`<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<title>${headline(report)} · ${report.task_title ?? report.title}</title>
<style>${new Html(style)}</style>
<main>${renderHeader(asItStands(report), scope)}
${section("The last look", lastLook(report))}
${section("Needs you", needsYou(report))}
${section("Your files", yourFiles(report))}
${section("Look at these", lookAtThese(looks, report))}
${section("The night", theNight(timeline, report, details))}
${section("Boxes", allBoxes(report, details, looks, scope === "task"))}
${section("Models", models(report))}
${section("In all", inAll(report, scope))}
</main></html>
`.markup;
}
