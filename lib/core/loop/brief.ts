import { plainText } from "../text/plain_text.ts";
import type { Answer, BoxAttempt } from "./box_state.ts";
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

/** All that one agent is told. */
export interface BriefFacts {
  /** The same for every iteration of the run. */
  rules: string;
  taskFile: string;
  prose: string;
  signs: { file: string; text: string };
  /** Paragraphs on how the work stands now. */
  state: string[];
  commits?: string;
  closingWords?: string;
  /** Says which work is this agent's. */
  order: string;
  /** The boxes as they are written, below their headings. */
  boxText: string;
  attempts: BoxAttempt[];
  answers: Answer[];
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

/** Gives each quote its room, in the order of their need. */
function fitted<Name extends string>(quotes: Record<Name, Quote>, room: number): Record<Name, string> {
  const entries = Object.entries<Quote>(quotes).filter(([, { text }]) => text?.trim());
  room -= entries.reduce((sum, [, { lead }]) => sum + bytesOf(lead) + FRAME_BYTES, 0);
  return Object.fromEntries(entries.map(([name, { lead, text, mostBytes }]) => {
    const kept = excerpt(plainText(text!).trim(), Math.min(mostBytes, room));
    room -= bytesOf(kept);
    return [name, `${lead}\n\n${fenced(kept)}`];
  })) as Record<Name, string>;
}

const tellAttempt = ({ iteration, words, files, why }: BoxAttempt): string =>
  [`Iteration ${iteration}: ${why}`, files && `  It wrote: ${files}`, words && `  It said: ${words}`]
    .filter(Boolean).join("\n");

const tellAnswer = ({ question, text }: Answer): string => question ? `Asked: ${question}\nAnswer: ${text}` : text;

const paragraphs = (...parts: (string | undefined)[]): string => parts.filter(Boolean).join("\n\n");

/** The prompt in two parts, for ralph's notes to go between. What changes least comes first, for a provider's cache. */
export function composeBrief(facts: BriefFacts): { prompt: string; closing: string } {
  const { rules, taskFile, state, order, signs: { file } } = facts;
  const ownWords = bytesOf(paragraphs(rules, "## How things stand", ...state, "## Your work", order));
  const { answers, box, attempts, signs, prose, words, commits } = fitted({
    answers: {
      lead: "The user has answered. Go by this:",
      text: facts.answers.map(tellAnswer).join("\n\n"),
      mostBytes: 5000,
    },
    box: { lead: `As \`${taskFile}\` has it:`, text: facts.boxText, mostBytes: 6000 },
    attempts: {
      lead: "Earlier attempts left it open. Do not repeat what did not work:",
      text: facts.attempts.map(tellAttempt).join("\n"),
      mostBytes: 1500,
    },
    signs: {
      lead: `## Signs\n\nLessons from earlier failures, from \`${file}\`. Follow them.`,
      text: facts.signs.text,
      mostBytes: 2000,
    },
    prose: { lead: `## The task\n\nFrom \`${taskFile}\`, without its boxes:`, text: facts.prose, mostBytes: 3000 },
    words: { lead: "The last agent ended with these words:", text: facts.closingWords, mostBytes: 850 },
    commits: { lead: "The last commits:", text: facts.commits, mostBytes: 500 },
  }, MOST_PROMPT_BYTES - MOST_NOTE_BYTES - SANDBOX_BYTES - ownWords);
  return {
    prompt: paragraphs(rules, prose, signs, "## How things stand", ...state, commits, words),
    closing: paragraphs("## Your work", order, box, attempts, answers),
  };
}
