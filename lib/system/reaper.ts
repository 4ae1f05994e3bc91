import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import process from "node:process";
import { shellQuote } from "../core/text/plain_text.ts";
import { atExit } from "./at_exit.ts";
import { sleep } from "./clock.ts";
import { isFile, touch } from "./files.ts";
import { endOrphans, OWNER, suspendWithChildren } from "./process_tree.ts";
import { REAP_COMMAND, selfCommand } from "./self.ts";

const TOUCH_VARIABLE = "TOUCH";

let reaper: ChildProcess | undefined;
let children = 0;

/**
 * SIGKILL gives ralph no chance to end its children. So a shell waits on a pipe that only ralph holds, and when the
 * pipe closes without an empty line, it starts a second ralph to end them. Any other line names a file to touch then.
 */
function startReaper(): ChildProcess {
  // The command is kept off the command line, so that `pkill -f ralph` spares the shell.
  const env = { REAP: [...selfCommand(), REAP_COMMAND, String(OWNER)].map(shellQuote).join(" ") };
  const script =
    `while read -r line; do [ "$line" ] || exit 0; export ${TOUCH_VARIABLE}="$line"; done; eval "exec $REAP"`;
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

/** Has a child ended if ralph dies first, and suspended if ralph is. Returns what to call once nothing of that child is left. */
export function guardChild(): () => void {
  reaper ??= startReaper();
  if (children++ === 0) process.on("SIGTSTP", suspendWithChildren);
  return () => {
    if (--children === 0) process.off("SIGTSTP", suspendWithChildren);
  };
}

/** Has the file at `path` touched if ralph is killed, as soon as none of its children is left. */
export function touchAfterKill(path: string): void {
  reaper ??= startReaper();
  reaper.stdin?.write(`${encodeURIComponent(path)}\n`);
}

/** The work of the second ralph. */
export async function reapChildrenOf(owner: number): Promise<void> {
  await endOrphans(owner);
  const path = decodeURIComponent(process.env[TOUCH_VARIABLE] ?? "");
  if (!isFile(path)) return;
  // A file's times move in steps of up to 10 ms, and this one must be later than all that the children wrote.
  await sleep(10);
  touch(path);
}

/** Sends the reaper away, unless a child is still running, as it may be after an error. */
export async function dismissReaper(): Promise<void> {
  const shell = reaper;
  if (!shell || children > 0) return;
  reaper = undefined;
  if (shell.exitCode !== null || shell.signalCode !== null) return;
  shell.stdin?.end("\n");
  await once(shell, "exit");
}

atExit(dismissReaper);
