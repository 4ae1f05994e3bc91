// Recognises plans that ralph has no reader for. Taken for prose, they would have no boxes and be done on a claim.
import { extname } from "node:path";
import { parseAllDocuments } from "yaml";
import { parseJson, parseLooseJson } from "../text/json_text.ts";
import type { Problem } from "../text/problem.ts";
import { readFrontMatter } from "./front_matter.ts";
import type { TaskFile } from "./parsed_tasks.ts";

interface Format {
  name: string;
  extensions: string[];
  /** Whether text under any other name is in this format. It must never be true of prose. */
  looksLike?: (text: string) => boolean;
}

const FORMATS: Format[] = [
  { name: "JSON Lines", extensions: ["jsonl", "ndjson", "jsonlines"], looksLike: isJsonLines },
  { name: "JSON", extensions: ["jsonc", "json5"], looksLike: isJson },
  { name: "TOML or INI", extensions: ["toml", "ini"], looksLike: isToml },
  { name: "CSV", extensions: ["csv", "tsv"], looksLike: isCsv },
  { name: "XML or HTML", extensions: ["xml", "opml", "html", "htm"], looksLike: (text) => MARKUP.test(text) },
  { name: "org-mode", extensions: [], looksLike: (text) => ORG_TODO.test(text) && ORG_ONLY.test(text) },
  { name: "YAML", extensions: [], looksLike: isYaml },
  { name: "a document format", extensions: ["pdf", "rtf", "doc", "docx", "odt", "xls", "xlsx", "ods"] },
];

const MARKUP = /^<(?:\?xml|opml|!doctype html|html)\b/i;
const ORG_TODO = /^\*+ (?:TODO|NEXT|DOING|STARTED|WAITING) /m;
/** What a Markdown list with `*` for its bullets would not have. */
const ORG_ONLY = /^(?:#\+\w+:|\*{2,} |\* DONE |[ \t]*:PROPERTIES:)/im;
const STATE_KEY = /^(?:status|state|done|completed?|passes|checked|finished)$/i;
const NAME_KEY = /^(?:id|title|task)$/;
const COLUMN = /^(?:id|key|title|task|name|summary|description|priority|status|state|done|completed?|passes)$/i;
/** The first lines tell a format, and parsing megabytes of prose as YAML takes seconds. */
const YAML_LINES = 2000;

/** The refusal of a file that was read as Markdown, and is a plan in another format. */
export function refuseIfForeign(name: string, text: string, file: TaskFile): Problem | undefined {
  const format = formatOf(extname(name).slice(1).toLowerCase(), text, file);
  if (!format) return undefined;
  if (/(?:^|\/)\.beads\//.test(name)) {
    const message = "this is an export of beads' database, so a tick here would close no issue. " +
      "Write the open issues as boxes, or let a PROMPT.md have the agent use `bd ready` and `bd close`";
    return { line: 1, message };
  }
  const rename = format === "JSON" || format === "YAML"
    ? `, or give the file a name that ends in .${format.toLowerCase()}`
    : "";
  const advice = `Write its items in a Markdown file as \`- [ ] ...\`${rename}`;
  return { line: 1, message: `this plan is in ${format}, so ralph cannot tell what is done. ${advice}` };
}

function formatOf(extension: string, text: string, { boxes, frontMatter }: TaskFile): string | undefined {
  const named = FORMATS.find(({ extensions }) => extensions.includes(extension));
  if (named) return named.name;
  // Org's checkboxes are written as Markdown's are, but its headlines are not read.
  if (extension === "org" && (boxes.length === 0 || ORG_TODO.test(text))) return "org-mode";
  if (boxes.length > 0) return undefined;
  if (objectsIn(frontMatter).some(hasState)) return "YAML front matter";
  const lines = text.split("\n");
  const body = lines.slice(readFrontMatter(lines).lineCount).join("\n").trim();
  return FORMATS.find(({ looksLike }) => looksLike?.(body))?.name;
}

function isJsonLines(text: string): boolean {
  const lines = text.split(/\n+/, 2);
  return lines.length === 2 && lines.every((line) => isObject(parseJson(line)));
}

/** Broken JSON too: a missing comma does not make it prose. */
function isJson(text: string): boolean {
  if (/^(?:\[\s*)?\{\s*"/.test(text) && /[}\],]$/.test(text)) return true;
  const parsed = parseLooseJson(text);
  return "value" in parsed && isObject(parsed.value);
}

function isToml(text: string): boolean {
  const [first = "", second = ""] = text.split("\n").map((line) => line.trim()).filter((line) => /^[^#]/.test(line));
  const isTable = (line: string): boolean => /^\[\[?[\w."-]+\]\]?$/.test(line);
  const isEntry = (line: string): boolean => /^[\w.-]+ ?= ?\S/.test(line);
  return /^[\w.-]+ ?= ?\[$/.test(first) || (isTable(first) || isEntry(first)) && (isTable(second) || isEntry(second));
}

function isCsv(text: string): boolean {
  const [header, row = ""] = text.split("\n", 2);
  return [",", "\t", ";"].some((separator) => {
    const cells = header.split(separator).map((cell) => cell.replaceAll('"', "").trim());
    const isHeader = cells.every((cell) => cell.split(" ").length <= 3) && cells.some((cell) => COLUMN.test(cell));
    return isHeader && cells.length > 1 && row.split(separator).length >= cells.length;
  });
}

/** Prose with `Key: value` lines and bullets is valid YAML too, so only records make it a plan. */
function isYaml(text: string): boolean {
  try {
    const documents = parseAllDocuments(text.split("\n", YAML_LINES).join("\n"), { logLevel: "silent" });
    if (documents.some(({ errors }) => errors.length > 0)) return false;
    const roots: unknown[] = documents.map((document) => document.toJS());
    return objectsIn(roots.length > 1 ? roots : roots[0]).some((item) => hasState(item) || hasName(item));
  } catch {
    return false;
  }
}

const isObject = (value: unknown): value is object => typeof value === "object" && value !== null;

/** Everything nested in `root`. A set, since YAML's aliases can go in a circle. */
function objectsIn(root: unknown): object[] {
  const found = new Set<object>(isObject(root) ? [root] : []);
  for (const parent of found) for (const child of Object.values(parent)) if (isObject(child)) found.add(child);
  return [...found].slice(1);
}

function hasState(item: object): boolean {
  const entries = Object.entries(item);
  return entries.some(([key, value]) => STATE_KEY.test(key) && (entries.length > 1 || typeof value === "boolean"));
}

function hasName(item: object): boolean {
  const keys = Object.keys(item);
  return keys.length > 1 && keys.some((key) => NAME_KEY.test(key));
}
