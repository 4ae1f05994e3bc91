import { proofsOf, readyBoxes } from "../../core/loop/box_state.ts";
import type { Finding } from "../../core/loop/finding.ts";
import { composeNotes, type NoteFacts } from "../../core/loop/notes.ts";
import type { Changes, Outcome, RunStatus, Tenure, Turn, WorkStatus } from "../../core/loop/outcome.ts";
import { type BoxStory, storiesOf } from "../../core/record/box_stories.ts";
import { launchesOf, type LaunchRecord } from "../../core/record/launches.ts";
import { type Box, isOpen, isTicked, keysOf, tally } from "../../core/tasks/box.ts";
import { oneLine } from "../../core/text/plain_text.ts";
import type { InstalledAgent } from "../../store/agent_choice.ts";
import { readJournalAt, readJournalsEnd } from "../../store/journal.ts";
import { maskAll } from "../../system/secrets.ts";
import type { Run } from "../run/run.ts";
import type { WorkspaceSpec } from "../workspace/spec.ts";
import { lineupFor, nextAgent } from "./lineup.ts";
import type { AgentStep, PlanState, Work } from "./work.ts";

// How a loop's work stands, as the plan, the verifiers, the rules and the next agent each get to see it.

const boxesOf = ({ workspace }: Work): Box[] => workspace.countedBoxes();

/** The boxes for the next iteration, which all name the same model. None where the plan chooses its own work. */
export function nextBoxes({ place, policy, workspace }: Work): Box[] {
  const [first, ...others] = place.ready(policy).slice(0, policy.itemsPerIteration || 1);
  return first ? [first, ...others.filter((box) => workspace.modelFor(box) === workspace.modelFor(first))] : [];
}

/** The `given` boxes as they are now, but for those that are gone. */
export const asTheyStand = ({ place: { boxes } }: Work, given: Box[]): Box[] =>
  given.flatMap(({ key }) => boxes.find((box) => box.key === key) ?? []);

/** A tick that did not stand is no progress, and a held one that has come back is. `wereOpen` are from before the agent. */
export function standingProgress(
  { workspace: { boxes, record } }: Work,
  { advanced = false }: Changes,
  wereOpen: Box[],
): Pick<Changes, "ticked" | "progress"> {
  const keys = new Set(keysOf(wereOpen));
  const isAgents = (box: Box): boolean => ["ticked", "stands"].includes(record.of(box).stage.is);
  const ticked = boxes.filter((box) => keys.has(box.key) && isTicked(box) && isAgents(box)).length;
  return { ticked, progress: ticked > 0 || advanced };
}

function turnOf({ workspace, workspace: { record }, policy }: Work, box: Box, ticked: number): Turn {
  const { iterationsWithoutTick, isPostponed } = record.of(box);
  const hasOtherReady = readyBoxes(record.boxes, workspace.boxesAsPlanned(), policy.unit).some(({ key }) =>
    key !== box.key
  );
  return { iterationsWithoutTick: ticked > 0 ? 0 : iterationsWithoutTick + 1, isPostponed, hasOtherReady };
}

/** Where the loop chooses the boxes: of the `given` ones as they are now, the first that is open, or else the first. */
export function focusAfter(work: Work, given: Box[], ticked: number): Pick<Outcome, "focus" | "turn" | "isBatch"> {
  const now = work.policy.byBox ? asTheyStand(work, given) : [];
  const open = now.filter(isOpen);
  return { focus: open[0] ?? now[0], turn: open[0] && turnOf(work, open[0], ticked), isBatch: open.length > 1 };
}

/** Of the `given` boxes, this is about the first that is still open. `agent` has just been at work on them. */
export function tenureAfter(
  run: Run,
  work: Work,
  given: Box[],
  agent: InstalledAgent | undefined,
  findings: Finding[],
): Tenure | undefined {
  const open = asTheyStand(work, given).find(isOpen);
  const box = open ?? given.at(0);
  if (!box) return undefined;
  const before = work.workspace.record.of(box);
  const hasFailedTick = work.place.held.length > 0 ||
    findings.some(({ source, box }) => source === "tick" && box !== undefined);
  return {
    box,
    hasFailedTick,
    failedTicks: before.failedTicks + Number(hasFailedTick),
    iterationsWithoutTick: before.iterationsWithoutTick + 1,
    hasNextAgent: open !== undefined && agent !== undefined && nextAgent(run, open, agent) !== undefined,
  };
}

const RECENT_ENTRIES = 1500;

export function planState(work: Work, iteration: number, given = nextBoxes(work)): PlanState {
  const { workspace, workspace: { check, checkPassed, record: { state: record } }, place } = work;
  const hasUncommittedChanges = workspace.uncommitted().leftovers.length > 0;
  const isHeld = place.held.length > 0;
  let stories: PlanState["storyOf"] | undefined;
  const storyOf = (box: Box): BoxStory => {
    stories ??= storiesOf(readJournalAt(workspace.record.path));
    return stories(box);
  };
  const recentLaunchesOf = (box: Box): LaunchRecord[] =>
    launchesOf(readJournalsEnd(workspace.record.path, RECENT_ENTRIES))
      .filter(({ boxes }) => boxes.some(({ key }) => key === box.key));
  const boxes = boxesOf(work);
  const history = { record, storyOf, recentLaunchesOf };
  return { iteration, boxes, given, ...history, check, checkPassed, isHeld, hasUncommittedChanges };
}

export function workStatus(work: Work, findings: Finding[]): WorkStatus {
  const { workspace: { tampering, check, lastCheck, record }, policy } = work;
  return {
    boxes: tally(boxesOf(work)),
    onlyDiary: tampering.onlyDiary && policy.claimsToFinish > 0,
    findings,
    proofs: proofsOf(record.boxes, boxesOf(work), lastCheck?.passed === true),
    hasCheck: policy.runsCheck && check !== undefined,
    check: lastCheck,
  };
}

/** `agent` is the one that has just been at work, on `box` if it was given one. */
export function runStatus(run: Run, agent?: InstalledAgent, box?: Box): RunStatus {
  const now = Date.now();
  const hasFallback = run.pool.hasOtherThan(agent, now, lineupFor(run, box));
  return { overBudget: run.budget.exceeded(now), hasFallback, now, jitter: Math.random() };
}

function limitsOf({ writable, refusesPush }: WorkspaceSpec): string {
  const sentences = [
    writable && `You work in a sandbox, and can write only to ${oneLine(writable, 400)}.`,
    refusesPush && "Do not push: ralph refuses a `git push` to this project's remotes.",
  ].filter(Boolean);
  return sentences.length > 0 ? `\n\n${sentences.join(" ")}` : "";
}

/** A step's whole prompt, with ralph's notes in their place. */
export function promptFor(
  work: Work,
  step: AgentStep,
  findings: Finding[],
  steering: string[],
  { last, aboutFiles }: Pick<NoteFacts, "last" | "aboutFiles"> = {},
): string {
  // The user may steer with a token that the agent has asked for, so their words alone stay as they are.
  const notes = composeNotes({
    ...maskAll({ status: workStatus(work, findings), last }),
    steering,
    aboutFiles,
    ...work.workspace.uncommitted(),
  });
  const limits = limitsOf(work.workspace.spec);
  return `${[(step.prompt.trimEnd() + limits + notes).trimEnd(), step.closing ?? []].flat().join("\n\n")}\n`;
}
