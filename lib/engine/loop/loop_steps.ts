import { CLOSED_CIRCUIT } from "../../core/loop/circuit.ts";
import { freshCounters, type LoopCounters } from "../../core/loop/counters.ts";
import { decideAtStart, needsCheck } from "../../core/loop/decide.ts";
import type { NoteFacts } from "../../core/loop/notes.ts";
import {
  type CheckResult,
  endedWell,
  gotToWork,
  type IterationResult,
  type Outcome,
  usesIteration,
  type WorkStatus,
} from "../../core/loop/outcome.ts";
import { type Stop, stop } from "../../core/loop/stop.ts";
import { boxesEvent, type Emit, notice } from "../../core/record/run_event.ts";
import { type Box, isOpen } from "../../core/tasks/box.ts";
import type { InstalledAgent } from "../../store/agent_choice.ts";
import { errorStop, restoreState, type Run } from "../run/run.ts";
import { checkInPlace } from "./check.ts";
import type { AgentStep, StepOptions, Work } from "./plan.ts";
import { failureNotices, launchAgent, launchOptions } from "./run_agent.ts";
import { notesFor, requiredBoxes, workStatus } from "./work_status.ts";

/** The steps of `runLoop`, with what they hand from one iteration to the next. */
export class LoopSteps {
  readonly emit: Emit;
  private last?: NoteFacts["last"];
  private found?: WorkStatus;
  private evaluatedBoxes?: Box[];
  private lastAgent?: InstalledAgent;
  private testOnly = 0;

  constructor(private readonly run: Run, private readonly work: Work) {
    const emit = run.events.emitter(work.job);
    this.emit = (event) => {
      // The ledger says that an agent is at work until it is saved again, and now the loop may sit still for long.
      if (event.type === "waiting" || event.type === "check_started") work.workspace.save();
      emit(event);
    };
  }

  initialCounters(): LoopCounters {
    const { run: { circuits, clock }, work: { job, policy } } = this;
    if (job !== undefined) return freshCounters(CLOSED_CIRCUIT);
    if (!policy.lastingCircuit || circuits.circuit.state !== "OPEN") {
      circuits.save(CLOSED_CIRCUIT, clock.now(), "a new run");
    }
    this.emit({ type: "circuit", state: circuits.circuit.state, reason: "" });
    return freshCounters(circuits.circuit);
  }

  /** Takes in what the user has done. That may be all that there was to do, or leave nothing to go on with. */
  async stopBeforeIteration({ circuit }: LoopCounters): Promise<Stop | undefined> {
    const { run, work, work: { workspace, policy } } = this;
    if (!this.evaluatedBoxes || workspace.tree.isStale) await workspace.look();
    if (workspace.tree.branchChanged || workspace.boxes === this.evaluatedBoxes) return this.branchStop();
    const { open, total } = workStatus(work).boxes;
    const status = await this.evaluate(policy.checkFirst && open === 0 && total > 0);
    const end = run.signal.reason ?? this.branchStop() ?? decideAtStart(status, circuit, policy);
    if (!end && policy.pushEvery > 0) {
      await run.pusher.takeBaseline(async () => status.check ?? await checkInPlace(run, workspace, this.emit));
    }
    return end ?? run.signal.reason;
  }

  /** Launches one agent, and gathers the facts that `decide` needs. */
  async attempt(step: AgentStep, installed: InstalledAgent): Promise<Outcome> {
    const { run, work, work: { workspace, policy }, emit } = this;
    const options = work.worker ? {} : launchOptions(run, work, installed, step.options);
    await workspace.look();
    const box = requiredBoxes(work).find(isOpen)?.description;
    const { head } = workspace.snapshot;
    const iteration = run.counters.takeIteration();
    const start = performance.now();

    await workspace.begin();
    if (this.lastAgent && installed !== this.lastAgent) {
      emit(notice("warn", "FALLBACK", `${[installed.agent.name, options.model ?? []].flat().join(":")} takes over`));
    }
    this.lastAgent = installed;
    emit({ type: "iteration_started", iteration, agent: installed.agent.name, model: options.model, box });
    const result = await this.promptAgent(step, installed, options);

    await restoreState(run);
    const changes = await workspace.settle(result, iteration, policy.autoCommit, run.signal, emit);
    this.judge(result, changes.progress);
    const counted = usesIteration(result);
    if (counted) this.last = { ...result, box };
    else run.counters.returnIteration(iteration);
    const { branchChanged } = workspace.tree;
    const commit = workspace.snapshot.head === head ? undefined : workspace.snapshot.head;
    const { ending, markers: { claim = false } } = result;
    const ms = Math.round(performance.now() - start);
    emit({ type: "iteration_finished", iteration, ending, counted, claim, progress: changes.progress, commit, ms });
    if (counted && !branchChanged && result.failure?.kind !== "fatal") await work.plan.afterIteration?.();

    const checks = step.kind === "work" && !branchChanged && needsCheck(workStatus(work), result, policy);
    const pushes = (counted || changes.progress) && await run.pusher.isDue(policy.pushEvery);
    const status = await this.evaluate(checks || (pushes && !branchChanged && endedWell(result)));
    if (pushes && !branchChanged) {
      await run.pusher.push(async () => status.check ?? await checkInPlace(run, workspace, emit), run.signal, emit);
    }
    const now = run.clock.now();
    return {
      ...result,
      ...changes,
      ...status,
      step: step.kind,
      branchChanged: workspace.tree.branchChanged,
      interrupt: run.signal.reason,
      overBudget: run.budget.exceeded(now),
      hasFallback: run.pool.hasOtherThan(installed, now),
      now,
      jitter: run.random(),
    };
  }

