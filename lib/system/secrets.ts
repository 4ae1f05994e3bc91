import process from "node:process";
import { Secrets } from "../core/text/secrets.ts";

const secrets = new Secrets(process.env);

export const mask = (text: string): string => secrets.mask(text);

export const maskLines = (lines: readonly string[]): string[] => secrets.maskLines(lines);

export const keysIn = (path: string, text: string): string[] => secrets.keysIn(path, text);

/** From now on, the secrets that a command or a file of the user's sets are masked wherever they turn up. */
export const maskValuesIn = (text = ""): void => secrets.addFrom(text);

/** A copy of plain data, with every text in it masked. */
export function maskAll<Value>(value: Value): Value {
  if (typeof value === "string") return mask(value) as Value;
  if (Array.isArray(value)) return value.map(maskAll) as Value;
  if (typeof value !== "object" || value === null) return value;
  return Object.fromEntries(Object.entries(value).map(([key, part]) => [key, maskAll(part)])) as Value;
}
