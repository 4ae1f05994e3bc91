import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { type Emit, notice } from "../../core/record/run_event.ts";
import { listSome } from "../../core/text/format.ts";
import { ControlFiles } from "../../store/control_files.ts";
import { putDraftBack, setDraftAside } from "../../store/drafts.ts";
import { isOwnPath } from "../../store/paths.ts";
import { noteReverted } from "./ownership.ts";
import type { WorkspaceSpec } from "./spec.ts";
import type { TaskState } from "./task_state.ts";
import type { TreeChanges, WorkingTree } from "./working_tree.ts";

/** These go by themselves when the user closes a file. */
const EDITORS_SCRATCH = /\.sw[a-p]$|[~#]$|(^|\/)\.#/;

function tell(emit: Emit, label: string, texts: string[]): string[] {
  for (const text of texts) emit(notice("error", label, text));
  return texts;
}

/** Puts back what it can of the files that an agent destroys, and tells of the rest. What it says, it also returns. */
export class FileRestorer {
  readonly controls: ControlFiles;
  private readonly draftsRestored = new Set<string>();

  constructor(
    private readonly spec: WorkspaceSpec,
    private readonly tree: WorkingTree,
    private readonly state: TaskState,
  ) {
    this.controls = new ControlFiles(spec.project);
  }

  backUp(): void {
    const { spec: { taskFile, promptFile }, tree: { snapshot: { branch, head, dirty } }, state: { usersFiles } } = this;
    const isUncommitted = (path: string): boolean => dirty.has(path);
    const isAsTheUserLeftIt = (path: string): boolean => usersFiles[path] === dirty.get(path);
    this.controls.backUp({ taskFile, promptFile, branch, head, isUncommitted, isAsTheUserLeftIt });
  }

  restore(emit: Emit): string[] {
    return tell(emit, "RESTORED", this.controls.restore());
  }

  /** Each is put back once. An agent that undoes it again means to, and the two must not go on for ever. */
  async restoreDrafts(emit: Emit): Promise<string[]> {
    const said = [];
    for (const draft of await this.controls.undoneDrafts()) {
      said.push((this.draftsRestored.has(draft.path) ? setDraftAside : putDraftBack)(this.spec.project, draft));
      this.draftsRestored.add(draft.path);
    }
    return tell(emit, "RESTORED", said);
  }

  /** Finds those of the user's other uncommitted changes that have been undone. There is no copy of them. */
  async findReverted(usersFiles: [string, string][], { paths, inCommits }: TreeChanges, emit: Emit): Promise<string[]> {
    const { isOwn, task, snapshot: { dirty } } = this.tree;
    const exists = (path: string): boolean => existsSync(join(this.spec.project.dir, path));
    const isOutput = (path: string): boolean => isOwn(path) && !isOwnPath(path);
    const wasMoved = (path: string): boolean =>
      !exists(path) && paths.some((other) => basename(other) === basename(path) && exists(other));
    const gone = usersFiles
      .filter(([path]) => !dirty.has(path) && !inCommits.includes(path) && !wasMoved(path))
      .filter(([path]) => path !== task && !isOutput(path) && !EDITORS_SCRATCH.test(path));
    const reverted = await noteReverted(this.state, this.spec.project.dir, gone);
    if (reverted.length === 0) return [];
    // `git stash pop` refuses once a task file has been put back.
    const advice = "If a stash has them, bring them back with `git restore --source=stash FILE`.";
    return tell(emit, "REVERTED", [`The user's uncommitted changes to ${listSome(reverted)} were reverted. ${advice}`]);
  }
}
