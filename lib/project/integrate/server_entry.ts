import { isDeepStrictEqual } from "node:util";
import type { Part } from "./change.ts";

/** The name of ralph's entry among an agent's MCP servers. */
export const SERVER = "ralph";

export type Entry = Record<string, unknown>;

/** How to edit one kind of settings file. Each method throws a UserError for a file that it cannot read. */
export interface SettingsFormat {
  find(text: string): unknown;
  /** With no `text`, a new file. */
  insert(text: string | undefined, entry: Entry): string;
  /** Takes out what `insert` put in. */
  delete(text: string, entry: Entry): string;
}

/** The program may have moved since. Any other difference is the user's. */
function isAsWritten(found: unknown, entry: Entry): found is Entry {
  if (!(found instanceof Object) || !("command" in found)) return false;
  const runsRalph = /(^|\/)ralph$/.test(String([found.command].flat()[0]));
  return isDeepStrictEqual({ ...found }, { ...entry, ...runsRalph && { command: found.command } });
}

/** ralph's entry in a settings file, of which every other byte stays. */
export function serverEntry(path: string, format: SettingsFormat, entry: Entry): Part {
  const kept = { path, report: `Kept ${path}: its "${SERVER}" server is not as ralph wrote it` };
  const added = `Added the MCP server "${SERVER}" to ${path}: ${JSON.stringify(entry)}`;
  return {
    path,
    add(text) {
      const found = text === undefined ? undefined : format.find(text);
      if (found === undefined) return { path, text: format.insert(text, entry), report: added };
      if (!isAsWritten(found, entry)) return kept;
      if (isDeepStrictEqual(found.command, entry.command)) return { path, report: `Up to date: ${path}` };
      return { path, text: format.insert(format.delete(text!, found), entry), report: added };
    },
    remove(text) {
      const found = format.find(text);
      if (found === undefined) return undefined;
      if (!isAsWritten(found, entry)) return kept;
      if (text === format.insert(undefined, found)) return { path, deletes: true, report: `Deleted ${path}` };
      const rest = format.delete(text, found);
      return rest === text ? kept : { path, text: rest, report: `Removed the MCP server "${SERVER}" from ${path}` };
    },
  };
}
