import type { FileChange } from "../../../core/checks/file_change.ts";
import type { CheckResult } from "../../../core/loop/outcome.ts";
import type { Grounds } from "../../../core/loop/proof.ts";
import type { Box } from "../../../core/tasks/box.ts";
import { maskAll } from "../../../system/secrets.ts";
import { checkInPlace } from "../../run/run_check.ts";
import type { BoxChange } from "../../workspace/box_files.ts";
import type { Objection } from "../../workspace/box_work.ts";
import type { Evidence } from "../verifier.ts";
import { Trials } from "./trials.ts";

/** One thing that a tick is held to, or that is found out about it. */
export type TickRule = (ticks: Ticks, evidence: Evidence) => Promise<void>;

export type ReadChange = BoxChange & { texts: FileChange[] };

/** The ticks that are being judged. Those of one iteration share their change. */
export class Ticks {
  readonly trials: Trials;
  private read?: { boxes: string; change?: ReadChange };

  constructor(private readonly evidence: Evidence) {
    this.trials = new Trials(evidence);
  }

  get boxes(): Box[] {
    return this.evidence.workspace.work.pending;
  }

  /** Their words, for rules that go by what was asked. */
  get wording(): string {
    return this.boxes.map(({ description }) => description).join("; ");
  }

  /** Nothing without git. */
  async change(): Promise<ReadChange | undefined> {
    const { workspace } = this.evidence;
    const boxes = this.boxes.map(({ key }) => key).join();
    if (this.read?.boxes !== boxes) {
      const change = await workspace.changeOf(this.boxes);
      this.read = { boxes, change: change && { ...change, texts: await workspace.files!.read(change) } };
    }
    return this.read.change;
  }

  /** The check on the files as they are. Nothing where it is not run for each iteration. */
  async check(): Promise<CheckResult | undefined> {
    const { run, workspace, policy, emit } = this.evidence;
    const isRun = policy.checkEach && policy.runsCheck && workspace.check !== undefined;
    const check = isRun ? await checkInPlace(run, workspace, emit) : undefined;
    return run.signal.aborted ? undefined : check;
  }

  /** Why the check cannot be tried in a copy. A job's is not run in place, so the copy alone tells whether it passes. */
  async whyNoTrial(): Promise<string | undefined> {
    const { workspace, policy } = this.evidence;
    if (workspace.check === undefined) return "there is no check";
    if (!policy.checkEach) return "--no-check-each is set";
    if (!workspace.files) return "there is no git repository";
    return (await this.check())?.passed === false ? "the check fails" : undefined;
  }

  groundsOf(box: Box): Grounds {
    return this.evidence.workspace.history.of(box).grounds ?? {};
  }

  note(grounds: Grounds, boxes = this.boxes): void {
    if (!this.evidence.run.signal.aborted) this.evidence.workspace.history.noteGrounds(boxes, maskAll(grounds));
  }

  async reopen(boxes: Box[], objection: Objection): Promise<void> {
    const { run, workspace, emit } = this.evidence;
    // What was cut short says nothing, and the next run judges it.
    if (boxes.length === 0 || run.signal.aborted || workspace.branchChanged) return;
    await workspace.own.mark(boxes, false);
    workspace.work.objections.push(
      ...boxes.map(({ key, description }) => ({ ...objection, box: key, item: description })),
    );
    emit({ type: "reopened", boxes, text: objection.text, byReview: objection.rejections !== undefined });
  }
}
