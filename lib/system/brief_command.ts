import { type SpawnOptions, spawnSync } from "node:child_process";
import { SECOND } from "../core/text/duration.ts";
import { errorCode } from "./files.ts";

/** No signal is handled while ralph waits for such a program, so this is also the longest that a Ctrl-C can wait. */
export const BRIEF_TIMEOUT = 5 * SECOND;

export interface BriefResult {
  ok: boolean;
  timedOut: boolean;
  stdout: string;
  /** Or why it could not be started. */
  stderr: string;
}

/** Runs a program that should answer at once, and kills it if it does not. */
export function runBriefly(program: string, args: string[], options: SpawnOptions = {}): BriefResult {
  const limits = { timeout: BRIEF_TIMEOUT, killSignal: "SIGKILL", maxBuffer: 256 * 1024 * 1024 } as const;
  const { status, stdout, stderr, error } = spawnSync(program, args, { ...options, ...limits, encoding: "utf8" });
  const timedOut = errorCode(error) === "ETIMEDOUT";
  return { ok: status === 0, timedOut, stdout: stdout ?? "", stderr: error?.message ?? stderr };
}
