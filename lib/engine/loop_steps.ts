import { type Box, isOpen } from "../core/box.ts";
import { CLOSED_CIRCUIT } from "../core/circuit.ts";
import { decideAtStart, needsCheck } from "../core/decide.ts";
import { judgeFailure } from "../core/failures.ts";
import { freshMemory, type Memory } from "../core/memory.ts";
import type { NoteFacts } from "../core/notes.ts";
import {
  type CheckResult,
  endedWell,
  gotToWork,
  type IterationResult,
  type Outcome,
  type Standing,
  usesIteration,
} from "../core/outcome.ts";
import { boxesEvent, type Emit, notice } from "../core/run_event.ts";
import { type Stop, stop } from "../core/stop.ts";
import type { Candidate } from "../store/agent_choice.ts";
import { checkInPlace } from "./check.ts";
import { failureNotices, launchAgent, launchOptions } from "./launch.ts";
import type { AgentStep, StepOptions, Work } from "./plan.ts";
import { errorStop, restoreState, type Run } from "./run.ts";
import { notesFor, requiredBoxes, standingOf } from "./standing.ts";

/** The steps of `runLoop`, with what they hand from one iteration to the next. */
export class LoopSteps {
  readonly emit: Emit;
  private last?: NoteFacts["last"];
  private found?: Standing;
  private assessedBoxes?: Box[];
  private lastAgent?: Candidate;
  private testOnly = 0;

  constructor(private readonly run: Run, private readonly work: Work) {
    const emit = run.chronicle.emitter(work.job);
    this.emit = (event) => {
      // The ledger says that an agent is at work until it is saved again, and now the loop may sit still for long.
      if (event.type === "waiting" || event.type === "check_started") work.workspace.save();
      emit(event);
    };
  }

  recall(): Memory {
    const { run: { circuits, clock }, work: { job, policy } } = this;
    if (job !== undefined) return freshMemory(CLOSED_CIRCUIT);
    if (!policy.lastingCircuit || circuits.circuit.state !== "OPEN") {
      circuits.save(CLOSED_CIRCUIT, clock.now(), "a new run");
    }
    this.emit({ type: "circuit", state: circuits.circuit.state, reason: "" });
    return freshMemory(circuits.circuit);
  }

  /** Takes in what the user has done. That may be all that there was to do, or leave nothing to go on with. */
  async lookAround({ circuit }: Memory): Promise<Stop | undefined> {
    const { run, work, work: { workspace, policy } } = this;
    if (!this.assessedBoxes || workspace.tree.isStale) await workspace.look();
    if (workspace.tree.branchChanged || workspace.boxes === this.assessedBoxes) return this.branchStop();
    const { open, total } = standingOf(work).boxes;
    const standing = await this.assess(policy.checkFirst && open === 0 && total > 0);
    const end = run.signal.reason ?? this.branchStop() ?? decideAtStart(standing, circuit, policy);
    if (!end && policy.pushEvery > 0) await run.pusher.takeBaseline(run, this.emit, standing.check);
    return end ?? run.signal.reason;
  }

  /** Launches one agent, and gathers the facts that `decide` needs. */
  async attempt(step: AgentStep, candidate: Candidate): Promise<Outcome> {
    const { run, work, work: { workspace, policy }, emit } = this;
    const options = work.worker ? {} : launchOptions(run, work, candidate, step.options);
    await workspace.look();
    const box = requiredBoxes(work).find(isOpen)?.description;
    const { head } = workspace.snapshot;
    const iteration = run.counters.takeIteration();
    const start = performance.now();

    await workspace.begin();
    if (this.lastAgent && candidate !== this.lastAgent) {
      emit(notice("warn", "FALLBACK", `${[candidate.agent.name, options.model ?? []].flat().join(":")} takes over`));
    }
    this.lastAgent = candidate;
    emit({ type: "iteration_started", iteration, agent: candidate.agent.name, model: options.model, box });
    const result = await this.ask(step, candidate, options);

    await restoreState(run);
    const changes = await workspace.settle(result, iteration, policy.autoCommit, run.signal, emit);
    this.judge(result, changes.progress);
    const counted = usesIteration(result);
    if (counted) this.last = { ...result, box };
    else run.counters.returnIteration(iteration);
    const { branchChanged } = workspace.tree;
    const commit = workspace.snapshot.head === head ? undefined : workspace.snapshot.head;
    const { ending, signals: { claim = false } } = result;
    const ms = Math.round(performance.now() - start);
    emit({ type: "iteration_finished", iteration, ending, counted, claim, progress: changes.progress, commit, ms });
    if (counted && !branchChanged && result.failure?.kind !== "fatal") await work.plan.afterIteration?.();

    const checks = step.kind === "work" && !branchChanged && needsCheck(standingOf(work), result, policy);
    const pushes = (counted || changes.progress) && await run.pusher.isDue(policy.pushEvery);
    const standing = await this.assess(checks || (pushes && !branchChanged && endedWell(result)));
    if (pushes && !branchChanged) await run.pusher.push(run, emit, standing.check);
    const now = run.clock.now();
    return {
      ...result,
      ...changes,
      ...standing,
      step: step.kind,
      branchChanged: workspace.tree.branchChanged,
      interrupt: run.signal.reason,
      overBudget: run.budget.exceeded(now),
      hasFallback: run.roster.hasOtherThan(candidate, now),
      now,
      jitter: run.random(),
    };
  }

