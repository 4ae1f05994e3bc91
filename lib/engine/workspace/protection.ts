import { relative } from "node:path";
import { describeThings } from "../../core/record/kept.ts";
import type { Emit, RunEvent } from "../../core/record/run_event.ts";
import { fromProject, fromRoot } from "../../core/text/project_path.ts";
import { GUARDRAILS, PROGRESS } from "../../store/paths.ts";
import type { Repository } from "../../system/git.ts";
import type { Snapshot } from "../../system/git_snapshot.ts";
import { Safeguard } from "../checkpoint/safeguard.ts";
import { isUsersFile } from "./ownership.ts";
import type { WorkspaceSpec } from "./spec.ts";
import type { TaskState } from "./task_state.ts";
import type { UnclearFiles } from "./unclear_files.ts";
import type { WorkingTree } from "./working_tree.ts";

/** These go by themselves when the user closes a file. */
const EDITORS_SCRATCH = /\.sw[a-p]$|[~#]$|(^|\/)\.#/;

function noteOn(event: RunEvent): string | undefined {
  if (event.type === "put_back") {
    return `A git command swept away the user's ${describeThings(event)}. ralph has put that back: leave it be.`;
  }
  if (event.type !== "kept") return undefined;
  return `Changed or removed: the user's ${
    describeThings(event, 3)
  }. Unless the task needs that, run: ${event.command}`;
}

/** Gives the safeguard the workspace's view of whose each file is, and brings that up to date with what it did. */
export class Protection {
  readonly safeguard: Safeguard;

  /** `ref` is where the checkpoints go. A folder of ralph's own has only copies of the user's files. */
  constructor(
    private readonly spec: WorkspaceSpec,
    private readonly repo: Repository,
    private readonly tree: WorkingTree,
    private readonly state: TaskState,
    unclear: UnclearFiles,
    ref: string,
    hasUsersFiles: boolean,
  ) {
    const inProject = (path: string): string => fromProject(repo.prefix, path);
    const mayBeUsers = (path: string): boolean =>
      path !== PROGRESS && path !== GUARDRAILS && !EDITORS_SCRATCH.test(path) && !tree.isOutput(path);
    const isGuarded = (path: string): boolean => hasUsersFiles && mayBeUsers(path);
    const isUsers = (path: string): boolean => path.startsWith("../") || isUsersFile(state, path);
    this.safeguard = new Safeguard({ repo, privateDir: spec.project.privateDir }, ref, {
      isUsers: (path) => isGuarded(inProject(path)) && (isUsers(inProject(path)) || unclear.all.has(path)),
      mayBeUsers: (path) => mayBeUsers(inProject(path)) && !tree.isOwn(inProject(path)),
      isBesideUser: !hasUsersFiles,
      isWork: (path) => tree.isWork(inProject(path)),
      ignored: () =>
        new Set(state.ignored?.paths.filter((path) => mayBeUsers(path) && !tree.isOwn(path)).map(this.inRepo)),
    });
  }

  async recover(wasCutShort: boolean, emit: Emit): Promise<void> {
    const back = await this.safeguard.recover(this.tree.snapshot, this.planAndPrompt()[0], wasCutShort, emit);
    // These were missing when the run listed what is ignored.
    for (const path of back) this.state.ignored?.paths.push(fromProject(this.repo.prefix, path));
  }

  /** `usersFiles` were the user's before the agent or the check. Returns notes for the next agent, and the files that are back. */
  async after(
    snapshot: Snapshot,
    usersFiles: TaskState["usersFiles"],
    emit: Emit,
  ): Promise<{ notes: string[]; back: string[] }> {
    const { tree: { branchChanged }, repo: { prefix }, state } = this;
    const notes: string[] = [];
    const [plan, prompt] = this.planAndPrompt();
    const facts = { snapshot, plan, steering: [plan ?? [], prompt ?? []].flat() };
    const { back, reverted } = await this.safeguard.after(facts, !branchChanged, (event) => {
      emit(event);
      notes.push(...[noteOn(event) ?? []].flat());
    });
    for (const path of reverted.filter((path) => path !== plan).map((path) => fromProject(prefix, path))) {
      if (usersFiles[path]) state.reverted[path] = usersFiles[path];
    }
    return { notes, back: back.map((path) => fromProject(prefix, path)) };
  }

  private inRepo = (path: string): string => fromRoot(this.repo.prefix, path);

  private planAndPrompt(): (string | undefined)[] {
    const { spec: { project: { dir }, promptFile }, tree: { task, planMovedFrom } } = this;
    return [planMovedFrom ? undefined : task, promptFile && relative(dir, promptFile)].map((path) =>
      path && this.inRepo(path)
    );
  }
}
