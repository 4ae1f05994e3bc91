import { checksum } from "../text/checksum.ts";
import { plainText } from "../text/plain_text.ts";
import { failureLines, gistOf } from "./failure_lines.ts";

/** What differs between two runs of the same failure. Other numbers stay: "3 failed" after "9 failed" is progress. */
const NOISE = [
  /\d{4}-\d\d-\d\d[T _]?[\d:._]*Z?/g,
  /\b\d\d?:\d\d:\d\d(\.\d+)?/g,
  /\b\d+(\.\d+)? ?(ns|µs|us|ms|s|secs?|seconds?|m|min)\b/g,
  /\b(duration_ms|elapsed|time|pid|port|seed|process|thread)\W{1,3}[\d.]+/gi,
  /\b0x[\da-f]+|\b[\da-f-]{12,}\b|\breq_\w+|\b\d{6,}\b/gi,
  /\/(tmp|var\/folders)\/[^\s/]+(\/pytest-\d+)?/g,
  /\(\d+\) panicked/g,
  /:\d+(:\d+)?\b|\bline \d+/g,
];

/** How much of an output's end is searched for failures. */
export const SEARCHED_OUTPUT = 1024 * 1024;

const denoised = (text: string): string => NOISE.reduce((rest, noise) => rest.replace(noise, "#"), text);

const withoutNumbers = (line: string): string =>
  denoised(line).split(/[^\p{L}\d]+/u).filter((word) => word && !/\d/.test(word)).join(" ");

/** An error's end and its failures, reduced so that the same error compares equal, in whatever order its tests ran. */
export function errorSignature(output: string): string {
  const text = plainText(output.slice(-SEARCHED_OUTPUT));
  // Among so many lines one is sure to hold an id or a counter, so here no word with a digit counts.
  const failures = new Set(failureLines(text).map(withoutNumbers).sort());
  const end = denoised(text.slice(-4000)).replace(/\s+/g, " ").trim().slice(-1000);
  return `${checksum([...failures].join("\n"))}-${checksum(end)}`;
}

/** An error, as the circuit breaker compares it and names it. */
export interface ErrorDigest {
  signature: string;
  gist: string;
}

export const digestError = (text: string): ErrorDigest => ({ signature: errorSignature(text), gist: gistOf(text) });
