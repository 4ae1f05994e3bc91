// The state of every box is a fold over the task's record. Nothing else holds any of it.
import { isDone } from "../loop/stop.ts";
import type { BoxEvent } from "./box_event.ts";
import type { JournalEntry, RunEvent } from "./run_event.ts";
import { BOX_MOVES, liftBlame, type Moves, type RecordState } from "./record_state.ts";

/** The events of a run as a whole that bear on its boxes too. */
const RUN_MOVES: Moves<"run_started" | "iteration_finished" | "run_finished"> = {
  /** A new run tries each box again. */
  run_started(record, { afterCrash }) {
    record.hasRun = true;
    if (afterCrash) return;
    // The user may now want the agents to make those files pass.
    if (!record.blame) record.judgedWithout = {};
    record.parkedInARow = [];
    for (const box of record.boxes.values()) {
      if (box.stage.is === "parked") {
        box.stage = { is: "open" };
        box.wasParked = true;
      }
      box.hasNewAnswer = false;
      box.isPostponed = false;
      box.iterationsWithoutTick = 0;
    }
  },
  iteration_finished(record, { advanced }) {
    if (advanced) record.parkedInARow = [];
  },
  run_finished(record, { stop }) {
    if (!isDone(stop)) return;
    record.beginning = undefined;
    record.spans = [];
    liftBlame(record);
  },
};

const MOVES = { ...BOX_MOVES, ...RUN_MOVES } as Partial<Record<string, (record: RecordState, event: RunEvent) => void>>;

export const isBoxEvent = (event: RunEvent): event is BoxEvent => event.type in BOX_MOVES;

/** Folds one event into the state, in place: a long task has tens of thousands. */
export function applyEvent(record: RecordState, event: RunEvent): RecordState {
  MOVES[event.type]?.(record, event);
  return record;
}

/** Format 1 wrote only `judged` and `undone` in full. The rest of what it knew comes as `carried_over`. */
const isWhole = ({ format, type }: JournalEntry): boolean => format !== 1 || type === "judged" || type === "undone";

export const foldRecord = (entries: readonly JournalEntry[]): RecordState =>
  entries.filter(isWhole).reduce(applyEvent, {
    boxes: new Map(),
    spans: [],
    judgedWithout: {},
    parkedInARow: [],
    carriedOver: [],
  });
