import process from "node:process";
import type { AgentOptions } from "../../agents/agent.ts";
import { endedWell, type IterationResult } from "../../core/loop/outcome.ts";
import { type Emit, type Notice, notice, type RunEvent } from "../../core/record/run_event.ts";
import type { Failure } from "../../core/stream/agent_event.ts";
import { MINUTE } from "../../core/text/duration.ts";
import { formatCount } from "../../core/text/format.ts";
import type { InstalledAgent } from "../../store/agent_choice.ts";
import { TREE_VARIABLE, treeOf } from "../../store/run_lock.ts";
import { confining } from "../../store/sandbox.ts";
import type { Session } from "../../store/session_store.ts";
import type { Settings } from "../../store/settings_table.ts";
import { guardingGit } from "../run/git_guard.ts";
import type { Steering } from "../run/requests.ts";
import type { Run } from "../run/run.ts";
import { tracesIn } from "../run/run_check.ts";
import { UNKNOWN_RESET } from "../run/usage_cap.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { type FinishedIteration, runIteration } from "./iteration.ts";
import { unreportedCost } from "./unreported_cost.ts";

const IDLE_TIMEOUT = 10 * MINUTE;

const NO_STEERING: Steering = { unheard: () => [], forPrompt: () => [], markHeard: () => {} };

export interface StepOptions extends AgentOptions {
  timeout?: number;
}

/** One agent to run. */
export interface AgentCall {
  /** Names its raw stream: a job, or a side agent's part. The run's own agents have none. */
  role?: string;
  agent: InstalledAgent;
  prompt: string;
  /** Its model and tools, among others. */
  options: StepOptions;
  /** The id of the box that it is given. */
  box?: string;
  /** Where it works. */
  workspace: Workspace;
  /** Set where it is to keep out of that: the folder that it gets instead. It has no session, and is not steered. */
  apart?: string;
  settings: Settings;
}

/** Runs one agent within the run's budget, session and pool, and brings those up to date. */
export async function runAgent(run: Run, call: AgentCall, emit: Emit): Promise<IterationResult> {
  const { role, agent: installed, prompt, workspace, apart, settings } = call;
  const { timeout = settings.timeout, ...options } = call.options;
  const { agent } = installed;
  const { budget } = run;
  const repo = apart ? undefined : workspace.spec.project.repo;
  const sandbox = confining(run.spec.sandbox);
  const copy = run.copies.holding(apart ?? workspace.dir);
  const variables = apart ? {} : workspace.agentEnvironment;
  const format = run.pool.textOnly.has(installed) ? "text" : settings.outputFormat;
  const keepsSession = !apart && settings.continue && agent.can.resume;
  const session = keepsSession ? run.sessions.resumable(agent.name, run.spec.title, settings.sessionExpiry) : undefined;
  const idleTimeout = settings.idleTimeout ?? (agent.can.heartbeat && format === "json" ? IDLE_TIMEOUT : 0);
  const limits = { ...settings, timeout, idleTimeout, quietTools: settings.idleTimeout === undefined };

  const tellsCost = agent.can.cost !== "unknown" && format === "json";
  const count: Emit = (event) => {
    if (event.type === "spent") budget.charge(event);
    if (event.type === "allowance") run.usageCap?.note(event, Date.now());
    emit(event);
  };

  await agent.prepare?.();
  const launch = async (
    share: number | undefined,
    gitVariables: Record<string, string>,
  ): Promise<FinishedIteration> => {
    const finished = await runIteration({
      installed,
      request: {
        ...options,
        prompt,
        format,
        cwd: apart ?? workspace.dir,
        env: { ...process.env, ...copy?.environment },
        gitDirs: repo ? [...new Set([repo.gitDir, repo.commonDir])] : [],
        folders: sandbox && !apart
          ? [repo?.root ?? workspace.dir, ...sandbox.workFolders(copy !== undefined)]
          : undefined,
        session: session && { id: session.session_id, usd: session.cost_usd, tokens: session.tokens },
        budgetUsd: agent.can.budget ? share : undefined,
        commandTimeout: settings.checkTimeout,
        now: Date.now,
      },
      limits,
      shift: session?.threshold_shift,
      env: {
        ...copy?.environment,
        [TREE_VARIABLE]: treeOf(run.spec.project),
        ...variables,
        ...gitVariables,
        RALPH_BOX: call.box ?? "",
      },
      confine: sandbox &&
        (() => sandbox.confine({ state: agent.state, copy: copy?.root, files: tracesIn(variables) })),
      signal: run.signal,
      steering: apart ? NO_STEERING : run.requests.steeringFor(workspace.deliveredSteering),
      emit: count,
      isOwn: workspace.isOwn,
      onWrite: (path) => workspace.files?.noteWritten(workspace.dir, path),
      unlistedModel: (text) => tellOnce(run, notice("info", "PRICE", text), emit),
      overBudget: () => budget.exceeded(Date.now()) !== undefined,
      recordStream: (chunk) => run.events.recorder.recordStream(role, chunk),
    });
    if (!finished.priced && (endedWell(finished) || finished.failure?.kind === "budget")) budget.loseCount(agent.name);
    const unreported = tellsCost && await unreportedCost(finished, options.model ?? finished.model);
    if (unreported) count(unreported);
    return finished;
  };
  const result = await guardingGit(
    run.spec,
    workspace.spec.project.repo,
    emit,
    (gitVariables) => budget.withShare((share) => launch(share, gitVariables)),
  );

  result.failure &&= actionable(result, result.failure, session !== undefined, format === "json" && agent.can.text);
  if (keepsSession) keepSession(run, agent.name, session, result);
  updatePool(run, installed, result.failure, settings.backoffBase);
  run.usageCap?.save();
  if (!apart && escapesEveryBudget(run, agent.name, result, settings)) budget.loseUsage(agent.name);
  if (result.shift > 0) tellOnce(run, shiftNotice(result), emit, "shift");
  for (const event of endingEvents(result, limits)) emit(event);
  return { ...result, refusedFolder: sandbox?.refusedFolder(result.refusal ?? "", workspace.dir) };
}

