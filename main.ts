import { basename } from "node:path";
import process from "node:process";
import { dispatch } from "./lib/cli/dispatch.ts";
import { stop } from "./lib/core/loop/stop.ts";
import { messageOf, UserError } from "./lib/core/user_error.ts";
import { runExitTasks } from "./lib/system/at_exit.ts";
import { ignoresHangUp } from "./lib/system/hang_up.ts";

const interruption = new AbortController();
for (const [signal, number] of [["SIGHUP", 1], ["SIGINT", 2], ["SIGTERM", 15]] as const) {
  if (signal === "SIGHUP" && ignoresHangUp()) continue;
  process.on(signal, () => interruption.abort(stop("interrupted", `by ${signal}.`, { exitCode: 128 + number })));
}

async function explain(error: unknown): Promise<number> {
  (await import("./lib/ui/terminal.ts")).complain(messageOf(error));
  return error instanceof UserError ? error.exitCode : 1;
}

const exitCode = await dispatch(basename(process.argv0), process.argv.slice(2), interruption.signal).catch(explain);
await runExitTasks();
process.exit(exitCode);
