import { type Box, isOpen, isTicked } from "./box.ts";
import { BoxIndex, entriesOf, type Entry } from "./box_index.ts";
import { hasNewDetails, hasSameHeadline, retells, shareKept, wordingOf } from "./box_wording.ts";

export interface Pairing {
  /** From old box to new, one to one. */
  pairs: Map<Box, Box>;
  /** Old boxes that were folded into a box which another one is paired with. */
  merged: Map<Box, Box>;
}

/** How much of a box's essence a rewording has to keep. */
const REWORDED = 0.6;
/** A report of finished work drops more of the instructions. It may keep less, if that is still several words. */
const REPORTED = { share: 0.5, words: 4 };
/** Several boxes share words with an old one more easily, so they have to keep more. */
const SPLIT = 0.7;
const MAX_PARTS = 8;
const MAX_ROUNDS = 16;

/** Pairs the surest first, so that a box cannot stand in for a sibling that reads much the same. */
export function pairBoxes(before: readonly Box[], after: readonly Box[]): Pairing {
  const pairs = pairIdentical(before, after);
  if (pairs.size === before.length) return { pairs, merged: new Map() };

  const taken = new Set(pairs.values());
  const old = entriesOf(before.filter((box) => !pairs.has(box)));
  const fresh = entriesOf(after.filter((box) => !taken.has(box)));
  const origins = pairReworded(old, fresh);
  for (const [to, from] of origins) pairs.set(from.box, to.box);

  const missing = old.filter(({ box }) => !pairs.has(box) && isOpen(box));
  if (missing.length === 0) return { pairs, merged: new Map() };

  const index = new BoxIndex(fresh);
  const spare = new Set(fresh.filter((entry) => !origins.has(entry)));
  const successors = new Map(fresh.map((entry, at) => [entry, fresh[at + 1]]));
  const heirs = heirsByName(before, fresh);
  const merged = new Map<Box, Box>();
  for (const entry of missing) {
    const candidates = index.candidatesFor(entry);
    const namesakes = (heirs.get(entry.name) ?? []).filter((heir) => spare.has(heir));
    const parts = retells(entry, wordsIn(namesakes))
      ? namesakes
      : candidates.map((first) => partsFrom(first, entry, spare, successors)).find((found) => found);
    if (parts) {
      // The old box is done only when all of its parts are.
      const weakest = parts.find(({ box }) => box.status === "skipped") ?? parts.find(({ box }) => isOpen(box));
      pairs.set(entry.box, (weakest ?? parts[0]).box);
      for (const part of parts) spare.delete(part);
      continue;
    }
    const host = candidates.find((candidate) => absorbed(candidate, entry, origins.get(candidate)));
    if (host) merged.set(entry.box, host.box);
  }
  return { pairs, merged };
}

function pairIdentical(before: readonly Box[], after: readonly Box[]): Map<Box, Box> {
  const pairs = new Map<Box, Box>();
  const afterByText = Map.groupBy(after, (box) => box.description);
  for (const [text, old] of Map.groupBy(before, (box) => box.description)) {
    const fresh = afterByText.get(text) ?? [];
    const inOrder = old.length === fresh.length &&
      old.every((box, at) => isOpen(box) || box.status === fresh[at].status);
    if (inOrder) old.forEach((box, at) => pairs.set(box, fresh[at]));
    else pairDuplicates(old, fresh, pairs);
  }
  return pairs;
}

/** Like goes with like first, so that a twin that was already ticked cannot cover for a deleted one. */
function pairDuplicates(old: readonly Box[], fresh: readonly Box[], pairs: Map<Box, Box>): void {
  const spare = Map.groupBy(fresh.toReversed(), (box) => box.status);
  for (const box of old) {
    const twin = spare.get(box.status)?.pop();
    if (twin) pairs.set(box, twin);
  }
  const rest = [...spare.values()].flat();
  for (const box of old) {
    const twin = pairs.has(box) ? undefined : rest.pop();
    if (twin) pairs.set(box, twin);
  }
}

