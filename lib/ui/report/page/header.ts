// The top of the page: how things stand, in a few words and a few numbers.
import { percent, windowName } from "../../../core/record/allowances.ts";
import type { Report } from "../../../core/record/report.ts";
import { formatDuration } from "../../../core/text/duration.ts";
import { formatCost, formatCount, plural } from "../../../core/text/format.ts";
import { oneLine, shorten } from "../../../core/text/plain_text.ts";
import { labelOf, labelsInUse, labelWords, MEANINGS } from "../labels.ts";
import { headline, needsOf } from "../needs.ts";
import { hrefOf } from "./box.ts";
import { capitalised, type Html, prose, tag } from "./html.ts";

const DATE = new Intl.DateTimeFormat("en-GB", { dateStyle: "full" });

const figure = (name: string, value: Html | string, note: Html | string | false, tone = ""): Html =>
  tag`<div><dt>${name}<dd class="value ${tone}">${value}<dd class="dim">${note}</div>`;

function checkFigure({ check, flaky_check, status }: Report): Html {
  if (!check) return figure("Check", status === "completed" ? "None" : "Not run", "nothing is verified", "warn");
  const command = tag`<code>${oneLine(check.command, 60)}</code>`;
  if (!check.passed) return figure("Check", "Failed", command, "bad");
  if (check.without) return figure("Check", "In part", "without some of your files", "warn");
  return figure(
    "Check",
    flaky_check ? "Flaky" : "Passed",
    command,
    flaky_check ? "warn" : "good",
  );
}

/** A subscriber pays in this, more than in dollars. The longest window is the scarcest, and the one that rises least. */
function usageFigure({ allowances = [] }: Report): Html | false {
  const [scarcest] = allowances.filter(({ used_by_run }) => used_by_run > 0).sort((a, b) =>
    a.used_by_run - b.used_by_run
  );
  return scarcest !== undefined && figure("Usage", percent(scarcest.used_by_run), `of ${windowName(scarcest)}`);
}

function figures(report: Report, scope: "run" | "task"): Html {
  const { tasks: { done, open, total }, task } = report;
  const totals = scope === "task" && task ? task : { ...report, runs: 1, kills: 0 };
  const { seconds, iterations, cost_usd, cost_estimated, unpriced_launches, runs, kills } = totals;
  const work = [plural(iterations, "iteration"), runs > 1 && `${runs} runs`, kills && plural(kills, "kill")];
  const isLowerBound = cost_usd !== null && Boolean(unpriced_launches || kills);
  const perBox = cost_usd !== null && done > 1 && `${formatCost(cost_usd / done)} a box`;
  return tag`<dl class="figures">${
    total > 0 &&
    figure(
      "Done",
      tag`${formatCount(done)} <small>of ${formatCount(total)}</small>`,
      open > 0 ? `${formatCount(open)} left` : "none left",
    )
  }${checkFigure(report)}${figure("Time", formatDuration(seconds * 1000), work.filter(Boolean).join(", "))}${
    figure("Cost", capitalised(formatCost(cost_usd, cost_estimated)), isLowerBound ? "at least" : perBox)
  }${usageFigure(report)}</dl>`;
}

/** A cell for each box, in the plan's order. */
function strip(report: Report): Html | false {
  const cells = report.boxes.map((box) => {
    const label = labelOf(box, report);
    const tip = `${shorten(box.description, 100)}: ${labelWords(label)}`;
    return tag`<a class="${label}" href="${hrefOf(box, report)}" title="${tip}" tabindex="-1"></a>`;
  });
  const counts = labelsInUse(report).map(([label, count]) =>
    tag`<li title="${MEANINGS[label]}"><i class="${label}"></i>${formatCount(count)} ${labelWords(label)}`
  );
  return cells.length > 0 &&
    tag`<div class="strip" style="--gap:${
      cells.length > 150 ? 0 : cells.length > 40 ? 1 : 3
    }px" aria-hidden="true">${cells}</div><ul class="legend">${counts}</ul>`;
}

/** What the headline leaves out of why the run ended, and what to do next. The page's own lists say the rest. */
function lead(report: Report): string {
  const { last_line, next_step, since_run, status, verified } = report;
  const title = headline(report);
  const detail = last_line.startsWith(`${title}: `) ? capitalised(last_line.slice(title.length + 2)) : "";
  const caveat = status === "completed" && !verified && !since_run ? "The work is not verified." : "";
  const waitsForUser = !since_run && needsOf(report).length > 0 && next_step.endsWith("Then `ralph resume`.");
  const next = waitsForUser && !detail ? "When you have seen to that, `ralph resume` carries on." : next_step;
  return [oneLine(detail, 500), caveat, next].filter(Boolean).join(" ");
}

export function renderHeader(report: Report, scope: "run" | "task"): Html {
  const { task_title, title, started_at, branch, since_run } = report;
  const isNew = since_run === "new_plan";
  const about = [!isNew && DATE.format(new Date(started_at)), branch && `branch ${branch}`].filter(Boolean).join(" · ");
  return tag`<header class="top"><p class="about"><b>ralph</b><span>${
    prose(task_title ?? title)
  }</span><span class="dim">${about}</span></p>
<h1>${headline(report)}</h1><p class="lead">${prose(lead(report))}</p>
<div class="card summary">${!isNew && figures(report, scope)}${strip(report)}</div></header>`;
}
