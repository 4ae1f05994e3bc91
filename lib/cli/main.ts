import { basename } from "node:path";
import process from "node:process";
import { stop } from "../core/loop/stop.ts";
import { messageOf, UserError } from "../core/user_error.ts";
import { runExitTasks } from "../system/at_exit.ts";
import { stopProgramsOn } from "../system/deadline.ts";
import { ignoresHangUp } from "../system/hang_up.ts";
import { complain } from "../ui/terminal.ts";
import { runProgram } from "./program.ts";

const SIGNALS = [
  ["SIGHUP", 1, "its terminal was closed."],
  ["SIGINT", 2, "by Ctrl-C."],
  ["SIGTERM", 15, "by SIGTERM."],
] as const;

function explain(error: unknown): number {
  complain(messageOf(error));
  return error instanceof UserError ? error.exitCode : 1;
}

/** Wires signals and the exit code to the command line. */
export async function main(): Promise<number> {
  const interruption = new AbortController();
  for (const [signal, number, cause] of SIGNALS) {
    if (signal === "SIGHUP" && ignoresHangUp()) continue;
    process.on(signal, () => interruption.abort(stop("interrupted", cause, { exitCode: 128 + number })));
  }
  stopProgramsOn(interruption.signal);

  const exitCode = await runProgram(basename(process.argv0), process.argv.slice(2), interruption.signal).catch(explain);
  await runExitTasks();
  return exitCode;
}
