import process from "node:process";

/** The variable that does what `git -c KEY=VALUE` does, also for each git that a program starts. Those in `env` stay. */
export function gitConfigVariable(
  key: string,
  value: string,
  env: NodeJS.Dict<string> = process.env,
): Record<string, string> {
  const quoted = `'${`${key}=${value}`.replaceAll("'", `'\\''`)}'`;
  // Codex keeps variables with KEY in their name from its commands, which rules out GIT_CONFIG_KEY_0.
  return { GIT_CONFIG_PARAMETERS: [env.GIT_CONFIG_PARAMETERS, quoted].filter(Boolean).join(" ") };
}

/**
 * An agent can set `core.fsmonitor` to a command, which ralph's git would run outside the sandbox. The value is empty
 * because git before 2.36 takes "false" for a command too.
 */
export const withoutFsmonitor = (): Record<string, string> => gitConfigVariable("core.fsmonitor", "");

/** For ralph's bookkeeping, in which git would run hooks such as `post-index-change` outside the sandbox. */
export const withoutHooks = (): Record<string, string> =>
  gitConfigVariable("core.hooksPath", "/dev/null", withoutFsmonitor());
