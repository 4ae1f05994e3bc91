import { plural } from "../core/format.ts";
import { type Emit, notice } from "../core/run_event.ts";
import { UserError } from "../core/user_error.ts";
import type { Ledger } from "../store/ledger.ts";
import type { Project } from "../store/project.ts";
import { whyItFailed } from "../system/command.ts";
import { countCommits } from "../system/git.ts";
import { commitStaged, stage } from "../system/git_commit.ts";
import { pushBranch } from "../system/git_push.ts";
import type { WorkingTree } from "./working_tree.ts";

/** ralph's own commits and pushes. Their failure is a warning: the work is still in the tree. */
export class Publisher {
  private countedAt?: string;
  private pushedAt?: string;
  private fromEarlierRuns: number;

  constructor(private readonly project: Project, private readonly tree: WorkingTree, private readonly ledger: Ledger) {
    this.countedAt = this.pushedAt = tree.snapshot.head;
    this.fromEarlierRuns = ledger.unpushed;
  }

  /** Commits these paths only, whatever else is staged. False when git refuses, but not when it has nothing to add. */
  async commit(
    paths: string[],
    message: string,
    signal: AbortSignal,
    emit: Emit,
    author = "the agent",
  ): Promise<boolean> {
    const { project: { repo }, tree: { snapshot: { operation } } } = this;
    if (operation) {
      // Staging a file would mark its conflict as resolved.
      emit(notice("warn", "COMMIT", `put off: a ${operation.name} is under way`));
      return false;
    }
    try {
      const [staged, others] = await stage(repo!, paths);
      if (staged.length === 0) return true;
      const result = await commitStaged(repo!, others, message, signal);
      if (result.exitCode !== 0) throw new UserError(signal.aborted ? "it was interrupted" : whyItFailed(result));
      emit(notice("info", "COMMIT", `${plural(staged.length, "file")} that ${author} left`));
      return true;
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      emit(notice("error", "COMMIT", `failed: ${error.message}`));
      return false;
    }
  }

  /** Pushes when `every` commits have gathered since the last push. */
  async pushIfDue(every: number, signal: AbortSignal, emit: Emit): Promise<void> {
    const { head, operation } = this.tree.snapshot;
    if (every === 0 || head === this.countedAt || operation || signal.aborted) return;
    this.countedAt = head;
    const commits = this.fromEarlierRuns + await countCommits(this.project.dir, this.pushedAt);
    this.ledger.unpushed = commits;
    if (commits < every) return;
    const problem = await pushBranch(this.project.dir, signal);
    if (problem) return emit(notice("warn", "PUSH", `failed: ${problem}`));
    this.pushedAt = head;
    this.ledger.unpushed = this.fromEarlierRuns = 0;
    emit(notice("info", "PUSH", plural(commits, "commit")));
  }
}
