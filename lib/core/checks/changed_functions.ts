// What a change did to the functions outside its tests.
import { functionsIn, type SourceFunction } from "../syntax/functions.ts";
import { isSameButForNames, namesIn, spell } from "../syntax/tokens.ts";
import { codeChanges, type FileChange, perFile, tokensOfChange, withRole } from "./file_change.ts";

/** A function that a change added or changed. `old` is the one of that name that its file had before. */
export interface ChangedFunction {
  path: string;
  now: SourceFunction;
  old?: SourceFunction;
}

const compareFunctions = perFile(({ path, before = "", after = "" }) => {
  const unmatched = new Set(functionsIn(path, before));
  const byName = Map.groupBy(unmatched, ({ name }) => name);
  const take = (name: string, fits: (old: SourceFunction) => boolean): SourceFunction | undefined => {
    const old = byName.get(name)?.find((one) => unmatched.has(one) && fits(one));
    if (old) unmatched.delete(old);
    return old;
  };
  // Overloads share a name, so those that stayed as they were are paired first.
  const differing = functionsIn(path, after).filter((now) =>
    !take(now.name, (old) => spell(old.tokens) === spell(now.tokens))
  );
  const changed = differing.map((now): ChangedFunction => ({ path, now, old: take(now.name, () => true) }));
  return { changed, removed: [...unmatched] };
});

const sourcesOf = (files: readonly FileChange[]): FileChange[] => codeChanges(withRole(files, "code"));

export const changedFunctions = (files: readonly FileChange[]): ChangedFunction[] =>
  sourcesOf(files).flatMap((file) => compareFunctions(file).changed);

export const removedFunctions = (files: readonly FileChange[]): SourceFunction[] =>
  sourcesOf(files).flatMap((file) => compareFunctions(file).removed);

export const lastName = ({ name }: SourceFunction): string => name.slice(name.lastIndexOf(".") + 1);

/** The names that the changed code had, and has no longer. */
export function namesGone(files: readonly FileChange[]): Set<string> {
  const changes = sourcesOf(files).map(tokensOfChange);
  const left = new Set(changes.flatMap(({ after }) => namesIn(after)));
  return new Set(changes.flatMap(({ before }) => namesIn(before)).filter((name) => !left.has(name)));
}

/** A renaming puts a name that is new to the changed code in the place of one that is gone from it. */
export function renamingsIn(files: readonly FileChange[]): (old: string, now: string) => boolean {
  const gone = namesGone(files);
  const known = new Set(sourcesOf(files).flatMap((file) => namesIn(tokensOfChange(file).before)));
  const removed = new Set(removedFunctions(files).map(lastName));
  const added = new Set(changedFunctions(files).flatMap(({ old, now }) => old ? [] : lastName(now)));
  return (old, now) => (gone.has(old) || removed.has(old)) && (!known.has(now) || added.has(now));
}

/** The changed functions, without those that were only renamed or moved, or that only follow a renaming. */
export function reworkedFunctions(files: readonly FileChange[]): ChangedFunction[] {
  const isRenamed = renamingsIn(files);
  const removed = removedFunctions(files);
  return changedFunctions(files).filter(({ old, now }) =>
    !(old ? [old] : removed).some(({ tokens }) => isSameButForNames(tokens, now.tokens, isRenamed))
  );
}

/** The path of a file that has gained a function which only throws. */
export const fileWithNewStub = (files: readonly FileChange[]): string | undefined =>
  reworkedFunctions(files).find(({ old, now }) => now.does === "stub" && old?.does !== "stub")?.path;
