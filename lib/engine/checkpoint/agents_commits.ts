import { join } from "node:path";
import type { GitCommand } from "../../core/checks/git_trace.ts";
import { agentsSteps, type HeadStep } from "../../core/checks/head_steps.ts";
import type { Span } from "../../core/loop/proof.ts";
import { git, isAncestor } from "../../system/git.ts";
import { changedBlobs, type Entry, writeTree } from "../../system/git_objects.ts";
import { headStepsSince } from "../../system/git_reflog.ts";
import { entriesAs, reversalOf } from "./reversal.ts";
import type { Site } from "./site.ts";

/** One file in the commits of an iteration: before them, with other people's alone, and with all of them. */
export interface CommittedFile {
  base: Entry;
  /** Missing where the agent's lines cannot be told from other people's. */
  withoutAgent?: Entry;
  head: Entry;
}

/** How HEAD moved in one iteration. */
export interface AgentsCommits {
  files: Map<string, CommittedFile>;
  /** Of the commits that the agent made. They outlast a rebase. */
  subjects: Set<string>;
  /** HEAD's tree without the agent's commits. Missing where nobody else moved HEAD. */
  withoutAgent?: string;
}

/** A reset that goes anywhere but back brings other people's commits in. */
async function withoutResetsAhead(root: string, steps: HeadStep[]): Promise<HeadStep[]> {
  const kept: HeadStep[] = [];
  for (const step of steps) if (step.action !== "reset" || await isAncestor(root, step.to, step.from)) kept.push(step);
  return kept;
}

/** Divides what was committed since `startedAt` between the agent that ran `commands` and everyone else. */
export async function agentsCommits(
  site: Site,
  { base, head }: Pick<Span, "base" | "head">,
  startedAt: number,
  commands: GitCommand[],
): Promise<AgentsCommits> {
  const { repo, repo: { root }, privateDir } = site;
  if (!head || head === base) return { files: new Map(), subjects: new Set() };
  const start = base ?? await git(root, ["mktree"]);
  const steps = (await headStepsSince(root, base, startedAt, start)).filter(({ from, to }) => from !== to);
  const matched = agentsSteps(steps, commands);
  const own = await withoutResetsAhead(root, steps.filter((step) => matched.has(step)));
  const subjects = new Set(own.filter(({ action }) => action !== "reset").map(({ subject }) => subject));
  const changed = await changedBlobs(root, start, head);
  if (own.length > 0 && own.length === steps.length) {
    return {
      files: new Map(changed.map(([path, base, head]) => [path, { base, withoutAgent: base, head }])),
      subjects,
    };
  }

  const files = new Map<string, CommittedFile>();
  for (const [path, base, head] of changed) files.set(path, { base, withoutAgent: head, head });
  const { files: reversed, conflicts } = await reversalOf(site, own, head, () => true);
  for (const { path, now, without } of reversed) {
    const withoutAgent = conflicts.includes(path) ? undefined : without;
    files.set(path, { base: files.get(path)?.base ?? now, withoutAgent, head: now });
  }
  const separable = reversed.filter(({ path }) => !conflicts.includes(path));
  const withoutAgent = await writeTree(repo, join(privateDir, "change.index"), entriesAs(separable, "without"), head);
  return { files, subjects, withoutAgent };
}
