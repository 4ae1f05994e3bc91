import { type Emit, notice } from "../../core/record/run_event.ts";
import { lastLines, shellQuote } from "../../core/text/plain_text.ts";
import { type CommandOptions, type CommandResult, runCommand } from "../../system/command.ts";
import type { Command } from "./validation.ts";

const LINES_SHOWN = 10;

export const commandLine = ({ argv }: Command): string => argv.map(shellQuote).join(" ");

/** Runs a script's command, and tells how it went. What a failure means is for the script to say. */
export async function runAndTell(
  command: Command,
  options: Omit<CommandOptions, "timeout">,
  emit: Emit,
): Promise<CommandResult> {
  const { argv, timeout } = command;
  emit(notice("info", "RUN", commandLine(command)));
  const result = await runCommand(argv, { ...options, timeout });
  const { exitCode, timedOut, output } = result;
  if (options.signal?.aborted) return result;
  for (const line of lastLines(output, LINES_SHOWN).split("\n")) if (line) emit(notice("info", "OUTPUT", line));
  if (timedOut) emit({ type: "timed_out", what: commandLine(command), idle: false, ms: timeout });
  else if (exitCode !== 0) emit(notice("error", "RUN", `${commandLine(command)} → exit ${exitCode ?? "?"}`));
  return result;
}
