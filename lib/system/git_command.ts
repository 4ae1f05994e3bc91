import { type CommandOptions, type CommandResult, runCommand } from "./command.ts";
import { SLOW_GIT_TIMEOUT } from "./git.ts";
import { withoutFsmonitor } from "./git_config.ts";

type GitCommandOptions = Pick<CommandOptions, "cwd"> & Partial<CommandOptions>;

/** Runs git like the check, for a job that runs the user's hooks or uses the network. */
export function runGitCommand(args: string[], options: GitCommandOptions): Promise<CommandResult> {
  const env = { ...options.env, ...withoutFsmonitor() };
  return runCommand(["git", ...args], { timeout: SLOW_GIT_TIMEOUT, ...options, env });
}
