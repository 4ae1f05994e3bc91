import { once } from "node:events";
import { resolve } from "node:path";
import process from "node:process";
import { type Stop, stop, type StopReason } from "../../core/loop/stop.ts";
import { isActive } from "../../core/record/status.ts";
import { UserError } from "../../core/user_error.ts";
import { openProject, type Project } from "../../store/project.ts";
import { readReport } from "../../store/reports.ts";
import { isInsideLoop, runningLoop } from "../../store/run_lock.ts";
import { readStatus } from "../../store/status_file.ts";
import { selfCommand } from "../../system/self.ts";
import { attach, ownPane, tmux, TmuxError } from "../../system/tmux.ts";
import { which } from "../../system/which.ts";
import { RunDashboard, type RunView } from "../../ui/monitor/run_dashboard.ts";
import { canTakeScreen } from "../../ui/monitor/screen.ts";
import { renderReport } from "../../ui/report/text.ts";
import { complain, print } from "../../ui/terminal.ts";
import type { Call } from "../command.ts";
import { controlsOf, watchProject } from "../commands/monitor.ts";
import { loopEnded } from "../commands/stop.ts";
import { PANE_COMMAND } from "../hidden_commands.ts";
import type { Prepared } from "../start/prepare.ts";
import { takeHandover, writeHandover } from "./pane.ts";
import { ProjectPanes } from "./project_panes.ts";

/** How long tmux may take to tell a pane of its new size. */
const RESIZE_MS = 500;

/** A run that another process did, or is still doing. */
export interface Elsewhere {
  end?: Stop;
}

/** A tmux that fails is no reason to give up the run. */
function tryTmux<Result>(use: () => Result): Result | undefined {
  try {
    return which("tmux") ? use() : undefined;
  } catch (error) {
    if (!(error instanceof TmuxError)) throw error;
    complain(error.message);
    return undefined;
  }
}

/** Says how things stand now that the user is back. `earlierRun` was over before this command began. */
function afterWatching(project: Project, earlierRun?: string): Elsewhere {
  const report = readReport(project, Date.now());
  const isNew = report !== undefined && report.run_id !== earlierRun;
  if (runningLoop(project) || (!isNew && tryTmux(() => new ProjectPanes(project.dir).find("loop").length))) {
    print(`The loop goes on in ${project.dir}.`);
    print("There, `ralph --monitor` comes back to it, and `ralph stop` pauses it.");
    return {};
  }
  if (!isNew) throw new UserError("Nothing was started.");
  print(renderReport(report, "summary"));
  return { end: stop(report.exit_reason as StopReason | null ?? "error", "", { exitCode: report.exit_code ?? 1 }) };
}

/** Returns when the user detaches, or the session is over. */
async function visit(project: Project, pane: string, signal: AbortSignal): Promise<void> {
  await attach(pane, signal);
  // A loop whose pane was killed is on its way out, and its summary is worth the wait.
  if (new ProjectPanes(project.dir).find("loop").length === 0) await loopEnded(project, signal);
}

async function join(project: Project, pane: string | undefined, signal: AbortSignal): Promise<Elsewhere> {
  if (pane) tryTmux(() => new ProjectPanes(project.dir).addDashboard(pane));
  if (pane && !ownPane()) await visit(project, pane, signal);
  else if (!pane || tryTmux(() => tmux("switch-client", "-t", pane)) === undefined) await watchProject(project, signal);
  return afterWatching(project);
}

async function startInTmux({ argv, signal }: Call, project: Project): Promise<Elsewhere | undefined> {
  const earlierRun = readReport(project, Date.now())?.run_id;
  const handover = writeHandover(argv, project.dir);
  const pane = tryTmux(() => new ProjectPanes(project.dir).openLoop([...selfCommand(), PANE_COMMAND, handover]));
  if (!pane) return void takeHandover(handover);
  await visit(project, pane, signal);
  return afterWatching(project, earlierRun);
}

/** Joins the project's loop, if one is running or is about to start in another pane. */
async function joinIfRunning({ flags, signal }: Call, project: Project): Promise<Elsewhere | undefined> {
  const [pane] = tryTmux(() => new ProjectPanes(project.dir).find("loop")) ?? [];
  if (!runningLoop(project) && (!pane || pane === ownPane())) return undefined;
  if (Object.keys(flags).length > 0) {
    complain("The loop is running already, and keeps the settings that it began with.");
  }
  return await join(project, pane, signal);
}

const canWatch = (project: Project): boolean => canTakeScreen() && !isInsideLoop(project);

/** A plain `ralph --monitor` comes back to any loop, whatever work and agent that was started with. */
export async function joinAnyLoop(call: Call): Promise<Elsewhere | undefined> {
  const project = await openProject();
  return canWatch(project) ? await joinIfRunning(call, project) : undefined;
}

/** Joining a loop that does other work would pass its result off as this command's. */
function isBusyWithOtherWork(project: Project, taskFile: string | undefined): boolean {
  const status = readStatus(project.dir, Date.now());
  const theirs = isActive(status) && status.live?.task_file;
  return Boolean(theirs && resolve(project.dir, theirs) !== taskFile);
}

/**
 * The first half of --monitor: joins a loop that is running, or repeats this command in a new tmux session, where
 * it comes to `openDashboard`. Nothing comes back when this process is to run the loop itself.
 */
export async function runElsewhere(
  call: Call,
  { spec: { project, taskFile } }: Prepared,
): Promise<Elsewhere | undefined> {
  if (!canWatch(project) || isBusyWithOtherWork(project, taskFile)) return undefined;
  const joined = await joinIfRunning(call, project);
  if (joined) return joined;
  return which("tmux") && !ownPane() ? await startInTmux(call, project) : undefined;
}

/** Opens the dashboard's pane ahead of `openDashboard`, so that what is printed meanwhile fits the room that is left. */
export async function splitWindow(project: Project): Promise<void> {
  const pane = canTakeScreen() && ownPane();
  const panes = new ProjectPanes(project.dir);
  if (!pane || !which("tmux") || panes.find("dashboard", pane).length > 0) return;
  const resized = once(process.stdout, "resize", { signal: AbortSignal.timeout(RESIZE_MS) }).catch(() => {});
  if (tryTmux(() => panes.addDashboard(pane))) await resized;
}

/** The second half: opens the dashboard beside this pane. Where that cannot be, it returns one for this terminal. */
export function openDashboard(project: Project, verbose: boolean): RunView | undefined {
  if (!canTakeScreen()) return void complain("--monitor needs a terminal, so the loop runs without the dashboard.");
  const pane = ownPane();
  if (pane && tryTmux(() => new ProjectPanes(project.dir).addDashboard(pane))) return undefined;
  const note = `tmux ${which("tmux") ? "failed" : "was not found"}, so the loop and the dashboard share this terminal.`;
  complain(note);
  return new RunDashboard(project, controlsOf(project), verbose, note);
}
