import process from "node:process";
import { sleep } from "./clock.ts";
import { type Birth, listProcesses, MARK_VARIABLE, type ProcessEntry } from "./process_table.ts";

// A descendant can leave its session and lose its parent, but it keeps what it inherited. So each child gets a
// mark, which is this process's owner number and a serial. It travels in the environment and, on Linux, also as
// the soft limit on file locks: the kernel ignores that limit, and `env -i` and daemons leave it alone.
// macOS hides the environment of Apple's own programs, shells included, so a child's process groups are followed too.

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

/** Everything that comes from one child, which leads a session of its own. */
export class ProcessTree {
  /** The process groups that its descendants were last seen in. No other process can join one of these. */
  groups: number[];

  constructor(readonly leader: Birth, private readonly mark: number) {
    this.groups = [leader.pid];
  }

  /** Notes new groups while their parents still live, and forgets the empty ones, whose numbers will be used again. */
  follow(table = listProcesses(this.leader)): void {
    const members = new Set(withDescendants(table, ({ group }) => this.groups.includes(group)));
    const groups = table.filter(({ pid }) => members.has(pid)).map(({ group }) => group);
    this.groups = [...new Set([this.leader.pid, ...groups])];
  }

  end(graceMs: number): Promise<void> {
    return endAll(() => {
      const table = listProcesses(this.leader);
      this.follow(table);
      return withDescendants(table, ({ group, marks }) => this.groups.includes(group) || marks.includes(this.mark));
    }, graceMs);
  }
}

function startedBy(owner: number, groups: number[]): number[] {
  const isOwners = (mark: number): boolean => Math.floor(mark / SERIALS) === owner;
  return withDescendants(listProcesses(), ({ group, marks }) => groups.includes(group) || marks.some(isOwners));
}

/** Ends everything that a ralph, now dead, had started. `groups` are those of its children, if it has only just died. */
export const endOrphans = (owner: number, groups: number[] = []): Promise<void> =>
  endAll(() => startedBy(owner, groups), 2000);

/** Ctrl-Z reaches only ralph, and agents must not work on with nobody watching. This returns once ralph is continued. */
export function suspendWithChildren(groups: number[]): void {
  for (const pid of startedBy(OWNER, groups)) sendSignal(pid, "SIGSTOP");
  process.kill(process.pid, "SIGSTOP");
  for (const pid of startedBy(OWNER, groups)) sendSignal(pid, "SIGCONT");
}
