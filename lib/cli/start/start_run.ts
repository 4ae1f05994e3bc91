import { relative } from "node:path";
import type { Traits } from "../../core/loop/policy.ts";
import type { Stop } from "../../core/loop/stop.ts";
import { plainText } from "../../core/text/plain_text.ts";
import { UsageError, UserError } from "../../core/user_error.ts";
import { runLoop } from "../../engine/loop/loop.ts";
import { nameUntestedCode } from "../../engine/loop/untested.ts";
import { planState, promptFor } from "../../engine/loop/work_status.ts";
import { errorStop, type Run, type RunEnd, type World } from "../../engine/run/run.ts";
import { withRun } from "../../engine/run/with_run.ts";
import { RECORDED } from "../../engine/verifiers/tampering.ts";
import { verify } from "../../engine/verifiers/verifier.ts";
import { workOf } from "../../plans/kind.ts";
import { switchToBranch } from "../../project/branch.ts";
import { readyForPullRequest } from "../../project/github/branches.ts";
import { Gh } from "../../project/github/gh.ts";
import { readSteering } from "../../store/inbox.ts";
import { lastRunFile, type RunCommand } from "../../store/last_run.ts";
import { assertNoOtherQueue, forgetQueue } from "../../store/queue_file.ts";
import { assertNoLoop, sharingCheckout, withRunLock } from "../../store/run_lock.ts";
import { workBranchFile } from "../../store/work_branch.ts";
import { localBranches } from "../../system/git.ts";
import type { RunView } from "../../ui/monitor/run_dashboard.ts";
import { tellGitHubActions } from "../../ui/report/github_actions.ts";
import { renderReport } from "../../ui/report/text.ts";
import { RunConsole } from "../../ui/run_console.ts";
import { complain, hasTerminal, print } from "../../ui/terminal.ts";
import type { Call } from "../command.ts";
import { printBanner } from "./banner.ts";
import type { Prepared } from "./prepare.ts";
import { publish, recallLabels, refuseUsersChanges } from "./pull_request.ts";
import { refuseUnpushedBase } from "./unpushed.ts";

export interface StartOptions {
  /** Ask before starting, on a terminal and without -y. */
  confirm?: boolean;
  traits?: Partial<Traits>;
  /** Prepares again, after a switch to a branch whose files may differ. */
  again?(): Promise<Prepared>;
  /** What runs, in place of `runKind`. It deals with --branch and --pr itself when `ownsBranch` is set. */
  body?(run: Run): Promise<Stop>;
  ownsBranch?: boolean;
  /** What `ralph resume` and --detach run. */
  command?: RunCommand;
  /** All the plans of the queue that the run is part of. */
  plans?: string[];
  /** Called when the run has ended, if it ran in this process. */
  onEnd?(end: RunEnd): void;
}

/** The ordinary run: one loop over the kind's plan. */
export function runKind(run: Run, { kind }: Prepared, traits?: Partial<Traits>): Promise<Stop> {
  kind.createFiles?.();
  return runLoop(run, workOf(kind, run.workspace, traits));
}

async function printPrompt({ kind, spec, preview }: Prepared): Promise<void> {
  const work = workOf(kind, preview);
  const step = await work.plan(planState(work, 1));
  const findings = await verify(RECORDED, { workspace: preview, policy: work.policy });
  const steering = readSteering(spec.project, spec.title)
    .filter(({ heardBy }) => !heardBy || preview.record.state.hasRun).map(({ text }) => text);
  print(
    plainText(
      step.kind === "halt"
        ? `\nIt would halt: ${step.reason}`
        : `\n${promptFor(work, step, findings, steering).trimEnd()}`,
    ),
  );
}

async function confirmed({ options, signal }: Call): Promise<boolean> {
  if (options.yes || !hasTerminal()) return true;
  return await (await import("../../ui/questions.ts")).questions(signal).confirm("Start the loop?", true);
}

