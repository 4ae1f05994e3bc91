// One box on the page: a line that opens on its evidence, its attempts and its diff.
import type { LaunchRecord } from "../../../core/record/launches.ts";
import type { Report } from "../../../core/record/report.ts";
import type { ReportBox } from "../../../core/record/report_boxes.ts";
import type { Step } from "../../../core/record/steps.ts";
import { formatDuration } from "../../../core/text/duration.ts";
import { formatCost, plural } from "../../../core/text/format.ts";
import { oneLine, shorten } from "../../../core/text/plain_text.ts";
import type { BoxDetails } from "../../../store/box_details.ts";
import { type Label, labelOf, labelWords, MEANINGS } from "../labels.ts";
import { eachFile, takenOut } from "../local.ts";
import { risksOf } from "../risks.ts";
import { commandId, type Item, tellLaunch } from "../wording.ts";
import { readPatch, renderCounts, renderDiff, type Room } from "./diff.ts";
import { capitalised, command, type Html, prose, tag } from "./html.ts";

/** The id is on what a box's line hides, since a browser opens the line to show what a link leads to. */
const anchorOf = (box: ReportBox, { boxes }: Report): string => `box-${boxes.indexOf(box) + 1}`;

export const hrefOf = (box: ReportBox, report: Report): string => `#${anchorOf(box, report)}`;

export const titleOf = ({ description }: ReportBox): Html => prose(shorten(description, 300));

export const linkTo = (box: ReportBox, report: Report): Html =>
  tag`<a href="${hrefOf(box, report)}">${titleOf(box)}</a>`;

export const pill = (label: Label): Html =>
  tag`<span class="label ${label}" title="${MEANINGS[label]}">${labelWords(label)}</span>`;

export const renderItem = ({ text, command: words }: Item): Html =>
  tag`<p>${prose(text)}</p>${words && command(words)}`;

function renderStep({ kind, what, command, passed, ms, output, isRepeated }: Step): Html {
  // A trial without the code is meant to fail, so its failure is no alarm, and its output is folded.
  const tone = passed ? "passed" : kind === "trial" ? "trial" : "failed";
  const line = tag`${capitalised(what)}${isRepeated && ", twice"} ${command && tag`<code>${oneLine(command)}</code>`}`;
  const told = output
    ? tag`<details ${kind !== "trial" && "open"}><summary>${line}</summary><pre>${output}</pre></details>`
    : tag`<div>${line}</div>`;
  return tag`<li><b class="${tone}">${passed ? "passed" : "failed"}</b>${told}<small>${formatDuration(ms)}</small>`;
}

function renderLaunch(launch: LaunchRecord): Html {
  const { summary, steps, outcomes } = launch;
  const [name, facts] = tellLaunch(launch)[0].split(/: (.*)/);
  return tag`<div class="launch"><h5>${name} <small>${facts}</small></h5>${
    summary && tag`<blockquote>${prose(summary)}</blockquote>`
  }${steps.length > 0 && tag`<ul class="steps">${steps.map(renderStep)}</ul>`}${
    outcomes.map((text) => tag`<p class="outcome">${prose(capitalised(text))}</p>`)
  }</div>`;
}

function renderTakenOut(box: ReportBox, report: Report): Html[] {
  return (report.taken_out ?? []).filter(({ id }) => id === box.id).map((work) => {
    const alone = eachFile(work.restore);
    return tag`<div class="restore">${renderItem(takenOut(report, work))}${
      alone.length > 0 &&
      tag`<details class="fold"><summary>Restore one file</summary>${alone.map(renderItem)}</details>`
    }</div>`;
  });
}

function renderVerdict(box: ReportBox, report: Report): Html {
  const label = labelOf(box, report);
  const why = label !== "ticked" && box.evidence;
  const unwatched = box.untested_unknown && `Its untested functions are not known, since ${box.untested_unknown}.`;
  const risks = risksOf(box, report).filter(({ kind }) => kind !== "claimed" && kind !== "unproved");
  return tag`<div class="verdict ${label}"><p><b>${capitalised(labelWords(label))}${why && ":"}</b> ${
    why && prose(why)
  }</p>
<p class="dim">${MEANINGS[label]}</p></div>
${risks.length > 0 && tag`<ul class="risks">${risks.map(({ text }) => tag`<li>${prose(capitalised(text))}`)}</ul>`}
${unwatched && tag`<p class="note">${prose(unwatched)}</p>`}
${box.trial_output && tag`<h4>What the trial printed</h4><pre>${box.trial_output}</pre>`}`;
}

/** Only the page of the task as it stands now `mayUndo`: an earlier run's boxes may be gone. */
export function renderBox(box: ReportBox, details: BoxDetails, report: Report, room: Room, mayUndo: boolean): Html {
  const { attempts = 0, seconds = 0, cost_usd, untested = [], depth = 0 } = box;
  const { launches, diff, diffNote } = details;
  const id = commandId(box);
  const files = readPatch(diff);
  const effort = attempts === 0 ? [] : [
    (report.models ?? []).length > 1 && box.attempted_by?.at(-1)?.model,
    attempts > 1 && plural(attempts, "attempt"),
    formatDuration(seconds * 1000),
    typeof cost_usd === "number" &&
    formatCost(cost_usd, report.task?.cost_estimated) + (box.unpriced_launches ? "+" : ""),
  ];
  const commands = mayUndo && box.proof && files.length > 0 &&
    tag`<div class="commands"><p>Take it back ${command(`ralph undo ${id}`)}</p><p>Have it done again ${
      command(`ralph redo ${id} "..."`)
    }</p></div>`;
  return tag`<details class="box"><summary>${pill(labelOf(box, report))}<span class="title" style="--depth:${depth}">${
    titleOf(box)
  }</span>
<span class="meta">${files.length > 0 && renderCounts(files)}<span>${
    effort.filter(Boolean).join(" · ")
  }</span></span></summary>
<div class="body" id="${anchorOf(box, report)}">${renderVerdict(box, report)}${renderTakenOut(box, report)}
${launches.length > 0 && tag`<h4>What happened</h4>${launches.map(renderLaunch)}`}
${diffNote && tag`<p class="note">${diffNote}</p>`}
${renderDiff(files, { room, untested, seeAll: `\`ralph report ${id}\` has it all.` })}${commands}</div></details>`;
}
