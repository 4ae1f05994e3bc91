// What git is set up to do in a repository, and what an agent has changed of that.
import { listSome } from "../text/format.ts";

/** One line of git's config. Git gives the section and the name of a key in lower case. */
export interface ConfigEntry {
  scope: string;
  key: string;
  value: string;
}

export interface GitSetup {
  config: ConfigEntry[];
  /** A fingerprint of each hook, by its path. */
  hooks: Map<string, string>;
}

/** Names only, since a value may be a secret. */
export interface GitSetupChange {
  hooks: string[];
  config: string[];
}

/** Reads what `git config --list --show-scope -z` prints. */
export const parseConfig = (listing: string): ConfigEntry[] =>
  [...listing.matchAll(/([^\0]*)\0([^\0\n]*)\n?([^\0]*)\0/g)].map(([, scope, key, value]) => ({ scope, key, value }));

/** Making or tracking a branch writes `branch.*`, so that is left out. */
function repositoryValues(config: ConfigEntry[]): Map<string, string> {
  const own = config.filter(({ scope, key }) => ["local", "worktree"].includes(scope) && !key.startsWith("branch."));
  const byKey = Map.groupBy(own, ({ key }) => key);
  return new Map([...byKey].map(([key, entries]) => [key, entries.map(({ value }) => value).join("\0")]));
}

const differing = (before: Map<string, string>, after: Map<string, string>): string[] =>
  [...new Set([...before.keys(), ...after.keys()])].filter((name) => before.get(name) !== after.get(name)).sort();

/** The middle of a key may be an address with a token in it. */
const withoutAddress = (key: string): string => key.replace(/\..*[:@].*\./, ".*.");

export function setupChange(before: GitSetup, after: GitSetup): GitSetupChange | undefined {
  const hooks = differing(before.hooks, after.hooks);
  const keys = differing(repositoryValues(before.config), repositoryValues(after.config));
  return hooks.length + keys.length > 0 ? { hooks, config: [...new Set(keys.map(withoutAddress))] } : undefined;
}

export function allSetupChanges(changes: GitSetupChange[]): GitSetupChange | undefined {
  if (changes.length === 0) return undefined;
  const names = (part: keyof GitSetupChange): string[] => [...new Set(changes.flatMap((change) => change[part]))];
  return { hooks: names("hooks"), config: names("config") };
}

export function describeSetupChange({ hooks, config }: GitSetupChange): string {
  const parts = Object.entries({ hooks, config }).filter(([, names]) => names.length > 0);
  return `git's ${parts.map(([what, names]) => `${what} (${listSome(names, 10)})`).join(" and ")}`;
}
