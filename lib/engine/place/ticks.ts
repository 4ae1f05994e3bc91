// The ticks that an agent has made in the user's checkout.
import type { Tick } from "../../core/loop/box_state.ts";
import type { BoxEvent } from "../../core/record/box_event.ts";
import type { Emit } from "../../core/record/run_event.ts";
import { type Box, type BoxKey, keysOf } from "../../core/tasks/box.ts";
import { commitsByLine } from "../../system/git_snapshot.ts";
import type { Audit } from "../workspace/tamper_check.ts";
import type { Workspace } from "../workspace/workspace.ts";

/** What the record is to know of an iteration that was `given` some boxes. */
export function auditEvents({ ticked, weakenings }: Audit, given: BoxKey[], tick: Tick): BoxEvent[] {
  const events: BoxEvent[] = [];
  const keys = keysOf(ticked);
  if (weakenings.length > 0) {
    events.push({ type: "tests_weakened", keys: [...new Set([...given, ...keys])], texts: weakenings });
  }
  if (keys.length > 0) events.push({ type: "handed_in", keys, tick });
  return events;
}

/** Each box with the commit that holds its tick, or else the last commit since the iteration began. */
export async function withCommits(
  { dir, snapshot: { head }, spec: { taskFile } }: Workspace,
  boxes: Box[],
  tick: Tick,
): Promise<(Box & { commit?: string })[]> {
  if (!taskFile || head === tick.base) return boxes;
  const isPlain = boxes.length === 1 && head === tick.head;
  const byLine = isPlain ? undefined : await commitsByLine(dir, taskFile, tick.base);
  return boxes.map((box) => ({ ...box, commit: byLine?.get(box.line) ?? head }));
}

/** A box that was written ticked gets no verdict, but the report still says which iteration wrote it. */
export async function creditUnjudgedTicks(workspace: Workspace, boxes: Box[], tick: Tick, emit: Emit): Promise<void> {
  if (boxes.length === 0) return;
  emit({ type: "ticked", iteration: tick.iteration, boxes: await withCommits(workspace, boxes, tick) });
}
