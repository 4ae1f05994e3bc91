// Format 1 kept most of a box's state in the task's state file. Format 2 has it all in the record.
import { basename } from "node:path";
import * as z from "zod/mini";
import type { BoxState, Stage } from "../../core/loop/box_state.ts";
import { groundsSchema } from "../../core/loop/proof.ts";
import type { StopReason } from "../../core/loop/stop.ts";
import type { Blame, CarriedOver } from "../../core/record/box_event.ts";
import type { JournalEntry } from "../../core/record/run_event.ts";
import type { BoxKey } from "../../core/tasks/box.ts";
import { parseJson } from "../../core/text/json_text.ts";
import { readJournalAt } from "../../store/journal.ts";
import type { Project } from "../../store/project.ts";
import { newRunId } from "../../store/runs.ts";
import { recordPath, type TaskRecord } from "../../store/task_record.ts";
import { readText } from "../../system/files.ts";
import { SettingsGuard } from "./settings_guard.ts";
import type { TaskState } from "./task_state.ts";

const keys = z._default(z.array(z.string()), []);
const maybeText = z.optional(z.string());
const maybeFlag = z.optional(z.boolean());

const boxSchema = z.object({
  attempts: z.array(z.object({ iteration: z.number(), words: z.string(), files: z.string(), why: z.string() })),
  questions: z.array(z.string()),
  answers: z.array(z.object({ question: z.string(), text: z.string() })),
  parked: z.optional(z.object({ reason: z.custom<StopReason>(), text: z.string() })),
  wasParked: z._default(z.boolean(), false),
  failedBefore: maybeFlag,
  rejections: z._default(z.number(), 0),
  grounds: z.optional(groundsSchema),
});

const schema = z.object({
  format_version: z.literal(1),
  records: z._default(z.record(z.string(), boxSchema), {}),
  closingWords: maybeText,
  inFlight: maybeFlag,
  /** The check that the files named, and the one that decided instead, if an agent had written that. */
  fileCheck: maybeText,
  checkChange: z.optional(z.object({ trusted: maybeText })),
  weakened: keys,
  cutOff: maybeFlag,
  unjudged: keys,
  broken: z.optional(z.object({ by: z.string(), held: keys })),
  /** The last iteration. It has `from` until its change is filed among the spans. */
  latest: z.optional(z.object({
    iteration: z.number(),
    given: keys,
    wasGreen: z.boolean(),
    from: maybeText,
    base: maybeText,
    already: maybeText,
  })),
  /** A span that is `spent` has gone to another box's tick. */
  spans: z._default(
    z.array(z.object({
      iteration: z.number(),
      from: z.string(),
      to: z.string(),
      base: maybeText,
      head: maybeText,
      afterCrash: maybeFlag,
      boxes: keys,
      spent: maybeFlag,
      hidden: maybeFlag,
    })),
    [],
  ),
});

type Stored = z.infer<typeof schema>;

function stageOf({ records, unjudged, broken, latest }: Stored, key: BoxKey): Stage {
  const { parked, grounds } = records[key] ?? {};
  if (latest && unjudged.includes(key)) {
    return { is: "ticked", tick: { iteration: latest.iteration, base: latest.base, already: latest.already } };
  }
  if (grounds) return { is: "stands", grounds };
  if (parked) return { is: "parked", parking: parked };
  return { is: broken?.held.includes(key) ? "held" : "open" };
}

function boxOf(stored: Stored, key: BoxKey): Partial<BoxState> {
  const { attempts = [], questions = [], answers = [], wasParked = false, rejections = 0, failedBefore } =
    stored.records[key] ?? {};
  const stage = stageOf(stored, key);
  return {
    stage,
    attempts,
    questions,
    answers,
    wasParked,
    rejections,
    ownCheckFailedBefore: failedBefore,
    weakenings: stage.is === "ticked" ? stored.weakened : [],
    hasSharedWork: stored.spans.some(({ spent, boxes }) => spent && boxes.includes(key)),
  };
}

function blameOf({ broken, latest, unjudged, cutOff }: Stored, branch: string | undefined): Blame | undefined {
  if (broken) return { box: broken.by, branch };
  const isUnchecked = latest?.from !== undefined || unjudged.length > 0 || cutOff;
  return latest?.wasGreen && isUnchecked ? { box: latest.given[0], branch } : undefined;
}

function ofCheckout(stored: Stored, branch: string | undefined): Omit<CarriedOver, "source"> {
  const { records, unjudged, broken, spans, latest, closingWords } = stored;
  const known = [...Object.keys(records), ...unjudged, ...broken?.held ?? [], ...spans.flatMap(({ boxes }) => boxes)];
  const boxes = Object.fromEntries(known.map((key) => [key, boxOf(stored, key)]));
  if (!latest) return { boxes, closingWords };
  const { iteration, given, from, base } = latest;
  const checkout = {
    beginning: from === undefined ? undefined : { iteration, given, from, base, branch },
    lastIteration: iteration,
    spans: spans.filter(({ spent }) => !spent),
    blame: blameOf(stored, branch),
  };
  return { boxes, checkout, closingWords };
}

/** All else that a job's worktree knew is found out again from its branch. */
function ofWorktree({ records }: Stored): Omit<CarriedOver, "source"> {
  const boxes = Object.entries(records).map(([key, { failedBefore, rejections }]) => [
    key,
    { ownCheckFailedBefore: failedBefore, rejections },
  ]);
  return { boxes: Object.fromEntries(boxes) };
}

const readFormat1 = (path: string): Stored | undefined => schema.safeParse(parseJson(readText(path) ?? "")).data;

function carryOver(path: string, record: TaskRecord, read: (stored: Stored) => Omit<CarriedOver, "source">): void {
  const source = basename(path);
  // A crash may have come between the record's write and that of the state.
  if (record.state.carriedOver.includes(source)) return;
  const stored = readFormat1(path);
  if (stored) record.addLater({ type: "carried_over", source, ...read(stored) });
}

/** Adds to the record what the state file at `path` holds of the boxes, if that file is of format 1. */
export const carryOverCheckout = (path: string, branch: string | undefined, record: TaskRecord): void =>
  carryOver(path, record, (stored) => ofCheckout(stored, branch));

export const carryOverWorktree = (path: string, record: TaskRecord): void => carryOver(path, record, ofWorktree);

/** Format 1 held agents to the check alone, and in the task's state. */
export function carryOverCheck(path: string, settings: SettingsGuard): void {
  const { inFlight, fileCheck, checkChange } = readFormat1(path) ?? {};
  if (inFlight || (checkChange && fileCheck === settings.inFiles?.check)) {
    settings.holdCheckTo(checkChange ? checkChange.trusted : fileCheck);
  }
}

/**
 * Under format 1, a branch shared the record of the one that it was made from. The first of them to be opened keeps
 * that record. Any other's `state` gets a new id here, and this returns the entries that its own record begins with.
 */
export function leaveSharedRecord(project: Project, path: string, state: TaskState): JournalEntry[] {
  if (!state.taskId || !readFormat1(path)) return [];
  const entries = readJournalAt(recordPath(project, state.taskId));
  const owner = entries.find((entry) => entry.type === "carried_over")?.source;
  if (owner === undefined || owner === basename(path)) return [];
  state.taskId = newRunId(Date.now());
  return entries.filter(({ format }) => format === 1);
}
