import type { Box } from "./box.ts";
import { type Wording, wordingOf } from "./box_wording.ts";

export interface Entry extends Wording {
  box: Box;
  /** Its place in its list, from 0 to 1, so that lists of different lengths compare. */
  position: number;
}

const KEYS_TRIED = 3;
const ENTRIES_PER_KEY = 8;
const ANY_ENTRY = "";

export function entriesOf(boxes: readonly Box[]): Entry[] {
  return boxes.map((box, index) => ({ box, position: index / boxes.length, ...wordingOf(box.description) }));
}

/** Finds the few entries that may be another's new wording, without comparing every pair. */
export class BoxIndex {
  private readonly byKey = new Map<string, Entry[]>();

  constructor(entries: readonly Entry[]) {
    for (const entry of entries) {
      for (const key of keysOf([...entry.words])) {
        const holders = this.byKey.get(key);
        if (holders) holders.push(entry);
        else this.byKey.set(key, [entry]);
      }
    }
  }

  /** Entries that share the rarest words of `entry`; of very many, the nearest. */
  candidatesFor(entry: Entry): Entry[] {
    const lists = keysOf(entry.essence).map((key) => this.byKey.get(key)).filter((list) => list !== undefined);
    const rarest = lists.sort((a, b) => a.length - b.length).slice(0, KEYS_TRIED);
    const everyone = this.byKey.get(ANY_ENTRY) ?? [];
    return [...new Set([...rarest, everyone].flatMap((list) => nearest(list, entry.position)))];
  }
}

/** Words, pairs of words and the opening words: plans made from a pattern have no rare single word. */
function keysOf(words: readonly string[]): string[] {
  const keys = [ANY_ENTRY, ...words];
  for (let index = 1; index < words.length; index++) keys.push(`${words[index - 1]} ${words[index]}`);
  for (let count = 3; count <= Math.min(words.length, 6); count++) keys.push(words.slice(0, count).join(" "));
  return keys;
}

function nearest(entries: readonly Entry[], position: number): Entry[] {
  let low = 0;
  let high = entries.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (entries[middle].position < position) low = middle + 1;
    else high = middle;
  }
  const start = Math.max(0, Math.min(low - ENTRIES_PER_KEY / 2, entries.length - ENTRIES_PER_KEY));
  return entries.slice(start, start + ENTRIES_PER_KEY);
}
