import { didYouMean } from "../core/text/suggest.ts";
import { UsageError } from "../core/user_error.ts";
import { type AgentsSettings, readAgentsSettings, trustedSource } from "./agents_settings.ts";
import type { Project } from "./project.ts";
import {
  type Flags,
  fromEnvironment,
  fromFlags,
  settingFilesOf,
  type Source,
  type WorkFiles,
} from "./setting_sources.ts";
import { SETTING_NAMES, type SettingName, settingOf, type Settings } from "./settings_table.ts";

export interface ConfigInput {
  project: Project;
  flags: Flags;
  /** Those of the kind of work, which replace the table's. */
  defaults?: Partial<Settings>;
  work?: WorkFiles;
}

export interface Config {
  input: ConfigInput;
  settings: Settings;
  /** For each setting that the user gave: where, and that place's rank, 0 being the flags. */
  given: Map<SettingName, { where: string; rank: number }>;
  errors: string[];
  warnings: string[];
}

/** Flags and environment come first, and no agent can write to them. */
const FIRST_FILE_RANK = 2;

const DEFAULTS = Object.fromEntries(SETTING_NAMES.map((name) => [name, settingOf(name).default]));

const fileSources = ({ project: { dir }, work }: ConfigInput, agents: AgentsSettings): Source[] =>
  settingFilesOf(dir, work).map((file) => trustedSource(dir, file, agents));

function combine(input: ConfigInput, sources: Source[]): Config {
  const values: Record<string, unknown> = {};
  const given: Config["given"] = new Map();
  const errors = sources.flatMap((source) => source.errors);
  for (const [rank, source] of sources.entries()) {
    for (const { name, raw, where } of source.values) {
      const { type } = settingOf(name);
      const value = raw === null ? undefined : type.parse(raw);
      if (value === undefined && raw !== null) {
        const hint = didYouMean(String(raw), type.choices ?? []);
        errors.push(`${where} must be ${type.expected}, not ${JSON.stringify(raw)}.${hint}`);
      } else if (!given.has(name)) {
        values[name] = value;
        given.set(name, { where, rank });
      } else if (
        name === "allowedTools" && (values[name] as string[] | undefined)?.every((tool) => tool.startsWith("+"))
      ) {
        // To add a tool takes none away, also where a file names others.
        values[name] = [value, values[name]].flat();
      }
    }
  }
  const settings = { ...DEFAULTS, ...input.defaults, ...values } as Settings;
  return { input, settings, given, errors, warnings: sources.flatMap((source) => source.warnings) };
}

/** Applies the rules that tie one setting to another. */
function reconcile(config: Config): Config {
  const { settings, given, errors } = config;
  const rank = (name: SettingName): number => given.get(name)?.rank ?? Infinity;
  if (settings.agent && settings.agentCommand) {
    const places = `${given.get("agent")?.where} or ${given.get("agentCommand")?.where}`;
    if (rank("agent") === rank("agentCommand")) errors.push(`Give ${places}, not both.`);
    settings[rank("agent") < rank("agentCommand") ? "agentCommand" : "agent"] = undefined;
  }
  if (rank("maxParallel") < rank("parallel")) settings.parallel = true;
  if (settings.worktree && settings.parallel) {
    const rival = rank("maxParallel") < rank("parallel") ? "maxParallel" : "parallel";
    const places = `${given.get("worktree")?.where} or ${given.get(rival)?.where}`;
    if (rank("worktree") === rank(rival)) errors.push(`Give ${places}, not both: the first does one box at a time.`);
    settings[rank("worktree") < rank(rival) ? "parallel" : "worktree"] = false;
  }
  if (settings.warnThreshold > settings.rotateThreshold) {
    const warn = given.get("warnThreshold");
    if (warn) errors.push(`${warn.where} must not be above the rotate threshold, ${settings.rotateThreshold}.`);
    settings.warnThreshold = Math.round(settings.rotateThreshold * 7 / 8);
  }
  if (settings.push === false) settings.pushEvery = 0;
  else if (rank("push") < rank("pushEvery")) settings.pushEvery = 1;
  if (settings.pr && settings.push === false) {
    errors.push("--pr has to push the branch, so it cannot go with --no-push.");
  }
  return config;
}

/** Settings with their faults listed, for callers that go on regardless. A bad value counts as not given. */
export function readConfig(input: ConfigInput): Config {
  const files = fileSources(input, readAgentsSettings(input.project));
  return reconcile(combine(input, [fromFlags(input.flags), fromEnvironment(), ...files]));
}

export function loadConfig(input: ConfigInput): Config {
  const config = readConfig(input);
  if (config.errors.length > 0) throw new UsageError(config.errors[0]);
  return config;
}

/** What the project's files alone say now, without the changes of agents. */
export const readFileConfig = (input: ConfigInput, agents: AgentsSettings): Config =>
  combine(input, fileSources(input, agents));

/** Whether the boxes are done as jobs, in worktrees of ralph's. */
export const usesJobs = ({ parallel, worktree }: Settings): boolean => parallel || worktree;

/** Whether a setting came from a flag or the environment. */
export const isFromUser = ({ given }: Config, name: SettingName): boolean =>
  (given.get(name)?.rank ?? Infinity) < FIRST_FILE_RANK;
