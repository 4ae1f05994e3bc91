import { listSome } from "../core/format.ts";
import { type Emit, notice } from "../core/run_event.ts";
import { ControlFiles } from "../store/control_files.ts";
import type { Ledger } from "../store/ledger.ts";
import { isMidRebase, noteReverted } from "./ownership.ts";
import type { WorkingTree } from "./working_tree.ts";
import type { WorkspaceSpec } from "./workspace.ts";

function tell(emit: Emit, label: string, texts: string[]): string[] {
  for (const text of texts) emit(notice("error", label, text));
  return texts;
}

/** Puts back what it can of the files that an agent destroys, and tells of the rest. What it says, it also returns. */
export class Keeper {
  private readonly controls: ControlFiles;

  constructor(
    private readonly spec: WorkspaceSpec,
    private readonly tree: WorkingTree,
    private readonly ledger: Ledger,
  ) {
    this.controls = new ControlFiles(spec.project);
  }

  copy(): void {
    // The copies from before the rebase still hold, also when an earlier run took them.
    if (isMidRebase(this.ledger)) return void this.controls.recall();
    const { spec: { taskFile, promptFile }, tree: { snapshot: { branch, head, dirty } }, ledger: { usersFiles } } =
      this;
    const isUncommitted = (path: string): boolean => dirty.has(path);
    const isAsTheUserLeftIt = (path: string): boolean => usersFiles[path] === dirty.get(path);
    this.controls.copy({ taskFile, promptFile, branch, head, isUncommitted, isAsTheUserLeftIt });
  }

  restore(emit: Emit): string[] {
    return isMidRebase(this.ledger) ? [] : tell(emit, "RESTORED", this.controls.restore());
  }

  async restoreDrafts(emit: Emit): Promise<string[]> {
    return isMidRebase(this.ledger) ? [] : tell(emit, "RESTORED", await this.controls.restoreDrafts());
  }

  /** Finds those of the user's other uncommitted changes that have been undone. There is no copy of them. */
  async findReverted(usersFiles: [string, string][], committed: Set<string>, emit: Emit): Promise<string[]> {
    const { isOwn, snapshot: { dirty } } = this.tree;
    const cleaned = usersFiles.filter(([path]) => !dirty.has(path) && !committed.has(path) && !isOwn(path));
    const paths = await noteReverted(this.ledger, this.spec.project.dir, cleaned);
    const text = `The user's uncommitted changes to ${
      listSome(paths)
    } were reverted. If a stash has them, bring them back.`;
    return paths.length > 0 ? tell(emit, "REVERTED", [text]) : [];
  }

  discard(): void {
    if (!isMidRebase(this.ledger)) this.controls.discard();
  }
}
