import pLimit, { type LimitFunction } from "p-limit";
import { type FailedOwnCheck, firstFailingOwnCheck } from "../../core/judge/own_check.ts";
import type { CheckResult } from "../../core/loop/outcome.ts";
import type { Grounds } from "../../core/loop/proof.ts";
import type { Emit } from "../../core/record/run_event.ts";
import { type Box, isTicked } from "../../core/tasks/box.ts";
import { Copy } from "../../engine/copy/copy.ts";
import { noticesFailingCode } from "../../engine/copy/failing_code.ts";
import { asOwnCheck, asTrial, runCheck, runCheckTwice } from "../../engine/run/run_check.ts";
import { CheckResults } from "../../engine/workspace/check_results.ts";
import type { Workspace } from "../../engine/workspace/workspace.ts";
import type { TasksAtCommit } from "./committed_tasks.ts";
import type { Job } from "./job.ts";
import { type Merge, MergeTree } from "./merge_tree.ts";
import type { ParallelRun } from "./parallel_run.ts";

/** Makes a run's merges and checks its commits, each once, in at most one scratch worktree for each slot. */
export class Merges {
  private readonly idleTrees = new Set<MergeTree>();
  private readonly limit: LimitFunction;
  /** By the two commits that were merged. */
  private readonly made = new Map<string, Promise<Merge>>();
  private readonly results = new CheckResults();
  /** By commit: the checks that `checkAhead` began. Each resolves with its result only if it passed. */
  private readonly ahead = new Map<string, Promise<CheckResult | undefined>>();
  /** The commit of the latest `verdict`, which needs no check ahead any more. */
  private inTurn?: string;
  private latest?: CheckResult;
  /** What `runsItsOwnCode` last found, and on which commit. */
  private tried?: { commit: string; notices?: boolean };

  constructor(private readonly parallel: ParallelRun) {
    this.limit = pLimit(parallel.run.spec.config.settings.maxParallel);
  }

  /** The same merge is the same commit, so a check that was made ahead is of the very commit that lands. */
  merge(atCommit: TasksAtCommit, job: Job, tip: string, grounds: Grounds): Promise<Merge> {
    const key = `${atCommit.commit} ${tip}`;
    const known = this.made.get(key);
    if (known) return known;
    const merge = this.inTree(undefined, (tree) => tree.merge(atCommit, job, tip, grounds));
    this.made.set(key, merge);
    merge.catch(() => this.made.delete(key));
    return merge;
  }

  /** Begins the check of a merge that is not yet due. A failure may be the fault of a job ahead, so it counts for nothing. */
  checkAhead(commit: string, jobId: string): void {
    const { run, run: { workspace: { check } } } = this.parallel;
    if (check === undefined || this.ahead.has(commit) || this.inTurn === commit || this.known(commit)) return;
    const result = this.inTree(commit, async (tree) => {
      const copy = await tree.setUp(commit, jobId);
      if (!(copy instanceof Copy)) return copy;
      return await runCheck(run, check, { cwd: copy.dir, label: "ahead", failure: "ignored" }, () => {});
    });
    this.ahead.set(commit, result.then((found) => found.passed ? found : undefined, () => undefined));
  }

  /** The check's result on a commit. Returns undefined when there is no check. */
  async verdict(commit: string, jobId?: string): Promise<CheckResult | undefined> {
    const { events, workspace: { check } } = this.parallel.run;
    if (check === undefined) return undefined;
    const known = this.known(commit);
    if (known) return known;
    this.inTurn = commit;
    const emit = events.emitter(jobId);
    this.latest = await this.passedAhead(commit, check, emit) ?? await this.resultOf(commit, check, emit, jobId);
    return this.latest;
  }

  /** The verdict on a commit, if there has been one. */
  known(commit: string): CheckResult | undefined {
    const { check } = this.parallel.run.workspace;
    return check === undefined ? undefined : this.results.of(commit, check);
  }

