import { join } from "node:path";
import type { QueueItem } from "../../core/record/queue_status.ts";
import { decodeText, editText } from "../../core/text/text_file.ts";
import { commitSubject } from "../../core/text/format.ts";
import { UserError } from "../../core/user_error.ts";
import { commitFiles } from "../../plans/parallel/branch_commit.ts";
import { CommittedTasks, type TasksAtCommit } from "../../plans/parallel/committed_tasks.ts";
import { localTarget, type Target } from "../../plans/parallel/target.ts";
import type { Queue } from "./queue.ts";

/** An item's plan as its branch has it. What the queue learns from GitHub is written there, for any machine to find. */
export class BranchPlan {
  private constructor(
    private readonly queue: Queue,
    private readonly target: Target,
    readonly tasks: CommittedTasks,
    readonly atTip: TasksAtCommit,
  ) {}

  static async open(queue: Queue, { task_file, branch }: QueueItem): Promise<BranchPlan> {
    const { project, settings } = queue;
    const target = await localTarget(project.dir, branch);
    const tasks = new CommittedTasks(project, join(project.dir, task_file), branch, settings.defaultGroup);
    return new BranchPlan(queue, target, tasks, await tasks.at(await target.tip()));
  }

  get text(): string {
    return decodeText(this.atTip.bytes);
  }

  /** Commits the plan on `parent`, which is the branch's commit or comes after it, and moves the branch there. */
  async commit(bytes: Uint8Array, subject: string, parent = this.atTip.commit): Promise<void> {
    const files = new Map([[this.tasks.path, bytes]]);
    await this.moveTo(await commitFiles(this.queue.project, parent, files, commitSubject(subject)));
  }

  async moveTo(commit: string): Promise<void> {
    const obstacle = await this.target.advance(this.atTip.commit, commit);
    if (obstacle) throw new UserError(`${this.target.name} could not take the change: ${obstacle}`);
  }
}

/** A Markdown plan with one more section at its end, in the file's own encoding. */
export function withSection(bytes: Uint8Array, heading: string, body: string): Uint8Array {
  const lines = decodeText(bytes).split("\n");
  const column = lines[lines.length - 1].length;
  const text = `${column > 0 ? "\n" : ""}\n## ${heading}\n\n${body}\n`;
  return editText(bytes, { line: lines.length, column, length: 0, text });
}
