import type { Box } from "../../core/tasks/box.ts";
import type { Project } from "../../store/project.ts";
import type { Config } from "../../store/settings.ts";
import type { TaskRecord } from "../../store/task_record.ts";

export interface WorkspaceSpec {
  project: Project;
  config: Config;
  taskFile?: string;
  /** The user's own prompt, which is restored like the task file. */
  promptFile?: string;
  /** Boxes under a heading such as "Optional" need not be done. */
  optionalSections?: boolean;
  /** Agents are given one box at a time, by its comments. */
  byBox?: boolean;
  /** What the agents are told that they can write to. */
  writable?: string;
  /** The agents that ralph starts cannot push to the project's remotes. */
  refusesPush?: boolean;
}

/** A worktree has no task of its own, and goes by these of the user's checkout. */
export interface Borrowed {
  record: TaskRecord;
  /** The ref for the worktree's checkpoints. */
  checkpoints: string;
  check?: string;
  /** The check and the boxes' own, as one command. */
  guardedChecks?: string;
  /** The boxes with the record's keys, where the worktree does have the task. */
  boxes?: Box[];
}
