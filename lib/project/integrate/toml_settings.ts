import { parse, stringify, TomlError } from "smol-toml";
import { UserError } from "../../core/user_error.ts";
import { type Entry, SERVER, type SettingsFormat } from "./server_entry.ts";

/** The entry is a table of its own at the end, so that nothing else is written anew. */
export function tomlSettings(path: string, key: string): SettingsFormat {
  const tableOf = (entry: Entry): string => `[${key}.${SERVER}]\n${stringify(entry).trimEnd()}\n`;

  function find(text: string, trouble = "is not valid TOML"): unknown {
    try {
      const servers = parse(text.replace(/^\ufeff/, ""), { integersAsBigInt: "asNeeded" })[key];
      return structuredClone((servers as Entry | undefined)?.[SERVER]);
    } catch (error) {
      if (!(error instanceof TomlError)) throw error;
      throw new UserError(`${path} ${trouble} (line ${error.line}). Nothing was changed: fix it, and try again.`);
    }
  }

  return {
    find,
    insert(text, entry) {
      const result = text ? `${text}\n${tableOf(entry)}` : tableOf(entry);
      find(result, `cannot take another server, since ${key} is written inline`);
      return result;
    },
    delete(text, entry) {
      const table = tableOf(entry);
      if (text.endsWith(`\n${table}`)) return text.slice(0, -table.length - 1);
      return text.replace(table, "");
    },
  };
}
