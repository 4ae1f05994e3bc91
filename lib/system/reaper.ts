import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import process from "node:process";
import { shellQuote } from "../core/text/plain_text.ts";
import { atExit } from "./at_exit.ts";
import { OWNER, suspendWithChildren } from "./process_tree.ts";
import { REAP_COMMAND, selfCommand } from "./self.ts";

let reaper: ChildProcess | undefined;
let children = 0;

/**
 * SIGKILL gives ralph no chance to end its children. So a shell waits on a pipe that only ralph holds, and when the
 * pipe closes without a word, it starts a second ralph to end them.
 */
function startReaper(): ChildProcess {
  // The command is kept off the command line, so that `pkill -f ralph` spares the shell.
  const env = { REAP: [...selfCommand(), REAP_COMMAND, String(OWNER)].map(shellQuote).join(" ") };
  const script = 'read -r _ || eval "exec $REAP"';
  const shell = spawn("/bin/sh", ["-c", script], {
    env,
    cwd: "/",
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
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
