import { UNNOTICED } from "../core/checks/failing_code.ts";
import { gistOf } from "../core/checks/failure_lines.ts";
import { formatSize, plural } from "../core/text/format.ts";
import { Copies } from "../engine/copy/copies.ts";
import { noticesFailingCode } from "../engine/copy/failing_code.ts";
import type { Project } from "../store/project.ts";
import { confining, type Sandbox } from "../store/sandbox.ts";
import type { Config } from "../store/settings.ts";
import { tryCheck } from "../store/try_check.ts";

/** How a copy fares. `passingCheck` is the check, if it passes in the checkout. */
export async function tryCopy(
  project: Project,
  config: Config,
  sandbox: Sandbox | string,
  passingCheck: string | undefined,
  signal: AbortSignal,
): Promise<{ isFit: boolean; text: string }> {
  const copies = new Copies(project, sandbox, config.settings.check);
  try {
    const copy = await copies.ofFiles(project, signal);
    if (typeof copy === "string") return { isFit: false, text: `Nothing will be proved or reviewed, since ${copy}.` };
    const size = `each has ${plural(copy.size.files, "file")} and takes ${formatSize(copy.size.bytes)}`;
    if (passingCheck === undefined) return { isFit: true, text: `${size}; there is no passing check to try in one` };

    const runCheck = (): ReturnType<typeof tryCheck> =>
      tryCheck(passingCheck, config, confining(sandbox), signal, copy);
    const { passed, output } = await runCheck();
    if (!passed) {
      const advice = "No box will be proved by its tests, and jobs need a --setup that makes it pass.";
      return { isFit: false, text: `${size}; the check fails in one: ${gistOf(output)}\n${advice}` };
    }
    const notices = await noticesFailingCode(copy, passingCheck, runCheck);
    if (notices === false) return { isFit: false, text: `${size}; ${UNNOTICED}, so jobs will not be verified.` };
    return { isFit: true, text: `${size}; the check passes in one${notices ? ", and runs the copy's code" : ""}` };
  } finally {
    copies.close();
  }
}
