import { resolve } from "node:path";
import { checkDefinition } from "../../core/checks/check_definition.ts";
import type { TestProfile } from "../../core/checks/test_scanners.ts";
import { findWeakenedTests, isTestFile, profileTests } from "../../core/checks/weakened_tests.ts";
import { readText, statOf } from "../../system/files.ts";
import { readCommitted } from "../../system/git.ts";
import type { Baseline } from "./test_baseline.ts";

const LARGEST_SOURCE = 2 * 1024 * 1024;

/** `weakened` is what blocks success. `signs` are too often honest for that, and are only reported. */
export interface Weakening {
  weakened: string[];
  signs: string[];
}

/** Compares the tests, and what the check runs, with how they were before any agent touched them. */
export class TestWatch {
  private readonly current: Record<string, TestProfile | null> = {};

  constructor(private readonly dir: string, private readonly baseline: Baseline) {
    this.refresh(Object.keys(baseline.tests));
  }

  /** Before an iteration: uncommitted test files as they are now, since git will not know them later. */
  noteOriginals(dirty: Iterable<string>, check: string | undefined): void {
    const fresh = [...dirty].filter((path) => isTestFile(path) && !(path in this.baseline.tests));
    this.refresh(fresh);
    for (const path of fresh) this.baseline.tests[path] = this.current[path];
    this.baseline.definition = { ...this.definitionOf(check), ...this.baseline.definition };
  }

  /** After an iteration that began at `head` and changed `paths`: all that now stands weakened. */
  async findings(paths: string[], head: string | undefined, check: string | undefined): Promise<Weakening> {
    const { tests, definition } = this.baseline;
    const changed = paths.filter(isTestFile);
    this.refresh(changed);
    // The loss of a file that an earlier agent wrote counts too, once it was committed.
    const fresh = changed.filter((path) => !(path in tests) || (!tests[path] && !this.current[path]?.tests.length));
    const originals = head ? await readCommitted(this.dir, head, fresh) : new Map();
    for (const path of fresh) {
      tests[path] = originals.has(path) ? profileTests(path, String(originals.get(path))) : null;
    }
    const now = this.definitionOf(check);
    const redefined = Object.keys(definition).filter((label) => definition[label] !== now[label]);
    const weakened = [
      ...findWeakenedTests(tests, this.current),
      ...redefined.map((label) => `The check's ${label} was changed.`),
    ];
    return { weakened, signs: [] };
  }

  private read(path: string): string | undefined {
    const file = resolve(this.dir, path);
    return (statOf(file)?.size ?? 0) > LARGEST_SOURCE ? "" : readText(file);
  }

  private refresh(paths: string[]): void {
    for (const path of paths) {
      const text = this.read(path);
      this.current[path] = text === undefined ? null : profileTests(path, text);
    }
  }

  private definitionOf(check: string | undefined): Record<string, string> {
    return check === undefined ? {} : checkDefinition(check, (path) => this.read(path));
  }
}
