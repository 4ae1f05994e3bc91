export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

export const UNITS: Record<string, number> = { ms: 1, s: SECOND, m: MINUTE, h: HOUR, d: DAY };
const PART = /(\d+(?:\.\d+)?)(ms|s|m|h|d)/g;

/** Reads "30s", "5m" or "1h30m" as milliseconds. A bare number counts in `bareUnit`. */
export function parseDuration(value: string | number, bareUnit: number): number | undefined {
  const text = String(value).toLowerCase().replaceAll(" ", "");
  if (/^\d+(\.\d+)?$/.test(text)) return Number(text) * bareUnit;
  if (text === "" || text.replace(PART, "") !== "") return undefined;
  return [...text.matchAll(PART)].reduce((sum, [, amount, unit]) => sum + Number(amount) * UNITS[unit], 0);
}

/** The two largest units, as in "1h 5m" or "42s". */
export function formatDuration(ms: number): string {
  if (ms > 0 && ms < SECOND) return `${Math.max(0.1, Math.round(ms / 100) / 10)}s`;
  const seconds = Math.max(0, Math.round(ms / SECOND));
  const minutes = Math.floor(seconds / 60);
  if (minutes === 0) return `${seconds}s`;
  if (minutes < 60) return seconds % 60 ? `${minutes}m ${seconds % 60}s` : `${minutes}m`;
  const hours = Math.floor(minutes / 60);
  return minutes % 60 ? `${hours}h ${minutes % 60}m` : `${hours}h`;
}
