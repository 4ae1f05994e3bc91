import { formatDuration, HOUR, MINUTE, parseDuration, SECOND } from "../core/text/duration.ts";

/** How to read one kind of value, from a flag, a variable or a file. */
export interface SettingType<Value> {
  /** Completes "must be …". */
  expected: string;
  /** The value's name in the help. A switch has none. */
  placeholder?: string;
  /** The flag may come without its value. */
  isOptional?: boolean;
  /** The flag may be given several times. */
  repeats?: boolean;
  choices?: readonly string[];
  parse(raw: unknown): Value | undefined;
  show?(value: Value): string;
}

const scalar = (raw: unknown): string => typeof raw === "object" ? "" : String(raw).trim();

export const text = (placeholder: string): SettingType<string> => ({
  expected: "text",
  placeholder,
  parse: (raw) => typeof raw === "string" && raw.trim() !== "" ? raw : undefined,
});

/** YAML reads `test_command: true` as a boolean, so `true` and `false` are taken as the commands. */
export const command: SettingType<string> = {
  expected: "a shell command",
  placeholder: "command",
  parse: (raw) => typeof raw === "number" ? undefined : scalar(raw) || undefined,
};

export const toggle: SettingType<boolean> = {
  expected: "true or false",
  parse(raw) {
    if (/^(true|yes|on|1)$/i.test(scalar(raw))) return true;
    return /^(false|no|off|0)$/i.test(scalar(raw)) ? false : undefined;
  },
  show: (value) => value ? "on" : "off",
};

export const toggleOr = (placeholder: string): SettingType<boolean | string> => ({
  expected: `true, false or ${placeholder}`,
  placeholder,
  isOptional: true,
  parse: (raw) => toggle.parse(raw) ?? text(placeholder).parse(raw),
});

export const whole = (least: number, most = Infinity): SettingType<number> => ({
  expected: most === Infinity ? `a whole number, ${least} or more` : `a whole number from ${least} to ${most}`,
  placeholder: "n",
  parse(raw) {
    const value = /^\d{1,15}$/.test(scalar(raw)) ? Number(raw) : NaN;
    return value >= least && value <= most ? value : undefined;
  },
});

export const dollars: SettingType<number> = {
  expected: "an amount in US dollars, such as 5 or 0.50",
  placeholder: "usd",
  parse: (raw) => Number(/^\$?(\d*\.?\d+)$/.exec(scalar(raw))?.[1]) || undefined,
};

export const percentage: SettingType<number> = {
  expected: "a whole percentage from 1 to 100, such as 80",
  placeholder: "percent",
  parse: (raw) => whole(1, 100).parse(scalar(raw).replace(/\s*%$/, "")),
};

const BARE_UNITS = { seconds: SECOND, minutes: MINUTE, hours: HOUR };

export function duration(
  bare: keyof typeof BARE_UNITS,
  { zero = false, mostBare = Infinity } = {},
): SettingType<number> {
  const range = mostBare === Infinity ? "" : ` (1 to ${mostBare})`;
  return {
    expected: `${bare}${range}, or a time such as 30s, 5m or 1h`,
    placeholder: "time",
    parse(raw) {
      const number = Number(scalar(raw));
      if (mostBare !== Infinity && (number < 1 || number > mostBare)) return undefined;
      const ms = parseDuration(scalar(raw), BARE_UNITS[bare]);
      return ms === 0 && !zero ? undefined : ms;
    },
    show: formatDuration,
  };
}

export const oneOf = <const Choice extends string>(...choices: Choice[]): SettingType<Choice> => ({
  expected: `one of ${choices.join(", ")}`,
  placeholder: choices.length > 3 ? "name" : choices.join("|"),
  choices,
  parse: (raw) => choices.find((choice) => choice === scalar(raw).toLowerCase()),
});

/** One value for each time that the flag is given. In a file it may be a list. */
export const repeated = (placeholder: string): SettingType<string[]> => ({
  expected: "text, or a list of texts",
  placeholder,
  repeats: true,
  parse(raw) {
    const items = [raw].flat().map((item) => typeof item === "number" ? `${item}` : item);
    return items.every((item) => typeof item === "string" && item !== "") ? items as string[] : undefined;
  },
});

/** Commas inside brackets, as in `Bash(echo a,b)`, do not divide. */
const splitList = (list: string): string[] =>
  (list.match(/(?:\([^)]*\)|[^,])+/g) ?? []).map((item) => item.trim()).filter(Boolean);

export const list = (placeholder: string): SettingType<string[]> => ({
  expected: "a list, divided by commas",
  placeholder,
  parse(raw) {
    const items: unknown[] = Array.isArray(raw) ? raw : typeof raw === "string" ? splitList(raw) : [];
    return items.length > 0 && items.every((item) => typeof item === "string") ? items : undefined;
  },
});
