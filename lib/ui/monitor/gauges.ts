import { hasReset, percent } from "../../core/record/allowances.ts";
import type { Status } from "../../core/record/status.ts";
import { healthMark } from "../../core/stream/context_meter.ts";
import { tally } from "../../core/tasks/box.ts";
import { formatCost, formatThousands } from "../../core/text/format.ts";
import { oneLine } from "../../core/text/plain_text.ts";
import { wholeSeconds } from "../progress_line.ts";
import { gap, type Line, type Span, type Tone } from "./line.ts";
import type { Snapshot } from "./snapshot.ts";

const LABEL_CELLS = 9;
/** The room that the longest reading needs beside its bar. */
const READING_CELLS = 28;
const SHORTEST_BAR = 8;

const HEALTH: Record<string, Tone> = { "🟢": "green", "🟡": "yellow", "🔴": "red" };

/** How near to its limit something is, in the colours of the log's marks. */
export const toneOf = (share: number): Tone => HEALTH[healthMark({ tokens: share, rotateAt: 1 })];

export const labelled = (label: string, ...rest: Line): Line => [[label.padEnd(LABEL_CELLS), "dim"], ...rest];

/** Each mark stands at a share of the way, in place of one cell. */
function bar(share: number, cells: number, tone = toneOf(share), marks: [number, Tone][] = []): Line {
  const filled = share >= 1 ? cells : Math.min(cells - 1, Math.ceil(share * cells));
  const spans = Array.from({ length: cells }, (_, cell): Span => cell < filled ? ["━", tone] : ["─", "dim"]);
  for (const [at, markTone] of marks) spans[Math.max(0, Math.min(cells, Math.floor(at * cells)) - 1)] = ["┃", markTone];
  return [...spans, gap(2)];
}

function boxes({ boxes }: Snapshot, cells: number): Line {
  const { done, total } = tally(boxes.filter(({ optional }) => !optional));
  if (total === 0) return [["none", "dim"]];
  return [...bar(done / total, cells, "green"), [`${done}`, "bold"], [` of ${total}`, "dim"]];
}

/** In a parallel run, the job that is nearest to a rotation. */
function contextTokens({ context_tokens, jobs }: Status): number {
  const running = jobs.filter(({ state }) => state === "running").map((job) => job.context_tokens ?? 0);
  return running.length > 0 ? Math.max(...running) : context_tokens ?? 0;
}

function context(status: Status, cells: number, terse: boolean): Line {
  const { live } = status;
  if (!live?.context) return [["no reading yet", "dim"]];
  const { estimated, warn_at, rotate_at } = live.context;
  const tokens = contextTokens(status);
  const limits = terse ? "of" : `· warn ${formatThousands(warn_at)}, rotate`;
  return [
    ...bar(tokens / rotate_at, cells, undefined, [[warn_at / rotate_at, "yellow"], [1, "red"]]),
    [`${estimated ? "~" : ""}${formatThousands(tokens)}`, "bold"],
    [` ${limits} ${formatThousands(rotate_at)}`, "dim"],
  ];
}

function cost({ cost_usd, cost_estimated, cost_incomplete, live }: Status, cells: number): Line {
  const figure = formatCost(cost_usd, cost_estimated) + (cost_incomplete && cost_usd !== null ? "+" : "");
  const spent: Span = [figure, cost_usd === null ? "dim" : "bold"];
  if (!live?.max_cost) return live ? [spent, [", no budget", "dim"]] : [spent];
  return [...bar((cost_usd ?? 0) / live.max_cost, cells), spent, [` of ${formatCost(live.max_cost)}`, "dim"]];
}

function countdown(until: number, now: number, terse: boolean): string {
  return until > now ? `, ${terse ? "" : "resets in "}${wholeSeconds(until - now)}` : "";
}

function calls({ status, now }: Snapshot, cells: number, terse: boolean): Line {
  const { calls_made_this_hour: made, max_calls_per_hour: most, next_reset } = status;
  const reset = next_reset ? countdown(Date.parse(next_reset), now, terse) : "";
  return [...bar(made / most, cells), [`${made}`, "bold"], [` of ${most}${reset}`, "dim"]];
}

const WINDOW_LABELS: Record<string, string> = { five_hour: "5 hours", weekly: "Week" };

/** A row for each window that an agent has reported, and that has not reset since. In brackets is this run's part. */
function allowances({ status: { live }, now }: Snapshot, cells: number): [string, Line][] {
  const current = live?.allowances.filter((allowance) => !hasReset(allowance, now)) ?? [];
  const hasOneAgent = current.every(({ agent }) => agent === current[0].agent);
  return current.map(({ agent, window, used, used_by_run, resets_at }) => {
    const label = WINDOW_LABELS[window];
    const names = [!hasOneAgent && agent, !label && oneLine(window)].filter(Boolean).map((name) => ` ${name}`).join("");
    const more = ` (+${percent(used_by_run)})${names}${countdown(resets_at ?? 0, now, true)}`;
    return [label ?? "Window", [...bar(used, cells), [percent(used), "bold"], [more, "dim"]]];
  });
}

function check({ status: { live }, now }: Snapshot): Line {
  if (live && !live.check) return [["none, so done is not verified", "yellow"]];
  const command: Span = [`  ${oneLine(live?.check ?? "")}`, "dim"];
  if (!live?.last_check) return [["not run yet", "dim"], command];
  const { passed, at } = live.last_check;
  return [passed ? ["✓ passed", "green"] : ["✗ failed", "red"], [` ${wholeSeconds(now - at)} ago`], command];
}

const CIRCUITS: Record<Status["circuit"], Span> = {
  CLOSED: ["closed", "green"],
  HALF_OPEN: ["half open: no progress lately", "yellow"],
  OPEN: ["open: the loop is stuck", "red"],
};

export function gauges(snapshot: Snapshot, cells: number): Line[] {
  const { status } = snapshot;
  const room = cells - LABEL_CELLS - READING_CELLS - 2;
  const terse = room < SHORTEST_BAR;
  const barCells = Math.max(SHORTEST_BAR, room);
  const rows: [string, Line][] = [
    ["Boxes", boxes(snapshot, barCells)],
    ["Context", context(status, barCells, terse)],
    ["Cost", cost(status, barCells)],
    ["Calls", calls(snapshot, barCells, terse)],
    ...allowances(snapshot, barCells),
    ["Circuit", [CIRCUITS[status.circuit]]],
    ["Check", check(snapshot)],
  ];
  return rows.map(([label, line]) => labelled(label, ...line));
}
