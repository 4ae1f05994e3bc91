import { realpathSync } from "node:fs";
import process from "node:process";
import { UserError } from "../../core/user_error.ts";
import { applyChange, planChanges } from "../../project/integrate/apply.ts";
import { partsFor } from "../../project/integrate/parts.ts";
import { agentNamed } from "../../store/agent_choice.ts";
import { projectDir } from "../../store/project.ts";
import { selfCommand } from "../../system/self.ts";
import { which } from "../../system/which.ts";
import { print } from "../../ui/terminal.ts";
import type { Call } from "../command.ts";

/** The bare name works on a colleague's machine too, but only where it means this program. */
function ralphCommand(): string[] {
  const onPath = which("ralph");
  return onPath && realpathSync(onPath) === realpathSync(process.execPath) ? ["ralph"] : selfCommand();
}

export function integrate({ args: [word], options }: Call): number {
  const { name, chat } = agentNamed(word!);
  if (!chat) throw new UserError(`${name} has no chat that ralph can be added to.`);
  const dir = projectDir();
  const changes = planChanges(dir, partsFor(chat, dir, ralphCommand()), Boolean(options.remove));
  for (const change of changes) {
    applyChange(dir, change);
    print(change.report);
  }
  if (!options.remove) print(`\n${chat.next}`);
  else if (changes.length === 0) print(`Nothing of ralph's is set up for ${name} here.`);
  return 0;
}
