import { notice } from "../../core/record/run_event.ts";
import { UserError } from "../../core/user_error.ts";
import { TooLargeError } from "../../engine/copy/mirror.ts";
import type { WorktreeCopy } from "../../engine/copy/worktree_copy.ts";
import type { Run } from "../../engine/run/run.ts";
import { treeOf } from "../../store/run_lock.ts";
import { isAncestor } from "../../system/git.ts";

/** A job's worktree, which has the dependencies that the merge `commit` needs. */
interface Installation {
  commit: string;
  worktree: WorktreeCopy;
}

/**
 * Gives worktrees their ignored files. They are the checkout's until a job changes the dependencies. Unless --setup
 * installs those, only the job's worktree has them, so that one is the source for its merge and for all that follows.
 */
export class IgnoredSource {
  /** The newest first. */
  private readonly installations: Installation[] = [];
  private hasToldOfSize = false;

  constructor(private readonly run: Run) {}

  /** The merge `commit` changes the dependencies, and `worktree` is its job's. */
  noteInstall(commit: string, worktree: WorktreeCopy | undefined): void {
    if (!worktree || this.run.spec.config.settings.setup !== undefined) return;
    this.installations.unshift({ commit, worktree });
  }

  /** Whether other worktrees may take their files from this one, so that no job may have it. */
  isSource(root: string): boolean {
    return this.installations.some(({ worktree }) => worktree.root === root);
  }

  async giveTo(worktree: WorktreeCopy): Promise<void> {
    const { run, run: { spec: { config: { settings } } } } = this;
    try {
      await worktree.takeIgnored(await this.sourceFor(worktree), run.signal);
    } catch (error) {
      if (!(error instanceof TooLargeError)) throw error;
      if (settings.setup === undefined) {
        throw new UserError(
          `Jobs cannot have the ignored files: ${error.message}. Or make what they need with --setup.`,
        );
      }
      if (!this.hasToldOfSize) run.emit(notice("warn", "COPY", `jobs get no ignored files, since ${error.message}.`));
      this.hasToldOfSize = true;
      await worktree.takeIgnored(undefined, run.signal);
    }
  }

  private async sourceFor({ root }: WorktreeCopy): Promise<{ root: string; outside?: string }> {
    for (const { commit, worktree } of this.installations) {
      if (!worktree.isWhole || !await isAncestor(root, commit, "HEAD")) continue;
      return { root: worktree.root, outside: worktree.copy.outside };
    }
    return { root: treeOf(this.run.spec.project) };
  }
}
