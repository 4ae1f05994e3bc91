/** What the agent signalled in its own words. */
export interface Markers {
  claim?: boolean;
  /** Why it needs a person. */
  blocked?: string;
  gutter?: boolean;
  testOnly?: boolean;
}

const MARKER = /<(ralph|promise)>\s*(COMPLETE|GUTTER|BLOCKED)\b:?([^\n]{0,2000}?)<\/\1>[*_.!]*$/;
const FENCE = /^\s*(`{3,}|~{3,})/;
const BLOCK_START = "---RALPH_STATUS---";
const BLOCK_END = "---END_RALPH_STATUS---";

/** A sentence that ends on a marker but only talks about it: "when done, I will print …". */
const TALKS_ABOUT_IT =
  /\b(will|would|must|should|shall|to|not|never|cannot|\w+n't|\w+'ll)\s+(\w+\s+){0,2}(print|output|say|emit|write|send|signal|claim|use|(reply|respond|end|finish) with)\b[^.!?]*$/i;

/** Words that deny the marker that follows them: "I am not emitting …", "it is too early for …". */
const DENIES_IT =
  /(\b(not?|never|without|too (early|soon)|premature|withholding|omitting)|n['’]t)(\s+(yet|ready|time|for|in|the|an?|(emitt|outputt|print|say|send|signall?|claim|writ|us|includ)ing))*\s+$/i;
const REASON_ON_MANY_LINES = /<(ralph|promise)>\s*BLOCKED\b(?:(?!<\/?\1>)[^]){0,2000}<\/\1>/g;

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

function readMarker(line: string, endsMessage: boolean): Markers {
  const match = MARKER.exec(line);
  if (!match) return {};
  const [, , word, rest] = match;
  const before = line.slice(0, match.index);
  const standsAlone = /^[*_]*$/.test(before);
  const inCode = before.split("`").length % 2 === 0;
  const quoted = /["'“‘]$/.test(before) || TALKS_ABOUT_IT.test(before.slice(-200));
  if (!standsAlone && (!endsMessage || inCode || quoted)) return {};
  if (word === "BLOCKED") return { claim: false, blocked: rest.trim() || "The agent gave no reason." };
  if (rest.trim() || DENIES_IT.test(before.slice(-200))) return {};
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

/** Reads one whole message. A key is present only where the message speaks of it, so later messages can overrule. */
export function readMarkers(message: string): Markers {
  if (!/<\/ralph>|<\/promise>|RALPH_STATUS/.test(message)) return {};
  const own = ownLines(message).join("\n");
  const lines = own.replace(REASON_ON_MANY_LINES, (marker) => marker.replace(/\n+/g, " ")).split("\n");
  const markers = lines.map((line, index) => readMarker(line, index === lines.length - 1));
  return markers.reduce((all, marker) => Object.assign(all, marker), readStatusBlock(lines));
}
