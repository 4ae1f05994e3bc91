// The check that a planner proposes is taken only once it has been seen to pass.
import { resolve } from "node:path";
import { gistOf } from "../../core/checks/failure_lines.ts";
import { publishingWord } from "../../core/checks/publishing.ts";
import { formatDuration } from "../../core/text/duration.ts";
import { oneLine } from "../../core/text/plain_text.ts";
import type { Copy } from "../../engine/copy/copy.ts";
import type { Sandbox } from "../../store/sandbox.ts";
import type { Config } from "../../store/settings.ts";
import { tryCheck } from "../../store/try_check.ts";
import { throwIfStopped } from "../../system/deadline.ts";
import { readText } from "../../system/files.ts";
import { mask } from "../../system/secrets.ts";
import { complain, print } from "../../ui/terminal.ts";

/** As the front matter has them. */
export interface Commands {
  test_command?: string;
  prove_command?: string;
}

export interface TrialSite {
  copy: Copy;
  config: Config;
  sandbox?: Sandbox;
  signal: AbortSignal;
}

async function whyNotToTake(
  command: string,
  { copy, config, sandbox, signal }: TrialSite,
): Promise<string | undefined> {
  const word = publishingWord(command, (path) => readText(resolve(copy.dir, path)));
  if (word) return `ralph does not run \`${oneLine(word)}\` unasked`;
  const { passed, exitCode, output } = await tryCheck(command, config, sandbox, signal, copy);
  throwIfStopped(signal);
  if (passed) return undefined;
  if (exitCode === null) return `it did not finish in ${formatDuration(config.settings.checkTimeout)}`;
  return `it fails in a copy, with exit code ${exitCode}${output.trim() && `: ${gistOf(output)}`}`;
}

async function isFit(name: string, command: string, site: TrialSite): Promise<boolean> {
  print(`\nTrying the planner's ${name} in a copy: ${oneLine(mask(command), Infinity)}`);
  const reason = await whyNotToTake(command, site);
  if (reason) complain(`That is not taken, since ${reason}`);
  else print("It passes.");
  return reason === undefined;
}

export function proposedIn({ test_command, prove_command }: Record<string, unknown>): Commands {
  const asCommand = (value: unknown): string | undefined => typeof value === "string" && value.trim() || undefined;
  return { test_command: asCommand(test_command), prove_command: asCommand(prove_command) };
}

/** Returns the proposed commands that are fit to use, or undefined if the check is not. */
export async function vetCommands(proposed: Commands, site: TrialSite): Promise<Commands | undefined> {
  const { test_command: check, prove_command: tests } = proposed;
  if (check === undefined || !await isFit("check", check, site)) return undefined;
  if (tests === undefined || tests === check) return { test_command: check };
  const hasRun = check.split("&&").some((step) => step.trim() === tests);
  return hasRun || await isFit("prove_command", tests, site) ? proposed : { test_command: check };
}
