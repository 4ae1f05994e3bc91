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
  /** For a job's worktree, which has no files of the user's: the ref of its checkpoints. */
  jobCheckpoints?: string;
}