  /** Keeps the circuit, and says what the user should know of this iteration. */
  save({ circuit, iterations }: Memory, outcome: Outcome): void {
    const { run: { circuits, clock }, work: { job, policy }, emit } = this;
    const changed = job === undefined ? circuit.state !== circuits.circuit.state : circuit.state !== "CLOSED";
    if (changed) emit({ type: "circuit", state: circuit.state, reason: circuit.reason || "progress again" });
    if (job === undefined) circuits.save(circuit, clock.now());

    const objection = claimObjection(outcome);
    if (objection) emit(notice("warn", "REJECTED", `the claim to be complete: ${objection}`));
    if (!outcome.signals.testOnly) return;
    const share = Math.round(100 * ++this.testOnly / iterations);
    if (share > policy.testPercentageThreshold) {
      emit(notice("warn", "TESTING", `${share}% of the iterations were test-only`));
    }
  }

  /** Has the next agent take over from one that is stuck, and not in the context that it got stuck in. */
  dismiss(candidate: Candidate): void {
    const { roster, sessions, clock } = this.run;
    roster.sendAway(candidate, Infinity);
    sessions.reset("the agent was stuck", clock.now());
  }

  /** Gives the step's prompt, with ralph's notes and the user's steering, to whoever does the work. */
  private async ask(step: AgentStep, candidate: Candidate, options: StepOptions): Promise<IterationResult> {
    const { run, work, work: { workspace }, emit } = this;
    const steering = run.requests.steeringFor(workspace.heard);
    const messages = steering.unheard();
    const notes = notesFor(work, messages.map(({ text }) => text), this.last, this.found);
    const prompt = step.prompt.trimEnd() + (notes || "\n");
    for (const { id, text } of messages) {
      workspace.heard.add(id);
      emit(notice("info", "STEER", `in the prompt: ${text}`));
    }

    const working = work.worker?.(prompt) ?? launchAgent(run, work, candidate, prompt, options, emit);
    try {
      workspace.writeList();
    } catch (error) {
      run.abort(errorStop(error));
    }
    const result = await working;

    for (const message of messages) {
      if (gotToWork(result)) steering.markHeard(message);
      else workspace.heard.delete(message.id);
    }
    return result;
  }

  /** Only now is it known whether a launch that failed had done anything. */
  private judge(result: IterationResult, progress: boolean): void {
    const { roster } = this.run;
    const didSomething = result.acted === true || progress;
    result.failure &&= judgeFailure(result.failure, { didSomething, hasWorked: roster.hasWorked });
    roster.hasWorked ||= didSomething || endedWell(result);
    if (result.failure) failureNotices(result.failure).forEach(this.emit);
  }

  private async assess(withCheck: boolean): Promise<Standing> {
    const { run, work, work: { workspace }, emit } = this;
    this.assessedBoxes = workspace.boxes;
    emit(boxesEvent(requiredBoxes(work)));
    let check: CheckResult | undefined;
    if (withCheck && standingOf(work).hasCheck && !run.signal.aborted) check = await checkInPlace(run, workspace, emit);
    return this.found = standingOf(work, check, workspace.objection ?? await work.plan.objection?.());
  }

  private branchStop(): Stop | undefined {
    const { branchChanged } = this.work.workspace.tree;
    return branchChanged === undefined ? undefined : stop("branch_changed", branchChanged);
  }
}

function claimObjection({ signals, boxes, check, objection }: Outcome): string | undefined {
  if (!signals.claim) return undefined;
  if (boxes.open > 0) return `${boxes.open} of ${boxes.total} boxes open`;
  return check && !check.passed ? "the check fails" : objection;
}
