import { jobWord } from "../../core/record/log_line.ts";
import type { JobStatus } from "../../core/record/status.ts";
import { type Box, boxId, findBox, quoteTitle } from "../../core/tasks/box.ts";
import { openBoxes, selectBoxes } from "../../core/tasks/select_box.ts";
import { formatCost, formatThousands } from "../../core/text/format.ts";
import { oneLine } from "../../core/text/plain_text.ts";
import { fit, gap, type Line, type Span, type Tone } from "./line.ts";
import { currentItem, queueRow } from "./queue_list.ts";
import type { Snapshot } from "./snapshot.ts";

export type ListName = "Queue" | "Questions" | "Boxes" | "Jobs" | "Activity" | "Errors";

/** Rows are made on demand, since a list can have thousands and the screen shows a few. */
export interface List {
  name: ListName;
  length: number;
  /** The row to keep in sight until the user scrolls. */
  anchor: number;
  row(index: number, cells: number): Line;
}

function boxRow({ status, description, depth, optional, human }: Box, isNext: boolean, isParked: boolean): Line {
  const indent = gap(2 * Math.min(depth, 4));
  const text = oneLine(description) + (optional ? " (optional)" : "");
  if (status === "pending" && (isParked || human)) {
    return [indent, [isParked ? "! " : "○ ", "yellow"], [isParked ? "parked: " : "yours: ", "yellow"], [text]];
  }
  if (isNext) return [indent, ["▶ ", "cyan"], [text, "bold"]];
  if (status === "pending") return [indent, ["○ ", "dim"], [text]];
  return [indent, status === "completed" ? ["✓ ", "green"] : ["- ", "dim"], [text, "dim"]];
}

function boxList({ boxes, status: { live } }: Snapshot): List {
  const isParked = (box: Box): boolean => live?.parked?.includes(boxId(box)) ?? false;
  const open = live?.by_box === false ? openBoxes(boxes) : selectBoxes(boxes, isParked);
  const next = boxes.indexOf(open.find(({ description }) => description === live?.next_box) ?? open[0]);
  const anchor = next >= 0 ? next : boxes.length;
  return {
    name: "Boxes",
    length: boxes.length,
    anchor,
    row: (index) => boxRow(boxes[index], index === next, isParked(boxes[index])),
  };
}

function queueList({ queue }: Snapshot): List {
  const items = queue?.items ?? [];
  const row = (index: number, cells: number): Line => queueRow(items[index], cells);
  return { name: "Queue", length: items.length, anchor: currentItem(items), row };
}

function questionList({ boxes, status: { questions } }: Snapshot): List {
  const row = (index: number): Line => {
    const { id, text } = questions[index];
    const box = findBox(boxes, id);
    // A box for a person is its own question.
    const name = box && box.id === undefined && box.description !== text ? quoteTitle(box) : oneLine(id);
    return [[`${name} `, "yellow"], [oneLine(text, 600)]];
  };
  return { name: "Questions", length: questions.length, anchor: 0, row };
}

/** Also the order of the rows, so that the jobs which matter now are the ones in sight. */
const JOB_TONES: Record<JobStatus["state"], Tone> = {
  running: "cyan",
  merging: "yellow",
  failed: "red",
  queued: "dim",
  done: "green",
  skipped: "dim",
};

/** The id, state, context and cost. */
const JOB_FIGURE_CELLS = 27;

function jobRow(job: JobStatus, cells: number, estimated: boolean): Line {
  const { id, state, title, context_tokens, cost_usd, last_action } = job;
  const context = context_tokens === null ? "" : formatThousands(context_tokens);
  const cost = cost_usd === null ? "" : formatCost(cost_usd, estimated);
  // The title shares what is left with the last action, and comes first where that is little.
  const room = cells - JOB_FIGURE_CELLS;
  const titleCells = Math.max(Math.min(room, 24), Math.floor(room / 2));
  return [
    [`${oneLine(id).padEnd(5)} `, "dim"],
    [jobWord(state).padEnd(8), JOB_TONES[state]],
    ...fit([[oneLine(title)]], titleCells),
    [`${context.padStart(5)} ${cost.padStart(6)} `],
    [room > titleCells ? oneLine(last_action) : "", "dim"],
  ];
}

function jobList({ status: { jobs, cost_estimated } }: Snapshot): List {
  const sorted = Object.keys(JOB_TONES).flatMap((state) => jobs.filter((job) => job.state === state));
  return {
    name: "Jobs",
    length: jobs.length,
    anchor: 0,
    row: (index, cells) => jobRow(sorted[index], cells, cost_estimated),
  };
}

const LOG_LINE = /^\[([\d:]{8})\] (?:[🟢🟡🔴] )?(\[\S+\] )?([A-Z]+)\b:? ?(.*)$/u;
const FAILURE = /→ (exit [1-9]\d*|failed \(exit \d+\)|did not finish)$/;

const LABEL_TONES: Record<string, Tone> = {
  READ: "dim",
  TOOL: "dim",
  SAY: "dim",
  TRIED: "dim",
  WRITE: "cyan",
  SHELL: "cyan",
  START: "bold",
  ITERATION: "bold",
  JOB: "bold",
  END: "bold",
  TICKED: "green",
  CHECK: "green",
  ERROR: "red",
  STUCK: "red",
  TIMEOUT: "red",
};

/** An agent can write to the logs too, so a line may be anything. */
function logRow(raw: string, forcedTone?: Tone): Line {
  const line = oneLine(raw, 600);
  const [, time, job = "", label, text] = LOG_LINE.exec(line) ?? [];
  if (!time) return [[line, "dim"]];
  const tone = forcedTone ?? (FAILURE.test(text) ? "red" : LABEL_TONES[label] ?? "yellow");
  const words: Span = tone === "dim" || tone === "cyan" || forcedTone ? [text] : [text, tone];
  return [[`${time} ${job}`, "dim"], [`${label.padEnd(6)} `, tone], words];
}

function logList(name: ListName, lines: readonly string[], tone?: Tone): List {
  return { name, length: lines.length, anchor: lines.length, row: (index) => logRow(lines[index], tone) };
}

/** The lists that have something to show. Activity always has its place. */
export function listsOf(snapshot: Snapshot): List[] {
  const lists = [
    queueList(snapshot),
    questionList(snapshot),
    jobList(snapshot),
    boxList(snapshot),
    logList("Activity", snapshot.activity),
    logList("Errors", snapshot.errors, "red"),
  ];
  return lists.filter(({ name, length }) => length > 0 || name === "Activity");
}