/** A user who has ralph push a branch that they made and are on themselves has asked for all of it to be published. */
async function refuseToPublishMore({ spec, preview }: Prepared, queued: string[], signal: AbortSignal): Promise<void> {
  const { project: { dir }, taskFile, promptFile, config: { settings: { pr, pushEvery, branch } } } = spec;
  const startedOn = preview.snapshot.branch;
  const target = branch ?? (pr ? undefined : startedOn);
  const base = target === startedOn ? preview.madeFrom : startedOn;
  if (!base || (!pr && pushEvery === 0)) return;
  const own = [taskFile ?? [], promptFile ?? []].flat().map((path) => relative(dir, path));
  await refuseUnpushedBase(dir, { base, branches: [target], plans: [...own, ...queued] }, signal);
}

/** Runs `body` with its progress on the console, or on another view, and with no banner or summary. */
export function watchRun(
  { signal, shared }: Call,
  { spec }: Prepared,
  body: (run: Run) => Promise<Stop>,
  view: RunView = new RunConsole(spec.config.settings.verbose),
): Promise<RunEnd> {
  const world: World = {
    signal,
    shared,
    async askToWait(question, signal, onAsk) {
      if (!hasTerminal()) return undefined;
      onAsk?.();
      const { askToWait } = await import("../../ui/limit_question.ts");
      return await view.suspend(() => askToWait(question, signal));
    },
  };
  return withRun(spec, world, view.listen, body).finally(() => view.close());
}

/** Takes prepared work from the banner to the summary. No stop comes back when no run has ended. */
export async function startRun(call: Call, first: Prepared, options: StartOptions = {}): Promise<Stop | undefined> {
  const { project, config: { settings } } = first.spec;
  if (call.options.detach && call.options.monitor) {
    throw new UsageError("--detach cannot go with --monitor. Run `ralph monitor` afterwards.");
  }
  const monitor = call.options.monitor && !call.options.dryRun ? await import("../tmux/with_monitor.ts") : undefined;
  const elsewhere = await monitor?.runElsewhere(call, first);
  if (elsewhere) return elsewhere.end;
  if (!call.options.dryRun) assertNoLoop(project);
  if (!call.options.dryRun) assertNoOtherQueue(project);
  const asksFirst = options.confirm && !call.options.yes;
  if (!asksFirst) await monitor?.splitWindow(project);
  printBanner(first, options.traits?.once);
  const branch = options.ownsBranch ? undefined : settings.branch;
  const { branch: startedOn, operation } = first.preview.snapshot;
  if (branch && operation && !first.preview.unfinished) {
    throw new UserError(`--branch cannot be used while your ${operation.name} is under way. Finish or abort it first.`);
  }
  if (branch && settings.pr) await refuseUsersChanges(first.preview);
  if (call.options.dryRun) return void await printPrompt(first);
  if (options.confirm && !await confirmed(call)) throw new UserError("Nothing was started.");

  if (call.options.detach) {
    const { message, end } = await (await import("./detach.ts")).detach(project, options.command!, call.signal);
    print(`\n${message}`);
    return end;
  }

  const base = startedOn === settings.branch ? undefined : startedOn;
  const { stop, report } = await sharingCheckout(project, branch !== undefined, async () => {
    const { signal } = call;
    const usual = settings.pr
      ? await readyForPullRequest(new Gh(project.dir, signal, complain), { branch: settings.branch, base })
      : undefined;
    await refuseToPublishMore(first, options.plans ?? [], signal);
    const switches = branch !== undefined && branch !== startedOn;
    if (switches) await withRunLock(project, () => switchToBranch(project, first.kind.taskFile, branch, signal));
    const prepared = branch !== undefined && options.again ? await options.again() : first;

    const body = async (run: Run): Promise<Stop> => {
      if (options.command) lastRunFile(project).write(options.command);
      forgetQueue(project);
      if (!options.ownsBranch) workBranchFile(project, prepared.kind.taskFile).remove();
      if (settings.pr && settings.branch) await recallLabels(run, settings.branch);
      const known = branch && settings.pr ? await localBranches(project.dir) : [];
      const end = await (options.body?.(run) ?? runKind(run, prepared, options.traits)).catch(errorStop);
      await nameUntestedCode(run);
      return branch && settings.pr ? await publish(run, end, { branch, base, usual, signal }, known) : end;
    };
    return await watchRun(call, prepared, body, monitor?.openDashboard(project, settings.verbose));
  });
  tellGitHubActions(report, project.repo?.prefix);
  print(`\n${renderReport(report, "summary")}`);
  options.onEnd?.({ stop, report });
  return stop;
}
