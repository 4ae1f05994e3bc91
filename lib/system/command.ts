import type { Buffer } from "node:buffer";
import type { Stop } from "../core/loop/stop.ts";
import { SECOND } from "../core/text/duration.ts";
import { lastLines } from "../core/text/plain_text.ts";
import { startChild } from "./child.ts";
import { watchDeadline } from "./deadline.ts";
import { OutputTail } from "./output_tail.ts";
import type { Confinement } from "./sandbox/mechanisms.ts";
import { which } from "./which.ts";

export interface CommandOptions {
  cwd: string;
  timeout: number;
  /** How long it may go on once ralph is to stop, where the usual few seconds are too few. */
  grace?: number;
  killGrace?: number;
  input?: string;
  env?: Record<string, string>;
  signal?: AbortSignal;
  confinement?: Confinement;
  /** How many bytes of the output's end to return, where a few thousand are too few. */
  keep?: number;
  onOutput?(chunk: Buffer, stream: "stdout" | "stderr"): void;
}

export interface CommandResult {
  /** Null when it was timed out, stopped or killed, whatever it said on the way out. */
  exitCode: number | null;
  timedOut: boolean;
  /** Set when it was ended because ralph is to stop. */
  stoppedBy?: Stop;
  /** The end of both its streams, as they came. */
  output: string;
}

export const whyItFailed = ({ timedOut, stoppedBy, exitCode, output }: CommandResult): string =>
  timedOut || stoppedBy ? "it timed out" : lastLines(output, 5) || `it exited with code ${exitCode}`;

/** People write `source` and `[[`, and agents try the check in bash, so bash runs it where there is one. */
export function shell(command: string): string[] {
  const bash = which("bash");
  return [...bash ? [bash, "--norc"] : ["/bin/sh"], "-c", "--", command];
}

/** Runs a program that may hang or leave children behind: a check, a push, a user's hook. */
export async function runCommand(argv: string[], options: CommandOptions): Promise<CommandResult> {
  const { cwd, env, timeout, signal, confinement, killGrace = 5 * SECOND } = options;
  if (signal?.aborted) return { exitCode: null, timedOut: false, output: "" };
  const tail = new OutputTail(options.keep);
  const collect = (stream: "stdout" | "stderr") => (chunk: Buffer): void => {
    tail.push(chunk);
    options.onOutput?.(chunk, stream);
  };
  const child = startChild(argv, {
    cwd,
    env,
    killGrace,
    confinement,
    onStdout: collect("stdout"),
    onStderr: collect("stderr"),
  });
  if (options.input) child.write(options.input);
  child.closeInput();

  let overdue: Pick<CommandResult, "timedOut" | "stoppedBy"> | undefined;
  const stop = (): void => child.stop("SIGTERM");
  const stopTimer = watchDeadline(timeout, (stoppedBy) => {
    overdue ??= stoppedBy ? { timedOut: false, stoppedBy } : { timedOut: true };
    stop();
  }, options.grace);
  signal?.addEventListener("abort", stop);
  try {
    const exitCode = await child.finished;
    return {
      exitCode: overdue || signal?.aborted ? null : exitCode,
      timedOut: false,
      ...overdue,
      output: tail.toString(),
    };
  } finally {
    stopTimer();
    signal?.removeEventListener("abort", stop);
  }
}
