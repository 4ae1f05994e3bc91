import { emptyLedger, lastBranchFile, type Ledger, ledgerFile } from "./ledger.ts";
import type { Project } from "./project.ts";
import type { StateFile, Warn } from "./state_file.ts";

/** Keeps one task file's ledger, and takes it along when HEAD moves to a branch that carries the task on. */
export class LedgerStore {
  private readonly lastBranch: StateFile<{ branch?: string }>;
  private file: StateFile<Ledger>;

  /** `branch` is the one that has the ledger now. */
  constructor(
    private readonly project: Project,
    private readonly taskFile: string | undefined,
    private branch?: string,
  ) {
    this.lastBranch = lastBranchFile(project, taskFile);
    this.file = ledgerFile(project, taskFile, branch);
  }

  read(warn?: Warn): Ledger {
    return this.file.read(warn) ?? emptyLedger();
  }

  write(ledger: Ledger, branch: string | undefined): void {
    const left = branch === this.branch ? undefined : this.file;
    if (left) this.file = ledgerFile(this.project, this.taskFile, this.branch = branch);
    this.file.write(ledger);
    this.lastBranch.write({ branch });
    // The iteration has moved on. Until now, a crash had to find it where it began.
    const earlier = left?.read();
    if (earlier) left!.write({ ...earlier, inFlight: false });
  }
}
