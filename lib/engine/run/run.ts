import { relative } from "node:path";
import process from "node:process";
import { type Stop, stop } from "../../core/loop/stop.ts";
import type { Kept } from "../../core/record/kept.ts";
import { runHeading } from "../../core/record/log_line.ts";
import type { Report } from "../../core/record/report.ts";
import { boxesEvent, type Emit, notice, type RunEvent } from "../../core/record/run_event.ts";
import { messageOf, UserError } from "../../core/user_error.ts";
import type { InstalledAgent } from "../../store/agent_choice.ts";
import { CircuitStore } from "../../store/circuit_store.ts";
import { Counters } from "../../store/counters.ts";
import { ensureIgnoreRules } from "../../store/ignore_rules.ts";
import type { Asked } from "../../store/inbox.ts";
import { AT_ROOT } from "../../store/paths.ts";
import type { Project } from "../../store/project.ts";
import { mayWriteRootStatus } from "../../store/recorder.ts";
import { restoreRunLock } from "../../store/run_lock.ts";
import { confining, Sandbox } from "../../store/sandbox.ts";
import { SessionStore } from "../../store/session_store.ts";
import { taskTitleOf } from "../../store/task_file.ts";
import { pruneRecords, unreportedCopies } from "../../store/task_records.ts";
import { systemClock } from "../../system/clock.ts";
import { StoppedError, stopProgramsWhen } from "../../system/deadline.ts";
import { processStart } from "../../system/process_table.ts";
import { Copies } from "../copy/copies.ts";
import { openCheckout } from "../place/after_crash.ts";
import { agentsEnd } from "../workspace/agents_time.ts";
import type { WorkspaceSpec } from "../workspace/spec.ts";
import { unfinishedTasks } from "../workspace/task_state.ts";
import { Workspace } from "../workspace/workspace.ts";
import { AgentPool } from "./agent_pool.ts";
import { askingOnce, type AskToWait, decideToWait } from "./ask_to_wait.ts";
import { Budget, timeLimit } from "./budget.ts";
import { CheckTurns } from "./check_turns.ts";
import { Gate } from "./gate.ts";
import { Requests } from "./requests.ts";
import { type Listener, RunEvents } from "./run_events.ts";
import { UsageCap, type UsageHold } from "./usage_cap.ts";
import { applyChange, type PlanEditor } from "./users_changes.ts";

/** The limits of a queue. Its planners work in copies, so `project` is where launches and usage are counted. */
export interface SharedLimits {
  budget: Budget;
  project: Project;
}

/** What the engine needs of the world outside. */
export interface World {
  /** Aborts, with a Stop as its reason, when a signal asks ralph to end. */
  signal: AbortSignal;
  /** Missing where nobody could answer. */
  askToWait?: AskToWait;
  shared?: SharedLimits;
}

export interface RunSpec extends WorkspaceSpec {
  title: string;
  /** Status, log and session are also kept in the project's root. */
  atRoot: boolean;
  /** The chosen agent and its fallbacks. There is none where someone else does the work. */
  agents: InstalledAgent[];
  /** The agent for a box's `model` comment: the same one each time. It throws if that agent cannot be used. */
  agentFor(choice: string): InstalledAgent;
  /** Or why there is none. */
  sandbox: Sandbox | string;
  /** Who does the work, as the status names them. */
  worker: { name: string; model?: string };
  /** For jobs that follow each other: the one file for their notes and Signs, in place of the project's two. */
  ownNotes?: string;
}

/** What all the loops of one ralph process share. */
export interface Run extends World {
  spec: RunSpec;
  /** The project's own folder. Jobs in worktrees open others. */
  workspace: Workspace;
  events: RunEvents;
  /** For events of the run as a whole. */
  emit: Emit;
  counters: Counters;
  circuits: CircuitStore;
  sessions: SessionStore;
  pool: AgentPool;
  /** Set with --max-usage. */
  usageCap?: UsageCap;
  budget: Budget;
  gate: Gate;
  requests: Requests;
  copies: Copies;
  checkTurns: CheckTurns;
  /** The topics of the notices that a run gives only once. */
  told: Set<string>;
  /** Set where the plan is not in the project's folder, but on the branch that jobs land on. */
  planEditor?: PlanEditor;
  /** Ends the run at once, agents and all. */
  abort(reason: Stop): void;
}

/** These change what the boxes want of the user. */
const WAITING_EVENTS: RunEvent["type"][] = ["parked", "question", "answered"];

export interface RunEnd {
  stop: Stop;
  report: Report;
}

export function errorStop(error: unknown): Stop {
  if (error instanceof StoppedError) return error.stop;
  if (error instanceof UserError) return stop("error", error.message, { advice: "", exitCode: error.exitCode });
  return stop("error", messageOf(error), { advice: "This looks like a fault in ralph. Please report it." });
}

