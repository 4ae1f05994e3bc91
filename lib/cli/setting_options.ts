import { Option } from "commander";
import type { Flags } from "../store/setting_sources.ts";
import { flagOf, SETTING_NAMES, type SettingName, settingOf } from "../store/settings_table.ts";

/** Flags of the tools that ralph replaces. */
const OTHER_FLAGS: Partial<Record<SettingName, string>> = { maxIterations: "--iterations" };

/** Switches whose default depends on the kind of work, so that both forms are worth showing. */
const BOTH_FORMS: SettingName[] = ["continue", "allowPush"];

export const negationOf = (name: SettingName): string => flagOf(name).replace("--", "--no-");

/** The words that would give these flags on a command line. */
export function asArguments(flags: Flags): string[] {
  return SETTING_NAMES.filter((name) => flags[name] !== undefined).flatMap((name) => {
    const value = flags[name];
    if (Array.isArray(value)) return value.map((item) => `${flagOf(name)}=${item}`);
    if (value === false || value === null) return negationOf(name);
    return value === true ? flagOf(name) : `${flagOf(name)}=${value}`;
  });
}

export function defaultText(name: SettingName, byDefault = settingOf(name).default): string | undefined {
  const { type } = settingOf(name);
  return byDefault === undefined || byDefault === null ? undefined : type.show?.(byDefault) ?? String(byDefault);
}

/** The command-line options for one setting. `taken` are short flags that mean something else in this command. */
export function optionsOf(name: SettingName, taken: string[], byDefault = settingOf(name).default): Option[] {
  const { type, help, short } = settingOf(name);
  const flag = flagOf(name);
  const negated = negationOf(name);
  const flags = short && !taken.includes(`-${short}`) ? `-${short}, ${flag}` : flag;
  if (!type.placeholder) {
    return [
      new Option(flags, help).hideHelp(byDefault === true),
      new Option(negated, `do not ${help}`).hideHelp(byDefault === false && !BOTH_FORMS.includes(name)),
    ];
  }
  const value = type.isOptional ? `[${type.placeholder}]` : `<${type.placeholder}>`;
  const shown = defaultText(name, byDefault);
  const options = [new Option(`${flags} ${value}`, shown ? `${help} (default: ${shown})` : help)];
  // Commander would take --no-progress-threshold for the negation of a switch.
  options[0].negate = false;
  if (OTHER_FLAGS[name]) options.push(new Option(`${OTHER_FLAGS[name]} ${value}`).hideHelp());
  if (name === "check") options.push(new Option(negated, "run no check, so done is not verified"));
  if (type.isOptional) options.push(new Option(negated).hideHelp());
  return options;
}
