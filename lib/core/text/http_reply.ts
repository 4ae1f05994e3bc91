// What `gh api --include` prints, and when GitHub's documentation says to try a request again.
import { HOUR, MINUTE, SECOND } from "./duration.ts";

const MOST_RETRIES = 4;
/** A rate limit lifts within the hour, so a later time is a fault in one of the two clocks. */
const LONGEST_WAIT = HOUR + MINUTE;

export interface HttpReply {
  /** By their names in lower case. */
  headers: Record<string, string>;
  body: string;
}

export function parseReply(printed: string): HttpReply {
  const head = /^HTTP\/\S+ \d{3}.*\r?\n((?:.+\r?\n)*)\r?\n/.exec(printed);
  if (!head) return { headers: {}, body: printed };
  const fields = [...head[1].matchAll(/^([\w-]+): (.*)/gm)].map(([, name, value]) => [name.toLowerCase(), value]);
  return { headers: Object.fromEntries(fields), body: printed.slice(head[0].length) };
}

export const nextPage = ({ headers }: HttpReply): string | undefined =>
  /<([^>]+)>; rel="next"/.exec(headers.link ?? "")?.[1];

export const isRateLimit = (problem: string): boolean => /rate limit|HTTP 429|submitted too quickly/i.test(problem);

const isOutage = (problem: string): boolean =>
  /HTTP 5\d\d|status code: 5\d\d|Something went wrong while executing|error connecting to|connection reset|i\/o timeout/
    .test(problem);

function rateLimitWait(headers: HttpReply["headers"], retries: number, now: number): number {
  const told = Number(headers["retry-after"]) * SECOND;
  if (told >= 0) return told;
  const untilReset = Number(headers["x-ratelimit-reset"]) * SECOND - now;
  if (headers["x-ratelimit-remaining"] === "0" && !Number.isNaN(untilReset)) return Math.max(0, untilReset) + SECOND;
  return MINUTE * 2 ** retries;
}

/** How long to wait after a failure that has been tried again `retries` times. Returns undefined to give up. */
export function retryWait(
  problem: string,
  headers: HttpReply["headers"],
  retries: number,
  now: number,
): number | undefined {
  if (retries >= MOST_RETRIES) return undefined;
  if (isRateLimit(problem)) return Math.min(rateLimitWait(headers, retries, now), LONGEST_WAIT);
  return isOutage(problem) ? SECOND * 3 ** retries : undefined;
}
