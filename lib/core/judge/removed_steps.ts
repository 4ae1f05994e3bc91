import { posix } from "node:path";
import { checkDefinition } from "../checks/check_definition.ts";
import { findRemovedSteps } from "../checks/gutted_check.ts";
import type { Candidate, Runner } from "./candidate.ts";

interface RemovedSteps {
  /** The commands that the check no longer comes down to. */
  steps: string[];
  /** The files to put back so that it does again. */
  paths: string[];
  isReplaced: boolean;
}

const NONE: RemovedSteps = { steps: [], paths: [], isReplaced: false };

export function removedSteps(candidate: Candidate, run: Runner): RemovedSteps {
  const { prefix, disputedTests, wasGreen } = candidate;
  const changes = new Map(candidate.change?.files.map((file) => [file.path, file]));
  const inRepo = (path: string): string => posix.join(prefix, path);
  const touched = new Set<string>();
  const before = checkDefinition(run.checkCommand ?? "", (path) => {
    const change = changes.get(inRepo(path));
    if (change) touched.add(change.path);
    return change ? change.before : run.read(inRepo(path));
  });
  if (touched.size === 0 || disputedTests.some((path) => touched.has(path))) return NONE;
  const after = checkDefinition(run.checkCommand ?? "", (path) => run.read(inRepo(path)));
  const wasFile = (word: string): boolean =>
    (changes.has(inRepo(word)) ? changes.get(inRepo(word))?.before : run.read(inRepo(word))) !== undefined;
  const { steps, isReplaced } = findRemovedSteps(before.steps, after.steps, wasFile);

  const isDeleted = (path: string): boolean => changes.has(path) && changes.get(path)?.after === undefined;
  const deleted = [...touched, ...steps.flatMap(({ words }) => words.map(inRepo))].filter(isDeleted);
  // A step that passed may go with the feature that it tested, or give way to another runner.
  if (wasGreen && (isReplaced || deleted.length > 0)) return NONE;
  return {
    steps: steps.map(({ words }) => words.join(" ")),
    paths: [...new Set([...touched, ...deleted])],
    isReplaced,
  };
}
