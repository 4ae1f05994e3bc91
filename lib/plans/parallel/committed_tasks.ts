import { realpathSync } from "node:fs";
import { join, posix, relative } from "node:path";
import type { Box } from "../../core/tasks/box.ts";
import { orderProblem } from "../../core/tasks/order_problem.ts";
import { outdatedBy } from "../../core/tasks/select_box.ts";
import { parseTaskFile, withMarks } from "../../core/tasks/task_file.ts";
import { UserError } from "../../core/user_error.ts";
import { PROGRESS } from "../../store/paths.ts";
import type { Project } from "../../store/project.ts";
import { configFilesOf } from "../../store/setting_sources.ts";
import { describeProblem, withTag } from "../../store/task_file.ts";
import { readCommitted } from "../../system/git.ts";
import { groupProblem, type Job, jobsOf } from "./job.ts";

/** The task as one commit has it. */
export interface TasksAtCommit {
  commit: string;
  bytes: Uint8Array;
  boxes: Box[];
  jobs: Job[];
}

/** The task file's path from the project. Of a symbolic link, git holds only where it points. */
export const taskPath = ({ dir }: Project, taskFile: string): string => relative(dir, realpathSync(taskFile));

/** Reads the task from commits and never from a working tree, where any agent could have ticked it. */
export class CommittedTasks {
  readonly path: string;
  private last?: TasksAtCommit;

  constructor(
    private readonly project: Project,
    taskFile: string,
    private readonly branch: string,
    private readonly defaultGroup: number,
    private readonly withKeys: (boxes: Box[]) => Box[] = (boxes) => boxes,
    /** Jobs that follow each other may all write to the progress notes. */
    private readonly sharesNotes = false,
  ) {
    this.path = taskPath(project, taskFile);
  }

  /** As the parser takes it. */
  get name(): string {
    return withTag(join(this.project.dir, this.path));
  }

  /** The files that steer a run. What a job does to them is never merged. */
  get guarded(): string[] {
    return [this.path, ...this.sharesNotes ? [] : [PROGRESS], ...configFilesOf(this.project.dir)];
  }

  async at(commit: string): Promise<TasksAtCommit> {
    if (this.last?.commit === commit) return this.last;
    const { path, branch, project: { dir } } = this;
    const bytes = (await readCommitted(dir, commit, [path])).get(path);
    if (!bytes) throw new UserError(`${path} is not on the branch ${branch}. Commit it there, and try again.`);
    this.last = this.parse(commit, bytes);
    return this.last;
  }

  /** Throws where the bytes are no plan that jobs can follow. */
  parse(commit: string, bytes: Uint8Array): TasksAtCommit {
    const { path, branch, project: { repo } } = this;
    const file = parseTaskFile(this.name, bytes);
    const boxes = this.withKeys(file.boxes);
    const jobs = jobsOf(boxes, this.defaultGroup, `${branch}:${posix.join(repo!.prefix, path)}`);
    const refusal = file.refusal ?? orderProblem(boxes) ?? groupProblem(boxes, jobs);
    if (refusal) throw new UserError(describeProblem(path, refusal));
    if (boxes.length === 0) throw new UserError(`${path} has no boxes to share out. Write one for each job.`);
    return { commit, bytes, boxes, jobs };
  }

  /** The plan once the job has landed. */
  withTicks({ bytes, boxes }: TasksAtCommit, { open }: Job): Uint8Array {
    return withMarks(this.name, withMarks(this.name, bytes, outdatedBy(open, boxes), false), open, true);
  }
}
