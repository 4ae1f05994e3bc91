import { basename } from "node:path";
import process from "node:process";
import { runProgram } from "./lib/cli/program.ts";
import { stop } from "./lib/core/loop/stop.ts";
import { messageOf, UserError } from "./lib/core/user_error.ts";
import { runExitTasks } from "./lib/system/at_exit.ts";
import { stopProgramsOn } from "./lib/system/deadline.ts";
import { ignoresHangUp } from "./lib/system/hang_up.ts";
import { complain } from "./lib/ui/terminal.ts";

const interruption = new AbortController();
for (const [signal, number] of [["SIGHUP", 1], ["SIGINT", 2], ["SIGTERM", 15]] as const) {
  if (signal === "SIGHUP" && ignoresHangUp()) continue;
  process.on(signal, () => interruption.abort(stop("interrupted", `by ${signal}.`, { exitCode: 128 + number })));
}
stopProgramsOn(interruption.signal);

function explain(error: unknown): number {
  complain(messageOf(error));
  return error instanceof UserError ? error.exitCode : 1;
}

const exitCode = await runProgram(basename(process.argv0), process.argv.slice(2), interruption.signal).catch(explain);
await runExitTasks();
process.exit(exitCode);
