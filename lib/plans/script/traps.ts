import process from "node:process";
import { format } from "node:util";
import { stop } from "../../core/loop/stop.ts";
import { notice } from "../../core/record/run_event.ts";
import { ScriptFault } from "./fault.ts";
import type { Host } from "./host.ts";

const NO_LOOP = "It never called loop(). `ralph script init` writes a script that does.";
const STALLED = "It awaits a promise that nothing can settle.";

/** A script shares ralph's process. Its stray errors and its exit must end the run in good order. Returns the undo. */
export function trapEscapes(host: Host): () => void {
  // These two stay, since the script's timers can fire until the process is gone.
  process.on("uncaughtException", host.fail).on("unhandledRejection", host.fail);
  // A script may call `loop()` late, so only a process with nothing left to do shows that it never will.
  process.once("beforeExit", () => host.fail(new ScriptFault(host.hasLoop ? STALLED : NO_LOOP)));
  const { exit } = process;
  process.exit = (code) => {
    const exitCode = Number(code ?? 0);
    const fault = new ScriptFault(`It called process.exit(${exitCode}).`, "process.exit");
    if (exitCode === 0) host.end(stop("script_halted", "it called process.exit(0)."));
    else host.fail(fault);
    throw fault;
  };
  return () => process.exit = exit;
}

/** Sends what the script logs through the run's record, so that it keeps its place there. Returns the undo. */
export function trapLogging(host: Host): () => void {
  const { log, info } = console;
  console.log = console.info = (...values: unknown[]): void => {
    for (const line of format(...values).split("\n")) if (line) host.emit(notice("info", "SCRIPT", line));
  };
  return () => Object.assign(console, { log, info });
}
