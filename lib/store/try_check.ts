import { whyCannotStart } from "../core/checks/cannot_start.ts";
import { withHonestPipelines } from "../core/checks/pipelines.ts";
import type { CheckResult } from "../core/loop/outcome.ts";
import { plainText } from "../core/text/plain_text.ts";
import { runCommand, shell } from "../system/command.ts";
import { mask } from "../system/secrets.ts";
import type { Sandbox } from "./sandbox.ts";
import type { Config } from "./settings.ts";

/** A copy of the project to run a check in. */
interface Elsewhere {
  root: string;
  dir: string;
  environment: Record<string, string>;
  translate(command: string): string;
}

/** Runs a check once, outside any run, as a run would. */
export async function tryCheck(
  command: string,
  { settings: { checkTimeout }, input: { project: { dir } } }: Config,
  sandbox: Sandbox | undefined,
  signal: AbortSignal,
  copy?: Elsewhere,
  timeLimit = Infinity,
): Promise<Omit<CheckResult, "ms">> {
  const cwd = copy?.dir ?? dir;
  const confinement = sandbox?.confine({ copy: copy?.root });
  const argv = shell(withHonestPipelines(copy?.translate(command) ?? command));
  const { exitCode, timedOut, output: printed } = await runCommand(argv, {
    cwd,
    env: copy?.environment,
    timeout: Math.min(checkTimeout, timeLimit),
    signal,
    confinement,
  });
  const output = mask(plainText(printed));
  return {
    command: mask(command),
    passed: exitCode === 0,
    exitCode,
    timedOut,
    output,
    cannotStart: whyCannotStart(exitCode, output),
    ...sandbox?.refusalIn(output, exitCode, cwd),
  };
}
