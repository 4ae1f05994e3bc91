import type { Buffer } from "node:buffer";
import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import process from "node:process";
import { sleep } from "./clock.ts";
import { countGarbage } from "./garbage.ts";
import { countForks, listProcesses } from "./process_table.ts";
import { marked, nextMark, ProcessTree, sendSignal } from "./process_tree.ts";
import { guardChild, readyReaper } from "./reaper.ts";
import { type Confinement, withInputs } from "./sandbox/mechanisms.ts";

/** Nobody is there to type, so editors and pagers must return at once. Git takes ":" for no editor at all. */
export const UNATTENDED = {
  EDITOR: "true",
  VISUAL: "true",
  GIT_EDITOR: ":",
  GIT_SEQUENCE_EDITOR: ":",
  GIT_TERMINAL_PROMPT: "0",
  GIT_PAGER: "cat",
  PAGER: "cat",
};

/** How long to wait for output that a process out of ralph's reach holds open. */
const DRAIN_MS = 2000;

export interface ChildOptions {
  cwd: string;
  env?: Record<string, string>;
  /** The time between being asked to stop and being killed. */
  killGrace: number;
  confinement?: Confinement;
  onStdout(chunk: Buffer): void;
  onStderr(chunk: Buffer): void;
}

export interface Child {
  write(text: string): void;
  closeInput(): void;
  /** Asks it to stop, and kills it after the grace. */
  stop(signal: NodeJS.Signals): void;
  /** Its exit code, or null for a signal, once it and every descendant are gone and its output is read. */
  finished: Promise<number | null>;
}

/** Starts a program in a session of its own, with no terminal, such that nothing of it outlives ralph. */
export function startChild(command: string[], options: ChildOptions): Child {
  readyReaper();
  const forks = countForks();
  const mark = nextMark();
  const { confinement } = options;
  // The inner shell finds the program, and gives the usual exit code when it cannot start.
  const { argv, env } = marked(
    confinement ? [...confinement.argv, "/bin/sh", "-c", 'exec "$@"', "sh", ...command] : command,
    mark,
  );
  const child = withInputs(confinement, (inputs) =>
    spawn(argv[0], argv.slice(1), {
      cwd: options.cwd,
      // OpenCode trusts PWD over its real working directory.
      env: { ...process.env, ...UNATTENDED, PWD: options.cwd, ...options.env, ...env },
      detached: true,
      stdio: ["pipe", "pipe", "pipe", ...inputs],
    }) as ChildProcessWithoutNullStreams);
  child.stdout.on("data", options.onStdout);
  child.stderr.on("data", options.onStderr);
  for (const stream of [child.stdout, child.stderr]) stream.on("data", ({ length }) => countGarbage(length));
  // A program is free to exit without reading its input.
  child.stdin.on("error", () => {});

  const tree = new ProcessTree({ pid: child.pid!, forks }, mark);
  const release = guardChild(tree);
  const running = new AbortController();
  let killAt: number | undefined;
  const closed = new Promise<void>((resolve) => child.on("close", () => resolve()));
  const exited = new Promise<number | null>((resolve, reject) => child.on("exit", resolve).on("error", reject));

  async function finish(): Promise<number | null> {
    const code = await exited.finally(() => running.abort());
    await tree.end(killAt === undefined ? options.killGrace : Math.max(0, killAt - performance.now()));
    release();
    const drained = new AbortController();
    closed.then(() => drained.abort());
    await sleep(DRAIN_MS, drained.signal);
    for (const stream of [child.stdin, child.stdout, child.stderr]) stream.destroy();
    return code;
  }

  async function stop(signal: NodeJS.Signals): Promise<void> {
    if (killAt !== undefined || running.signal.aborted || child.pid === undefined) return;
    killAt = performance.now() + options.killGrace;
    // Only the leader is asked: agents end their own tools more cleanly than a signal to the group would.
    const inner = confinement?.forks ? listProcesses(tree.leader).filter(({ parent }) => parent === child.pid) : [];
    sendSignal(inner[0]?.pid ?? child.pid, signal);
    await sleep(options.killGrace, running.signal);
    if (!running.signal.aborted) await tree.end(0);
  }

  return {
    write: (text) => void child.stdin.write(text),
    closeInput: () => void child.stdin.end(),
    stop,
    finished: finish(),
  };
}
