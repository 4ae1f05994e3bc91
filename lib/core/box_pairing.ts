import { type Box, isOpen } from "./box.ts";
import { BoxIndex, entriesOf, type Entry } from "./box_index.ts";
import { shareKept } from "./box_wording.ts";

export interface Pairing {
  /** From old box to new, one to one. */
  pairs: Map<Box, Box>;
  /** Old boxes that were folded into a box which another one is paired with. */
  merged: Map<Box, Box>;
}

/** How much of a box's essence a rewording has to keep. */
const REWORDED = 0.6;
/** Several boxes share words with an old one more easily, so they have to keep more. */
const SPLIT = 0.75;
const MAX_PARTS = 8;

/** Pairs the surest first, so that a box cannot stand in for a sibling that reads much the same. */
export function pairBoxes(before: readonly Box[], after: readonly Box[]): Pairing {
  const pairs = pairIdentical(before, after);
  if (pairs.size === before.length) return { pairs, merged: new Map() };

  const taken = new Set(pairs.values());
  const old = entriesOf(before.filter((box) => !pairs.has(box)));
  const fresh = entriesOf(after.filter((box) => !taken.has(box)));
  const index = new BoxIndex(fresh);
  const unpaired = (): Entry[] => old.filter(({ box }) => !pairs.has(box) && isOpen(box));
  const pair = (from: Box, to: Box): void => {
    pairs.set(from, to);
    taken.add(to);
  };

  const origins = new Map<Box, Entry>();
  for (const { from, to } of rankRewordings(old, index)) {
    if (pairs.has(from.box) || taken.has(to.box)) continue;
    pair(from.box, to.box);
    origins.set(to.box, from);
  }

  const spare = new Set(fresh.filter(({ box }) => !taken.has(box)));
  const successors = new Map(fresh.map((entry, at) => [entry, fresh[at + 1]]));
  const merged = new Map<Box, Box>();
  for (const entry of unpaired()) {
    const candidates = index.candidatesFor(entry);
    const parts = candidates.map((first) => partsFrom(first, entry, spare, successors)).find((found) => found);
    if (parts) {
      // The old box is done only when all of its parts are.
      const weakest = parts.find(({ box }) => box.status === "skipped") ?? parts.find(({ box }) => isOpen(box));
      pair(entry.box, (weakest ?? parts[0]).box);
      for (const part of parts) spare.delete(part);
      continue;
    }
    const host = candidates.find((candidate) => absorbed(candidate, entry, origins.get(candidate.box)));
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

/** Every plausible rewording, the closest first. */
function rankRewordings(old: readonly Entry[], index: BoxIndex): { from: Entry; to: Entry }[] {
  const ranked: { from: Entry; to: Entry; score: number; distance: number }[] = [];
  for (const from of old) {
    for (const to of index.candidatesFor(from)) {
      const kept = shareKept(from.essence, to.words);
      if (kept < REWORDED) continue;
      const sizes = [from.words.size, to.words.size];
      const likeness = Math.min(...sizes) / Math.max(...sizes);
      const stillSettled = !isOpen(from.box) && from.box.status === to.box.status;
      const score = kept + likeness / 100 + (stillSettled ? 0.02 : 0);
      ranked.push({ from, to, score, distance: Math.abs(from.position - to.position) });
    }
  }
  return ranked.sort((a, b) => b.score - a.score || a.distance - b.distance);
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
  for (let seen = 0; next && spare.has(next) && seen < MAX_PARTS; seen++) {
    const { words } = next;
    if (whole.essence.some((word) => words.has(word))) parts.push(next);
    next = successors.get(next);
  }
  const together = new Set(parts.flatMap(({ words }) => [...words]));
  return parts.length > 1 && shareKept(whole.essence, together) >= SPLIT ? parts : undefined;
}

/** Whether `host`, once the open box `origin`, has gained all that `guest` asked for. */
function absorbed(host: Entry, guest: Entry, origin: Entry | undefined): boolean {
  if (!origin || !isOpen(origin.box)) return false;
  return shareKept(guest.essence, new Set(host.essence)) === 1 && shareKept(guest.essence, origin.words) < 1;
}
