// deno-lint-ignore-file no-control-regex -- removing control characters is this file's job
const ESCAPES = /\x1b\[[0-?]*[ -/]*[@-~]|\x1b[\]PX^_][^\x07\x1b\n]*(?:\x07|\x1b\\)?|\x1b[ -/]*[0-~]/g;
const CONTROLS = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;
const NEEDS_CLEANING = /[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/;

/** Removes what a terminal would act on. Line breaks and tabs stay. */
export const plainText = (text: string): string => text.replace(ESCAPES, "").replace(CONTROLS, "");

/** For a diff, in which a control character may be the very change: each is shown, as ^M or as <U+202E>. */
export const showControls = (text: string): string =>
  text.replace(CONTROLS, (found) => {
    const code = found.charCodeAt(0);
    return code < 0x20
      ? `^${String.fromCharCode(0x40 + code)}`
      : `<U+${code.toString(16).toUpperCase().padStart(4, "0")}>`;
  });

/** Text from an agent or a file, made safe for one line of a terminal, a log or a table. */
export function oneLine(text: string, most = 200): string {
  const start = text.length > most ? `${text.slice(0, most - 1).toWellFormed()}…` : text;
  return NEEDS_CLEANING.test(start) ? plainText(start).replace(/\s*[\n\t]\s*/g, " ").trim() : start;
}

/** Like `oneLine`, but it cuts between words where it can. */
export function shorten(text: string, most: number): string {
  const line = oneLine(text, most + 1);
  if (line.length <= most && text.length <= most + 1) return line;
  const space = line.lastIndexOf(" ", most - 1);
  return space > most / 2 ? `${line.slice(0, space).replace(/[\s,;:]+$/, "")}…` : oneLine(line, most);
}

export const lastLines = (text: string, count: number): string => text.trimEnd().split("\n").slice(-count).join("\n");

export const indent = (text: string, prefix = "  "): string => text.replace(/^/gm, prefix);

/** One word for a POSIX shell, whatever it holds. */
export const shellQuote = (word: string): string =>
  /^[\w@%+:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
