import { resolve } from "node:path";
import { stopLine } from "../../core/loop/stop.ts";
import { plainText, shellQuote } from "../../core/text/plain_text.ts";
import { UserError } from "../../core/user_error.ts";
import { createProject } from "../../project/setup.ts";
import { complain, print } from "../../ui/terminal.ts";
import type { Call } from "../command.ts";

const CHECK_ADVICE = `Name your test command when you run it, as in \`ralph --check 'npm test'\`.
Without one, done is not verified, and outside a sandbox Claude may run no command but git.`;

/** Makes a project, and tells the user to do `firstStep` in it before running ralph. */
export async function startProject(
  firstStep: string,
  ...[name, signal, write]: Parameters<typeof createProject>
): Promise<number> {
  const warnings = await createProject(name, signal, write).catch((error) => {
    if (!signal.aborted) throw error;
    throw new UserError(`${stopLine(signal.reason)} No project was made.`, signal.reason.exitCode);
  });
  warnings.forEach(complain);
  const enter = resolve(name) === resolve() ? "" : `\`cd ${shellQuote(name)}\`, `;
  print(plainText(`Created ${resolve(name)}.\n\n${CHECK_ADVICE}\n\nNext: ${enter}${firstStep}, then run \`ralph\`.`));
  return 0;
}

export const setup = ({ args: [name], signal }: Call): Promise<number> =>
  startProject("describe the project in PROMPT.md, list the work in @fix_plan.md", name!, signal);
