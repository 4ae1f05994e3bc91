import { join } from "node:path";
import type { ChatSetup } from "../../agents/agent.ts";
import { shellQuote } from "../../core/text/plain_text.ts";
import { isFile } from "../../system/files.ts";
import type { Part } from "./change.ts";
import { jsonSettings } from "./json_settings.ts";
import { serverEntry } from "./server_entry.ts";
import { stampedFile } from "./stamped_file.ts";
import commandText from "./templates/command.md" with { type: "text" };
import skillText from "./templates/skill.md" with { type: "text" };
import stopText from "./templates/stop_command.md" with { type: "text" };
import { tomlSettings } from "./toml_settings.ts";

/** `ralph_done` runs the check, which may take ten minutes. Most clients give up after one. */
const CALL_SECONDS = 900;

const COMMAND_FORMATS = {
  markdown: (description: string, prompt: string): string => `---\ndescription: ${description}\n---\n${prompt}`,
  plain: (_description: string, prompt: string): string => prompt,
  toml: (description: string, prompt: string): string =>
    `description = ${JSON.stringify(description)}\nprompt = ${JSON.stringify(prompt)}`,
};

/** What an agent's chat needs in the project `dir`. `argv` starts ralph. */
export function partsFor(chat: ChatSetup, dir: string, argv: string[]): Part[] {
  const { home, settings, serversKey, commands, extension } = chat;
  const ralph = argv.map(shellQuote).join(" ");
  const worded = (template: string): string =>
    template.replaceAll("{{ralph}}", () => ralph).replace("{{words}}", () => commands?.words ?? "").trimEnd();
  const commandFile = (name: string, description: string, template: string): Part[] => {
    if (!commands) return [];
    const path = `${home}/${commands.folder}/${name}.${commands.format === "toml" ? "toml" : "md"}`;
    return [stampedFile(path, COMMAND_FORMATS[commands.format](description, worded(template)))];
  };
  const path = settings.find((path) => isFile(join(dir, path))) ?? settings.at(-1)!;
  const format = (path.endsWith(".toml") ? tomlSettings : jsonSettings)(path, serversKey);
  const code = extension?.template.trimEnd().replace("{{argv}}", () => JSON.stringify(argv));
  return [
    serverEntry(path, format, chat.server(argv[0], [...argv.slice(1), "mcp"], CALL_SECONDS)),
    stampedFile(`${home}/skills/ralph-loop/SKILL.md`, worded(skillText)),
    ...commandFile("ralph", "Start, resume, pause or list ralph loops", commandText),
    ...extension
      ? [stampedFile(`${home}/${extension.path}`, code!)]
      : commandFile("ralph-stop", "End the ralph loop", stopText),
  ];
}
