import { type Document, isMap, isNode, isScalar, parseDocument } from "yaml";
import { lineAt, type Problem } from "../text/problem.ts";
import { messageOf } from "../user_error.ts";

export interface FrontMatter {
  values: Record<string, unknown>;
  /** How many lines at the top of the file it takes up. */
  lineCount: number;
  refusal?: Problem;
}

const OPENING = /^\s*---\s*$/;
const CLOSING = /^ ?(?:---|\.\.\.)\s*$/;
const KEY = /^\s*["']?\w[\w-]*["']?\s*[:=]/;
/** Also the ways in which people misspell `test_command`. */
export const CHECK_KEY = /^(?:tests?|check)[-_ ]?(?:comm?ands?|cmd)$/i;
const QUOTE_IT = "Put the whole value in straight quotes, as in test_command: 'npm test'";

export function readFrontMatter(lines: readonly string[]): FrontMatter {
  const opening = lines.findIndex((line) => line.trim() !== "");
  if (opening < 0 || !OPENING.test(lines[opening])) return { values: {}, lineCount: 0 };

  const closing = lines.findIndex((line, index) => index > opening && CLOSING.test(line));
  const inside = lines.slice(opening + 1, closing < 0 ? undefined : closing);
  const firstEntry = inside.find((line) => !/^\s*(?:#|$)/.test(line));
  const isHorizontalRule = !KEY.test(firstEntry ?? "");
  if (isHorizontalRule) return { values: {}, lineCount: 0 };

  if (closing < 0) {
    const message = "the front matter is never closed. Add a line of ---, not indented, after its last setting";
    return { values: {}, lineCount: 0, refusal: { line: opening + 1, message } };
  }
  // The padding keeps YAML's line numbers the same as the file's.
  const source = "\n".repeat(opening + 1) + inside.join("\n").replaceAll("\u00a0", " ") + "\n";
  return { ...readYaml(source, opening + 1), lineCount: closing + 1 };
}

/** A setting in the prose would be ignored, and the run would go without its check or cap. */
export function misplacedSetting(text: string, line: number, values: Record<string, unknown>): Problem | undefined {
  const key = /^\s*(test_command|max_iterations)\s*[:=]/.exec(text)?.[1];
  if (!key || key in values) return undefined;
  return { line, message: `${key} is outside the front matter. Put it between two lines of --- at the very top` };
}

function readYaml(source: string, openingLine: number): Omit<FrontMatter, "lineCount"> {
  const refuse = (line: number, why: string): Omit<FrontMatter, "lineCount"> => ({
    values: {},
    refusal: { line, message: `the front matter cannot be read: ${why}` },
  });
  try {
    const document = parseDocument(source, { prettyErrors: false, logLevel: "error" });
    const [error] = document.errors;
    if (error) return refuse(lineAt(source, error.pos[0]), `${error.message}. Quote values that hold : or quotes`);
    if (!isMap(document.contents)) return refuse(openingLine + 1, "write each setting as `key: value`, with the space");

    const flaw = findCheckFlaw(document);
    if (flaw) return refuse(lineAt(source, flaw.offset), flaw.why);
    const swallowed = /^[ \t]+test_command\s*:/m.exec(source);
    if (swallowed && !document.has("test_command")) {
      return refuse(lineAt(source, swallowed.index), "test_command is indented, so it is part of the setting above it");
    }
    return { values: valuesOf(document) };
  } catch (error) {
    return refuse(openingLine, messageOf(error));
  }
}

/** Finds valid YAML that would lose the check or change its meaning. */
function findCheckFlaw(document: Document): { offset: number; why: string } | undefined {
  for (const { key, value } of isMap(document.contents) ? document.contents.items : []) {
    if (!isScalar(key) || !CHECK_KEY.test(String(key.value))) continue;
    const offset = key.range?.[0] ?? 0;
    if (key.value !== "test_command") return { offset, why: `"${key.value}" is not a setting. Write test_command` };
    if (!isNode(value)) continue;
    // To YAML, `[ -f x ]` is a list and the `!` of `! grep x` is a tag.
    if (!isScalar(value) || value.tag || /^[“‘]/.test(String(value.value))) {
      return { offset, why: `test_command is not plain text. ${QUOTE_IT}` };
    }
  }
  return undefined;
}

function valuesOf(document: Document): Record<string, unknown> {
  const values: Record<string, unknown> = document.toJS();
  const check = document.get("test_command", true);
  // `true` and `false` are commands too.
  if (isScalar(check) && check.value !== null) values.test_command = check.source;
  return Object.fromEntries(Object.entries(values).filter(([, value]) => value !== null));
}
