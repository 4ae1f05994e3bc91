import { join } from "node:path";
import { shellQuote } from "../../core/text/plain_text.ts";
import type { AgentName } from "../../store/settings_table.ts";
import { isFile } from "../../system/files.ts";
import type { Part } from "./change.ts";
import { jsonSettings } from "./json_settings.ts";
import { type Entry, serverEntry } from "./server_entry.ts";
import { stampedFile } from "./stamped_file.ts";
import commandText from "./templates/command.md" with { type: "text" };
import extensionText from "./templates/pi_extension.txt" with { type: "text" };
import skillText from "./templates/skill.md" with { type: "text" };
import stopText from "./templates/stop_command.md" with { type: "text" };
import { tomlSettings } from "./toml_settings.ts";

export interface Setup {
  parts: Part[];
  /** What the user must still do. */
  next: string;
}

/** `ralph_done` runs the check, which may take ten minutes. Most clients give up after one. */
const CALL_SECONDS = 900;

const SUMMARY = "Start, resume, pause or list ralph loops";

const inJson = (path: string, key: string, entry: Entry): Part => serverEntry(path, jsonSettings(path, key), entry);

const asMarkdown = (description: string, prompt: string): string => `---\ndescription: ${description}\n---\n${prompt}`;

const asToml = (description: string, prompt: string): string =>
  `description = ${JSON.stringify(description)}\nprompt = ${JSON.stringify(prompt)}`;

/** What each agent needs in the project `dir`. `argv` starts ralph. */
export function setupsFor(dir: string, argv: string[]): Record<AgentName, Setup> {
  const ralph = argv.map(shellQuote).join(" ");
  const [command, ...args] = [...argv, "mcp"];
  const worded = (template: string, words = ""): string =>
    template.replaceAll("{{ralph}}", () => ralph).replace("{{words}}", () => words).trimEnd();
  const skill = (home: string): Part => stampedFile(`${home}/skills/ralph-loop/SKILL.md`, worded(skillText));
  const commands = (home: string, extension: string, words: string, render: typeof asMarkdown): Part[] => [
    stampedFile(`${home}/commands/ralph.${extension}`, render(SUMMARY, worded(commandText, words))),
    stampedFile(`${home}/commands/ralph-stop.${extension}`, render("End the ralph loop", worded(stopText))),
  ];
  const piExtension = extensionText.trimEnd().replace("{{argv}}", () => JSON.stringify(argv));
  const codexConfig = ".codex/config.toml";
  const opencodeConfig = isFile(join(dir, "opencode.jsonc")) ? "opencode.jsonc" : "opencode.json";

  return {
    claude: {
      parts: [
        inJson(".mcp.json", "mcpServers", { command, args }),
        skill(".claude"),
        ...commands(".claude", "md", "$ARGUMENTS", asMarkdown),
      ],
      next: "Start Claude Code here, approve the ralph server, and type /ralph.",
    },
    cursor: {
      parts: [
        inJson(".cursor/mcp.json", "mcpServers", { command, args: [...args, "${workspaceFolder}"] }),
        skill(".cursor"),
        ...commands(".cursor", "md", "(and the words that follow this text)", (_description, prompt) => prompt),
      ],
      next: "Open this folder in Cursor, enable the ralph server, and type /ralph.",
    },
    codex: {
      parts: [
        serverEntry(codexConfig, tomlSettings(codexConfig), { command, args, tool_timeout_sec: CALL_SECONDS }),
        skill(".codex"),
      ],
      next: "Start Codex here, trust the project, and ask for a ralph loop. Codex has no project commands.",
    },
    pi: {
      parts: [
        inJson(".pi/mcp.json", "mcpServers", { command, args, exposure: "direct", timeout: CALL_SECONDS }),
        skill(".pi"),
        stampedFile(".pi/prompts/ralph.md", asMarkdown(SUMMARY, worded(commandText, "$ARGUMENTS"))),
        stampedFile(".pi/extensions/ralph.js", piExtension),
      ],
      next: "Start pi here, trust the project, and type /ralph.",
    },
    opencode: {
      parts: [
        inJson(opencodeConfig, "mcp", { type: "local", command: [command, ...args], timeout: CALL_SECONDS * 1000 }),
        skill(".opencode"),
        ...commands(".opencode", "md", "$ARGUMENTS", asMarkdown),
      ],
      next: "Start OpenCode here, and type /ralph.",
    },
    gemini: {
      parts: [
        inJson(".gemini/settings.json", "mcpServers", { command, args, timeout: CALL_SECONDS * 1000 }),
        skill(".gemini"),
        ...commands(".gemini", "toml", "{{args}}", asToml),
      ],
      next: "Start Gemini CLI here, trust the folder, and type /ralph.",
    },
  };
}
