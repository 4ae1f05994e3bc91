import type { Project } from "../../store/project.ts";
import type { StateFile, Warn } from "../../store/state_file.ts";
import { copyRecord } from "../../store/task_records.ts";
import { emptyTaskState, lastBranchFile, type TaskState, taskStateFile, withBoxKeys } from "./task_state.ts";

/** Keeps one task file's state, and takes it along when HEAD moves to a branch that carries the task on. */
export class TaskStateStore {
  private readonly lastBranch: StateFile<{ branch?: string }>;
  private file: StateFile<TaskState>;

  /** `branch` is the one that has the state now. */
  constructor(
    private readonly project: Project,
    private readonly taskFile: string | undefined,
    public branch?: string,
  ) {
    this.lastBranch = lastBranchFile(project, taskFile);
    this.file = taskStateFile(project, taskFile, branch);
  }

  get path(): string {
    return this.file.path;
  }

  read(warn?: Warn): TaskState {
    return withBoxKeys(this.file.read(warn) ?? emptyTaskState());
  }

  write(state: TaskState, branch: string | undefined): void {
    const earlierFile = this.file;
    if (branch !== this.branch) this.file = taskStateFile(this.project, this.taskFile, branch);
    this.branch = branch;
    this.file.write(state);
    this.lastBranch.write({ branch });
    if (earlierFile === this.file) return;
    // The iteration has moved on. Until now, a crash had to find it where it began.
    const earlier = earlierFile.read();
    if (earlier) earlierFile.write({ ...earlier, inFlight: false, taskId: copyRecord(this.project, earlier) });
  }
}
