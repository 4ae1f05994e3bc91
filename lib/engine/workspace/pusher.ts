import type { CheckResult } from "../../core/loop/outcome.ts";
import { type Emit, notice } from "../../core/record/run_event.ts";
import { plural } from "../../core/text/format.ts";
import { countCommits } from "../../system/git.ts";
import { pushBranch, pushCommand } from "../../system/git_push.ts";
import { whyNotPush } from "./push_hold.ts";
import type { Workspace } from "./workspace.ts";

/** Gives the check's result on the files as they are. */
type RunCheck = () => Promise<CheckResult>;

/** The regular pushes of a run's own folder: one when `every` commits have gathered, if that is safe. */
export class Pusher {
  private pushedAt?: string;
  private failedAt?: string;
  private fromEarlierRuns: number;
  private hasBaseline = false;
  private told?: string;

  constructor(private readonly workspace: Workspace) {
    this.pushedAt = workspace.snapshot.head;
    this.fromEarlierRuns = workspace.state.unpushed;
  }

  /** Learns whether the check passes before any agent works. One that never has must not hold every push back. */
  async takeBaseline(runCheck: RunCheck): Promise<void> {
    const { check, state } = this.workspace;
    if (!this.hasBaseline && check && state.passedCheck !== check) await runCheck();
    this.hasBaseline = true;
  }

  async isDue(every: number): Promise<boolean> {
    const { dir, state, snapshot: { head, operation } } = this.workspace;
    if (every === 0 || head === this.failedAt || operation) return false;
    state.unpushed = this.fromEarlierRuns + (head === this.pushedAt ? 0 : await countCommits(dir, this.pushedAt));
    return state.unpushed >= every;
  }

  async push(runCheck: RunCheck, signal: AbortSignal, emit: Emit): Promise<void> {
    const { dir, state, snapshot: { head } } = this.workspace;
    const reason = signal.aborted ? undefined : await this.reasonToWait(runCheck);
    if (signal.aborted) return;
    if (reason) {
      if (reason !== this.told) emit({ type: "push_held", reason, command: await pushCommand(dir) });
      this.told = reason;
      return;
    }
    const problem = await pushBranch(dir, signal);
    if (problem) {
      this.failedAt = head;
      return emit(notice("warn", "PUSH", `failed: ${problem}`));
    }
    emit({ type: "pushed", what: plural(state.unpushed, "commit") });
    this.pushedAt = head;
    this.told = state.usersCommitted = undefined;
    state.unpushed = this.fromEarlierRuns = 0;
  }

  private async reasonToWait(runCheck: RunCheck): Promise<string | undefined> {
    const { workspace, workspace: { check, state } } = this;
    const held = await whyNotPush(workspace.spec.project, "HEAD", state.usersCommitted);
    if (held) return held;
    if (state.cutOff) return "the last iteration was cut off";
    if (check === undefined) return undefined;
    const { passed } = await runCheck();
    return !passed && state.passedCheck === check ? "the check fails, and it passed before" : undefined;
  }
}
