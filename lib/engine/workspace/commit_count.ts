import { countCommits } from "../../system/git.ts";
import type { WorkingTree } from "./working_tree.ts";

/** The commits that runs have made since something was last done, such as a push. */
export class CommitCount {
  private base?: string;

  /** `keep` stores the count for the next run. */
  constructor(
    private readonly tree: WorkingTree,
    private fromEarlierRuns: number,
    private readonly keep: (count: number) => void,
  ) {
    this.base = tree.snapshot.head;
  }

  async count(): Promise<number> {
    const count = this.fromEarlierRuns + await countCommits(this.tree.project.dir, this.base);
    this.keep(count);
    return count;
  }

  reset(): void {
    this.base = this.tree.snapshot.head;
    this.keep(this.fromEarlierRuns = 0);
  }
}
