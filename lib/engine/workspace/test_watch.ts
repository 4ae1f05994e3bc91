import { basename, resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { checkDefinition, type Definition } from "../../core/checks/check_definition.ts";
import { findGuttedCheck, findRewrittenPrograms } from "../../core/checks/gutted_check.ts";
import {
  isSourceFile,
  isTestFile,
  LARGEST_SOURCE,
  profileOf,
  readTests,
  type TestFile,
  type TestProfile,
  UNREAD,
} from "../../core/checks/test_files.ts";
import {
  findLostTestFiles,
  findWeakenedTests,
  type TestChanges,
  type Weakening,
} from "../../core/checks/weakened_tests.ts";
import { readText, statOf } from "../../system/files.ts";
import { objectSizes, readCommitted } from "../../system/git.ts";
import type { Baseline } from "./test_baseline.ts";

/** Compares the tests, and what the check runs, with how they were before agents touched them. */
export class TestWatch {
  private readonly current: Record<string, TestFile | null> = {};

  constructor(private readonly dir: string, private readonly baseline: Baseline) {
    this.refresh(Object.keys(baseline.tests));
  }

  /** Before an iteration: uncommitted test files as they are now, since git will not know them later. */
  noteOriginals(dirty: Iterable<string>, check: string | undefined): void {
    const { baseline } = this;
    const uncommitted = new Set([...dirty].filter(isTestFile));
    const now = this.definitionOf(check);
    if (this.judgeTests().weakened.length === 0) this.keepTests(uncommitted);
    if (check !== undefined && this.judgeCheck(check, now).weakened.length === 0) {
      const isSameCheck = baseline.checkSteps?.check === check;
      baseline.checkSteps = { check, start: isSameCheck ? baseline.checkSteps!.start : now.steps, later: now.steps };
      baseline.definition = { ...now.texts, ...isSameCheck ? baseline.definition : {} };
    }
    const fresh = [...uncommitted].filter((path) => !(path in baseline.tests));
    this.refresh(fresh);
    for (const path of fresh) baseline.tests[path] = this.profile(path);
  }

  /** After an iteration that began at `head` and changed `paths`: all that now stands weakened. */
  async findings(paths: string[], head: string | undefined, check: string | undefined): Promise<Weakening> {
    const { tests } = this.baseline;
    const changed = paths.filter(isTestFile);
    this.refresh(changed);
    const fresh = changed.filter((path) => !(path in tests));
    const originals = head ? await readCommitted(this.dir, head, fresh) : new Map<string, Buffer>();
    for (const path of fresh) {
      tests[path] = originals.has(path) ? profileOf(readTests(path, String(originals.get(path)))) : null;
    }
    await this.noteRemovedSources(paths, head);
    const found = [this.judgeTests(), this.judgeCheck(check, this.definitionOf(check))];
    return { weakened: found.flatMap(({ weakened }) => weakened), signs: found.flatMap(({ signs }) => signs) };
  }

  /** Takes these files as they are now. */
  forget(paths: string[]): void {
    this.refresh(paths);
    for (const path of paths) {
      this.baseline.tests[path] = this.profile(path);
      delete this.baseline.laterTests?.[path];
    }
  }

  /** The test files whose loss blocks, each with the sentence that tells of it. */
  lostFiles(): Map<string, string> {
    return findLostTestFiles(this.testChanges());
  }

  private testChanges(): TestChanges {
    const { tests, laterTests, removedSources = {} } = this.baseline;
    return { start: tests, before: { ...tests, ...laterTests }, now: this.current, removed: removedSources };
  }

  private judgeTests(): Weakening {
    return this.withoutPermitted(findWeakenedTests(this.testChanges()));
  }

  private withoutPermitted({ weakened, signs }: Weakening): Weakening {
    const isHeld = (text: string): boolean => !this.baseline.permitted?.includes(text);
    return { weakened: weakened.filter(isHeld), signs: signs.filter(isHeld) };
  }

  private judgeCheck(check: string | undefined, now: Definition): Weakening {
    const { definition, checkSteps } = this.baseline;
    if (!checkSteps) {
      // Release 0.1.0 stored only the texts.
      const changed = Object.keys(definition).filter((label) => definition[label] !== now.texts[label]);
      return { weakened: changed.map((label) => `The check's ${label} was changed.`), signs: [] };
    }
    // Another check is the user's choice.
    if (checkSteps.check !== check) return { weakened: [], signs: [] };
    const exists = (path: string): boolean => this.exists(path);
    const { weakened, signs } = findGuttedCheck(checkSteps.later, now.steps, exists);
    const overall = findGuttedCheck(checkSteps.start, now.steps, exists);
    const all = new Set([
      ...signs,
      ...overall.weakened,
      ...overall.signs,
      ...findRewrittenPrograms(definition, now.texts),
    ]);
    return this.withoutPermitted({ weakened, signs: [...all].filter((sign) => !weakened.includes(sign)) });
  }

  /** Holds later agents to the tests as they are now, but for new files that were never committed. */
  private keepTests(uncommitted: Set<string>): void {
    const { baseline, baseline: { tests, removedSources = {} } } = this;
    const later = baseline.laterTests ??= {};
    for (const path of Object.keys(tests)) {
      const now = this.profile(path);
      if (isDeepStrictEqual(now, tests[path])) delete later[path];
      else if (later[path] || tests[path] || !uncommitted.has(path)) later[path] = now;
    }
    for (const path of Object.keys(removedSources)) removedSources[path]++;
  }

  private async noteRemovedSources(paths: string[], head: string | undefined): Promise<void> {
    const removed = this.baseline.removedSources ??= {};
    for (const path of Object.keys(removed)) if (this.exists(path)) delete removed[path];
    const sources = paths.filter(isSourceFile);
    const missing = sources.filter((path) => !this.exists(path));
    if (!head || missing.length === 0) return;
    const inHead = await objectSizes(this.dir, sources.map((path) => `${head}:./${path}`));
    const existed = (path: string): boolean => inHead.has(`${head}:./${path}`);
    // A file that only moved still needs its tests.
    const arrived = new Set(sources.filter((path) => !existed(path)).map((path) => basename(path)));
    for (const path of missing) if (existed(path) && !arrived.has(basename(path))) removed[path] = 0;
  }

  private exists(path: string): boolean {
    return statOf(resolve(this.dir, path)) !== undefined;
  }

  private isTooLarge(path: string): boolean {
    return (statOf(resolve(this.dir, path))?.size ?? 0) > LARGEST_SOURCE;
  }

  private read(path: string): string | undefined {
    return this.isTooLarge(path) ? undefined : readText(resolve(this.dir, path));
  }

  private refresh(paths: string[]): void {
    for (const path of paths) {
      const text = this.read(path);
      this.current[path] = text !== undefined ? readTests(path, text) : this.isTooLarge(path) ? UNREAD : null;
    }
  }

  private profile(path: string): TestProfile | null {
    const file = this.current[path];
    return file && profileOf(file);
  }

  private definitionOf(check: string | undefined): Definition {
    return checkDefinition(check ?? "", (path) => this.read(path));
  }
}
