// Cuts an iteration's change down to what the agent did. docs/your-work.md has the table that this follows.
import { join } from "node:path";
import type { Span } from "../../core/loop/proof.ts";
import { asGitAdds, conversionsOf } from "../../system/git_filters.ts";
import { changedBlobs, entriesIn, type Entry, isMissing, writeTree } from "../../system/git_objects.ts";
import type { AgentsCommits, CommittedFile } from "./agents_commits.ts";
import type { Before } from "./originals.ts";
import { withoutStep } from "./reversal.ts";
import type { Site } from "./site.ts";

/** What is known of an iteration, beside its two checkpoints. */
export interface Signs {
  commits: AgentsCommits;
  /** Whose a file's uncommitted change is. */
  ownerOf(path: string): "agent" | "probably agent" | "unclear";
  /** False for ralph's own files, which are nobody's work. */
  isWork(path: string): boolean;
  /** The first checkpoint has no copy of the file, so its change must never be taken back. */
  hasNoCopy(path: string): boolean;
  /** The files that this box's work has left unclear. One that the agent commits is the agent's from then on. */
  wereUnclear: ReadonlySet<string>;
}

export interface AgentsPart {
  /** Two trees that differ by the agent's change alone. */
  from: string;
  to: string;
  /** The files of that change, as they were before it. */
  files: Before[];
  /** The files with a change that may be anyone's. */
  unclear: string[];
  /** The files that someone else may have changed. */
  shared: string[];
}

/** One file before and after the agent's own change. The two are the same where the agent has no part in it. */
interface FilePart {
  was: Entry;
  is: Entry;
  isUnclear: boolean;
}

/** `from` and `to` are the file in the two checkpoints, as git would hold it. */
async function partOfFile(site: Site, path: string, from: Entry, to: Entry, signs: Signs): Promise<FilePart> {
  const untouched: CommittedFile = { base: from, withoutAgent: from, head: from };
  const { base, withoutAgent, head } = signs.commits.files.get(path) ?? untouched;
  const isInAgentsCommit = withoutAgent !== head;
  if (!isInAgentsCommit && to === head) return { was: to, is: to, isUnclear: false };

  const start = isInAgentsCommit && signs.wereUnclear.has(path) ? base : from;
  const withOthersCommits = withoutAgent && await withoutStep(site, start, withoutAgent, base);
  if (!withOthersCommits || signs.hasNoCopy(path)) return { was: to, is: to, isUnclear: true };
  const withAllCommits = isInAgentsCommit ? head : withOthersCommits;
  const isUnclear = to !== withAllCommits && signs.ownerOf(path) === "unclear";
  return { was: withOthersCommits, is: isUnclear ? withAllCommits : to, isUnclear };
}

/** The files that differ between the checkpoints, and those that only became the agent's by a commit. */
async function changedFiles(root: string, whole: Span, signs: Signs): Promise<[string, Entry, Entry][]> {
  const changed = (await changedBlobs(root, whole.from, whole.to)).filter(([path]) => signs.isWork(path));
  const known = new Set(changed.map(([path]) => path));
  for (const [path, { withoutAgent, head }] of signs.commits.files) {
    if (withoutAgent !== head && signs.wereUnclear.has(path) && !known.has(path)) changed.push([path, head, head]);
  }
  return changed;
}

export async function agentsPart(site: Site, whole: Span, signs: Signs): Promise<AgentsPart> {
  const { repo, repo: { root }, privateDir } = site;
  const changed = await changedFiles(root, whole, signs);
  const conversions = await conversionsOf(root, changed.map(([path]) => path));
  const atBase = whole.base ? await entriesIn(root, whole.base, [...conversions.keys()]) : undefined;
  const part: AgentsPart = { from: whole.from, to: whole.to, files: [], unclear: [], shared: [] };
  const inFrom: [string, Entry][] = [];
  const inTo: [string, Entry][] = [];
  for (const [path, rawFrom, rawTo] of changed) {
    const conversion = conversions.get(path);
    const committed = atBase?.get(path);
    const from = await asGitAdds(root, { path, raw: rawFrom, committed }, conversion);
    const atHead = signs.commits.files.get(path)?.head ?? committed;
    const to = await asGitAdds(root, { path, raw: rawTo, committed: atHead }, conversion);
    const { was, is, isUnclear } = await partOfFile(site, path, from, to, signs);
    if (was !== rawFrom) inFrom.push([path, was]);
    if (is !== rawTo) inTo.push([path, is]);
    if (isUnclear) part.unclear.push(path);
    if (was !== from || is !== to) part.shared.push(path);
    if (was === is) continue;
    const isAsFound = conversion !== undefined && was === from && !isMissing(was);
    part.files.push({ path, entry: was, inCheckpoint: was, ...isAsFound && { inCheckpoint: rawFrom, conversion } });
  }
  const index = join(privateDir, "change.index");
  if (inFrom.length > 0) part.from = await writeTree(repo, index, inFrom, whole.from);
  if (inTo.length > 0) part.to = await writeTree(repo, index, inTo, whole.to);
  return part;
}
