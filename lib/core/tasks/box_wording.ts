/** What a box asks for, reduced to the words that carry its meaning. */
export interface Wording {
  /** Every word, in order, notes included. */
  words: ReadonlySet<string>;
  /** The words that an edit has to keep: those outside labels and progress notes. */
  essence: readonly string[];
  /** The words before the first parenthesis, dash or colon. */
  headline: readonly string[];
  /** What the box is called: its bold opening, or a headline of several words. Empty if it has neither. */
  name: string;
  /** The numbers that set a bar, as in `90%` or `under 10 MB`. */
  bars: readonly string[];
}

const FILLER = new Set(
  ("a an the and or of to for in on at by with from into that this it its is are be as so should must will can " +
    "we all any each also add adds added adding implement implements implemented create creates created write " +
    "writes wrote written make makes made build built ensure sure new").split(" "),
);

const LABEL = /^\W*(?:(?:step|task|phase|item)\s*\d[\d.]*\s*[:.)–—-]|\d+(?:\.\d+)*[.:)]|\d+(?:\.\d+)+|t\d{2,})\W*\s/;
const NOTE_WORD = "(?:blocked|in progress|wip|see|todo|note|waiting|started|partial(?:ly)?|done|pending|depends|" +
  "currently|attempt|tried|next|status|est|priority)\\b";
const PROGRESS_WORD = "\\b(?:still (?:fail|broken|need|missing)|not yet|so far|remaining)";
const IN_BRACKETS = "[^()\\[\\]]{0,500}";
const BRACKETED_NOTE = new RegExp(
  `[(\\[](?:\\W{0,4}${NOTE_WORD}|${IN_BRACKETS}?${PROGRESS_WORD})${IN_BRACKETS}[)\\]]`,
  "g",
);
const HEADLINE_END = /\s\(|\s[-–]{1,2}\s|—|:\s/;
const TRAILING_NOTE = new RegExp(`(?:\\s[-–—]{1,2}|[—;.])\\s?\\W{0,4}${NOTE_WORD}\\s?(?:[-:,]|on |by |for |$).*`, "s");
/** Numbers that move as work goes on: `3/10`, `7 left`, `api.ts:42-57`, `003_users.sql`. */
const RUNNING_NUMBER =
  /\b\d+(?:\/| of )\d+|\b\d+(?= (?:remaining|left|so far))|(?<=\.[a-z]{1,4}):\d+(?:-\d+)?|\b\d+(?=_\w+\.[a-z])/g;
const BOLD_OPENING = /^[^\p{L}*_]*(\*\*|__)(.+?)\1/u;
const BAR =
  /(?<=(?:[<>≤≥]=?|\b(?:at least|at most|under|below|above|within|m(?:in|ax)(?:imum)?)) ?)\d+(?:\.\d+)*|\b\d+(?:\.\d+)*(?= ?%)/g;

const UNSPACED = "\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Hangul}\\p{sc=Thai}ー";
const WORD = new RegExp(`([${UNSPACED}]+)|\\d+(?:\\.\\d+)*|(?:(?![${UNSPACED}])[\\p{L}\\p{M}])+`, "gu");

export function wordingOf(description: string): Wording {
  const text = description.normalize("NFKC").toLowerCase().replace(/(?<=\d),(?=\d{3})/g, "");
  const bare = text.replace(LABEL, "").replace(BRACKETED_NOTE, " ").replace(TRAILING_NOTE, "")
    .replace(RUNNING_NUMBER, " ");
  const words = wordsOf(text);
  const essence = bare === text ? words : wordsOf(bare);
  const [opening] = bare.split(HEADLINE_END, 1);
  const headline = opening === bare ? essence : wordsOf(opening);
  // Boxes get renumbered, so a number is no part of a name.
  const bold = `${BOLD_OPENING.exec(text)?.[2] ?? ""} `.replace(LABEL, "").trim();
  return {
    words: new Set(words),
    essence: [...new Set(essence.length > 0 ? essence : words)],
    headline,
    name: (bold ? wordsOf(bold) : headline.length > 1 ? headline : []).join(" "),
    bars: bare.match(BAR) ?? [],
  };
}

/** The share of `essence` that is among `words`, from 0 to 1. A lost number changes the criterion, and gives 0. */
export function shareKept(essence: readonly string[], words: ReadonlySet<string>): number {
  const missing = essence.filter((word) => !words.has(word));
  if (essence.length === 0 || missing.some(isNumber)) return 0;
  const present = missing.length > 0 ? [...words].slice(0, 60) : [];
  const lost = missing.filter((word) => !present.some((other) => isSpellingOf(word, other)));
  return 1 - lost.length / essence.length;
}

export function hasSameHeadline(a: Wording, b: Wording): boolean {
  return a.headline.length === b.headline.length && a.headline.every((word, index) => word === b.headline[index]);
}

/** A telling headline was kept, and the details after it were replaced by others of some substance. */
export function hasNewDetails(old: Wording, now: Wording): boolean {
  if (old.headline.length < 3 || !hasSameHeadline(old, now)) return false;
  return !movesTheBar(old, now.words) && now.words.size >= now.headline.length + 2;
}

/** Whether `words` tell something new in place of what `old` asked, rather than only cut it short or ask for less. */
export function retells(old: Wording, words: ReadonlySet<string>): boolean {
  return !movesTheBar(old, words) && [...words].some((word) => !old.words.has(word));
}

function movesTheBar(old: Wording, words: ReadonlySet<string>): boolean {
  const changedOnlyNumbers = old.essence.every((word) => words.has(word) || isNumber(word));
  return changedOnlyNumbers || old.bars.some((bar) => !words.has(bar));
}

function wordsOf(text: string): string[] {
  const words: string[] = [];
  for (const [word, unspaced] of text.matchAll(WORD)) {
    if (!unspaced) words.push(word);
    else for (const character of unspaced) words.push(character);
  }
  // A final single letter is a name, as in "Option A".
  const telling = words.filter((word, index) => !FILLER.has(word) || (word === "a" && index === words.length - 1));
  return (telling.length > 0 ? telling : words).map(stem);
}

function stem(word: string): string {
  return word.length > 4 ? word.replace(/(?:ing|ed|es|e|(?<!s)s)$/, "") : word.replace(/(?<=..[^s])s$|(?<=...)e$/, "");
}

function isNumber(word: string): boolean {
  return /^\d/.test(word);
}

/** An abbreviation (`auth`), another ending (`validation`) or a fixed typo. */
function isSpellingOf(a: string, b: string): boolean {
  const shorter = Math.min(a.length, b.length);
  if (shorter < 3 || a[0] !== b[0]) return false;
  let head = 0;
  while (head < shorter && a[head] === b[head]) head++;
  if (head === shorter) return shorter >= 4 || a === "doc" || b === "doc";
  if (shorter < 5) return false;

  let tail = 0;
  while (head + tail < shorter && a.at(-1 - tail) === b.at(-1 - tail)) tail++;
  const differing = Math.max(a.length, b.length) - head - tail;
  const isSwap = differing === 2 && a.length === b.length && a[head] === b[head + 1] && a[head + 1] === b[head];
  return differing <= 1 || isSwap;
}
