// Bars are placed by percentages and not drawn in SVG, so that their names keep their shape at any width.
import type { Bar, Point, Timeline } from "../../../core/record/timeline.ts";
import type { BoxKey } from "../../../core/tasks/box.ts";
import { formatDuration, HOUR, MINUTE, SECOND } from "../../../core/text/duration.ts";
import { formatClock, formatCost, formatThousands } from "../../../core/text/format.ts";
import { oneLine } from "../../../core/text/plain_text.ts";
import { type Html, tag } from "./html.ts";

const MOST_TICKS = 8;
const TICK_STEPS = [
  ...[1, 2, 5, 10, 15, 30].flatMap((count) => [count * SECOND, count * MINUTE]),
  ...[1, 2, 3, 6, 12, 24].map((count) => count * HOUR),
].sort((a, b) => a - b);

const LEGEND: Record<Bar["kind"], string> = {
  agent: "agent",
  check: "check passed",
  failed: "check failed",
  trial: "trial",
  review: "review",
  wait: "waiting",
  landing: "waiting to land",
  landed: "landed",
  refused: "could not land",
  parked: "parked",
  killed: "killed",
};
const MARKS: Bar["kind"][] = ["landed", "refused", "parked", "killed"];

/** The title of a box on the page, and where it is. */
export type BoxLinks = ReadonlyMap<BoxKey, { title: string; href: string }>;

const percent = (time: number, { length }: Timeline): number => Math.round(time / length * 1e5) / 1e3;

function renderBar({ kind, start, end, label, box, isAfterSlot }: Bar, timeline: Timeline, links: BoxLinks): Html {
  const link = box === undefined ? undefined : links.get(box);
  const isMark = MARKS.includes(kind);
  const name = oneLine((kind === "agent" && link?.title) || label).replaceAll("`", "");
  const about = [kind !== "agent" && link?.title, name].filter(Boolean).join(": ");
  const tip = isMark ? about : `${about} (${formatDuration(end - start)})`;
  const place = `left:${percent(start, timeline)}%${isMark ? "" : `;width:${percent(end - start, timeline)}%`}`;
  const classes = `${isMark ? "mark" : "bar"} ${kind}${isAfterSlot && !isMark ? " after" : ""}`;
  // Every bar's box can be reached from the list below, so the keyboard skips them.
  return tag`<a class="${classes}" style="${place}" title="${tip}"${link && tag` href="${link.href}" tabindex="-1"`}>${
    (kind === "agent" || kind === "wait") && tag`<span>${name}</span>`
  }</a>`;
}

const lane = (name: Html | string, content: Html[] | Html, classes = ""): Html =>
  tag`<div class="lane ${classes}"><b>${name}</b><div class="track">${content}</div></div>`;

/** Round times of the clock. Each run has its own, since the time between runs is left out. */
function ticksOf({ length, runs }: Timeline): { time: number; label: string }[] {
  const step = TICK_STEPS.find((step) => length / step <= MOST_TICKS) ?? length / MOST_TICKS;
  const ticks: { time: number; label: string }[] = [];
  for (const [index, { time: start, at }] of runs.entries()) {
    const local = at - new Date(at).getTimezoneOffset() * MINUTE;
    for (let time = start + step - local % step; time < (runs[index + 1]?.time ?? length); time += step) {
      const isCrowded = time - (ticks.at(-1)?.time ?? -Infinity) < step * 0.7;
      if (!isCrowded && time < length * 0.98) {
        ticks.push({ time, label: formatClock(at + time - start).slice(0, step < MINUTE ? 8 : 5) });
      }
    }
  }
  return ticks;
}

function plot(name: string, points: Point[], timeline: Timeline, format: (most: number) => string): Html | false {
  const most = points.reduce((most, [, value]) => Math.max(most, value), 0);
  if (most === 0) return false;
  const moves = points.map(([time, value]) => {
    const x = percent(time, timeline);
    const y = (100 - 90 * value / most).toFixed(1);
    return name === "Cost" ? `H${x}V${y}` : `M${x} 100V${y}`;
  });
  const path = `M0 100${moves.join("")}${name === "Cost" ? "H100V100" : ""}`;
  const chart = tag`<svg viewBox="0 0 100 100" preserveAspectRatio="none" aria-hidden="true"><path d="${path}"/></svg>`;
  return lane(tag`${name}<small>${format(most)}</small>`, chart, `plot ${name.toLowerCase()}`);
}

export function renderTimeline(timeline: Timeline, links: BoxLinks): Html {
  const { main, slots, runs, cost, context } = timeline;
  const bars = (own: Bar[]): Html[] => own.map((bar) => renderBar(bar, timeline, links));
  const at = (time: number): string => `left:${percent(time, timeline)}%`;
  const ticks = ticksOf(timeline).map(({ time, label }) => tag`<time style="${at(time)}">${label}</time>`);
  const starts = runs.slice(1).map(({ time }) => tag`<hr style="${at(time)}">`);
  const kinds = new Set([main, ...slots].flat().map(({ kind }) => kind));
  const legend = Object.entries(LEGEND).filter(([kind]) => kinds.has(kind as Bar["kind"])).map(([kind, name]) =>
    tag`<li><i class="${MARKS.includes(kind as Bar["kind"]) ? "mark" : "bar"} ${kind}"></i>${name}`
  );
  return tag`<div class="card night"><div class="timeline">
${lane("", [...ticks, ...starts], "axis")}
${slots.map((own, index) => lane(`Slot ${index + 1}`, bars(own), "slot"))}
${main.length > 0 && lane(slots.length > 0 ? "ralph" : "Work", bars(main))}
${plot("Cost", cost, timeline, formatCost)}
${plot("Context", context, timeline, (most) => `≤ ${formatThousands(most)}`)}
</div><ul class="legend">${legend}${starts.length > 0 && tag`<li><i class="restart"></i>new start`}</ul></div>`;
}
