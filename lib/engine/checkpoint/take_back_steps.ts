// Works out how the files, the branch and the index are to change when work is taken back. It changes none of them.
import { join } from "node:path";
import type { Original, Span } from "../../core/loop/proof.ts";
import type { FileStep } from "../../core/record/box_event.ts";
import { blobOf, type Entry, isMissing, noEntry } from "../../system/git_objects.ts";
import { committedPaths, type Snapshot } from "../../system/git_snapshot.ts";
import { type Reversal, reversalOf, type Versions, withoutStep } from "./reversal.ts";
import { type Site, stampOf } from "./site.ts";

const originalOf = (spans: readonly Span[], path: string): Original | undefined =>
  spans.find(({ originals = {} }) => Object.hasOwn(originals, path))?.originals?.[path];

export function fileSteps({ repo }: Site, files: readonly Versions[], spans: readonly Span[]): FileStep[] {
  return files.map(({ path, without }) => {
    const { entry, raw, permissions } = originalOf(spans, path) ?? {};
    const step = { path, entry: without, permissions, stamp: stampOf(join(repo.root, path)) };
    if (raw && without === entry) return { ...step, entry: raw, isRaw: true };
    // Later changes stay in this file. If git did not convert it before, it must not now.
    return raw && raw === entry ? { ...step, isRaw: true } : step;
  });
}

/**
 * What HEAD's versions of `paths` would be without the spans. A checkpoint may hold uncommitted work of the user's,
 * which must not reach a commit, so such a file goes by the commits alone. So does one that is only partly committed.
 */
export async function committedPart(
  site: Site,
  spans: readonly Span[],
  paths: Set<string>,
  head: string,
): Promise<Reversal> {
  const { root } = site.repo;
  const committed = new Set(await committedPaths(root, "", spans[0].base, head));
  const wereDirty = new Set<string>();
  for (const { base, withoutCommits = base, from } of spans) {
    for (const path of await committedPaths(root, "", withoutCommits, from)) wereDirty.add(path);
  }
  const commits = spans.flatMap(({ base, withoutCommits: from = base, head: to }) => from && to ? { from, to } : []);
  const whole = await reversalOf(site, spans, head, (path) => paths.has(path) && committed.has(path));
  const isSafe = ({ path, without }: Versions): boolean =>
    !whole.conflicts.includes(path) && (!wereDirty.has(path) || isMissing(without));
  const unsafe = new Set(whole.files.filter((file) => !isSafe(file)).map(({ path }) => path));
  const byCommits = await reversalOf(site, commits, head, (path) => unsafe.has(path));
  const separable = byCommits.files.filter(({ path }) => !byCommits.conflicts.includes(path));
  return { files: [...whole.files.filter(isSafe), ...separable], conflicts: byCommits.conflicts };
}

/** The index loses what the agent staged or committed, and keeps what the user has staged, or had before. */
export async function indexSteps(
  site: Site,
  { tracked }: Snapshot,
  spans: readonly Span[],
  inFiles: readonly Versions[],
  inCommits: readonly Versions[],
): Promise<Versions[]> {
  const steps: Versions[] = [];
  const reverted = new Map(inCommits.map((file) => [file.path, file]));
  const changed = new Map([...inCommits, ...inFiles].map((file) => [file.path, file]));
  for (const [path, file] of changed) {
    const { staged, base = noEntry(blobOf(file.now)) } = tracked.get(path) ?? {};
    const inHead = reverted.get(path);
    const now = staged ?? inHead?.now;
    if (now === undefined) continue;
    const isAgents = !staged || staged === file.now;
    const without: Entry | undefined = isAgents
      ? originalOf(spans, path)?.staged ?? inHead?.without ?? base
      : await withoutStep(site, staged, file.without, file.now);
    if (without && without !== now) steps.push({ path, now, without });
  }
  return steps;
}
