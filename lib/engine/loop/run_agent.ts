import process from "node:process";
import { endedWell, type IterationResult } from "../../core/loop/outcome.ts";
import { type Emit, notice, type RunEvent } from "../../core/record/run_event.ts";
import type { Failure } from "../../core/stream/agent_event.ts";
import { formatDuration, HOUR, MINUTE } from "../../core/text/duration.ts";
import { formatCount } from "../../core/text/format.ts";
import { UserError } from "../../core/user_error.ts";
import { type InstalledAgent, optionsFor } from "../../store/agent_choice.ts";
import { TREE_VARIABLE, treeOf } from "../../store/run_lock.ts";
import type { Session } from "../../store/session_store.ts";
import { isFromUser } from "../../store/settings.ts";
import type { Settings } from "../../store/settings_table.ts";
import { type FinishedIteration, runIteration } from "../agent/iteration.ts";
import type { Run } from "../run/run.ts";
import type { StepOptions, Work } from "./plan.ts";

const IDLE_TIMEOUT = 10 * MINUTE;
const UNKNOWN_RESET = HOUR;

/** The options of one launch. The model is the one setting that follows the files from iteration to iteration. */
export function launchOptions(
  run: Run,
  { policy, workspace }: Work,
  installed: InstalledAgent,
  step?: StepOptions,
): StepOptions {
  const model = isFromUser(run.spec.config, "model") ? policy.model : workspace.tamperCheck.fileSettings.model;
  const { timeout, ...forAgent } = step ?? {};
  const options = optionsFor(installed, installed === run.pool.agents[0], { ...policy, model }, forAgent);
  const refusal = installed.agent.refuse(options);
  if (refusal) throw new UserError(refusal);
  return { ...options, timeout };
}

/** Runs one agent within the run's budget, session and roster, and brings those up to date. */
export async function launchAgent(
  run: Run,
  work: Work,
  installed: InstalledAgent,
  prompt: string,
  { timeout = work.policy.timeout, ...options }: StepOptions,
  emit: Emit,
): Promise<IterationResult> {
  const { policy, workspace, job } = work;
  const { agent } = installed;
  const { clock, budget } = run;
  const { repo } = workspace.spec.project;
  const format = run.pool.usesText(installed) ? "text" : policy.outputFormat;
  const keepsSession = policy.continue && agent.can.resume && job === undefined;
  const session = keepsSession
    ? run.sessions.resumable(agent.name, run.spec.title, clock.now(), policy.sessionExpiry)
    : undefined;
  const idleTimeout = policy.idleTimeout ?? (agent.can.heartbeat && format === "json" ? IDLE_TIMEOUT : 0);
  const limits = { ...policy, timeout, idleTimeout, quietTools: policy.idleTimeout === undefined };

  const result = await budget.withShare(async (share) => {
    const finished = await runIteration({
      installed,
      request: {
        ...options,
        prompt,
        format,
        cwd: workspace.dir,
        env: process.env,
        gitDirs: repo ? [...new Set([repo.gitDir, repo.commonDir])] : [],
        session: session && { id: session.session_id, usd: session.cost_usd, tokens: session.tokens },
        budgetUsd: agent.can.budget ? share : undefined,
        commandTimeout: policy.checkTimeout,
        now: clock.now,
      },
      limits,
      shift: session?.threshold_shift,
      env: { [TREE_VARIABLE]: treeOf(run.spec.project) },
      signal: run.signal,
      steering: run.requests.steeringFor(workspace.deliveredSteering),
      emit: (event) => {
        if (event.type === "spent") budget.charge(event.usd, event.estimated);
        emit(event);
      },
      isOwn: workspace.tree.isOwn,
      overBudget: () => budget.exceeded(clock.now()) !== undefined,
      recordStream: (chunk) => run.events.recorder.recordStream(job, chunk),
    });
    if (!finished.priced && (endedWell(finished) || finished.failure?.kind === "budget")) budget.loseCount(agent.name);
    return finished;
  });

  result.failure &&= actionable(result, result.failure, session !== undefined, format === "json" && agent.can.text);
  if (keepsSession) keepSession(run, agent.name, session, result);
  adapt(run, installed, result.failure, policy);
  for (const event of remarks(run, result, limits)) emit(event);
  return result;
}