/** From each new entry to the old one that it rewords. */
function pairReworded(old: readonly Entry[], fresh: readonly Entry[]): Map<Entry, Entry> {
  const origins = new Map<Entry, Entry>();
  let waiting = new Set(old);
  // Look-alikes compete for the same few candidates, so those that lose get another round.
  for (let round = 0; round < MAX_ROUNDS && waiting.size > 0; round++) {
    const ranked = rankRewordings([...waiting], new BoxIndex(fresh.filter((entry) => !origins.has(entry))));
    waiting = new Set(ranked.map(({ from }) => from));
    for (const { from, to } of ranked) {
      if (!origins.has(to) && waiting.delete(from)) origins.set(to, from);
    }
  }
  return origins;
}

/** Every plausible rewording, the closest first. */
function rankRewordings(old: readonly Entry[], index: BoxIndex): { from: Entry; to: Entry }[] {
  const ranked: { from: Entry; to: Entry; score: number; distance: number }[] = [];
  for (const from of old) {
    for (const to of index.candidatesFor(from)) {
      const kept = shareKept(from.essence, to.words);
      if (kept < REWORDED && !hasNewDetails(from, to) && !isReport(from, to, kept)) continue;
      ranked.push({ from, to, score: kept + tieBreaker(from, to), distance: Math.abs(from.position - to.position) });
    }
  }
  return ranked.sort((a, b) => b.score - a.score || a.distance - b.distance);
}

function isReport(from: Entry, to: Entry, kept: number): boolean {
  const keepsEnough = kept >= REPORTED.share && kept * from.essence.length >= REPORTED.words;
  return keepsEnough && isOpen(from.box) && isTicked(to.box) && retells(from, to.words);
}

/** The new boxes under each name that one old box had. A name that several had is a category, and identifies none. */
function heirsByName(before: readonly Box[], fresh: readonly Entry[]): Map<string, Entry[]> {
  const bearers = Map.groupBy(before, ({ description }) => wordingOf(description).name);
  return Map.groupBy(fresh.filter(({ name }) => name && bearers.get(name)?.length === 1), ({ name }) => name);
}

const wordsIn = (entries: readonly Entry[]): Set<string> => new Set(entries.flatMap(({ words }) => [...words]));

/** In order of weight: the same headline, a finished box that stays finished, a similar length. */
function tieBreaker(from: Entry, to: Entry): number {
  const staysSettled = !isOpen(from.box) && from.box.status === to.box.status;
  const likeness = Math.min(from.words.size, to.words.size) / Math.max(from.words.size, to.words.size);
  return (hasSameHeadline(from, to) ? 0.04 : 0) + (staysSettled ? 0.02 : 0) + likeness * 0.01;
}

/** The run of new boxes, starting at `first`, that together say what `whole` said. */
function partsFrom(
  first: Entry,
  whole: Entry,
  spare: ReadonlySet<Entry>,
  successors: ReadonlyMap<Entry, Entry | undefined>,
): Entry[] | undefined {
  const parts: Entry[] = [];
  let next: Entry | undefined = first;
  for (let seen = 0; next && seen < MAX_PARTS; seen++) {
    const { words } = next;
    if (spare.has(next) && whole.essence.some((word) => words.has(word))) parts.push(next);
    next = successors.get(next);
  }
  return parts.length > 1 && shareKept(whole.essence, wordsIn(parts)) >= SPLIT ? parts : undefined;
}

/** Whether `host`, once the open box `origin`, has gained all that `guest` asked for. */
function absorbed(host: Entry, guest: Entry, origin: Entry | undefined): boolean {
  if (!origin || !isOpen(origin.box)) return false;
  return shareKept(guest.essence, new Set(host.headline)) === 1 && shareKept(guest.essence, origin.words) < 1;
}
