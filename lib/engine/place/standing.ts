// How a tick that stands comes into the record, be it made in the checkout or by a landing.
import type { Landing, Standing } from "../../core/record/box_event.ts";
import type { Emit } from "../../core/record/run_event.ts";
import type { Box } from "../../core/tasks/box.ts";
import { isAncestor } from "../../system/git.ts";
import type { Workspace } from "../workspace/workspace.ts";

/** `credited` are the same boxes, each with the commit that holds its tick. */
export function recordTicks(
  { boxes, spans, files }: Standing,
  iteration: number,
  credited: (Box & { commit?: string })[],
  emit: Emit,
): void {
  // The credit comes first, since the verdict is what tells the next start that nothing is left to do.
  emit({ type: "ticked", iteration, boxes: credited });
  emit({ type: "judged", boxes, spans, files });
}

function recordLanding(landing: Landing, emit: Emit): void {
  const credited = landing.boxes.map(({ grounds: _grounds, ...box }) => ({ ...box, commit: landing.commit }));
  recordTicks(landing, landing.iteration, credited, emit);
}

/** Has `moveBranch` make a landing, which is on record before it begins. Returns the obstacle, if there is one. */
export async function landOnRecord(
  landing: Landing,
  moveBranch: () => Promise<string | undefined>,
  emit: Emit,
): Promise<string | undefined> {
  emit({ type: "landing_began", landing });
  const obstacle = await moveBranch();
  if (obstacle === undefined) recordLanding(landing, emit);
  else emit({ type: "landing_dropped" });
  return obstacle;
}

/** Settles a landing that a crash cut short. One that never moved its branch is made afresh, from the job's own. */
export async function finishLanding({ record, dir }: Workspace, emit: Emit): Promise<void> {
  const { landing } = record.state;
  if (!landing) return;
  if (await isAncestor(dir, landing.commit, landing.ref)) recordLanding(landing, emit);
  else emit({ type: "landing_dropped" });
}
