import { spawn } from "node:child_process";
import { once } from "node:events";

// Ctrl-C cuts a `read` short, so each press takes one turn of the loop. The end of the input takes none.
const WATCH = `trap 'pressed=1' INT
for press in first second; do pressed=; read -r _; [ "$pressed" ] || exit; done
kill -KILL $PPID`;

/**
 * A script that spins keeps ralph from handling any signal. So a shell hears the terminal's Ctrl-C too, and kills ralph
 * at the second. A ralph that heard the first has sent the shell away by then. Returns what sends it away.
 */
export function killOnSecondInterrupt(interruption: AbortSignal): () => Promise<unknown> {
  const shell = spawn("/bin/sh", ["-c", WATCH], { env: {}, cwd: "/", stdio: ["pipe", "ignore", "ignore"] });
  const gone = once(shell, "exit").catch(() => {});
  const dismiss = (): Promise<unknown> => {
    shell.kill("SIGKILL");
    return gone;
  };
  interruption.addEventListener("abort", dismiss);
  return dismiss;
}
