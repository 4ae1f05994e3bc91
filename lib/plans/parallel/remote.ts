import { shellQuote } from "../../core/text/plain_text.ts";
import { UserError } from "../../core/user_error.ts";
import { whyNotPush } from "../../engine/workspace/push_hold.ts";
import type { Project } from "../../store/project.ts";
import { whyItFailed } from "../../system/command.ts";
import { CLOSING_GRACE, throwIfStopped } from "../../system/deadline.ts";
import { defaultRemote, git, resolveCommit } from "../../system/git.ts";
import { runGitCommand } from "../../system/git_command.ts";
import { FETCHED } from "../../system/git_outgoing.ts";
import type { Target } from "./target.ts";

/** The target as a git remote has it. The remote is all that the machines of a run share. */
export class Remote implements Target {
  /** `startedOn` is the branch that the target is made from, where the remote does not have it yet. */
  private constructor(
    private readonly project: Project,
    readonly remote: string,
    readonly name: string,
    private readonly startedOn: string,
    private readonly signal: AbortSignal,
  ) {}

  static async open(project: Project, name: string, startedOn: string, signal: AbortSignal): Promise<Remote> {
    const remote = await defaultRemote(project.dir);
    if (!remote) throw new UserError("Jobs are shared through a remote. Add one with `git remote add origin URL`.");
    const opened = new Remote(project, remote, name, startedOn, signal);
    await opened.fetch();
    return opened;
  }

  get ref(): string {
    return `${FETCHED}/${this.name}`;
  }

  async fetch(): Promise<void> {
    // As patterns, names that the remote lacks are no error.
    const refspecs = [...new Set(["ralph/", this.name, this.startedOn])].map((name) =>
      `+refs/heads/${name}*:${FETCHED}/${name}*`
    );
    const problem = await this.talk(["fetch", "--prune", "--no-tags", "--refmap="], refspecs);
    if (problem) throw new UserError(`Fetching from ${this.remote} failed: ${problem}`);
  }

  async tip(): Promise<string> {
    const tip = await this.find(this.name) ?? await this.find(this.startedOn);
    if (!tip) throw new UserError(`${this.remote} has no branch ${this.startedOn}. Push it, and try again.`);
    return tip;
  }

  /** Where a branch was on the remote, when ralph last heard. */
  find(branch: string): Promise<string | undefined> {
    return resolveCommit(this.project.dir, `${FETCHED}/${branch}`);
  }

  advance(_from: string, to: string): Promise<string | undefined> {
    return this.push(to, this.name);
  }

  /** Never by force, so of two machines that push at once, one is told why not and sees what the other did. */
  async push(commit: string, branch: string): Promise<string | undefined> {
    const refspec = `${commit}:refs/heads/${branch}`;
    const held = await whyNotPush(this.project, commit);
    if (held) return `${held}. To push all the same: git push ${shellQuote(this.remote)} ${shellQuote(refspec)}`;
    const problem = await this.talk(["push"], [refspec]);
    if (problem) await this.fetch();
    else await git(this.project.dir, ["update-ref", `${FETCHED}/${branch}`, commit]);
    return problem;
  }

  /** Deletes a branch only if it is still at `tip`. Returns what went wrong. */
  delete(branch: string, tip: string): Promise<string | undefined> {
    return this.talk(["push", `--force-with-lease=refs/heads/${branch}:${tip}`], [`:refs/heads/${branch}`]);
  }

  private async talk(command: string[], refspecs: string[]): Promise<string | undefined> {
    const { project: { dir: cwd }, remote, signal } = this;
    const args = [...command, "--quiet", "--", remote, ...refspecs];
    const result = await runGitCommand(args, { cwd, grace: CLOSING_GRACE, signal });
    if (result.exitCode === 0) return undefined;
    throwIfStopped(signal);
    return whyItFailed(result);
  }
}
