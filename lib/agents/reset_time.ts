import { DAY, HOUR, MINUTE, UNITS } from "../core/text/duration.ts";

const MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];

/** Messages leave out the seconds, so a time that has only just passed does not mean tomorrow. */
const JUST_PASSED = 5 * MINUTE;

const UNIX_SECONDS = /(?:\||"resets_at": ?)(\d{10})\b/;
const CUE = /\b(?:resets?|try again|retry|ends)\b/gi;
const DELAY = /^\w+(?: again)? (?:in|after) (?:about |~)?((?:[\d.]+ ?[a-z]+[, ]*(?:and )?)+)/i;
const DELAY_PART = /(\d+(?:\.\d+)?) ?(ms|d(?:ays?)?|h(?:ours?|rs?)?|m(?:in(?:ute)?s?)?|s(?:ec(?:ond)?s?)?)(?![a-z])/gi;
const ISO_TIME = /\d{4}-\d\d-\d\dT\d\d:\d\d(?::[\d.]+)?(?:Z|[+-]\d\d:\d\d)/;
const NAMED_DATE = new RegExp(`\\b(${MONTHS.join("|")})[a-z]* (\\d\\d?)(?:st|nd|rd|th)?\\b(?:,? (\\d{4}))?`, "i");
const US_DATE = /\b(\d\d?)\/(\d\d?)\/(\d{4})\b/;
const CLOCK = /\b(\d\d?)(?::([0-5]\d))?\s?([ap]m)\b|\b(\d\d?):([0-5]\d)\b/i;
const ZONE = /\(([A-Za-z_]+(?:\/[\w+-]+)+|UTC|GMT)\)|\b(UTC|GMT)\b/;

interface CalendarDay {
  year?: number;
  /** From 0. */
  month: number;
  day: number;
}

/**
 * When the limit that `message` speaks of lifts, in Unix milliseconds.
 * A time without a zone is read in `localZone`, by default the system's.
 */
export function parseResetTime(message: string, now: number, localZone?: string): number | undefined {
  const unix = UNIX_SECONDS.exec(message);
  if (unix) return Number(unix[1]) * 1000;
  for (const cue of message.matchAll(CUE)) {
    const phrase = message.slice(cue.index, cue.index + 100);
    const time = afterDelay(phrase, now) ?? atIsoTime(phrase) ?? atWallTime(phrase, now, localZone);
    if (time !== undefined) return time;
  }
  return undefined;
}

function afterDelay(phrase: string, now: number): number | undefined {
  const parts = [...(DELAY.exec(phrase)?.[1] ?? "").toLowerCase().matchAll(DELAY_PART)];
  if (parts.length === 0) return undefined;
  const delay = parts.reduce((sum, [, count, unit]) => sum + Number(count) * UNITS[unit === "ms" ? unit : unit[0]], 0);
  return now + Math.round(delay);
}

function atIsoTime(phrase: string): number | undefined {
  return Date.parse(ISO_TIME.exec(phrase)?.[0] ?? "") || undefined;
}

function atWallTime(phrase: string, now: number, localZone?: string): number | undefined {
  const date = calendarDay(phrase);
  const time = timeOfDay(phrase);
  if (!date && time === undefined) return undefined;
  const named = ZONE.exec(phrase);
  const zone = zoneFormat(named?.[1] ?? named?.[2] ?? localZone);
  if (!zone) return undefined;

  const today = new Date(wallClock(now, zone));
  const year = today.getUTCFullYear();
  const at = (midnight: number): number => instantOf(midnight + (time ?? 0), zone);
  if (!date) {
    const days = [-1, 0, 1].map((ahead) => at(Date.UTC(year, today.getUTCMonth(), today.getUTCDate() + ahead)));
    return days.find((instant) => instant > now - JUST_PASSED);
  }
  if (date.year) return at(Date.UTC(date.year, date.month, date.day));
  const years = [-1, 0, 1].map((ahead) => at(Date.UTC(year + ahead, date.month, date.day)));
  return years.find((instant) => instant > now - 180 * DAY);
}

function calendarDay(phrase: string): CalendarDay | undefined {
  const named = NAMED_DATE.exec(phrase);
  if (named) {
    const year = named[3] ? Number(named[3]) : undefined;
    return { year, month: MONTHS.indexOf(named[1].toLowerCase()), day: Number(named[2]) };
  }
  const us = US_DATE.exec(phrase);
  if (!us || Number(us[1]) > 12) return undefined;
  return { year: Number(us[3]), month: Number(us[1]) - 1, day: Number(us[2]) };
}

/** Milliseconds after midnight. */
function timeOfDay(phrase: string): number | undefined {
  const clock = CLOCK.exec(phrase);
  if (!clock) return undefined;
  const half = clock[3]?.toLowerCase();
  const written = Number(clock[1] ?? clock[4]);
  if (written > (half ? 12 : 23)) return undefined;
  const hour = half ? (written % 12) + (half === "pm" ? 12 : 0) : written;
  return hour * HOUR + Number(clock[2] ?? clock[5] ?? 0) * MINUTE;
}

function zoneFormat(timeZone?: string): Intl.DateTimeFormat | undefined {
  try {
    return new Intl.DateTimeFormat("en-US", { timeZone, timeZoneName: "longOffset" });
  } catch {
    return undefined; // A zone that this system does not know.
  }
}

/** What the zone's clocks show at `instant`, written as if it were UTC. */
function wallClock(instant: number, zone: Intl.DateTimeFormat): number {
  const offset = /GMT([+-])(\d\d):(\d\d)/.exec(zone.format(instant));
  if (!offset) return instant;
  const distance = Number(offset[2]) * HOUR + Number(offset[3]) * MINUTE;
  return offset[1] === "+" ? instant + distance : instant - distance;
}

function instantOf(wall: number, zone: Intl.DateTimeFormat): number {
  // The second step corrects a guess that fell on the other side of a change of daylight saving.
  const guess = wall - (wallClock(wall, zone) - wall);
  return wall - (wallClock(guess, zone) - guess);
}
