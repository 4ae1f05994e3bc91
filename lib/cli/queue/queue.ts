import process from "node:process";
import { endsTheRun, isDone, type Stop, stop, stopLine } from "../../core/loop/stop.ts";
import { asksOf, countItems, isUnderWay, type QueueItem, type QueueStatus } from "../../core/record/queue_status.ts";
import { messageOf, UserError } from "../../core/user_error.ts";
import { Budget, timeLimit } from "../../engine/run/budget.ts";
import type { RunEnd } from "../../engine/run/run.ts";
import { Feedback } from "../../project/github/feedback.ts";
import { Gh } from "../../project/github/gh.ts";
import { ensureIgnoreRules } from "../../store/ignore_rules.ts";
import type { Project } from "../../store/project.ts";
import { isQueuePaused, queueFile, withQueueLock } from "../../store/queue_file.ts";
import { assertNoLoop } from "../../store/run_lock.ts";
import type { Settings } from "../../store/settings_table.ts";
import { holdAwake } from "../../system/awake.ts";
import { StoppedError, stopProgramsWhen } from "../../system/deadline.ts";
import { processStart } from "../../system/process_table.ts";
import { maskAll } from "../../system/secrets.ts";
import { renderQueue } from "../../ui/queue/text.ts";
import { tellActionsOfQueue } from "../../ui/queue/github_actions.ts";
import { complain, print } from "../../ui/terminal.ts";
import type { Call } from "../command.ts";
import { UnfinishedError } from "../start/aside.ts";

/** One item, with what is particular to its kind. */
export interface Entry {
  item: QueueItem;
  /** Runs the item's plan on its branch, as an ordinary run. */
  run(): Promise<RunEnd>;
  /** Tells people elsewhere how the item stands. */
  announce?(): Promise<void>;
}

/** What the runs of one queue share: a budget, a reason to stop, and the record of how each item stands. */
export class Queue {
  /** For the queue's runs. */
  readonly call: Call;
  readonly gh: Gh;
  readonly feedback: Feedback;
  private readonly items: QueueItem[] = [];
  private readonly budget: Budget;
  private cause?: Stop;

  /** Writes nothing. The budget's time starts now. */
  constructor(asked: Call, readonly project: Project, readonly settings: Settings) {
    this.budget = new Budget(settings.maxCost, timeLimit(settings.maxTime, Date.now()));
    this.call = { ...asked, shared: { budget: this.budget, project } };
    this.gh = new Gh(project.dir, asked.signal, complain);
    this.feedback = new Feedback(this.gh);
  }

  /** Why no item may go on. */
  get stopped(): Stop | undefined {
    const { call: { signal }, budget, project } = this;
    const pause = isQueuePaused(project) ? stop("paused") : undefined;
    return signal.reason ?? this.cause ?? pause ?? budget.exceeded(Date.now());
  }

  /** Holds the project while `body` works through `items`, and then sums them up. */
  async hold(items: QueueItem[], body: () => Promise<void>): Promise<Stop> {
    assertNoLoop(this.project);
    // Each run holds the machine awake too, but not for the waits between runs.
    const allowSleep = holdAwake();
    return await withQueueLock(this.project, async () => {
      ensureIgnoreRules(this.project);
      this.items.push(...items);
      this.save("running");
      await body();
      const isAllDone = items.every(({ state }) => state === "done");
      const wasCutShort = items.some((item) => item.state === "waiting" || isUnderWay(item));
      const cause = isAllDone ? undefined : wasCutShort ? this.stopped : this.cause;
      for (const item of items.filter(isUnderWay)) item.state = "stopped";
      const status = this.save("ended", cause);
      const end = cause ?? stop(isAllDone ? "plan_complete" : "jobs_failed", countItems(items));
      tellActionsOfQueue(status, end.reason);
      print(`\n${renderQueue(status)}`);
      // A pause alone would exit 0.
      return isAllDone ? end : { ...end, exitCode: end.exitCode || 1 };
    }).finally(allowSleep);
  }

