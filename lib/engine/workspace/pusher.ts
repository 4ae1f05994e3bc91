import type { CheckResult } from "../../core/loop/outcome.ts";
import { type Emit } from "../../core/record/run_event.ts";
import { plural } from "../../core/text/format.ts";
import { throwIfStopped } from "../../system/deadline.ts";
import { pushBranch, pushCommand } from "../../system/git_push.ts";
import { CommitCount } from "./commit_count.ts";
import { whyNotPush } from "./push_hold.ts";
import type { TaskState } from "./task_state.ts";
import type { WorkingTree } from "./working_tree.ts";

/** Gives the check's result on the files as they are. */
type RunCheck = (command: string) => Promise<CheckResult>;

/** The regular pushes of a run's own folder: one when `every` commits have gathered, if that is safe. */
export class Pusher {
  private readonly unpushed: CommitCount;
  private failedAt?: string;
  private told?: string;

  constructor(
    private readonly tree: WorkingTree,
    private readonly state: TaskState,
    private readonly checkCommand: () => string | undefined,
    private readonly save: () => void,
  ) {
    this.unpushed = new CommitCount(tree, state.unpushed, (count) => {
      state.unpushed = count;
      save();
    });
  }

  /** Says what a push of `tip` would send that must stay on this machine. */
  whyNot(tip: string): Promise<string | undefined> {
    return whyNotPush(this.tree.project, tip, this.state.usersCommitted);
  }

  /** A job has committed its copies of files that git ignores here. No push is to send those unasked. */
  holdIgnored(commit: string, paths: string[]): void {
    const files = paths.map((path) => ({ path, reason: "ignored" as const }));
    this.state.usersCommitted = [...this.state.usersCommitted ?? [], { commit, files }];
    this.save();
  }

  async pushIfDue(every: number, runCheck: RunCheck, signal: AbortSignal, emit: Emit): Promise<void> {
    const { tree: { project: { dir }, snapshot: { head, branch, operation } } } = this;
    const commits = every === 0 ? -1 : await this.unpushed.count();
    if (commits < every || head === this.failedAt || operation) return;
    throwIfStopped(signal);
    const reason = await this.reasonToWait(runCheck);
    if (reason) {
      if (reason !== this.told) {
        emit({ type: "push_held", reason, command: await pushCommand(dir), branch, commit: head });
      }
      this.told = reason;
      return;
    }
    const problem = await pushBranch(dir, signal);
    if (problem) {
      this.failedAt = head;
      const command = await pushCommand(dir);
      return emit({ type: "push_held", reason: problem, hasFailed: true, command, branch, commit: head });
    }
    emit({ type: "pushed", what: plural(commits, "commit") });
    this.told = this.state.usersCommitted = undefined;
    this.unpushed.reset();
  }

  private async reasonToWait(runCheck: RunCheck): Promise<string | undefined> {
    const { state } = this;
    const held = await this.whyNot("HEAD");
    if (held) return held;
    if (state.cutOff) return "the last iteration was cut off";
    const check = this.checkCommand();
    const isBroken = check !== undefined && !(await runCheck(check)).passed && state.passedCheck === check;
    return isBroken ? "the check fails, and it passed before" : undefined;
  }
}
