import type { Bar, Point, Timeline } from "../../../core/record/timeline.ts";
import { formatDuration } from "../../../core/text/duration.ts";
import { formatClock, formatCost, formatCount } from "../../../core/text/format.ts";
import { oneLine } from "../../../core/text/plain_text.ts";
import { type Html, tag } from "./html.ts";

// Each chart is stretched to the page's width, so its text stands outside it.
const WIDTH = 1000;
const LANE = 22;
const HEIGHT = 80;

const xOf = (time: number, { length }: Timeline): number => Math.round(time / length * WIDTH * 100) / 100;

function chart(title: string, height: number, timeline: Timeline, marks: Html[]): Html {
  const runs = timeline.runs.slice(1).map(({ time }) =>
    tag`<path class="run" d="M${xOf(time, timeline)} 0V${height}"/>`
  );
  return tag`<figure class="chart"><figcaption>${title}</figcaption>
<svg role="img" aria-label="${title}" viewBox="0 0 ${WIDTH} ${height}" height="${height}" preserveAspectRatio="none">${marks}${runs}</svg></figure>`;
}

function lanes(timeline: Timeline): Html {
  const rect = ({ kind, failed, start, end, label }: Bar, lane: number): Html => {
    const width = Math.max(0.5, xOf(end - start, timeline));
    return tag`<rect class="${failed ? "failed" : kind}" x="${xOf(start, timeline)}" y="${
      lane * LANE + 2
    }" width="${width}" height="${LANE - 4}"><title>${oneLine(label)} (${formatDuration(end - start)})</title></rect>`;
  };
  const marks = timeline.lanes.flatMap((bars, lane) => bars.map((bar) => rect(bar, lane)));
  return chart("What ran", timeline.lanes.length * LANE, timeline, marks);
}

function plot(
  timeline: Timeline,
  points: Point[],
  title: (most: number) => string,
  shape: "steps" | "stems",
): Html | false {
  const most = points.reduce((most, [, value]) => Math.max(most, value), 0);
  const yOf = (value: number): string => (HEIGHT - (HEIGHT - 4) * value / most).toFixed(1);
  const moves = points.map(([time, value]) =>
    `${shape === "steps" ? "H" : "M"}${xOf(time, timeline)}${shape === "steps" ? "" : ` ${HEIGHT}`}V${yOf(value)}`
  );
  const path = `M0 ${HEIGHT}${moves.join("")}${shape === "steps" ? `H${WIDTH}` : ""}`;
  return most > 0 && chart(title(most), HEIGHT, timeline, [tag`<path class="plot" d="${path}"/>`]);
}

export function renderCharts(timeline: Timeline): Html {
  const { length, runs, cost, context } = timeline;
  const began = new Date(runs[0]?.at ?? 0);
  const keys = { agent: "agent", check: "check", failed: "failed check", review: "review", wait: "wait" };
  return tag`<p class="legend">${
    Object.entries(keys).map(([kind, name]) => tag`<span><i class="${kind}"></i>${name}</span> `)
  }</p>
${lanes(timeline)}
${plot(timeline, cost, (most) => `Cost, up to ${formatCost(most)}`, "steps")}
${plot(timeline, context, (most) => `Context at the end of each iteration, up to ${formatCount(most)} tokens`, "stems")}
<p class="axis"><span>${began.toDateString()}, ${formatClock(began.getTime())}</span><span>${
    formatDuration(length)
  } of running${runs.length > 1 && "; a dashed line is a new start"}</span></p>`;
}