/** A retry that would change nothing is not worth making, so such failures are ordinary ones. */
function actionable({ acted }: FinishedIteration, failure: Failure, resumed: boolean, hasTextMode: boolean): Failure {
  if (failure.kind === "other" && resumed && !acted && !failure.fix) return { ...failure, kind: "lost_session" };
  const futile = (failure.kind === "lost_session" && !resumed) || (failure.kind === "no_json" && !hasTextMode);
  return futile ? { ...failure, kind: "other" } : failure;
}

function keepSession(run: Run, agent: string, before: Session | undefined, result: FinishedIteration): void {
  const { sessions, spec: { title: work } } = run;
  const { sessionId, spent, shift, failure, contextFull, acted } = result;
  if (failure?.kind === "lost_session") sessions.reset("resuming failed");
  else if (contextFull) sessions.reset("its context is full");
  else if (sessionId && (acted || before || !failure)) {
    const totals = { cost_usd: (before?.cost_usd ?? 0) + spent.usd, tokens: (before?.tokens ?? 0) + spent.tokens };
    sessions.save({ session_id: sessionId, agent, work, ...totals, threshold_shift: shift });
  }
}

/** Whether the agent has worked with no figure that --max-usage could go by, and with no other budget. */
function escapesEveryBudget(
  { usageCap }: Run,
  agent: string,
  result: FinishedIteration,
  { maxCost, maxTime }: Settings,
): boolean {
  if (!usageCap || maxCost !== undefined || maxTime !== undefined) return false;
  const hasWorked = endedWell(result) || result.acted === true;
  return hasWorked && !usageCap.hasHeardFrom(agent);
}

function updatePool({ pool }: Run, installed: InstalledAgent, failure: Failure | undefined, leastWait: number): void {
  if (failure?.kind === "no_json") pool.textOnly.add(installed);
  if (failure?.kind !== "usage_limit") return;
  const resetsAt = failure.resetsAt ?? Date.now() + UNKNOWN_RESET;
  // A reset that has passed already must not turn into a storm of launches.
  pool.suspend(installed, { until: resetsAt > Date.now() ? resetsAt : Date.now() + leastWait, why: failure.message });
}

function tellOnce({ told }: Run, event: Notice, emit: Emit, topic = event.text): void {
  if (!told.has(topic)) emit(event);
  told.add(topic);
}

const shiftNotice = ({ shift }: FinishedIteration): Notice =>
  notice("info", "CONTEXT", `A fresh context starts large, so both thresholds are ${formatCount(shift)} higher.`);

function* endingEvents(
  result: FinishedIteration,
  limits: Settings & { idleTimeout: number },
): Generator<RunEvent> {
  const { ending, contextTokens, markers } = result;
  if (markers.gutter) yield { type: "gutter", text: "the agent says that it is stuck" };
  if (ending === "rotated") yield { type: "rotated", tokens: contextTokens };
  if (ending === "timeout") yield { type: "timed_out", what: "the iteration", idle: false, ms: limits.timeout };
  if (ending === "idle") yield { type: "timed_out", what: "the agent", idle: true, ms: limits.idleTimeout };
  if (result.failure?.kind === "no_json") yield notice("warn", "FORMAT", "Falling back to plain text.");
  if (ending === "lingered") yield notice("info", "ENDED", "the agent stayed alive after its result");
}
