import { isActive, type Status } from "../../core/record/status.ts";
import { formatThousands } from "../../core/text/format.ts";
import { toneOf } from "./gauges.ts";
import type { Line, Size, Span } from "./line.ts";

const EIGHTHS = " ▁▂▃▄▅▆▇█";
const AXIS_CELLS = 6;

/** Each iteration's context as a share of the rotate threshold, the one under way included. */
function shares(status: Status): number[] {
  const { live, context_tokens, jobs } = status;
  if (!live?.context) return [];
  const { context_history: past, iterations, context: { rotate_at } } = live;
  const underWay = isActive(status) && jobs.length === 0 && iterations > past.length;
  return (underWay ? [...past, context_tokens ?? 0] : past).map((tokens) => tokens / rotate_at);
}

/** Bars of context per iteration, the newest on the right. They grow thinner as the run goes on. */
export function bars(status: Status, { columns, rows }: Size): Line[] {
  const all = shares(status);
  const [thickness, space] = [[2, 1], [1, 1]].find(([bar, gap]) => all.length * (bar + gap) <= columns) ?? [1, 0];
  const shown = all.slice(Math.max(0, all.length - columns));
  return Array.from({ length: rows }, (_, row) =>
    shown.map((share): Span => {
      const eighths = Math.max(1, Math.round(share * rows * 8)) - (rows - 1 - row) * 8;
      return [EIGHTHS[Math.max(0, Math.min(8, eighths))].repeat(thickness) + " ".repeat(space), toneOf(share)];
    }));
}

/** The bars, with a scale and a caption. */
export function chart(status: Status, { columns, rows }: Size): Line[] {
  const context = status.live?.context;
  if (!context || shares(status).length === 0) return [];
  const plot = bars(status, { columns: columns - AXIS_CELLS, rows: rows - 1 });
  const scale = (row: number): string => {
    if (row === 0) return `${formatThousands(context.rotate_at)} ┤`;
    return row === plot.length - 1 ? "0 ┤" : "│";
  };
  return [
    ...plot.map((line, row): Line => [[scale(row).padStart(AXIS_CELLS), "dim"], ...line]),
    [[" context per iteration", "dim"]],
  ];
}
