import { createScanner, findNodeAtLocation, getNodeValue, type Node, stripComments } from "jsonc-parser";
import { parseJsonTree } from "../../core/text/json_text.ts";
import { UserError } from "../../core/user_error.ts";
import { SERVER, type SettingsFormat } from "./server_entry.ts";

// The library's own edits lay out the lines around them anew, and take a neighbour's comment along when they delete.

const endOf = ({ offset, length }: Node): number => offset + length;

const without = (text: string, from: number, to: number): string => text.slice(0, from) + text.slice(to);

/** Puts a property first in `object`, which is nested `depth` deep. */
function insertProperty(text: string, object: Node, depth: number, key: string, value: unknown): string {
  const step = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  const newline = text.includes("\r\n") ? "\r\n" : "\n";
  const property = `\n"${key}": ${JSON.stringify(value, null, step)}`.replaceAll(
    "\n",
    newline + step.repeat(depth + 1),
  );
  const closing = object.length === "{}".length ? newline + step.repeat(depth) : "";
  const at = object.offset + 1;
  return text.slice(0, at) + property + (object.children?.length ? "," : closing) + text.slice(at);
}

function withoutCommaAfter(text: string, offset: number): string {
  const scanner = createScanner(text, true);
  scanner.setPosition(offset);
  scanner.scan();
  const at = scanner.getTokenOffset();
  return text[at] === "," ? without(text, at, at + 1) : text;
}

const endsInComment = (text: string): boolean => !stripComments(`${text}@`).endsWith("@");

function deleteProperty(text: string, property: Node): string {
  const siblings = property.parent!.children!;
  const before = siblings[siblings.indexOf(property) - 1];
  const lead = text.slice(0, property.offset).trimEnd();
  // The line break before it may be all that ends a comment.
  const start = endsInComment(lead) ? property.offset : lead.length;
  const trimmed = withoutCommaAfter(text, endOf(property));
  const rest = without(trimmed, start, endOf(property));
  return trimmed === text && before ? withoutCommaAfter(rest, endOf(before)) : rest;
}

/** A JSON file, comments allowed, that lists its servers under `key`. */
export function jsonSettings(path: string, key: string): SettingsFormat {
  const refusal = (why: string): UserError => new UserError(`${why}. Nothing was changed: fix it, and try again.`);

  function parse(text: string): { root: Node; servers?: Node } {
    const parsed = parseJsonTree(text.replace(/^\ufeff/, " "));
    if ("problem" in parsed) throw refusal(`${path}, line ${parsed.problem.line}: ${parsed.problem.message}`);
    if (parsed.tree.type !== "object") throw refusal(`${path} does not hold a JSON object`);
    const servers = findNodeAtLocation(parsed.tree, [key]);
    if (servers && servers.type !== "object") throw refusal(`"${key}" in ${path} is not an object`);
    return { root: parsed.tree, servers };
  }

  return {
    find(text) {
      const entry = text.trim() === "" ? undefined : findNodeAtLocation(parse(text).root, [key, SERVER]);
      return entry && structuredClone(getNodeValue(entry));
    },
    insert(present, entry) {
      const text = present?.trim() ? present : "{}\n";
      const { root, servers } = parse(text);
      return servers
        ? insertProperty(text, servers, 1, SERVER, entry)
        : insertProperty(text, root, 0, key, { [SERVER]: entry });
    },
    delete(text) {
      const rest = deleteProperty(text, findNodeAtLocation(parse(text).root, [key, SERVER])!.parent!);
      const servers = parse(rest).servers!;
      const isBare = /^\{\s*\}$/.test(rest.slice(servers.offset, endOf(servers)));
      return isBare ? deleteProperty(rest, servers.parent!) : rest;
    },
  };
}
