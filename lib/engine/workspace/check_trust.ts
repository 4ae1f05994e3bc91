import type { Box } from "../../core/tasks/box.ts";
import type { TaskState } from "./task_state.ts";

// A box's own check is in a file that the agent can write to. These rules keep it from choosing its own judge.

type OwnChecks = Pick<TaskState, "ownCheckChanges">;

/** The check that decides for a box. Once the file no longer says what an agent wrote, the user has had a say. */
export function ownCheckOf({ ownCheckChanges }: OwnChecks, { key, check }: Box): string | undefined {
  const change = ownCheckChanges?.[key];
  return change && change.fileCheck === check ? change.trusted : check;
}

/** Returns the boxes to which an agent has just given another check than the trusted one. */
export function agentSetOwnChecks(record: OwnChecks, before: Box[], after: Box[]): Box[] {
  const earlier = new Map(before.map((box) => [box.key, box]));
  return after.filter(({ key, check }) => {
    const old = earlier.get(key);
    if (old?.check === check) return false;
    const trusted = old && ownCheckOf(record, old);
    (record.ownCheckChanges ??= {})[key] = { fileCheck: check, trusted };
    return trusted !== check;
  });
}
