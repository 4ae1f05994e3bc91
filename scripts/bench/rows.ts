import { formatCount } from "../../lib/core/text/format.ts";

export interface Row {
  measure: string;
  result: string;
  target?: string;
  /** Missing where there is no target, or no figure to judge. */
  met?: boolean;
}

export type Unit = (value: number) => string;

export const ms: Unit = (value) => `${value < 100 ? value.toFixed(1) : formatCount(value)} ms`;
export const megabytes: Unit = (value) => `${value.toFixed(1)} MB`;
export const times: Unit = (value) => `${value.toFixed(value < 1 ? 3 : 2)}×`;

type Judge = (measure: string, value: number | undefined, unit: Unit, limit: number) => Row;

/** A figure that needs the peer is undefined without it. */
export const figure = (measure: string, value: number | undefined, unit: Unit): Row => ({
  measure,
  result: value === undefined ? "needs --peer" : unit(value),
});

/** "0.500×" as "0.5×". */
const withoutPadding = (text: string): string => text.replace(/\d+\.\d+/, (number) => String(Number(number)));

function judge(sign: string, holds: (value: number, limit: number) => boolean): Judge {
  return (measure, value, unit, limit) => ({
    ...figure(measure, value, unit),
    target: `${sign} ${withoutPadding(unit(limit))}`,
    met: value === undefined ? undefined : Number.isFinite(value) && holds(value, limit),
  });
}

export const atLeast: Judge = judge("≥", (value, limit) => value >= limit);
export const atMost: Judge = judge("≤", (value, limit) => value <= limit);
export const under: Judge = judge("<", (value, limit) => value < limit);

export function markdownTable(rows: Row[]): string {
  const verdict = ({ met }: Row): string => met === undefined ? "" : met ? "yes" : "**no**";
  const head = ["Measure", "Result", "Target", "Met"];
  const body = rows.map((row) => [row.measure, row.result, row.target ?? "", verdict(row)]);
  const widths = head.map((_, column) => Math.max(...[head, ...body].map((cells) => cells[column].length)));
  const line = (cells: string[]): string => `| ${cells.map((cell, at) => cell.padEnd(widths[at])).join(" | ")} |`;
  return [head, widths.map((width) => "-".repeat(width)), ...body].map(line).join("\n");
}