/** A retry that would change nothing is not worth making, so such failures are ordinary ones. */
function actionable({ acted }: FinishedIteration, failure: Failure, resumed: boolean, hasTextMode: boolean): Failure {
  if (failure.kind === "other" && resumed && !acted && !failure.fix) return { ...failure, kind: "lost_session" };
  const futile = (failure.kind === "lost_session" && !resumed) || (failure.kind === "no_json" && !hasTextMode);
  return futile ? { ...failure, kind: "other" } : failure;
}

function keepSession(
  { sessions, clock, spec: { title: work } }: Run,
  agent: string,
  before: Session | undefined,
  result: FinishedIteration,
): void {
  const { sessionId, spent, shift, failure, contextFull, acted } = result;
  if (failure?.kind === "lost_session") sessions.reset("resuming failed", clock.now());
  else if (contextFull) sessions.reset("its context is full", clock.now());
  else if (sessionId && (acted || before || !failure)) {
    const totals = { cost_usd: (before?.cost_usd ?? 0) + spent.usd, tokens: (before?.tokens ?? 0) + spent.tokens };
    sessions.save({ session_id: sessionId, agent, work, ...totals, threshold_shift: shift }, clock.now());
  }
}

function adapt(
  { pool, clock }: Run,
  installed: InstalledAgent,
  failure: Failure | undefined,
  { backoffBase }: Settings,
): void {
  if (failure?.kind === "no_json") pool.useText(installed);
  if (failure?.kind !== "usage_limit") return;
  const resetsAt = failure.resetsAt ?? clock.now() + UNKNOWN_RESET;
  // A reset that has passed already must not turn into a storm of launches.
  pool.suspendUntil(installed, resetsAt > clock.now() ? resetsAt : clock.now() + backoffBase);
}

const FAILURE_LABELS: Record<Failure["kind"], string> = {
  transient: "DEFER",
  usage_limit: "LIMIT",
  overflow: "OVERFLOW",
  budget: "BUDGET",
  lost_session: "SESSION",
  no_json: "FORMAT",
  fatal: "ERROR",
  other: "ERROR",
};

export function failureNotices({ kind, message }: Failure): RunEvent[] {
  const fallback = kind === "no_json" ? [notice("warn", "FORMAT", "Falling back to plain text.")] : [];
  return [notice("error", FAILURE_LABELS[kind], message), ...fallback];
}

const toldOfShift = new WeakSet<Run>();

function* remarks(
  run: Run,
  result: FinishedIteration,
  limits: Settings & { idleTimeout: number },
): Generator<RunEvent> {
  const { ending, shift, contextTokens, markers } = result;
  if (shift > 0 && !toldOfShift.has(run)) {
    toldOfShift.add(run);
    yield notice(
      "info",
      "CONTEXT",
      `A fresh context starts large, so both thresholds are ${formatCount(shift)} higher.`,
    );
  }
  if (markers.gutter) yield notice("error", "GUTTER", "the agent says that it is stuck");
  if (ending === "rotated") {
    yield notice("warn", "ROTATE", `context at ${formatCount(contextTokens)} tokens: starting fresh`);
  }
  if (ending === "timeout") yield notice("error", "TIMEOUT", `the iteration ran for ${formatDuration(limits.timeout)}`);
  if (ending === "idle") {
    yield notice("error", "TIMEOUT", `the agent was idle for ${formatDuration(limits.idleTimeout)}`);
  }
  if (ending === "lingered") yield notice("info", "ENDED", "the agent stayed alive after its result");
}
