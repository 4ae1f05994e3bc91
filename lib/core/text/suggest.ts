import { distance as editDistance } from "fastest-levenshtein";

/** ` Did you mean "x"?` for the nearest of `known`, or nothing when none is near. */
export function didYouMean(word: string, known: readonly string[]): string {
  const typed = word.toLowerCase().slice(0, 100);
  const [nearest] = known
    .map((name) => ({ name, distance: editDistance(typed, name.toLowerCase()) }))
    .sort((a, b) => a.distance - b.distance);
  const isNear = nearest && nearest.distance <= Math.max(2, typed.length / 3);
  return isNear ? ` Did you mean "${nearest.name}"?` : "";
}
