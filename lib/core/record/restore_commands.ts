import { shellQuote } from "../text/plain_text.ts";

/** The command that brings back one file of some work that was taken back. */
export interface FileRestore {
  path: string;
  command: string;
}

/** The commands that bring back the change of the commit at `ref`: all of it, and each of its files alone. */
export function restoreCommands(
  { root, prefix }: { root: string; prefix: string },
  ref: string,
  paths: readonly string[],
): { command: string; restore: FileRestore[] } {
  const patch = `git diff-tree -p --binary ${ref}`;
  const apply = `git ${prefix ? `-C ${shellQuote(root)} ` : ""}apply`;
  const pathspec = (path: string): string => prefix || /^:|[*?[\\]/.test(path) ? `:(top,literal)${path}` : path;
  return {
    command: `${patch} | ${apply}`,
    restore: paths.map((path) => ({ path, command: `${patch} -- ${shellQuote(pathspec(path))} | ${apply}` })),
  };
}
