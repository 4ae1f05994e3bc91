import { plural } from "../../core/text/format.ts";
import { git } from "../../system/git.ts";
import { pushBranch, pushCommand } from "../../system/git_push.ts";
import type { Merges } from "./merges.ts";
import type { ParallelRun } from "./parallel_run.ts";

/** The regular pushes of --worktree: one when `pushEvery` commits have gathered on the target, if that is safe. */
export class TargetPusher {
  private triedAt?: string;

  constructor(private readonly parallel: ParallelRun, private readonly merges: Merges) {}

  async pushIfDue(): Promise<void> {
    const { dir, target, run: { signal, emit, spec: { config: { settings: { pushEvery } } } } } = this.parallel;
    if (pushEvery === 0) return;
    const tip = await target.tip();
    const commits = Number(await git(dir, ["rev-list", "--count", "--first-parent", tip, "--not", "--remotes"]));
    if (commits < pushEvery || tip === this.triedAt) return;
    this.triedAt = tip;
    const reason = await this.reasonToWait(tip);
    const push = { command: await pushCommand(dir, target.name), branch: target.name, commit: tip };
    if (reason) return emit({ type: "push_held", reason, ...push });
    // The user has committed meanwhile, and nothing has looked at that.
    if (await target.tip() !== tip) return await this.pushIfDue();
    const problem = await pushBranch(dir, signal, target.name);
    if (problem) emit({ type: "push_held", reason: problem, hasFailed: true, ...push });
    else emit({ type: "pushed", what: plural(commits, "commit") });
  }

  private async reasonToWait(tip: string): Promise<string | undefined> {
    const { run, baseline } = this.parallel;
    const isBroken = baseline?.passed && !(await this.merges.verdict(tip))?.passed;
    return isBroken ? "the check fails, and it passed before" : await run.workspace.pusher.whyNot(tip);
  }
}