  /** Keeps the circuit, and says what the user should know of this iteration. */
  save({ circuit, iterations }: LoopCounters, outcome: Outcome): void {
    const { run: { circuits, clock }, work: { job, policy }, emit } = this;
    const changed = job === undefined ? circuit.state !== circuits.circuit.state : circuit.state !== "CLOSED";
    if (changed) emit({ type: "circuit", state: circuit.state, reason: circuit.reason || "progress again" });
    if (job === undefined) circuits.save(circuit, clock.now());

    const blocker = claimBlocker(outcome);
    if (blocker) emit(notice("warn", "REJECTED", `the claim to be complete: ${blocker}`));
    if (!outcome.markers.testOnly) return;
    const share = Math.round(100 * ++this.testOnly / iterations);
    if (share > policy.testPercentageThreshold) {
      emit(notice("warn", "TESTING", `${share}% of the iterations were test-only`));
    }
  }

  /** Has the next agent take over from one that is stuck, and not in the context that it got stuck in. */
  switchAgent(installed: InstalledAgent): void {
    const { pool, sessions, clock } = this.run;
    pool.suspendUntil(installed, Infinity);
    sessions.reset("the agent was stuck", clock.now());
  }

  /** Gives the step's prompt, with ralph's notes and the user's steering, to whoever does the work. */
  private async promptAgent(
    step: AgentStep,
    installed: InstalledAgent,
    options: StepOptions,
  ): Promise<IterationResult> {
    const { run, work, work: { workspace }, emit } = this;
    const steering = run.requests.steeringFor(workspace.deliveredSteering);
    const messages = steering.unheard();
    const notes = notesFor(work, messages.map(({ text }) => text), this.last, this.found);
    const prompt = step.prompt.trimEnd() + (notes || "\n");
    for (const { id, text } of messages) {
      workspace.deliveredSteering.add(id);
      emit(notice("info", "STEER", `in the prompt: ${text}`));
    }

    const working = work.worker?.(prompt) ?? launchAgent(run, work, installed, prompt, options, emit);
    try {
      workspace.writeList();
    } catch (error) {
      run.abort(errorStop(error));
    }
    const result = await working;

    for (const message of messages) {
      if (gotToWork(result)) steering.markHeard(message);
      else workspace.deliveredSteering.delete(message.id);
    }
    return result;
  }

  /** Only now is it known whether a launch that failed had done anything. */
  private judge(result: IterationResult, progress: boolean): void {
    result.failure = this.run.pool.judge(result, progress);
    if (result.failure) failureNotices(result.failure).forEach(this.emit);
  }

  private async evaluate(withCheck: boolean): Promise<WorkStatus> {
    const { run, work, work: { workspace }, emit } = this;
    this.evaluatedBoxes = workspace.boxes;
    emit(boxesEvent(requiredBoxes(work)));
    let check: CheckResult | undefined;
    if (withCheck && workStatus(work).hasCheck && !run.signal.aborted) check = await checkInPlace(run, workspace, emit);
    return this.found = workStatus(work, check, workspace.blocker ?? await work.plan.blocker?.());
  }

  private branchStop(): Stop | undefined {
    const { branchChanged } = this.work.workspace.tree;
    return branchChanged === undefined ? undefined : stop("branch_changed", branchChanged);
  }
}

function claimBlocker({ markers, boxes, check, blocker }: Outcome): string | undefined {
  if (!markers.claim) return undefined;
  if (boxes.open > 0) return `${boxes.open} of ${boxes.total} boxes open`;
  return check && !check.passed ? "the check fails" : blocker;
}
