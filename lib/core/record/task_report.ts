// The part of a report that is of the whole task, and so follows its plan and its record after a run has ended.
import { allSetupChanges, type GitSetupChange } from "../checks/git_setup.ts";
import { type Box, type Tally, tally } from "../tasks/box.ts";
import type { TakenOut } from "./box_event.ts";
import { lastLookWords, storiesOf } from "./box_stories.ts";
import { diffCommand } from "./diff_command.ts";
import { asReported, type Kept, type ReportedCopy } from "./kept.ts";
import { withKills } from "./kills.ts";
import { countUnpriced, launchesOf } from "./launches.ts";
import { landedLockFiles, type LockFile } from "./lock_files.ts";
import { parkedWork } from "./parked_work.ts";
import { type ReportBox, reportBoxes } from "./report_boxes.ts";
import { type ReportModel, reportModels } from "./report_models.ts";
import type { EntryOf, JournalEntry } from "./run_event.ts";
import { journalCost, secondsOf } from "./totals.ts";

/** Over all runs of the task. */
export interface TaskTotals {
  runs: number;
  iterations: number;
  seconds: number;
  cost_usd: number | null;
  cost_estimated: boolean;
  /** Launches that have not told all that they cost, and how often ralph was killed. Release 0.2.0 has neither. */
  unpriced_launches?: number;
  kills?: number;
  /** The command that shows the task's work. */
  diff: string | null;
}

/** A report that an earlier release saved lacks some of these. */
export interface TaskKeys {
  tasks: Tally;
  boxes: ReportBox[];
  task?: TaskTotals;
  /** The closing words of the final box, while its tick stands. */
  last_look?: string | null;
  models?: ReportModel[];
  /** The work of parked boxes that is out of the files, and their uncommitted files that stayed. */
  taken_out?: TakenOut[];
  left_in_place?: { id: string; files: string[] }[];
  /** The lock files that the task's landings changed. */
  lock_files?: LockFile[];
  /** The task's iterations in which git was told to skip its hooks. */
  no_verify?: number[];
  /** The agents' commits that hold changes which the user had left uncommitted. */
  yours_committed?: { commit: string; files: string[] }[];
  /** The user's work that an agent destroyed, and that a command restores. */
  kept?: ReportedCopy[];
  /** The same for what may only have been a build's output or an agent's own work. */
  also_kept?: ReportedCopy[];
  /** What changed while an agent worked, over the whole task. */
  git_changed?: GitSetupChange | null;
}

/** The copies whose files have not come back. */
export function stillKept(journal: readonly JournalEntry[], type: "kept" | "also_kept" = "kept"): Kept[] {
  const kept = new Map<string, Kept>();
  for (const entry of journal) {
    if (entry.type === type) kept.set(entry.id, entry);
    if (entry.type === "returned") kept.delete(entry.id);
  }
  return [...kept.values()].map(({ id, kind, names, count, command, branches }) => ({
    id,
    kind,
    names,
    count,
    command,
    branches,
  }));
}

/** `boxes` have the record's keys. `ticks` and `check` are those of the last run. */
export function taskKeys(
  record: readonly JournalEntry[],
  boxes: readonly Box[],
  ticks: EntryOf<"ticked">[],
  check: { passed: boolean } | null | undefined,
): TaskKeys {
  const journal = withKills(record);
  const storyOf = storiesOf(journal);
  const launches = launchesOf(journal);
  const hasCheck = journal.findLast((entry) => entry.type === "run_started")?.check !== undefined;
  const checkState = check ? (check.passed ? "passes" : "fails") : hasCheck ? "unknown" : "none";
  return {
    tasks: tally(boxes),
    boxes: reportBoxes(boxes, ticks, storyOf, checkState),
    task: {
      runs: new Set(journal.flatMap((entry) => entry.type === "run_started" ? entry.runId : [])).size,
      iterations: journal.filter((entry) => entry.type === "iteration_finished" && entry.counted).length,
      seconds: secondsOf(journal),
      ...journalCost(journal),
      unpriced_launches: countUnpriced(launches),
      kills: journal.filter(({ type }) => type === "killed").length,
      diff: diffCommand(journal),
    },
    last_look: lastLookWords(boxes.map(storyOf)) ?? null,
    ...parkedWork(journal, boxes),
    lock_files: landedLockFiles(journal),
    models: reportModels(launches, boxes, storyOf),
    no_verify: launches.filter(({ skippedHooks }) => skippedHooks).map(({ iteration }) => iteration),
    yours_committed: journal.filter((entry) => entry.type === "users_work_committed")
      .map(({ commit, files }) => ({ commit, files })),
    kept: stillKept(journal).map(asReported),
    also_kept: stillKept(journal, "also_kept").map(asReported),
    git_changed: allSetupChanges(journal.filter((entry) => entry.type === "git_changed")) ?? null,
  };
}
