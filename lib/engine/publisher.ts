import { MINUTE } from "../core/duration.ts";
import { plural } from "../core/format.ts";
import { type Emit, notice } from "../core/run_event.ts";
import type { Ledger } from "../store/ledger.ts";
import { runCommand, whyItFailed } from "../system/command.ts";
import { askGit, countCommits, defaultRemote, tryGit } from "../system/git.ts";
import type { WorkingTree } from "./working_tree.ts";

const TIMEOUT = 5 * MINUTE;

/** Pushes the current branch, never by force, and sets its upstream if it has none. Returns what went wrong. */
export async function pushBranch(dir: string, signal: AbortSignal): Promise<string | undefined> {
  const upstream = await askGit(dir, ["rev-parse", "--abbrev-ref", "@{push}"]);
  const remote = await defaultRemote(dir);
  if (!upstream && !remote) return "the repository has no remote";
  const args = upstream ? [] : ["--set-upstream", "--", remote!, "HEAD"];
  const result = await runCommand(["git", "push", ...args], { cwd: dir, timeout: TIMEOUT, signal });
  return result.exitCode === 0 ? undefined : whyItFailed(result);
}

/** ralph's own commits and pushes. Their failure is a warning: the work is still in the tree. */
export class Publisher {
  private countedAt?: string;
  private pushedAt?: string;
  private fromEarlierRuns: number;

  constructor(private readonly dir: string, private readonly tree: WorkingTree, private readonly ledger: Ledger) {
    this.countedAt = this.pushedAt = tree.snapshot.head;
    this.fromEarlierRuns = ledger.unpushed;
  }

  /** Commits these paths only, whatever else is staged. */
  async commit(paths: string[], message: string, emit: Emit, author = "the agent"): Promise<boolean> {
    const { dir, tree: { snapshot: { operation } } } = this;
    if (operation) {
      // Staging a file would mark its conflict as resolved.
      emit(notice("warn", "COMMIT", `put off: a ${operation.name} is under way`));
      return false;
    }
    const input = paths.join("\0");
    // Unlike `git add`, this accepts a file whose deletion is staged already.
    await tryGit(dir, ["update-index", "--add", "--remove", "-z", "--stdin"], `${input}\0`);
    const commit = [
      "git",
      "--literal-pathspecs",
      "commit",
      "-m",
      message,
      "--pathspec-from-file=-",
      "--pathspec-file-nul",
    ];
    // Hooks can hang, so this runs like the check.
    const result = await runCommand(commit, { cwd: dir, input, timeout: TIMEOUT });
    if (result.exitCode === 0) emit(notice("info", "COMMIT", `${plural(paths.length, "file")} that ${author} left`));
    else emit(notice("error", "COMMIT", `failed: ${whyItFailed(result)}`));
    return result.exitCode === 0;
  }

  /** Pushes when `every` commits have gathered since the last push. */
  async pushIfDue(every: number, signal: AbortSignal, emit: Emit): Promise<void> {
    const { head, operation } = this.tree.snapshot;
    if (every === 0 || head === this.countedAt || operation || signal.aborted) return;
    this.countedAt = head;
    const commits = this.fromEarlierRuns + await countCommits(this.dir, this.pushedAt);
    this.ledger.unpushed = commits;
    if (commits < every) return;
    const problem = await pushBranch(this.dir, signal);
    if (problem) return emit(notice("warn", "PUSH", `failed: ${problem}`));
    this.pushedAt = head;
    this.ledger.unpushed = this.fromEarlierRuns = 0;
    emit(notice("info", "PUSH", plural(commits, "commit")));
  }
}
