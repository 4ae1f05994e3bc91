import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import process from "node:process";
import { shellQuote } from "../core/text/plain_text.ts";
import { atExit } from "./at_exit.ts";
import { sleep } from "./clock.ts";
import { isFile, touch } from "./files.ts";
import { endOrphans, OWNER, type ProcessTree, suspendWithChildren } from "./process_tree.ts";
import { REAP_COMMAND, selfCommand } from "./self.ts";

const TOUCH_VARIABLE = "TOUCH";
const GROUPS_VARIABLE = "CHILD_GROUPS";
/** How often a child's process groups are looked for, where marks may be hidden. */
const FOLLOW_MS = 1000;

let reaper: ChildProcess | undefined;
const children = new Set<ProcessTree>();

const childGroups = (): number[] => [...children].flatMap(({ groups }) => groups);

const suspend = (): void => suspendWithChildren(childGroups());

/**
 * SIGKILL gives ralph no chance to end its children. So a shell waits on a pipe that only ralph holds, and when the
 * pipe closes without an empty line, it starts a second ralph to end them. Any other line sets a variable for that one.
 */
function startReaper(): ChildProcess {
  // The command is kept off the command line, so that `pkill -f ralph` spares the shell.
  const env = { REAP: [...selfCommand(), REAP_COMMAND, String(OWNER)].map(shellQuote).join(" ") };
  const script = `while read -r line; do [ "$line" ] || exit 0; export "$line"; done; eval "exec $REAP"`;
  const shell = spawn("/bin/sh", ["-c", script], {
    env,
    cwd: "/",
    detached: true,
    // Whoever reads ralph's output sees its end only once the children are gone.
    stdio: ["pipe", "inherit", "ignore"],
  });
  shell.stdin.on("error", () => {});
  return shell;
}

function tellReaper(variable: string, value: string): void {
  readyReaper();
  reaper?.stdin?.write(`${variable}=${value}\n`);
}

/** Called before a child starts, so that there is no moment in which it could be left behind. */
export function readyReaper(): void {
  reaper ??= startReaper();
}

const tellGroups = (): void => tellReaper(GROUPS_VARIABLE, childGroups().join());

/** Has a child ended if ralph dies first, and suspended if ralph is. Returns what to call once nothing of that child is left. */
export function guardChild(tree: ProcessTree): () => void {
  if (children.size === 0) process.on("SIGTSTP", suspend);
  children.add(tree);
  tellGroups();
  const follow = (): void => {
    tree.follow();
    tellGroups();
  };
  const timer = process.platform === "darwin" ? setInterval(follow, FOLLOW_MS) : undefined;
  return () => {
    clearInterval(timer);
    children.delete(tree);
    tellGroups();
    if (children.size === 0) process.off("SIGTSTP", suspend);
  };
}

/** Has the file at `path` touched if ralph is killed, as soon as none of its children is left. */
export const touchAfterKill = (path: string): void => tellReaper(TOUCH_VARIABLE, encodeURIComponent(path));

/** The work of the second ralph. */
export async function reapChildrenOf(owner: number): Promise<void> {
  await endOrphans(owner, process.env[GROUPS_VARIABLE]?.match(/\d+/g)?.map(Number));
  const path = decodeURIComponent(process.env[TOUCH_VARIABLE] ?? "");
  if (!isFile(path)) return;
  // A file's times move in steps of up to 10 ms, and this one must be later than all that the children wrote.
  await sleep(10);
  touch(path);
}

/** Sends the reaper away, unless a child is still running, as it may be after an error. */
export async function dismissReaper(): Promise<void> {
  const shell = reaper;
  if (!shell || children.size > 0) return;
  reaper = undefined;
  if (shell.exitCode !== null || shell.signalCode !== null) return;
  shell.stdin?.end("\n");
  await once(shell, "exit");
}

atExit(dismissReaper);
