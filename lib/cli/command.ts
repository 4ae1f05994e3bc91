import type { Stop } from "../core/loop/stop.ts";
import type { SharedLimits } from "../engine/run/run.ts";
import type { Flags } from "../store/setting_sources.ts";
import type { SettingName, Settings } from "../store/settings_table.ts";

/** One use of a command, as parsed. */
export interface Call {
  /** Every command, bare ralph first. Completions are made from them. */
  verbs: Verb[];
  args: (string | undefined)[];
  /** The command's own options, by their names in camel case. */
  options: Record<string, unknown>;
  /** The settings that were given as flags. */
  flags: Flags;
  /** The whole command line after the program's name, with an alias such as ralph-monitor spelt out. */
  argv: string[];
  /** Aborts, with a Stop as its reason, on SIGINT, SIGTERM and SIGHUP. */
  signal: AbortSignal;
  /** Set where the command makes several runs, as a queue does. */
  shared?: SharedLimits;
}

/** Returns the exit code. */
export type Handler = (call: Call) => number | Promise<number>;

/** The exit code of a command that finds nothing to work with. */
export const NOT_SET_UP = 2;

export const SCRIPT_FILE = /\.(m?ts|m?js)$/;

export const exitCodeOf = (end: Stop | undefined): number => end?.exitCode ?? 0;

export interface Verb {
  /** The name and its arguments, as in "loop [dir]". */
  usage: string;
  summary: string;
  /** Flags and help for each option of its own. These win over a setting's short flag. */
  options?: [flags: string, help: string][];
  settings?: SettingName[];
  /** For the help, where they are not the table's. */
  defaults?: Partial<Settings>;
  subcommands?: Verb[];
  hidden?: boolean;
  /** Handlers are loaded only when called, so that no command waits for the libraries of the others. */
  load?(): Promise<Handler>;
}

export const nameOf = ({ usage }: Verb): string => usage.split(" ")[0];
