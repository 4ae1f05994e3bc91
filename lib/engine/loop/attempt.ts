import type { Finding } from "../../core/loop/finding.ts";
import { type Changes, gotToWork, type IterationResult, usesIteration } from "../../core/loop/outcome.ts";
import type { Stop } from "../../core/loop/stop.ts";
import { type Emit, notice } from "../../core/record/run_event.ts";
import { type Box, isOpen, keysOf } from "../../core/tasks/box.ts";
import type { InstalledAgent } from "../../store/agent_choice.ts";
import { watchNotes } from "../../store/progress_notes.ts";
import { throwIfStopped } from "../../system/deadline.ts";
import type { Lineup } from "../run/agent_pool.ts";
import { restoreState, type Run } from "../run/run.ts";
import type { Observed } from "../workspace/workspace.ts";
import { recordQuestions } from "./box_outcome.ts";
import { lineupFor } from "./lineup.ts";
import { type AgentStep, emitterOf, type Work } from "./work.ts";
import { asTheyStand, promptFor } from "./work_status.ts";

/** One launch, as it was observed. */
export interface Attempt extends Changes {
  agent?: InstalledAgent;
  /** The wording of the box that it was given. */
  box?: string;
}

/** What the next agent is to hear of. */
export interface Background {
  given: Box[];
  /** The box that it is shown as working on. */
  shown?: Box;
  findings: Finding[];
  last?: Attempt;
}

/** Hands `work` the steering that stands, or that it has not heard. What a launch never got to read is kept for the next. */
async function withSteering(
  { requests }: Run,
  { workspace: { deliveredSteering } }: Work,
  emit: Emit,
  launch: (steering: string[]) => Promise<IterationResult>,
): Promise<IterationResult> {
  const steering = requests.steeringFor(deliveredSteering);
  const inForce = steering.forPrompt();
  const messages = steering.unheard();
  for (const { id, text } of messages) {
    deliveredSteering.add(id);
    emit(notice("info", "STEER", `in the prompt: ${text}`));
  }
  const result = await launch(inForce.map(({ text }) => text));
  for (const message of messages) {
    if (gotToWork(result)) steering.markHeard(message);
    else deliveredSteering.delete(message.id);
  }
  return result;
}

/** Counts a launch, or says why there will be none. What the user changes during a wait must not be taken for the agent's. */
export async function passGate(
  { gate, events }: Run,
  { workspace, job }: Work,
  lineup?: Lineup,
): Promise<Stop | undefined> {
  const waits = gate.isHeld(lineup);
  const closed = await gate.pass(events.emitter(job), lineup);
  if (waits && !closed) await workspace.look();
  return closed;
}

/** An objection is told to one agent that gets to work, and to no more. */
function noteObjectionsHeard({ place, workspace: { record } }: Work, emit: Emit): void {
  const heard = place.boxes.filter(({ key }) => record.boxes.get(key)?.objection);
  if (heard.length > 0) emit({ type: "objections_heard", keys: keysOf(heard) });
}

/**
 * Gives a step to the worker, with ralph's notes and the user's steering, and observes what comes of it. When the run
 * is stopped meanwhile, this throws only once all that the agent did is on record.
 */
export async function attempt(run: Run, work: Work, step: AgentStep, background: Background): Promise<Attempt> {
  const { workspace, place, policy } = work;
  const { given, shown, findings, last } = background;
  const emit = emitterOf(run, work);
  const { name, model, agent, run: launch } = work.worker(run, work, step, given[0]);
  const box = shown?.description;
  const start = performance.now();
  const iteration = run.counters.takeIteration();

  const act = async (): Promise<IterationResult> => {
    place.begin(iteration, given, policy, emit);
    if (agent && run.pool.takesOver(agent, lineupFor(run, given[0]))) emit({ type: "fallback", agent: name, model });
    emit({ type: "iteration_started", iteration, agent: name, model, box, given });
    const aboutFiles = await place.bringBack(given, emit);
    const launchWith = (steering: string[]): Promise<IterationResult> =>
      launch(promptFor(work, step, findings, steering, { last, aboutFiles }));
    const readNote = watchNotes(workspace.dir, run.spec.ownNotes);
    const result = await withSteering(run, work, emit, launchWith);
    await restoreState(run);
    return { ...result, note: readNote() };
  };
  const take = (observed: Observed, { markers }: IterationResult): Promise<Observed> =>
    place.end(observed, markers, emit);
  const changes = await workspace.duringAgent(iteration, given, act, take, emit);
  if (gotToWork(changes)) noteObjectionsHeard(work, emit);

  // Only now is it known whether a launch that failed had done anything.
  const failure = run.pool.judge(changes, changes.progress);
  if (failure) emit({ type: "agent_failed", failure });
  const counted = usesIteration({ failure });
  if (!counted) run.counters.returnIteration(iteration);
  const { ending, progress, advanced, changed, span, files, summary, contextTokens, base, markers } = changes;
  const commit = workspace.snapshot.head === base ? undefined : workspace.snapshot.head;
  const ms = Math.round(performance.now() - start);
  const seen = { claim: markers.claim === true, progress, advanced, changed, span, files, summary, contextTokens };
  emit({ type: "iteration_finished", iteration, ending, counted, commit, ms, ...seen });
  workspace.throwIfBranchChanged();
  if (changes.commits?.length) emit({ type: "committed", iteration, commits: changes.commits });

  const boxes = asTheyStand(work, given);
  if (policy.byBox || boxes.length > 0) {
    recordQuestions(workspace, boxes.find(isOpen) ?? boxes[0], markers.questions, emit);
  }
  throwIfStopped(run.signal);
  return { ...changes, failure, iteration, step: step.kind, agent, box };
}
