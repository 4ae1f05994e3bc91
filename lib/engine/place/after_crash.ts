// How a start takes up what a crash left in the user's checkout.
import { join } from "node:path";
import type { Tick } from "../../core/loop/box_state.ts";
import type { Beginning, TakeBack } from "../../core/record/box_event.ts";
import type { Emit } from "../../core/record/run_event.ts";
import type { Warn } from "../../store/state_file.ts";
import { objectSizes } from "../../system/git.ts";
import { agentsEnd, wasChangedSince } from "../workspace/agents_time.ts";
import { commitsSince } from "../workspace/git_history.ts";
import { openWorkspace } from "../workspace/open_workspace.ts";
import type { WorkspaceSpec } from "../workspace/spec.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { Checkout } from "./checkout.ts";
import { type OwnPart, ownPart } from "./own_part.ts";
import { finishLanding } from "./standing.ts";
import { finishTakeBack } from "./take_back.ts";
import { auditEvents, creditUnjudgedTicks } from "./ticks.ts";

/** The tick of an agent whose iteration a crash cut short. */
const crashedTick = ({ record, crash }: Workspace, iteration: number): Tick => ({
  iteration: record.state.lastIteration ?? iteration,
  base: crash?.base,
});

/** Takes up where the last run here left off. It writes nothing. */
export async function openCheckout(spec: WorkspaceSpec, warn?: Warn): Promise<Workspace> {
  const workspace = await openWorkspace(spec, warn);
  const { crash, record, record: { state: { lastIteration, beginning } } } = workspace;
  if (!crash || lastIteration === undefined) return workspace;
  const tick = crashedTick(workspace, lastIteration);
  for (const event of auditEvents(crash.audit, beginning?.given ?? [], tick)) record.addLater(event);
  return workspace;
}

/** What the agent changed before the crash. Where the time of its end is not known, the user's changes are in that too. */
async function crashedPart(workspace: Workspace, beginning: Beginning, emit: Emit): Promise<OwnPart | undefined> {
  const { files, snapshot, taskId, dir, spec: { project: { privateDir } } } = workspace;
  const { iteration, from, base } = beginning;
  if (!files || !from) return undefined;
  const { root } = files.site.repo;
  if ((await objectSizes(root, [from])).size === 0) return undefined;
  const whole = { iteration, from, to: await files.checkpoint("after a crash"), base, head: snapshot.head };
  const end = agentsEnd(privateDir, taskId);
  if (end !== undefined) {
    return await ownPart(workspace, files, beginning, whole, emit, (path) => wasChangedSince(end, join(root, path)));
  }
  const commits = snapshot.head === base ? [] : await commitsSince(dir, base);
  return { span: { ...whole, afterCrash: true }, files: [], commits };
}

async function finishIteration(workspace: Workspace, emit: Emit): Promise<void> {
  const { beginning } = workspace.record.state;
  if (!beginning || workspace.unfinished === "rebase") return;
  if (!workspace.crash && !workspace.carriesOn(beginning.branch)) return;
  const { span, commits = [] } = await crashedPart(workspace, beginning, emit) ?? {};
  const hasChanged = span !== undefined && (span.from !== span.to || span.hidden);
  if (hasChanged) workspace.noteWork();
  if (commits.length > 0) emit({ type: "committed", iteration: beginning.iteration, commits });
  new Checkout(workspace).fileChange(beginning, hasChanged ? span : undefined, emit);
}

/** Release 0.1.0 kept no record of what an iteration began with, so its ticks can only be credited. */
async function creditUnjudged(workspace: Workspace, iteration: number, emit: Emit): Promise<void> {
  const { crash, record } = workspace;
  if (!crash) return;
  const { ticked, writtenTicked } = crash.audit;
  const unjudged = record.state.lastIteration === undefined ? [...ticked, ...writtenTicked] : writtenTicked;
  await creditUnjudgedTicks(workspace, unjudged, crashedTick(workspace, iteration), emit);
}

/**
 * Finishes all that the last run here had begun: its iteration, which has the number `iteration`, and any landing or
 * taking back. Returns the last of those.
 */
export async function finishLastRun(
  workspace: Workspace,
  iteration: number,
  emit: Emit,
): Promise<TakeBack | undefined> {
  await workspace.recover(emit);
  await finishIteration(workspace, emit);
  await creditUnjudged(workspace, iteration, emit);
  workspace.save();
  await finishLanding(workspace, emit);
  return await finishTakeBack(workspace, emit);
}
