import { parse, stringify, TomlError } from "smol-toml";
import { UserError } from "../../core/user_error.ts";
import { type Entry, SERVER, type SettingsFormat } from "./server_entry.ts";

const tableOf = (entry: Entry): string => `[mcp_servers.${SERVER}]\n${stringify(entry).trimEnd()}\n`;

/** Codex's settings. The entry is a table of its own at the end, so that nothing else is written anew. */
export function tomlSettings(path: string): SettingsFormat {
  function find(text: string, trouble = "is not valid TOML"): unknown {
    try {
      const servers = parse(text.replace(/^\ufeff/, ""), { integersAsBigInt: "asNeeded" }).mcp_servers;
      return structuredClone((servers as Entry | undefined)?.[SERVER]);
    } catch (error) {
      if (!(error instanceof TomlError)) throw error;
      throw new UserError(`${path} ${trouble} (line ${error.line}). Nothing was changed: mend it, and try again.`);
    }
  }

  return {
    find,
    insert(text, entry) {
      const result = text ? `${text}\n${tableOf(entry)}` : tableOf(entry);
      find(result, "cannot take another server, since mcp_servers is written inline");
      return result;
    },
    delete(text, entry) {
      const table = tableOf(entry);
      if (text.endsWith(`\n${table}`)) return text.slice(0, -table.length - 1);
      return text.replace(table, "");
    },
  };
}
