import { Buffer } from "node:buffer";
import fs from "node:fs";
import process from "node:process";
import { UserError } from "../core/user_error.ts";
import { type BriefResult, runBriefly } from "./brief_command.ts";

export const MARK_VARIABLE = "RALPH_PROCESS_MARK";

export interface ProcessEntry {
  pid: number;
  parent: number;
  group: number;
  /** The marks that it inherited. */
  marks: number[];
}

/** A child of this process, with the count of forks from just before it. */
export interface Birth {
  pid: number;
  forks: number;
}

const AFTER_INIT = 2;
const FEW_FORKS = 10_000;
/** Asking for this many by number is quicker than listing them all. */
const FEW_PIDS = 50;
const HAS_PROC = process.platform === "linux";
const MARK_IN_ENVIRONMENT = new RegExp(`${MARK_VARIABLE}=(\\d+)`);
const MARK_IN_LIMITS = /^Max file locks +(\d+)/m;
const scratch = Buffer.allocUnsafe(256 * 1024);

/** Empty when the process is gone, or belongs to someone else. */
function readProc(pid: number | string, file: string): string {
  let fd: number | undefined;
  try {
    fd = fs.openSync(`/proc/${pid}/${file}`, "r");
    return scratch.toString("latin1", 0, fs.readSync(fd, scratch, 0, scratch.length, null));
  } catch {
    return "";
  } finally {
    if (fd !== undefined) fs.closeSync(fd);
  }
}

interface Stat {
  parent: number;
  group: number;
  foreground: number;
  start: number;
  /** /proc does not list threads, but answers for one that is asked for by number. */
  isThread: boolean;
}

function readStat(pid: number | string): Stat | undefined {
  const stat = readProc(pid, "stat");
  // The name comes first, in brackets, and may itself hold spaces and brackets.
  const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ", 36);
  if (!stat || fields[0] === "Z") return undefined;
  return {
    parent: Number(fields[1]),
    group: Number(fields[2]),
    foreground: Number(fields[5]),
    start: Number(fields[19]),
    isThread: fields[35] === "-1",
  };
}

let startedAt: number | undefined;

const ownStart = (): number => startedAt ??= readStat(process.pid)?.start ?? 0;

const markIn = (text: string, pattern: RegExp): number[] => pattern.exec(text)?.slice(1).map(Number) ?? [];

/** How many processes this machine has started so far, where it says. */
export const countForks = (): number => Number(/^processes (\d+)/m.exec(HAS_PROC ? readProc(".", "stat") : "")?.[1]);

const lastPid = (): number => Number(readProc("sys", "kernel/ns_last_pid"));

function pidsBetween(first: number, last = Infinity): number[] {
  if (last - first >= FEW_PIDS) return fs.readdirSync("/proc").map(Number).filter((pid) => pid >= first && pid <= last);
  const pids = Array.from({ length: last - first + 1 }, (_, later) => first + later);
  return pids.filter((pid) => fs.existsSync(`/proc/${pid}`));
}

function* pidsSince(child: Birth | undefined): Generator<number> {
  let last = lastPid();
  // Pids are given out in rising order until they wrap round, which takes tens of thousands of forks.
  const inOrder = child && countForks() - child.forks < FEW_FORKS && last >= child.pid;
  yield* inOrder ? pidsBetween(child.pid, last) : pidsBetween(AFTER_INIT);
  // A daemon may fork and exit before its turn comes, so this goes on until no pid is new.
  for (let newest = lastPid(); newest > last; [last, newest] = [newest, lastPid()]) {
    yield* pidsBetween(last + 1, newest);
  }
}

function listFromProc(child: Birth | undefined): ProcessEntry[] {
  const entries: ProcessEntry[] = [];
  for (const pid of pidsSince(child)) {
    const stat = pid === process.pid ? undefined : readStat(pid);
    if (!stat || stat.isThread || (child && stat.start < ownStart())) continue;
    const marks = [
      ...markIn(readProc(pid, "limits"), MARK_IN_LIMITS),
      ...markIn(readProc(pid, "environ"), MARK_IN_ENVIRONMENT),
    ];
    entries.push({ pid, parent: stat.parent, group: stat.group, marks });
  }
  return entries;
}

const ps = (...args: string[]): BriefResult => runBriefly("/bin/ps", args, { env: { LC_ALL: "C", TZ: "UTC" } });

/** Reads the output of `ps -axwwE -o pid=,ppid=,pgid=,stat=,command=`, where -E adds each environment. */
export function parsePs(output: string): ProcessEntry[] {
  return [...output.matchAll(/^ *(\d+) +(\d+) +(\d+) +([^Z\s]\S*) (.*)$/gm)].map((
    [, pid, parent, group, , command],
  ) => ({
    pid: Number(pid),
    parent: Number(parent),
    group: Number(group),
    marks: markIn(command, MARK_IN_ENVIRONMENT),
  }));
}

/** The living processes other than this one. Those older than `child` may be left out. */
export function listProcesses(child?: Birth): ProcessEntry[] {
  if (HAS_PROC) return listFromProc(child);
  const { stdout } = ps("-axwwE", "-o", "pid=,ppid=,pgid=,stat=,command=");
  return parsePs(stdout).filter(({ pid }) => pid !== process.pid);
}

/** When a process started, in a form that is only good for comparing. Nothing when it is dead. */
export function processStart(pid: number): string | undefined {
  if (HAS_PROC) return readStat(pid)?.start.toString();
  const { stdout, timedOut } = ps("-o", "stat=,lstart=", "-p", String(pid));
  // To take it for dead would be to take over its lock, and end its agents.
  if (timedOut) throw new UserError(`ps did not say in time whether process ${pid} is running. Try again.`);
  return /^[^Z\s]\S* +(.+)$/.exec(stdout.trim())?.[1];
}

/** Pids are reused, so a recorded process is known by its start as well. */
export const isAlive = (pid: number, start: string): boolean => processStart(pid) === start;

/** Whether this process may read its terminal. A job in the background is stopped if it tries. */
export function isInForeground(): boolean {
  const stat = HAS_PROC ? readStat("self") : undefined;
  const [group, foreground] = stat
    ? [stat.group, stat.foreground]
    : ps("-o", "pgid=,tpgid=", "-p", `${process.pid}`).stdout.trim().split(/ +/).map(Number);
  return group === foreground || !(foreground > 0);
}
