// The one way in which tests are run on other files than the project has.
import fs from "node:fs";
import { dirname, join } from "node:path";
import { LARGEST_SOURCE } from "../../core/checks/test_files.ts";
import type { Trial, TrialFile, TrialResult, TrialRunner } from "../../core/judge/candidate.ts";
import { WHOLE_CHECK } from "../../core/judge/trials.ts";
import type { CheckResult } from "../../core/loop/outcome.ts";
import { withProbes } from "../../core/syntax/probes.ts";
import { listSome } from "../../core/text/format.ts";
import { listFolder, readText, remove, statOf, touch } from "../../system/files.ts";
import { entriesOf, git, type Repository } from "../../system/git.ts";
import type { Entry } from "../../system/git_objects.ts";
import { entriesAs, type Versions, writeEntries } from "../checkpoint/reversal.ts";
import type { Site } from "../checkpoint/site.ts";
import type { Copy } from "../copy/copy.ts";

export interface TrialSetting {
  /** The working tree that the copy is of. */
  repo: Repository;
  /** It has the objects of `versions`, which are the files that a trial may take back. */
  site: Site;
  versions: readonly Versions[];
  /** The files that every trial has in another version, since someone else's change to them breaks the check. */
  standIns?(): Record<string, Entry>;
  /** A string says why there is no copy. */
  openCopy(): Promise<Copy | string>;
  run(trial: Trial, copy: Copy): Promise<CheckResult>;
}

export type Trials = Pick<TrialRunner, "trial" | "paths" | "read">;

/** Sets files of a copy aside, and writes others in their place. Returns the way to bring them back. */
function replaceFiles(root: string, files: readonly TrialFile[], aside: string, marks: string): () => void {
  const moved = [...new Map(files.map((file) => [file.path, file])).values()].map(({ path, text, probes = [] }, at) => {
    const file = join(root, path);
    const stats = statOf(file, fs.lstatSync);
    const kept = stats && join(aside, String(at));
    if (kept) fs.renameSync(file, kept);
    if (text !== undefined) {
      fs.mkdirSync(dirname(file), { recursive: true });
      fs.writeFileSync(file, withProbes(path, text, probes, marks), { mode: stats?.mode });
    }
    return { file, kept, isRewritten: text !== undefined && stats?.isFile() };
  });
  return () => {
    for (const { file, kept, isRewritten } of moved) {
      remove(file);
      if (!kept) continue;
      fs.mkdirSync(dirname(file), { recursive: true });
      fs.renameSync(kept, file);
      // Build tools go by times, and the trial's output is newer than the file was.
      if (isRewritten) touch(file);
    }
  };
}

/** Leaves the copy's files as it found them, but for the stand-ins. */
async function makeTrial(setting: TrialSetting, copy: Copy, trial: Trial): Promise<TrialResult | string> {
  const { site, versions } = setting;
  const { takeBack = [], files = [] } = trial;
  const standIns = new Map(Object.entries(setting.standIns?.() ?? {}));
  const shared = [...takeBack, ...files.map(({ path }) => path)].filter((path) => standIns.has(path));
  if (shared.length > 0) return `someone else's change to ${listSome([...new Set(shared)])} breaks the check`;

  // The copy's own git folder is writable in any sandbox, and no runner or linter looks into it.
  const folder = join(copy.root, ".git", "trials", crypto.randomUUID().slice(0, 8));
  const marks = join(folder, "marks");
  fs.mkdirSync(marks, { recursive: true });
  const chosen = new Set(takeBack);
  const taken = versions.filter(({ path }) => chosen.has(path));
  const entries = [...standIns, ...entriesAs(taken, "without")];
  if (entries.length > 0) await writeEntries(site, copy.root, entries);
  const bringBack = replaceFiles(copy.root, files, folder, marks);
  copy.redirect([...entries.map(([path]) => path), ...files.map(({ path }) => path)]);
  const result = await setting.run(trial, copy);
  const left = new Set(listFolder(marks));
  bringBack();
  if (taken.length > 0) await writeEntries(site, copy.root, entriesAs(taken, "now"));
  copy.redirect(taken.map(({ path }) => path));
  remove(folder);
  return { ...result, marks: left };
}

/** Trials in one copy, which is brought up to date for the first of them. They must be made one at a time. */
export function openTrials(setting: TrialSetting): Trials {
  const { root, prefix } = setting.repo;
  let opened: Promise<Copy | string> | undefined;
  let whole: Promise<TrialResult | string> | undefined;
  async function inCopy(trial: Trial): Promise<TrialResult | string> {
    opened ??= setting.openCopy();
    const copy = await opened;
    return typeof copy === "string" ? copy : await makeTrial(setting, copy, trial);
  }
  return {
    trial: (trial) => trial === WHOLE_CHECK ? whole ??= inCopy(trial) : inCopy(trial),
    async paths(): Promise<string[]> {
      const standIns = setting.standIns?.() ?? {};
      const tracked = entriesOf(await git(root, ["ls-files", "-z", "--", prefix || "."]));
      return tracked.filter((path) => !Object.hasOwn(standIns, path));
    },
    read(path): string | undefined {
      const stats = statOf(join(root, path));
      return stats?.isFile() && stats.size <= LARGEST_SOURCE ? readText(join(root, path)) : undefined;
    },
  };
}
