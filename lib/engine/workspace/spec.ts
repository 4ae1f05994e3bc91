import type { Box } from "../../core/tasks/box.ts";
import type { Project } from "../../store/project.ts";
import type { Config } from "../../store/settings.ts";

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
  /** For a job's worktree, which has no task file and no files of the user's. */
  job?: {
    /** The ref of its checkpoints. */
    checkpoints: string;
    boxes: Box[];
    /** The target's tip. All that the worktree has beyond it is the job's change. */
    base: string;
  };
}
