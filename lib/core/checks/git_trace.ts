import { posix } from "node:path";
import { SECOND } from "../text/duration.ts";
import { parseJson } from "../text/json_text.ts";

/** One git command of an agent's, without git's own options. */
export interface GitCommand {
  verb: string;
  args: string[];
  /** The agent typed it, or an alias for it. What a stash or a rebase runs for itself is not typed. */
  isTyped: boolean;
  startedAt: number;
  /** These two are missing for a command that was killed. */
  endedAt?: number;
  hasFailed?: boolean;
}

/** `untracked` and `ignored` files are in no commit and not in the index. */
export type FileKind = "tracked" | "untracked" | "ignored";

/** What ralph reads of a process in git's trace2 event log, where each event adds some of these. */
interface Traced {
  time?: string;
  argv?: string[];
  worktree?: string;
  name?: string;
  hierarchy?: string;
  t_abs?: number;
  code?: number;
}

const TELLING = /^\{"event":"(?:version|start|def_repo|cmd_name|exit)"/;

/** The commands that were run in the working tree at `root`, from the lines of git's trace2 event log. */
export const readGitTrace = (lines: Iterable<string>, root: string): GitCommand[] =>
  commandsIn(lines, (worktree) => worktree === root);

function commandsIn(lines: Iterable<string>, isWanted: (worktree: string) => boolean): GitCommand[] {
  const processes = new Map<string, Traced>();
  for (const line of lines) {
    const event = TELLING.test(line) ? parseJson(line) as (Traced & { sid: string }) | undefined : undefined;
    if (!event) continue;
    const known = processes.get(event.sid);
    // A command may go on to open a submodule.
    processes.set(event.sid, { ...known, ...event, worktree: known?.worktree ?? event.worktree });
  }
  return [...processes.values()].flatMap(
    ({ time = "", argv = [], worktree, name, hierarchy = "", t_abs = 0, code }) => {
      if (!worktree || !isWanted(worktree) || !name) return [];
      const isTyped = hierarchy.replace(/^(?:_run_\w+\/)*/, "") === name;
      const startedAt = Date.parse(time);
      const end = code === undefined ? {} : { endedAt: startedAt + t_abs * SECOND, hasFailed: code !== 0 };
      return { verb: name, args: argv.slice(argv.indexOf(name) + 1), isTyped, startedAt, ...end };
    },
  );
}

const MOVES_BRANCHES = ["branch", "tag", "checkout", "switch", "rebase", "update-ref", "fetch", "push", "worktree"];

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

/** A branch's or a tag's name, from its ref. */
export const shortName = (ref: string): string => ref.replace(/^refs\/(?:heads|tags)\//, "");

/** Whether a command deleted the branch or the tag that has this ref. */
export function deletedRef(commands: readonly GitCommand[], ref: string): boolean {
  if (shortName(ref) === ref) return false;
  const verb = ref.startsWith("refs/tags/") ? "tag" : "branch";
  return commands.some((command) =>
    command.verb === verb
      ? has(command, /^(?:-\w*d\w*|--delete)$/i) && command.args.includes(shortName(ref))
      : command.verb === "update-ref" && command.args.includes(ref)
  );
}

/**
 * Whether an agent in the worktree at `root` may have moved a tag or a branch that is not its own, or else the stashes. It takes
 * a command that names them, or one in the checkout round the worktree.
 */
export function mayHaveMoved(trace: readonly string[], root: string, branch: string | undefined): boolean {
  const namesIt = ({ verb, args }: GitCommand): boolean =>
    branch === undefined
      ? verb === "stash" || args.some((arg) => arg.includes("stash"))
      : MOVES_BRANCHES.includes(verb) && args.some((arg) => arg.endsWith(branch));
  const inCheckout = commandsIn(trace, (worktree) => root.startsWith(`${worktree}/`));
  return inCheckout.length > 0 || readGitTrace(trace, root).some((command) => command.isTyped && namesIt(command));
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
