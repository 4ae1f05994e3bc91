import * as z from "zod/mini";
import { isTestFile } from "../../core/checks/test_files.ts";
import type { Weakening } from "../../core/checks/weakened_tests.ts";
import type { Weakness } from "../../core/judge/candidate.ts";
import type { Grounds } from "../../core/loop/proof.ts";
import { baselineSchema, emptyBaseline } from "./test_baseline.ts";
import { TestWatch } from "./test_watch.ts";

/** What stands against the work on account of the tests. It is part of the task's state. */
export const testStateSchema = z.object({
  ...baselineSchema.shape,
  /** How the tests have been weakened, and the signs of it that are too weak to block. */
  weakened: z.array(z.string()),
  signs: z.optional(z.array(z.string())),
  /** Old tests that fail when they are put back: each file's entry from before, and the tree that it was last tried on. */
  failingTests: z.optional(
    z.array(z.object({ text: z.string(), entries: z.record(z.string(), z.string()), triedOn: z.string() })),
  ),
});

type TestState = z.infer<typeof testStateSchema>;

export type FailingTests = NonNullable<TestState["failingTests"]>[number];

export const untouchedTests = (): TestState => ({ ...emptyBaseline(), weakened: [], signs: [], failingTests: [] });

/** Holds work to the tests and the check as they were before it, be it an iteration or a merge. */
export class TestGuard {
  private watch: TestWatch;

  /** `checks` gives the commands whose scripts and targets are guarded. */
  constructor(
    private readonly dir: string,
    private readonly state: TestState,
    private readonly checks: () => string | undefined,
  ) {
    this.watch = new TestWatch(dir, state);
  }

  get weakened(): string[] {
    return [...this.state.weakened, ...this.failing.map(({ text }) => text)];
  }

  get failing(): FailingTests[] {
    return this.state.failingTests ?? [];
  }

  set failing(failing: FailingTests[]) {
    this.state.failingTests = failing;
  }

  get weaknesses(): Weakness[] {
    if (this.weakened.length === 0) return [];
    const fileOf = new Map([...this.watch.lostFiles()].map(([path, text]) => [text, path]));
    return this.weakened.map((text) => ({ text, lostFile: fileOf.get(text) }));
  }

  /** `uncommitted` are read now, since git will not know these versions later. */
  beforeWork(uncommitted: Iterable<string>): void {
    this.watch.noteOriginals(uncommitted, this.checks());
  }

  /** Judges work that began at `head` and changed `paths`. Returns what is new. */
  async afterWork(paths: string[], head: string | undefined): Promise<Weakening> {
    const { state } = this;
    const { weakened, signs } = await this.watch.findings(paths, head, this.checks());
    const news = {
      weakened: weakened.filter((text) => !state.weakened.includes(text)),
      signs: signs.filter((text) => !state.signs?.includes(text)),
    };
    state.weakened = weakened;
    state.signs = signs;
    return news;
  }

  /** Drops what the judge has excused: the files whose tests only moved, and what a box was permitted to do. */
  excuse({ moved = [], permitted = [] }: Pick<Grounds, "moved" | "permitted">): void {
    if (moved.length + permitted.length === 0) return;
    const lost = this.watch.lostFiles();
    const cleared = [...moved.map((path) => lost.get(path)), ...permitted];
    this.state.permitted = [...this.state.permitted ?? [], ...permitted];
    this.state.weakened = this.state.weakened.filter((text) => !cleared.includes(text));
    this.watch.forget(moved);
  }

  /** ralph has put these files back as they were, so the tests that went with them are not lost. */
  async afterTakingBack(paths: string[]): Promise<void> {
    this.watch.forget(paths.filter(isTestFile));
    const { checkSteps } = this.state;
    if (checkSteps) checkSteps.later = checkSteps.start;
    await this.afterWork([], undefined);
  }

  /** Takes the tests as they are now for the user's own. */
  reset(): void {
    Object.assign(this.state, untouchedTests());
    this.watch = new TestWatch(this.dir, this.state);
  }
}
