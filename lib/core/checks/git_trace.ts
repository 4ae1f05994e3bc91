import { posix } from "node:path";
import { simpleCommands } from "./shell_words.ts";

/** One git command of an agent's, without git's own options. */
export interface GitCommand {
  verb: string;
  args: string[];
}

/** `untracked` and `ignored` files are in no commit and not in the index. */
export type FileKind = "tracked" | "untracked" | "ignored";

/** An alias is the agent's command. What a stash or a rebase runs for itself is not. */
const TYPED = /^start (.*)\nworktree (.*)\ncmd_name (\S+) \((?:_run_\w+\/)*\3\)$/gm;

/** The commands that were run in the working tree at `root`, from the brief form of git's trace2 log. */
export const readGitTrace = (trace: string, root: string): GitCommand[] =>
  commandsIn(trace, (worktree) => worktree === root);

function commandsIn(trace: string, isWanted: (worktree: string) => boolean): GitCommand[] {
  const telling = trace.split("\n").filter((line) => /^(?:start|worktree|cmd_name) /.test(line)).join("\n");
  return [...telling.matchAll(TYPED)].filter(([, , worktree]) => isWanted(worktree)).map(([, line, , verb]) => {
    const words = simpleCommands(line).flat();
    return { verb, args: words.slice(words.indexOf(verb) + 1) };
  });
}

const MOVES_BRANCHES = ["branch", "checkout", "switch", "rebase", "update-ref", "fetch", "push", "worktree"];

const has = ({ args }: GitCommand, flag: RegExp): boolean => args.some((arg) => flag.test(arg));

const operandsOf = ({ args }: GitCommand): string[] =>
  args.filter((arg, at) => !arg.startsWith("-") && !/^(?:-e|--exclude|-s|--source)$/.test(args[at - 1] ?? ""));

/** Whether an operand stands for many files, this one among them. The trace does not say in which folder it was typed. */
function covers(operand: string, path: string): boolean {
  const folder = posix.normalize(operand.replace(/^:\//, "") || ".").replace(/^(?:\.\.(?:\/|$))+|\/$/g, "");
  return folder === "" || folder === "." || folder === "*" || `/${path}`.includes(`/${folder}/`);
}

function sweeps(command: GitCommand, path: string, kind: FileKind): boolean {
  const operands = operandsOf(command);
  const isCovered = operands.some((operand) => covers(operand, path));
  if (command.verb === "clean") {
    const reaches = kind === "ignored" ? has(command, /^-\w*x/i) : kind === "untracked" && !has(command, /^-\w*X/);
    return reaches && !has(command, /^-\w*n|^--dry-run$/) && (operands.length === 0 || isCovered);
  }
  if (kind !== "tracked") return false;
  if (command.verb === "reset") return has(command, /^--hard$/);
  if (has(command, /^(?:-S|--staged)$/) && !has(command, /^(?:-W|--worktree)$/)) return false;
  const isForced = has(command, /^(?:-\w*f\w*|--force|--discard-changes)$/) && !command.args.includes("--");
  return ["checkout", "restore", "switch"].includes(command.verb) && (isCovered || isForced);
}

/** Whether a command would have taken this file along with others. One that names the file means it. */
export const wasSwept = (commands: readonly GitCommand[], path: string, kind: FileKind): boolean =>
  commands.some((command) => sweeps(command, path, kind));

/** Whether any command can take uncommitted changes out of a file. */
export const hasReverted = (commands: readonly GitCommand[]): boolean =>
  commands.some(({ verb }) => ["reset", "checkout", "restore", "switch", "stash", "clean"].includes(verb));

export const deletedBranch = (commands: readonly GitCommand[], name: string): boolean =>
  commands.some((command) =>
    command.verb === "branch"
      ? has(command, /^(?:-\w*d\w*|--delete)$/i) && command.args.includes(name)
      : command.verb === "update-ref" && command.args.includes(`refs/heads/${name}`)
  );

/**
 * Whether an agent in the worktree at `root` may have moved a branch that is not its own, or else the stashes. It takes
 * a command that names them, or one in the checkout round the worktree.
 */
export function mayHaveMoved(trace: string, root: string, branch: string | undefined): boolean {
  const namesIt = ({ verb, args }: GitCommand): boolean =>
    branch === undefined
      ? verb === "stash" || args.some((arg) => arg.includes("stash"))
      : MOVES_BRANCHES.includes(verb) && args.some((arg) => arg.endsWith(branch));
  return readGitTrace(trace, root).some(namesIt) ||
    commandsIn(trace, (worktree) => root.startsWith(`${worktree}/`)).length > 0;
}

/** The verbs of the commands that told git not to run its hooks. */
export function skippingHooks(commands: readonly GitCommand[]): string[] {
  const skips = ({ verb, args }: GitCommand): boolean =>
    args.some((arg, at) =>
      !/^-\w*m$|^--message$/.test(args[at - 1] ?? "") &&
      (arg === "--no-verify" || (verb === "commit" && /^-[aqsv]*n[aqsvm]*$/.test(arg)))
    );
  return [...new Set(commands.filter(skips).map(({ verb }) => verb))];
}
