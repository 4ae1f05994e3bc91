import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { shellQuote } from "../core/plain_text.ts";
import { OWNER } from "./process_tree.ts";
import { REAP_COMMAND, selfCommand } from "./self.ts";

let reaper: ChildProcess | undefined;

/**
 * SIGKILL gives ralph no chance to end its children. So a shell waits on a pipe that only ralph holds, and when the
 * pipe closes without a word, it starts a second ralph to end them.
 */
export function startReaper(): void {
  if (reaper) return;
  // The command is kept off the command line, so that `pkill -f ralph` spares the shell.
  const env = { REAP: [...selfCommand(), REAP_COMMAND, String(OWNER)].map(shellQuote).join(" ") };
  const script = 'read -r _ || eval "exec $REAP"';
  reaper = spawn("/bin/sh", ["-c", script], { env, cwd: "/", detached: true, stdio: ["pipe", "ignore", "ignore"] });
  reaper.stdin?.on("error", () => {});
}

/** Sends the reaper away, once every child is known to be gone. */
export async function dismissReaper(): Promise<void> {
  const shell = reaper;
  reaper = undefined;
  if (!shell || shell.exitCode !== null || shell.signalCode !== null) return;
  shell.stdin?.end("\n");
  await once(shell, "exit");
}
