import { realpathSync } from "node:fs";
import process from "node:process";
import { applyChange, planChanges } from "../../project/integrate/apply.ts";
import { setupsFor } from "../../project/integrate/setups.ts";
import { agentNamed } from "../../store/agent_choice.ts";
import { projectDir } from "../../store/project.ts";
import type { AgentName } from "../../store/settings_table.ts";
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
  const agent = agentNamed(word!).name as AgentName;
  const dir = projectDir();
  const { parts, next } = setupsFor(dir, ralphCommand())[agent];
  const changes = planChanges(dir, parts, Boolean(options.remove));
  for (const change of changes) {
    applyChange(dir, change);
    print(change.report);
  }
  if (!options.remove) print(`\n${next}`);
  else if (changes.length === 0) print(`Nothing of ralph's is set up for ${agent} here.`);
  return 0;
}
