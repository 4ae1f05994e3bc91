import process from "node:process";
import { stopProgramsOn } from "../system/deadline.ts";
import { quickPrint } from "../ui/quick_print.ts";
import help from "./help.txt" with { type: "text" };

/** Runs one command line and returns its exit code. The two that must feel instant are answered without the parser. */
export async function dispatch(name: string, words: string[], signal: AbortSignal): Promise<number> {
  const only = name === "ralph" && words.length === 1 ? words[0] : undefined;
  if (only === "--status") return (await import("./commands/status_json.ts")).printStatusJson(process.cwd());
  if (only === "--help") {
    quickPrint(help);
    return 0;
  }
  stopProgramsOn(signal);
  return (await import("./program.ts")).runProgram(name, words, signal);
}
