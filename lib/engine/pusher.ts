import { plural } from "../core/format.ts";
import type { CheckResult } from "../core/outcome.ts";
import { type Emit, notice } from "../core/run_event.ts";
import { countCommits } from "../system/git.ts";
import { pushBranch, pushCommand } from "../system/git_push.ts";
import { checkInPlace } from "./check.ts";
import { whyNotPush } from "./push_hold.ts";
import type { Run } from "./run.ts";
import type { Workspace } from "./workspace.ts";

/** The regular pushes of a run's own folder: one when `every` commits have gathered, if that is safe. */
export class Pusher {
  private pushedAt?: string;
  private failedAt?: string;
  private fromEarlierRuns: number;
  private hasBaseline = false;
  private told?: string;

  constructor(private readonly workspace: Workspace) {
    this.pushedAt = workspace.snapshot.head;
    this.fromEarlierRuns = workspace.ledger.unpushed;
  }

  /** Learns whether the check passes before any agent works. One that never has must not hold every push back. */
  async takeBaseline(run: Run, emit: Emit, known?: CheckResult): Promise<void> {
    const { workspace, workspace: { check, ledger } } = this;
    if (!this.hasBaseline && !known && check && ledger.passedCheck !== check) await checkInPlace(run, workspace, emit);
    this.hasBaseline = true;
  }

  async isDue(every: number): Promise<boolean> {
    const { dir, ledger, snapshot: { head, operation } } = this.workspace;
    if (every === 0 || head === this.failedAt || operation) return false;
    ledger.unpushed = this.fromEarlierRuns + (head === this.pushedAt ? 0 : await countCommits(dir, this.pushedAt));
    return ledger.unpushed >= every;
  }

  /** `known` is the check's result on the files as they are, where it has just run. */
  async push(run: Run, emit: Emit, known?: CheckResult): Promise<void> {
    const { dir, ledger, snapshot: { head } } = this.workspace;
    const reason = run.signal.aborted ? undefined : await this.reasonToWait(run, emit, known);
    if (run.signal.aborted) return;
    if (reason) {
      if (reason !== this.told) emit({ type: "push_held", reason, command: await pushCommand(dir) });
      this.told = reason;
      return;
    }
    const problem = await pushBranch(dir, run.signal);
    if (problem) {
      this.failedAt = head;
      return emit(notice("warn", "PUSH", `failed: ${problem}`));
    }
    emit({ type: "pushed", what: plural(ledger.unpushed, "commit") });
    this.pushedAt = head;
    this.told = ledger.usersCommitted = undefined;
    ledger.unpushed = this.fromEarlierRuns = 0;
  }

  private async reasonToWait(run: Run, emit: Emit, known?: CheckResult): Promise<string | undefined> {
    const { workspace, workspace: { check, ledger } } = this;
    const held = await whyNotPush(workspace.spec.project, "HEAD", ledger.usersCommitted);
    if (held) return held;
    if (ledger.cutOff) return "the last iteration was cut off";
    if (check === undefined) return undefined;
    const { passed } = known ?? await checkInPlace(run, workspace, emit);
    return !passed && ledger.passedCheck === check ? "the check fails, and it passed before" : undefined;
  }
}
