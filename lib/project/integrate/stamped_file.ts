import { shortHash } from "../../store/project.ts";
import type { Part } from "./change.ts";

const STAMP = /\n[^\n]*Written by `ralph integrate`, checksum (\w+)[^\n]*\n$/;

function stamped(path: string, body: string): string {
  const stamp = `Written by \`ralph integrate\`, checksum ${shortHash(body)}. Once edited, ralph leaves it alone.`;
  if (path.endsWith(".md")) return `${body}\n<!-- ${stamp} -->\n`;
  return `${body}\n${path.endsWith(".toml") ? "#" : "//"} ${stamp}\n`;
}

function isAsWritten(text: string): boolean {
  const unix = text.replaceAll("\r\n", "\n");
  const match = STAMP.exec(unix);
  return match !== null && match[1] === shortHash(unix.slice(0, match.index));
}

/** A file that is wholly ralph's. Its checksum tells it from the user's own or edited file, whichever ralph wrote it. */
export function stampedFile(path: string, body: string): Part {
  const text = stamped(path, `${body}\n`);
  const kept = { path, report: `Kept ${path}: it is not as ralph wrote it` };
  return {
    path,
    add(present) {
      if (present === text) return { path, report: `Up to date: ${path}` };
      return present === undefined || isAsWritten(present) ? { path, text, report: `Wrote ${path}` } : kept;
    },
    remove: (present) => isAsWritten(present) ? { path, deletes: true, report: `Deleted ${path}` } : kept,
  };
}
