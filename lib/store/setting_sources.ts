import { dirname, join, relative, resolve } from "node:path";
import process from "node:process";
import { parseTaskFile } from "../core/tasks/task_file.ts";
import { parseLooseJson } from "../core/text/json_text.ts";
import { didYouMean } from "../core/text/suggest.ts";
import { decodeText } from "../core/text/text_file.ts";
import { readBytes, statOf } from "../system/files.ts";
import { CONFIG, RALPHRC } from "./paths.ts";
import { flagOf, keyOf, SETTING_NAMES, type SettingName, settingOf, variableOf } from "./settings_table.ts";
import { readTaskFile } from "./task_file.ts";

/** Values from the command line, not yet checked. Null turns a setting off, as `--no-check` does. */
export type Flags = Partial<Record<SettingName, unknown>>;

/** One place that settings come from. */
export interface Source {
  /** `where` is how the user wrote the name. */
  values: { name: SettingName; raw: unknown; where: string }[];
  errors: string[];
  warnings: string[];
}

const emptySource = (): Source => ({ values: [], errors: [], warnings: [] });

const aliasesOf = (name: SettingName): string[] => settingOf(name).aliases ?? [];

const isUpperCase = (alias: string): boolean => alias === alias.toUpperCase();

const namesTo = (spellings: (name: SettingName) => string[]): Map<string, SettingName> =>
  new Map(SETTING_NAMES.flatMap((name) => spellings(name).map((spelling) => [spelling, name] as const)));

const KEYS = namesTo((name) => [keyOf(name), ...aliasesOf(name)]);

/** Aliases come last, so that the RALPH_ name wins over them. */
const VARIABLES = namesTo((name) => [variableOf(name), ...aliasesOf(name).filter(isUpperCase)]);

const RC_KEYS = namesTo((name) => [settingOf(name).rc ?? [], aliasesOf(name).filter(isUpperCase)].flat());

export function fromFlags(flags: Flags): Source {
  const given = SETTING_NAMES.filter((name) => flags[name] !== undefined);
  return { ...emptySource(), values: given.map((name) => ({ name, raw: flags[name], where: flagOf(name) })) };
}

export function fromEnvironment(): Source {
  const source = emptySource();
  for (const [where, name] of VARIABLES) {
    if (process.env[where]) source.values.push({ name, raw: process.env[where], where });
  }
  const keys = SETTING_NAMES.map((name) => keyOf(name).toUpperCase());
  for (const variable of Object.keys(process.env).filter((key) => key.startsWith("RALPH_") && !VARIABLES.has(key))) {
    const hint = didYouMean(variable.slice("RALPH_".length), keys).replace('"', '"RALPH_');
    if (hint) source.warnings.push(`${variable} is not a setting.${hint}`);
  }
  return source;
}

function fromKeys(entries: object, file: string, isError: (key: string) => boolean): Source {
  const source = emptySource();
  for (const [key, raw] of Object.entries(entries)) {
    const name = KEYS.get(key);
    const unknown = (): string => `${file} has the unknown key "${key}".${didYouMean(key, [...KEYS.keys()])}`;
    if (!name) (isError(key) ? source.errors : source.warnings).push(unknown());
    else if (raw !== null && raw !== "") source.values.push({ name, raw, where: `"${key}" in ${file}` });
  }
  return source;
}

/** Front matter may hold the user's own keys. A misspelt check or budget is an error, or it would go missing. */
function fromFrontMatter({ task: _title, closes: _issue, ...entries }: Record<string, unknown>): Source {
  return fromKeys(
    entries,
    "the front matter",
    (key) => didYouMean(key, ["test_command", "test_cmd", "max_cost", "max_time"]) !== "",
  );
}

function fromConfig(name: string, text: string): Source {
  if (text.trim() === "") return emptySource();
  const parsed = parseLooseJson(text);
  const refuse = (error: string): Source => ({ ...emptySource(), errors: [error] });
  if ("problem" in parsed) return refuse(`${name}, line ${parsed.problem.line}: ${parsed.problem.message}`);
  if (typeof parsed.value !== "object" || parsed.value === null || Array.isArray(parsed.value)) {
    return refuse(`${name} must hold one object, such as {"max_iterations": 30}.`);
  }
  const { format_version: _version, $schema: _schema, ...entries } = parsed.value as Record<string, unknown>;
  return fromKeys(entries, name, () => true);
}

/** The config of the repository's root, but for the files that it names there. */
function fromRootConfig(dir: string, name: string, text: string): Source {
  const root = resolve(dir, name, "../..");
  const source = fromConfig(name, text);
  const values = source.values.filter(({ name }) => settingOf(name).topic !== "Work").map((value) =>
    value.name === "writable"
      ? { ...value, raw: [value.raw].flat().map((path) => /^[^~]/.test(`${path}`) ? resolve(root, `${path}`) : path) }
      : value
  );
  return { ...source, values };
}

const RC_LINE = /^\s*(?:export\s+)?(\w+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^#]*?))\s*(?:#.*)?$/;

/** Other tools run this file as a shell script. Here it is only data, and `${NAME:-value}` is its value. */
function fromRalphrc(text: string): Source {
  const source = emptySource();
  const unused: string[] = [];
  for (const [index, line] of text.split("\n").entries()) {
    if (/^\s*(#|$)/.test(line)) continue;
    const [, key, ...forms] = RC_LINE.exec(line) ?? [];
    const name = RC_KEYS.get(key) ?? (key === "default_model" ? KEYS.get(key) : undefined);
    const raw = forms.join("").replace(/^\$\{\w+:?[-=](.*)\}$/, "$1");
    if (!name) unused.push(key ?? `line ${index + 1}`);
    else if (raw !== "") source.values.push({ name, raw, where: `${key} in ${RALPHRC}` });
  }
  if (unused.length > 0) source.warnings.push(`Not used from ${RALPHRC}: ${unused.join(", ")}.`);
  return source;
}

/** The project's configs, by their paths from it. In a subfolder, that of the repository's root comes last. */
export function configFilesOf(dir: string): string[] {
  let root = dir;
  while (!statOf(join(root, ".git")) && root !== dirname(root)) root = dirname(root);
  const isSubfolder = root !== dir && statOf(join(root, ".git"));
  return [CONFIG, RALPHRC, ...isSubfolder ? [join(relative(dir, root), CONFIG)] : []];
}

/** The files of one piece of work, which may have settings at their top. */
export interface WorkFiles {
  taskFile?: string;
  promptFile?: string;
}

/** All files that settings come from, by their paths from the project. An earlier one wins. */
export function settingFilesOf(dir: string, { taskFile, promptFile }: WorkFiles = {}): string[] {
  const work = [taskFile, promptFile].flatMap((path) => path ? relative(dir, path) : []);
  return [...new Set(work), ...configFilesOf(dir)];
}

/** Reads one of `settingFilesOf`: as it is now, or as the given `bytes` have it. */
export function fromFile(dir: string, file: string, bytes?: Uint8Array): Source {
  const path = resolve(dir, file);
  const text = (): string => decodeText(bytes ?? readBytes(path) ?? new Uint8Array());
  if (file === CONFIG) return fromConfig(file, text());
  if (file === RALPHRC) return fromRalphrc(text());
  if (file.endsWith(`/${CONFIG}`)) return fromRootConfig(dir, file, text());
  return fromFrontMatter((bytes ? parseTaskFile(path, bytes) : readTaskFile(path)).frontMatter);
}
