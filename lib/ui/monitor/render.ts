import { bars, chart } from "./chart.ts";
import { footer, help } from "./footer.ts";
import { gauges, labelled } from "./gauges.ts";
import { headline } from "./headline.ts";
import { beside, fill, fit, gap, type Line, type Size, widthOf } from "./line.ts";
import { type List, listsOf } from "./lists.ts";
import type { Snapshot } from "./snapshot.ts";
import type { View, Window } from "./view.ts";

export interface Frame {
  lines: Line[];
  windows: Window[];
}

/** From these widths on, the chart stands beside the gauges, and the logs beside the rest. */
const CHART_FROM = 76;
const COLUMNS_FROM = 140;
/** From this height on, there is room for a blank line between lists. */
const AIRY_FROM = 20;
/** Above this height of the screen, there is room for one above the footer too. */
const ROOMY_ABOVE = 24;
const CHART_CELLS = 22;
const MOST_ERROR_ROWS = 6;

function readings(snapshot: Snapshot, cells: number): Line[] {
  if (cells < CHART_FROM) {
    const [sparkline] = bars(snapshot.status, { columns: cells - widthOf(labelled("")), rows: 1 });
    return [...gauges(snapshot, cells), ...sparkline.length > 0 ? [labelled("History", ...sparkline)] : []];
  }
  const chartCells = Math.max(CHART_CELLS, Math.floor(cells / 4));
  const gaugeCells = cells - chartCells - 3;
  const left = gauges(snapshot, gaugeCells);
  return beside(left, gaugeCells, chart(snapshot.status, { columns: chartCells, rows: left.length }));
}

/** Deals out rows in turn, so that no list starves another. Activity takes what is left over. */
function shareRows(lists: List[], rows: number): number[] {
  const wanted = lists.map(({ name, length }) => {
    if (name === "Activity") return Infinity;
    return name === "Errors" ? Math.min(length, MOST_ERROR_ROWS, Math.ceil(rows / 6)) : length;
  });
  const shares = lists.map(() => 0);
  for (let left = rows; left > 0 && shares.some((share, index) => share < wanted[index]);) {
    for (const index of shares.keys()) if (shares[index] < wanted[index] && left-- > 0) shares[index]++;
  }
  return shares;
}

function rule({ name, top, rows, length }: Window, view: View | undefined, cells: number): Line {
  const focused = name === view?.focus;
  const scrolled = focused && view.top !== undefined;
  const cut = length > rows && (scrolled || name === "Boxes" || name === "Jobs" || name === "Queue");
  const place = cut ? ` ${top + 1}-${top + rows} of ${length}${scrolled ? ", End follows" : ""}` : "";
  const title: Line = [focused ? [`${name} ↕`, "bold", "cyan"] : [name, "bold"], [`${place} `, "dim"]];
  return [...title, ["─".repeat(Math.max(0, cells - widthOf(title))), "dim"]];
}

/** Lists, one below the other, each under a rule. */
function stack(lists: List[], view: View | undefined, { columns, rows }: Size): Frame {
  const spacer: Line[] = rows >= AIRY_FROM ? [[]] : [];
  const shares = shareRows(lists, rows - lists.length - (lists.length - 1) * spacer.length);
  const frame: Frame = { lines: [], windows: [] };
  for (const [index, { name, length, anchor, row }] of lists.entries()) {
    const share = shares[index];
    if (share === 0) continue;
    const wanted = (name === view?.focus ? view.top : undefined) ?? anchor - Math.floor(share / 3);
    const window = { name, length, rows: share, top: Math.max(0, Math.min(wanted, length - share)) };
    const shown = Array.from({ length: Math.min(share, length) }, (_, offset) => row(window.top + offset, columns));
    frame.lines.push(...index > 0 ? spacer : [], rule(window, view, columns), ...fill(shown, share));
    frame.windows.push(window);
  }
  return frame;
}

function column(snapshot: Snapshot, lists: List[], view: View | undefined, { columns, rows }: Size): Frame {
  const top = [...readings(snapshot, columns), []];
  const { lines, windows } = stack(lists, view, { columns, rows: rows - top.length });
  return { lines: [...top, ...lines], windows };
}

function body(snapshot: Snapshot, view: View | undefined, { columns, rows }: Size): Frame {
  if (view?.help) return { lines: help(), windows: [] };
  const lists = listsOf(snapshot);
  if (columns < COLUMNS_FROM) return column(snapshot, lists, view, { columns, rows });
  const isLog = ({ name }: List): boolean => name === "Activity" || name === "Errors";
  const half = Math.floor((columns - 3) / 2);
  const left = column(snapshot, lists.filter((list) => !isLog(list)), view, { columns: half, rows });
  const right = stack(lists.filter(isLog), view, { columns: columns - half - 3, rows });
  return { lines: beside(left.lines, half, right.lines), windows: [...left.windows, ...right.windows] };
}

/** The whole screen, from state alone. Without a view it is a still, which offers no keys. */
export function render(snapshot: Snapshot, view: View | undefined, { columns, rows }: Size): Frame {
  // The margin also keeps text out of the last column, where terminals disagree about wrapping.
  const cells = Math.max(0, columns - 2);
  const top = [...headline(snapshot, cells), []];
  const bottom = view ? [...rows > ROOMY_ABOVE ? [[]] : [], footer(view, cells, snapshot.status)] : [];
  const { lines, windows } = body(snapshot, view, { columns: cells, rows: rows - top.length - bottom.length });
  const screen = [...fill([...top, ...lines], rows - bottom.length), ...bottom];
  return { lines: screen.map((line) => [gap(1), ...fit(line, cells)]), windows };
}
