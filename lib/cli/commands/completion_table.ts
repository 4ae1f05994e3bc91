import { Option } from "commander";
import { settingOf } from "../../store/settings_table.ts";
import { nameOf, type Verb } from "../command.ts";
import { optionsOf } from "../setting_options.ts";

export const SHELLS = ["bash", "zsh", "fish"] as const;

export interface Word {
  word: string;
  help: string;
}

export interface Flag extends Word {
  short?: string;
  /** What may follow it: one of some words, a file's name, or anything. A switch has none. */
  value?: readonly string[] | "file" | "any";
}

/** What can be typed after one command. */
export interface Completion {
  /** Such as "ralph task list". */
  path: string;
  /** Subcommands, or the choices for an argument. */
  words: Word[];
  flags: Flag[];
  takesPaths: boolean;
}

function flagOf({ long, short, description, required, flags }: Option, choices?: readonly string[]): Flag {
  const value = choices ?? (flags.endsWith("<file>") ? "file" : "any");
  return { word: long!, short, help: description, value: required ? value : undefined };
}

function flagsOf({ options = [], settings = [] }: Verb): Flag[] {
  const own = [...options, ["-h, --help", "show the help"]].map(([flags, help]) => new Option(flags, help));
  const taken = own.flatMap(({ short }) => short ?? []);
  const fromSettings = settings.flatMap((name) =>
    optionsOf(name, taken).filter(({ hidden }) => !hidden).map((option) => flagOf(option, settingOf(name).type.choices))
  );
  return [...own.map((option) => flagOf(option)), ...fromSettings];
}

function completionsOf(verb: Verb, path: string): Completion[] {
  const children = (verb.subcommands ?? []).filter(({ hidden }) => !hidden);
  const words = verb.usage.endsWith("<shell>")
    ? SHELLS.map((word) => ({ word, help: "" }))
    : children.map((child) => ({ word: nameOf(child), help: child.summary }));
  return [
    { path, words, flags: flagsOf(verb), takesPaths: /dir|file|path/.test(verb.usage.slice(nameOf(verb).length)) },
    ...children.flatMap((child) => completionsOf(child, `${path} ${nameOf(child)}`)),
  ];
}

/** Every command, from the same tables that make the help. */
export function completionTable([bare, ...subcommands]: Verb[]): Completion[] {
  const options: Verb["options"] = [...bare.options ?? [], ["-V, --version", "print the version"]];
  return completionsOf({ ...bare, options, subcommands }, "ralph");
}
