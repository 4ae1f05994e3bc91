import { realpathSync } from "node:fs";
import type { Failure } from "../../core/stream/agent_event.ts";
import { lastLines } from "../../core/text/plain_text.ts";
import type { InstalledAgent } from "../../store/agent_choice.ts";
import { readSmallFile } from "../../system/file_tail.ts";
import { isFile } from "../../system/files.ts";

/** The shell's exit codes for a program that is not executable, and for one that is not there. */
const CANNOT_START: (number | null)[] = [126, 127];
const LARGEST_SHIM = 1024 * 1024;

function cannotStart({ agent, command: [program] }: InstalledAgent, words: string): Failure {
  const message = `its program cannot start: ${words}`;
  // It was there when the run began, so it is most likely being updated.
  if (!isFile(program)) return { kind: "transient", message, fix: `Install it again: ${agent.install}` };
  const interpreter = /^#!(.+)/.exec(readSmallFile(realpathSync(program), LARGEST_SHIM))?.[1].trim();
  if (!interpreter) return { kind: "other", message, fix: "Check that the program is installed and executable." };
  return {
    kind: "other",
    message: `${message} (${program} is run by ${interpreter})`,
    fix: `Install that interpreter, or the agent again: ${agent.install}`,
  };
}

/** The failure of an agent that ended badly and gave no reason in its stream. */
export function exitFailure(
  installed: InstalledAgent,
  code: number | null,
  stderr: string,
  lastOutput: string[],
): Failure {
  const words = (lastLines(stderr, 10).trim() || lastOutput.join("\n")).slice(-1000);
  if (CANNOT_START.includes(code)) return cannotStart(installed, words || `exit ${code}`);
  const how = code === null ? "The agent was killed" : `The agent exited with code ${code}`;
  return { kind: "other", message: words ? `${how}: ${words}` : `${how}, and printed nothing.` };
}
