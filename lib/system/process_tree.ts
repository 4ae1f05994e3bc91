import process from "node:process";
import { sleep } from "./clock.ts";
import { type Birth, listProcesses, MARK_VARIABLE, type ProcessEntry } from "./process_table.ts";

// A descendant can leave its session and lose its parent, but it keeps what it inherited. So each child gets a
// mark, which is this process's owner number and a serial. It travels in the environment and, on Linux, also as
// the soft limit on file locks: the kernel ignores that limit, and `env -i` and daemons leave it alone.

const SERIALS = 2 ** 20;
const LONGEST_KILL = 5000;

/** Tells the children of this ralph from those of any other. */
export const OWNER = 1 + Math.floor(Math.random() * 2 ** 31);

let serial = 0;

export const nextMark = (): number => OWNER * SERIALS + serial++ % SERIALS;

/** The argv and environment that start `argv` with `mark`. The shell replaces itself, so the pid stays. */
export function marked(argv: string[], mark: number): { argv: string[]; env: Record<string, string> } {
  // bash calls this limit -x, and dash calls it -w.
  const script = `{ ulimit -S -x ${mark} || ulimit -S -w ${mark}; } 2>/dev/null; exec "$@"`;
  return { argv: ["/bin/sh", "-c", script, "sh", ...argv], env: { [MARK_VARIABLE]: String(mark) } };
}

export function withDescendants(table: ProcessEntry[], isRoot: (entry: ProcessEntry) => boolean): number[] {
  const found = new Set(table.filter(isRoot).map(({ pid }) => pid));
  for (const pid of found) {
    for (const entry of table) if (entry.parent === pid) found.add(entry.pid);
  }
  return [...found];
}

export function sendSignal(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(pid, signal);
  } catch {
    // It has just exited, or it runs as another user and is out of reach.
  }
}

/** Asks what `find` finds to end, then kills it. It looks again each time, since the dying can still fork. */
async function endAll(find: () => number[], graceMs: number): Promise<void> {
  const killAt = performance.now() + graceMs;
  const asked = new Set<number>();
  for (let pause = 2, pids = find(); pids.length > 0; pause = Math.min(2 * pause, 100), pids = find()) {
    const late = performance.now() - killAt;
    if (late > LONGEST_KILL) return;
    for (const pid of pids) {
      if (late >= 0) sendSignal(pid, "SIGKILL");
      else if (!asked.has(pid)) sendSignal(pid, "SIGTERM");
      asked.add(pid);
    }
    await sleep(pause);
  }
}

/** Ends everything that came from one child, which led a process group of its own. */
export function endTree(leader: Birth & { mark: number }, graceMs: number): Promise<void> {
  const isRoot = ({ group, marks }: ProcessEntry): boolean => group === leader.pid || marks.includes(leader.mark);
  return endAll(() => withDescendants(listProcesses(leader), isRoot), graceMs);
}

function startedBy(owner: number): number[] {
  return withDescendants(listProcesses(), ({ marks }) => marks.some((mark) => Math.floor(mark / SERIALS) === owner));
}

/** Ends everything that a ralph, now dead, had started. */
export const endOrphans = (owner: number): Promise<void> => endAll(() => startedBy(owner), 2000);

/** Ctrl-Z reaches only ralph, and agents must not work on with nobody watching. This returns once ralph is continued. */
export function suspendWithChildren(): void {
  for (const pid of startedBy(OWNER)) sendSignal(pid, "SIGSTOP");
  process.kill(process.pid, "SIGSTOP");
  for (const pid of startedBy(OWNER)) sendSignal(pid, "SIGCONT");
}