  /** Whether the check, which passes on a commit, runs the copy's code. Once it has been seen to, it is not tried again. */
  async runsItsOwnCode(commit: string): Promise<boolean | undefined> {
    const { run, run: { emit, workspace: { check } } } = this.parallel;
    if (check === undefined || this.tried?.notices || this.tried?.commit === commit) return this.tried?.notices;
    const trial = asTrial("the check in a copy, with code that must fail", emit);
    const found = await this.inTree(commit, async (tree) => {
      const copy = await tree.setUp(commit);
      if (!(copy instanceof Copy)) return undefined;
      tree.readyAt = undefined;
      return await noticesFailingCode(copy, check, () => runCheck(run, check, { cwd: copy.dir, label: "copy" }, trial));
    });
    if (found !== undefined && found !== this.tried?.notices) emit({ type: "copy_tried", runsItsCode: found });
    this.tried = { commit, notices: found ?? this.tried?.notices };
    return this.tried.notices;
  }

  /** The first of the ticked `boxes` whose own check fails on a commit. */
  failingOwnCheck(commit: string, boxes: Box[]): Promise<FailedOwnCheck | undefined> {
    const { workspace, emit } = this.parallel.run;
    const ownCheck = (command: string): Promise<CheckResult> =>
      this.resultOf(commit, command, asOwnCheck(command, emit));
    return firstFailingOwnCheck(workspace.withOwnChecks(boxes.filter(isTicked)), { ownCheck });
  }

  /** The report shows the last check, which must not be that of a merge which was thrown away. */
  restate(commit: string): void {
    const check = this.known(commit);
    if (!check || check === this.latest) return;
    this.latest = check;
    this.parallel.run.emit({ type: "check_finished", check });
  }

  /** For the end of a run, when nothing else will use the worktree. Returns the project's folder there. */
  onBranch(branch: string): Promise<string> {
    return this.inTree(undefined, (tree) => tree.onBranch(branch));
  }

  /** For the end of a run too: a worktree at a commit, for trials to copy. */
  workspaceAt(commit: string): Promise<Workspace> {
    return this.inTree(commit, (tree) => tree.workspaceAt(commit));
  }

  async discard(): Promise<void> {
    await Promise.all(this.ahead.values());
    for (const tree of this.idleTrees) await tree.discard();
  }

  /** A check that ran ahead is told only now, so that the record has each landing straight after its own check. */
  private async passedAhead(commit: string, command: string, emit: Emit): Promise<CheckResult | undefined> {
    if (!this.ahead.has(commit)) return undefined;
    emit({ type: "check_started", command });
    const check = await this.ahead.get(commit);
    this.ahead.delete(commit);
    if (!check) return undefined;
    emit({ type: "check_finished", check });
    this.results.note(commit, command, check);
    return check;
  }

  /** A command's result on a commit, or that of --setup if it fails there. Neither is run twice. */
  private async resultOf(commit: string, command: string, emit: Emit, jobId?: string): Promise<CheckResult> {
    const known = this.results.of(commit, command);
    if (known) return known;
    const result = await this.inTree(commit, async (tree) => {
      const copy = await tree.setUp(commit, jobId);
      if (!(copy instanceof Copy)) return copy;
      return await runCheckTwice(this.parallel.run, command, { cwd: copy.dir, label: jobId }, emit);
    });
    this.results.note(commit, command, result);
    return result;
  }

  /** Lends `act` a worktree: one that is set up at `commit` if there is one, and a new one only if none is idle. */
  private inTree<Result>(commit: string | undefined, act: (tree: MergeTree) => Promise<Result>): Promise<Result> {
    return this.limit(async () => {
      const idle = [...this.idleTrees];
      const tree = idle.find(({ readyAt }) => readyAt === commit) ?? idle.at(-1) ?? new MergeTree(this.parallel);
      this.idleTrees.delete(tree);
      return await act(tree).finally(() => this.idleTrees.add(tree));
    });
  }
}
