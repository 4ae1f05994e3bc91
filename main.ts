import { constants } from "node:os";
import { basename } from "node:path";
import process from "node:process";
import { runProgram } from "./lib/cli/program.ts";
import { stop } from "./lib/core/stop.ts";
import { messageOf, UserError } from "./lib/core/user_error.ts";
import { dismissReaper } from "./lib/system/reaper.ts";
import { complain } from "./lib/ui/terminal.ts";

const interruption = new AbortController();
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
  const exitCode = 128 + constants.signals[signal];
  process.on(signal, () => interruption.abort(stop("interrupted", `by ${signal}.`, { exitCode })));
}

// A terminal that has closed, or a reader that has left, is no reason to drop the work.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});

function explain(error: unknown): number {
  complain(messageOf(error));
  return error instanceof UserError ? error.exitCode : 1;
}

const exitCode = await runProgram(basename(process.argv0), process.argv.slice(2), interruption.signal).catch(explain);
await dismissReaper();
// Exiting at once could cut off what is still on its way down a pipe. Bun answers an empty write without waiting.
await Promise.all([process.stdout, process.stderr].map((stream) => new Promise<void>((done) => stream.end(done))));
process.exit(exitCode);
