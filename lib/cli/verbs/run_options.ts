import { SETTING_NAMES, type SettingName, settingOf, type Topic } from "../../store/settings_table.ts";
import type { Verb } from "../command.ts";

export const settingsOn = (...topics: Topic[]): SettingName[] =>
  SETTING_NAMES.filter((name) => topics.includes(settingOf(name).topic));

/** The settings of every loop, whatever its kind of work. */
export const LOOP_SETTINGS = settingsOn("Agent", "Done", "Limits", "Git", "Output", "Tuning");

export const AS_JSON: [string, string] = ["--json", "print JSON"];

export const MONITOR: [string, string] = ["--monitor", "open the dashboard beside the loop"];

export const DRY_RUN: [string, string] = ["--dry-run", "only print the settings and the prompt"];

export const RUN_OPTIONS: NonNullable<Verb["options"]> = [
  MONITOR,
  DRY_RUN,
  ["-y, --yes", "ask nothing"],
];
