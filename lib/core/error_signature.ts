import { plainText } from "./plain_text.ts";

/** What differs between two runs of the same failure. Other numbers stay: "3 failed" after "9 failed" is progress. */
const NOISE = [
  /\d{4}-\d\d-\d\d[T _]?[\d:._]*Z?/g,
  /\b\d\d?:\d\d:\d\d(\.\d+)?/g,
  /\b\d+(\.\d+)? ?(ns|µs|us|ms|s|secs?|seconds?|m|min)\b/g,
  /\b(duration_ms|elapsed|time|pid|port|seed|process|thread)\W{1,3}[\d.]+/gi,
  /\b0x[\da-f]+|\b[\da-f-]{12,}\b|\breq_\w+|\b\d{6,}\b/gi,
  /\/(tmp|var\/folders)\/[^\s/]+/g,
  /:\d+(:\d+)?\b|\bline \d+/g,
];

/** The end of an error, reduced so that the same failure compares equal. */
export function errorSignature(output: string): string {
  const text = NOISE.reduce((rest, noise) => rest.replace(noise, "#"), plainText(output.slice(-4000)));
  return text.replace(/\s+/g, " ").trim().slice(-1000);
}
