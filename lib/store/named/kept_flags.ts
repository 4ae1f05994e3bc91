import type { Flags } from "../setting_sources.ts";
import { SETTING_NAMES, type SettingName, settingOf, type Settings, type Topic } from "../settings_table.ts";
import type { NamedLoop } from "./loops.ts";

/** What done means and how far a run may go belong to the loop. Who does the work is each run's own choice. */
const KEPT_TOPICS: Topic[] = ["Done", "Limits", "Git", "Named loops"];

const KEPT = SETTING_NAMES.filter((name) => KEPT_TOPICS.includes(settingOf(name).topic));

/** The settings that have a key of their own in a state file. */
const RECORDED: SettingName[] = ["maxIterations", "itemsPerIteration", "reflectEvery", "useSubagents", "subagentAgent"];

/** Null is left out, so that `--no-check` never outlasts its run. */
const pick = (source: Flags, names: SettingName[]): Flags =>
  Object.fromEntries(
    Object.entries(source).filter(([name, value]) => names.includes(name as SettingName) && value !== null),
  );

/** The flags that a loop's earlier runs were given. In a file left by pi, every setting counts as one. */
export const keptFlags = (loop: NamedLoop): Flags => loop.flags ? pick(loop.flags, KEPT) : pick(loop, RECORDED);

/** The loop, with those of a new run's `flags` that it is to keep. */
export function keeping(loop: NamedLoop, flags: Flags): NamedLoop {
  return { ...loop, flags: pick({ ...keptFlags(loop), ...flags }, KEPT) };
}

export const recordOf = (settings: Settings): Flags => pick(settings, RECORDED);
