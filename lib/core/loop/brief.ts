import type { Box } from "../tasks/box.ts";
import { TITLE_LENGTH } from "../tasks/box_titles.ts";
import { oneLine, plainText } from "../text/plain_text.ts";
import { lastSentences } from "../text/sentences.ts";
import { attemptsLead, tellAttempts } from "./box_attempt.ts";
import type { Answer, BoxAttempt } from "./box_state.ts";
import type { LastLook } from "./last_look.ts";
import { MOST_NOTE_BYTES } from "./notes.ts";

/** A whole prompt, ralph's notes included, stays under this. */
export const MOST_PROMPT_BYTES = 16_000;

/** For the sentence on what is writable. */
const SANDBOX_BYTES = 500;

/** Words that are not ralph's own, under a lead that is. */
interface Quote {
  lead: string;
  text: string | undefined;
  mostBytes: number;
}

/** What came of a finished box. Each commit is an id and a subject. */
export interface DoneWork {
  box: Box;
  words?: string;
  commits: string[];
}

/** All that one agent is told. */
export interface BriefFacts {
  /** The same for every iteration of the run. */
  rules: string;
  taskFile: string;
  prose: string;
  /** Each is a question with its answer. */
  decisions: string[];
  signs: { file: string; text: string };
  /** Paragraphs on how the work stands now. */
  state: string[];
  otherBoxes: string;
  commits?: string;
  closingWords?: string;
  /** Says which work is this agent's. */
  order: string;
  /** The boxes as they are written, below their headings. */
  boxText: string;
  /** The boxes that these need. */
  needed: DoneWork[];
  ownCommits: string[];
  attempts: BoxAttempt[];
  answers: Answer[];
  /** Only for a final box. */
  lastLook?: LastLook;
}

const CUT = "\n[… cut: read the file for the rest …]\n";
const bytesOf = (text: string): number => Buffer.byteLength(text);

/** The start says what a text is for, and the newest notes are at its end. */
export function excerpt(text: string, most: number): string {
  const bytes = Buffer.from(text);
  if (bytes.length <= most) return text;
  const half = Math.max(0, Math.floor((most - bytesOf(CUT)) / 2));
  return `${bytes.subarray(0, half)}${CUT}${bytes.subarray(bytes.length - half)}`.replaceAll("\ufffd", "");
}

/** In a fence, a quoted marker or heading is only text. */
export function fenced(text: string): string {
  const lines = text.replace(/`{10,}/g, "`".repeat(9));
  const fence = "`".repeat(Math.max(3, ...new Set(lines.match(/`+/g)?.map(({ length }) => length + 1))));
  return `${fence}\n${lines}\n${fence}`;
}

/** Room for a quote's fences, and for the blank lines round it. */
const FRAME_BYTES = 50;

/** A shorter excerpt would say nothing. */
const LEAST_BYTES = 150;

/** Gives each quote its room, in the order of their need. One that gets none is left out. */
function fitted<Name extends string>(quotes: Record<Name, Quote>, room: number): Partial<Record<Name, string>> {
  const kept: Partial<Record<Name, string>> = {};
  for (const name in quotes) {
    const { lead, text = "", mostBytes } = quotes[name];
    const most = Math.min(mostBytes, room - bytesOf(lead) - FRAME_BYTES);
    if (text.trim() === "" || most < LEAST_BYTES) continue;
    const quote = `${lead}\n\n${fenced(excerpt(plainText(text).trim(), most))}`;
    kept[name] = quote;
    room -= bytesOf(`${quote}\n\n`);
  }
  return kept;
}

const tellAnswer = ({ question, text }: Answer): string => question ? `Asked: ${question}\nAnswer: ${text}` : text;

/** The boxes share the room equally, so that none is cut in the middle of a sentence. */
function tellWork(works: DoneWork[], mostBytes: number): string {
  return works.map(({ box, words = "", commits }) => {
    const head = [oneLine(box.description, TITLE_LENGTH), ...commits.map((commit) => `  Commit: ${commit}`)].join("\n");
    const room = Math.floor(mostBytes / works.length) - bytesOf(head) - 15;
    const said = room < LEAST_BYTES ? "" : oneLine(lastSentences(words, room), Infinity);
    return said ? `${head}\n  It said: ${said}` : head;
  }).join("\n");
}

const paragraphs = (...parts: (string | undefined)[]): string => parts.filter(Boolean).join("\n\n");

/** The prompt in two parts, for ralph's notes to go between. What changes least comes first, for a provider's cache. */
export function composeBrief(facts: BriefFacts): { prompt: string; closing: string } {
  const { rules, taskFile, state, order, lastLook, signs: { file } } = facts;
  const ownWords = bytesOf(paragraphs(rules, "## How things stand", ...state, "## Your work", order));
  const quoted = fitted({
    answers: {
      lead: "The user has answered. Go by this:",
      text: facts.answers.map(tellAnswer).join("\n\n"),
      mostBytes: 5000,
    },
    box: { lead: `As \`${taskFile}\` has it:`, text: facts.boxText, mostBytes: 6000 },
    decisions: {
      lead: `## Decisions\n\nThe user has settled these, in \`${taskFile}\`. They outrank the boxes' wording.`,
      text: facts.decisions.join("\n"),
      mostBytes: 4000,
    },
    untested: {
      lead: "The functions that this task added or changed, and that no test has run:",
      text: lastLook?.untested,
      mostBytes: 1500,
    },
    notDone: { lead: "These boxes are not done:", text: lastLook?.notDone, mostBytes: 1200 },
    files: { lead: "The files that have changed:", text: lastLook?.files, mostBytes: 1200 },
    attempts: {
      lead: attemptsLead(facts.attempts),
      text: tellAttempts(facts.attempts, facts.answers),
      mostBytes: 2500,
    },
    earlier: { lead: "It has these commits already:", text: facts.ownCommits.join("\n"), mostBytes: 500 },
    signs: {
      lead: `## Signs\n\nLessons from earlier failures, from \`${file}\`. Follow them.`,
      text: facts.signs.text,
      mostBytes: 2000,
    },
    prose: { lead: `## The task\n\nFrom \`${taskFile}\`, without its boxes:`, text: facts.prose, mostBytes: 5000 },
    needed: { lead: "It builds on these finished boxes:", text: tellWork(facts.needed, 2000), mostBytes: 2500 },
    others: { lead: "The other boxes, which are not yours:", text: facts.otherBoxes, mostBytes: 2000 },
    words: { lead: "The last agent ended with these words:", text: facts.closingWords, mostBytes: 1200 },
    commits: { lead: "The last commits:", text: facts.commits, mostBytes: 500 },
  }, MOST_PROMPT_BYTES - MOST_NOTE_BYTES - SANDBOX_BYTES - ownWords);
  const { answers, box, decisions, untested, notDone, files, attempts, earlier, signs, prose, needed, others } = quoted;
  return {
    prompt: paragraphs(
      rules,
      prose,
      decisions,
      signs,
      "## How things stand",
      ...state,
      others,
      quoted.commits,
      quoted.words,
    ),
    closing: paragraphs("## Your work", order, box, needed, notDone, files, untested, earlier, attempts, answers),
  };
}
