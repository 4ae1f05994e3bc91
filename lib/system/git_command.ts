import { type CommandOptions, type CommandResult, runCommand } from "./command.ts";
import { SLOW_GIT_TIMEOUT } from "./git.ts";
import { withConfinedHooks } from "./git_hooks.ts";

type GitCommandOptions = Pick<CommandOptions, "cwd"> & Partial<CommandOptions>;

/** Runs git like the check, for a job that runs the user's hooks or uses the network. */
export function runGitCommand(args: string[], options: GitCommandOptions): Promise<CommandResult> {
  return withConfinedHooks(options.cwd, (variables) => {
    const env = { ...options.env, ...variables };
    return runCommand(["git", ...args], { timeout: SLOW_GIT_TIMEOUT, ...options, env });
  });
}
