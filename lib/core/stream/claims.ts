import { oneLine } from "../text/plain_text.ts";
import { lastSentences } from "../text/sentences.ts";

/** What the agent signalled in its own words. */
export interface Markers {
  claim?: boolean;
  /** Why it needs a person. */
  blocked?: string;
  gutter?: boolean;
  testOnly?: boolean;
  /** What it asked or assumed, without stopping. */
  questions?: string[];
  /** Why its box needed no change. */
  already?: string;
  /** A reviewer's verdict. */
  review?: { approved: boolean; reason: string };
}

const MARKER =
  /<(ralph|promise)>\s*(COMPLETE|GUTTER|BLOCKED|QUESTION|ALREADY|APPROVE|REJECT)\b:?([^\n]{0,2000}?)<\/\1>/g;
const FENCE = /^\s*(`{3,}|~{3,})/;
const BLOCK_START = "---RALPH_STATUS---";
const BLOCK_END = "---END_RALPH_STATUS---";

/** The start of the line, or the end of a sentence. The dots of "e.g.", "1." and "..." end none. */
const SENTENCE_BEFORE = /(?:^#*|(?:[!?。！？]|(?<!\.|\b\w\.[a-z]|^\d+)\.)[*_)"”]*)\s*[*_]*$/;
const SENTENCE_AFTER = /^[*_]*(?:[*_.!。！]*$|[.!][*_]*\s|[。！])/;
const REASON_ON_MANY_LINES =
  /<(ralph|promise)>\s*(?:BLOCKED|QUESTION|ALREADY|REJECT)\b(?:(?!<\/?\1>)[^]){0,2000}<\/\1>/g;

/** The lines outside code and quotations. */
function ownLines(message: string): string[] {
  let fence: string | undefined;
  return message.trimEnd().split("\n").map((line) => {
    const mark = FENCE.exec(line)?.[1];
    if (fence) {
      if (mark?.startsWith(fence)) fence = undefined;
      return "";
    }
    fence = mark;
    return mark || /^( {4}|\t|\s*>)/.test(line) ? "" : line.trim();
  });
}

/** A marker counts only as a sentence of its own. Within one, no list of words can tell saying it from denying it. */
function readMarker({ 0: marker, 2: word, 3: rest, index, input: line }: RegExpExecArray): Markers {
  const before = line.slice(0, index);
  const inCode = before.split("`").length % 2 === 0;
  const standsAlone = SENTENCE_BEFORE.test(before.slice(-200)) &&
    SENTENCE_AFTER.test(line.slice(index + marker.length));
  if (inCode || !standsAlone) return {};
  if (word === "BLOCKED") return { claim: false, blocked: rest.trim() || "The agent gave no reason." };
  if (word === "QUESTION") return rest.trim() ? { questions: [rest.trim()] } : {};
  if (word === "ALREADY") return rest.trim() ? { already: rest.trim() } : {};
  if (word === "REJECT") return { review: { approved: false, reason: rest.trim() || "The reviewer gave no reason." } };
  if (rest.trim()) return {};
  if (word === "APPROVE") return { review: { approved: true, reason: "" } };
  return word === "COMPLETE" ? { claim: true, blocked: undefined } : { claim: false, gutter: true };
}

function readStatusBlock(lines: string[]): Markers {
  const end = lines.lastIndexOf(BLOCK_END);
  const start = lines.lastIndexOf(BLOCK_START, end);
  if (end < 0 || start < 0) return {};
  const fields = new Map<string, string>();
  for (const line of lines.slice(start + 1, end)) {
    const [, key, value] = /^(\w+):\s*(.*)$/.exec(line) ?? [];
    if (key) fields.set(key.toUpperCase(), value);
  }
  const is = (key: string, value: string): boolean => fields.get(key)?.toUpperCase() === value;
  return {
    claim: fields.has("EXIT_SIGNAL") ? is("EXIT_SIGNAL", "TRUE") : is("STATUS", "COMPLETE"),
    testOnly: is("WORK_TYPE", "TESTING"),
    blocked: is("STATUS", "BLOCKED") ? fields.get("RECOMMENDATION") || "The agent gave no reason." : undefined,
  };
}

/** A message for a person to read: its status block is cut down to what it recommends. */
export function withBlockInBrief(message: string): string {
  const start = message.indexOf(BLOCK_START);
  if (start < 0) return message;
  const value = (key: string): string =>
    new RegExp(`^\\s*${key}:(.*)`, "m").exec(message.slice(start))?.[1].trim() ?? "";
  const state = value("STATUS").toLowerCase().replace("_", " ");
  return `${oneLine(message.slice(0, start), 80)} (${[state, value("RECOMMENDATION")].filter(Boolean).join(": ")})`;
}

const SUMMARY_LENGTH = 1000;

/** The end of a message, without what is only for ralph to read. Whole paragraphs where they fit, or else sentences. */
export function summaryOf(message: string): string | undefined {
  const words = message.slice(-5 * SUMMARY_LENGTH).replace(MARKER, "").replace(REASON_ON_MANY_LINES, "")
    .split(BLOCK_START)[0].trim();
  if (words.length <= SUMMARY_LENGTH) return words || undefined;
  return words.slice(-SUMMARY_LENGTH).split(/\n\s*\n/).slice(1).join("\n\n") || lastSentences(words, SUMMARY_LENGTH);
}

const MOST_QUESTIONS = 10;

/** Later markers overrule earlier ones, but questions add up. */
export function addMarkers(earlier: Markers, later: Markers): Markers {
  const questions = [...new Set([...earlier.questions ?? [], ...later.questions ?? []])].slice(0, MOST_QUESTIONS);
  return { ...earlier, ...later, ...questions.length > 0 && { questions } };
}

/** Reads one whole message. A key is present only where the message speaks of it, so later messages can overrule. */
export function readMarkers(message: string): Markers {
  if (!/<\/ralph>|<\/promise>|RALPH_STATUS/.test(message)) return {};
  const own = ownLines(message).join("\n");
  const lines = own.replace(REASON_ON_MANY_LINES, (marker) => marker.replace(/\n+/g, " ")).split("\n");
  const markers = lines.flatMap((line) => [...line.matchAll(MARKER)].map(readMarker));
  return markers.reduce(addMarkers, readStatusBlock(lines));
}
