import { join } from "node:path";
import type { Span } from "../../core/loop/proof.ts";
import { statOf } from "../../system/files.ts";
import { isAncestor, type Repository, resolveCommit } from "../../system/git.ts";
import { changedBlobs, type Entry, writeTree } from "../../system/git_objects.ts";
import type { Position } from "../../system/git_snapshot.ts";
import type { Site } from "./site.ts";

/** Where HEAD was at `time`, or `base` if git cannot tell. */
async function headAt(repo: Repository, time: number, base: string | undefined, now: Position): Promise<typeof base> {
  if (!now.head || now.head === base) return base;
  const reflog = statOf(join(repo.gitDir, "logs/HEAD"));
  if (reflog && reflog.ctimeMs < time) return now.head;
  // The reflog counts in seconds, and the second of `time` may hold a commit of the user's.
  const name = now.branch ? `refs/heads/${now.branch}` : "HEAD";
  const then = await resolveCommit(repo.root, `${name}@{${Math.floor(time / 1000) - 1}}`);
  return then && base && await isAncestor(repo.root, base, then) ? then : base;
}

/**
 * Cuts a span that ends after a crash down to what had happened when its agent ended, at `time`. Of a file that has
 * changed since, only what the agent had committed is the agent's.
 */
export async function agentsPart(
  { repo, privateDir }: Site,
  span: Span,
  now: Position,
  time: number,
  hasChangedSince: (path: string) => boolean,
): Promise<Span> {
  const head = await headAt(repo, time, span.base, now);
  const committed = head && span.base ? await changedBlobs(repo.root, span.base, head) : [];
  const inCommits = new Map(committed.map(([path, , entry]) => [path, entry]));
  const agentsVersions = (await changedBlobs(repo.root, span.from, span.to))
    .filter(([path]) => hasChangedSince(path))
    .map(([path, was]): [string, Entry] => [path, inCommits.get(path) ?? was]);
  const to = await writeTree(repo, join(privateDir, "change.index"), agentsVersions, span.to);
  return { ...span, to, head };
}