export async function openRun(spec: RunSpec, world: World, listener: Listener): Promise<Run> {
  const { project, project: { dir }, config: { settings }, title, atRoot } = spec;
  const aborter = new AbortController();
  const abort = (reason: Stop): void => aborter.abort(reason);
  const failed = (error: unknown): void => abort(errorStop(error));
  const signal = AbortSignal.any([world.signal, aborter.signal]);
  const warnings: string[] = [];
  const warn = (text: string): void => void warnings.push(text);

  const budget = new Budget(settings.maxCost, timeLimit(settings.maxTime, Date.now()), world.shared?.budget);
  stopProgramsWhen(() => signal.reason ?? budget.outOfTime(Date.now()));

  const rootFiles = atRoot
    ? Object.values(AT_ROOT).filter((path) => path !== AT_ROOT.status || mayWriteRootStatus(dir))
    : [];
  ensureIgnoreRules(project, rootFiles);
  const limited = world.shared?.project ?? project;
  const counters = new Counters(dir, warn, limited.dir);
  const circuits = new CircuitStore(dir, warn);
  const sessions = new SessionStore(dir, atRoot, warn);
  const workspace = await openCheckout(spec, warn);
  const unreported = unreportedCopies(project, workspace.taskId);
  pruneRecords(project, () => [workspace.taskId, ...unfinishedTasks(project)]);
  const limitBytes = settings.logLimit * 1024;
  const { hasNewTask } = workspace.tampering;
  const events = new RunEvents({
    dir,
    record: workspace.record,
    title,
    hasNewTask,
    agentsEnd: agentsEnd(project.privateDir, workspace.taskId),
    atRoot,
    limitBytes,
    warn,
    onError: failed,
  });
  // This listener comes first, so that the status has the news before it is sent to the user.
  events.listeners.add(({ type }) => WAITING_EVENTS.includes(type) && showBoxes({ events, workspace }));
  events.listeners.add(listener);
  workspace.ignoreOutput(rootFiles, runHeading(events.runId));
  const emit = events.emitter();

  const usageCap = settings.maxUsage === undefined ? undefined : new UsageCap(limited, settings.maxUsage, warn);
  const pool = new AgentPool(spec.agents, usageCap);
  budget.carryOver(events.status, events.msBeforeCrash);
  const waitsFor = async ({ why, until }: UsageHold): Promise<boolean> =>
    settings.onLimit === "ask"
      ? await decideToWait(run, why, until, Date.now() + settings.retryFor)
      : settings.onLimit === "wait";
  const gate = new Gate({ clock: systemClock, counters, budget, pool, callsPerHour: settings.calls, waitsFor });
  if (signal.aborted) gate.close(signal.reason);
  signal.addEventListener("abort", () => gate.close(signal.reason));
  const pause = (): void => {
    emit({ type: "pause_requested" });
    gate.close(stop("paused"));
  };
  const change = async (asked: Asked): Promise<string> => {
    const told = await applyChange(workspace, asked, emit, run.planEditor);
    showBoxes(run);
    return told;
  };
  const requests = new Requests(project, { title, isNew: !workspace.record.state.hasRun }, { pause, change, failed });

  const parts = {
    spec,
    workspace,
    events,
    emit,
    counters,
    circuits,
    sessions,
    pool,
    usageCap,
    budget,
    gate,
    requests,
    copies: new Copies(project, spec.sandbox, workspace.check),
    checkTurns: new CheckTurns(),
    told: new Set<string>(),
  };
  const run: Run = {
    ...world,
    ...parts,
    signal,
    abort,
    askToWait: world.askToWait && askingOnce(world.askToWait, emit),
  };
  announce(run, warnings, unreported);
  return run;
}

function announce(
  { spec, events, counters, workspace, emit }: Run,
  warnings: string[],
  unreported: Kept[],
): void {
  const { project, config: { settings }, taskFile, worker } = spec;
  emit({
    type: "run_started",
    runId: events.runId,
    taskId: workspace.taskId,
    afterCrash: events.afterCrash,
    agentsEnd: agentsEnd(project.privateDir, workspace.taskId),
    head: workspace.snapshot.head,
    title: spec.title,
    taskTitle: taskTitleOf(taskFile),
    pid: process.pid,
    processStart: processStart(process.pid) ?? "",
    lastIteration: counters.iteration,
    agent: worker.name,
    model: worker.model,
    taskFile: taskFile && relative(project.dir, taskFile),
    optionalSections: spec.optionalSections,
    byBox: spec.byBox,
    check: workspace.check,
    sandbox: confining(spec.sandbox)?.name ?? null,
    maxIterations: settings.maxIterations,
    maxCost: settings.maxCost,
    maxCalls: settings.calls,
  });
  emit({ type: "calls", ...counters.callsAt(Date.now()) });
  for (const text of warnings) emit(notice("warn", "STATE", text));
  if (events.afterCrash) emit(notice("warn", "RESUME", "The last run crashed. This one carries on from there."));
  for (const copy of unreported) emit({ type: "kept", ...copy });
}

/** Tells how the run's boxes stand, if that is news. */
export function showBoxes({ events, workspace }: Pick<Run, "events" | "workspace">): void {
  if (!workspace.hasLeftBranch) events.updateBoxes(boxesEvent(workspace.boxesAsPlanned(), workspace.record.boxes));
}

/** An agent or a check may have deleted `.ralph/`. */
export async function restoreState({ spec, events, counters, sessions }: Run): Promise<void> {
  await restoreRunLock(spec.project);
  events.recorder.restore();
  counters.restore();
  sessions.restore();
}