  update(item: QueueItem, changes: Partial<QueueItem>): void {
    Object.assign(item, maskAll(changes));
    this.save("running");
  }

  /** Takes one step for an item. A failure is that item's alone, unless the next would meet it too. */
  async step({ item, announce }: Entry, act: () => Promise<void>): Promise<void> {
    if (this.stopped) return;
    const before = JSON.stringify(item);
    stopProgramsWhen(() => this.budget.outOfTime(Date.now()));
    try {
      await act();
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      this.noteFailure(item, error);
    }
    if (JSON.stringify(item) === before || this.call.signal.aborted) return;
    if (item.state === "stopped" && this.settings.pr && !this.stopped) await this.checkLogin();
    await announce?.().catch((error) => complain(`${item.name} could not be told: ${messageOf(error)}`));
  }

  /** Runs an item's plan, and notes how that ended. */
  async run({ item, run }: Entry): Promise<void> {
    this.update(item, { state: "working" });
    this.noteEnd(item, await run());
  }

  noteEnd(item: QueueItem, { stop: end, report }: RunEnd): void {
    const known = { run_id: report.run_id, pr_url: report.pr_url ?? item.pr_url };
    if (isDone(end)) return this.update(item, { ...known, ...this.afterWork(known.pr_url) });
    const { questions, yours } = asksOf(report, (id) => report.boxes.find((box) => box.id === id)?.stable_id);
    const needsYou = end.reason === "needs_person" && questions.length + yours.length > 0;
    const advice = report.push_held ? ` To push it: ${report.push_held.command}` : "";
    const detail = (needsYou ? "" : stopLine(end)) + advice;
    this.update(item, { ...known, questions, yours, state: needsYou ? "needs_you" : "stopped", detail: detail.trim() });
    if (this.holdsForAll(end)) this.cause ??= end;
  }

  /** Returns true where the item's pull request is merged or closed, so that nothing is left to do. */
  noteIfSettled(item: QueueItem, { state, url }: { state: string; url: string }): boolean {
    if (state === "OPEN") return false;
    const closed = "Its pull request was closed. Reopen that to have the work carried on.";
    if (state === "MERGED") this.update(item, { state: "done", detail: "It is merged.", pr_url: url });
    else this.update(item, { state: "skipped", detail: closed, pr_url: url });
    return true;
  }

  /** How an item stands once its boxes are done. */
  afterWork(prUrl: string | null): Partial<QueueItem> {
    return { state: this.settings.follow && prUrl ? "following" : "done", detail: "" };
  }

  /** A plan may have a budget of its own, in its front matter. */
  private holdsForAll(end: Stop): boolean {
    return end.reason === "budget" ? this.budget.hasRefused : endsTheRun(end);
  }

  private noteFailure(item: QueueItem, error: UserError): void {
    const { signal } = this.call;
    const end: Stop | undefined = signal.reason ??
      (error instanceof StoppedError || error instanceof UnfinishedError ? error.stop : undefined);
    if (!signal.aborted) complain(`${item.name}: ${error.message}`);
    this.update(item, { state: "stopped", detail: end && endsTheRun(end) ? stopLine(end) : error.message });
    if (end && this.holdsForAll(end)) this.cause ??= end;
  }

  private async checkLogin(): Promise<void> {
    await this.gh.assertLoggedIn().catch((error) => this.cause ??= stop("error", messageOf(error)));
  }

  private save(state: QueueStatus["status"], cause?: Stop): QueueStatus {
    const status = {
      pid: process.pid,
      process_start: processStart(process.pid) ?? "",
      status: state,
      cause: cause ? stopLine(cause) : null,
      ...this.budget.cost,
      items: this.items,
    };
    queueFile(this.project.dir).write(status);
    return status;
  }
}
