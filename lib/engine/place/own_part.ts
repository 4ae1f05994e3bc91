// In the user's checkout, other people work too. This finds what of an iteration's change is the agent's.
import type { Span } from "../../core/loop/proof.ts";
import type { Beginning, OpenSpan } from "../../core/record/box_event.ts";
import type { Emit } from "../../core/record/run_event.ts";
import { fromRoot } from "../../core/text/project_path.ts";
import { resolveCommit } from "../../system/git.ts";
import { setRefs, writeCommit } from "../../system/git_objects.ts";
import { conflictedPaths } from "../../system/git_worktree.ts";
import { type AgentsCommits, agentsCommits } from "../checkpoint/agents_commits.ts";
import { agentsPart, type Signs } from "../checkpoint/agents_part.ts";
import type { BoxFiles } from "../workspace/box_files.ts";
import { commitsSince } from "../workspace/git_history.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { openSpansOf } from "./open_spans.ts";

const FILES_NAMED = 100;

export interface OwnPart {
  span: Omit<OpenSpan, "boxes">;
  /** The files of the span, from the repository's root. */
  files: string[];
  /** The agent's commits, the oldest first. */
  commits: string[];
}

/** No checkpoint has the span's trees, and git would drop them. */
async function keepTrees({ checkpointRefs }: Workspace, root: string, span: Span): Promise<void> {
  const ref = `${checkpointRefs}/spans`;
  let tip = await resolveCommit(root, ref);
  for (const tree of [span.withoutCommits ?? [], span.from, span.to].flat()) {
    tip = await writeCommit(root, tree, [tip], `ralph: the agent's part of iteration ${span.iteration}`);
  }
  await setRefs(root, [[ref, tip]]);
}

/** Names the user's uncommitted files that the agent's commits hold. */
function tellUsersCommitted(workspace: Workspace, prefix: string, commits: AgentsCommits, emit: Emit): void {
  const { head: commit } = workspace.snapshot;
  const isInAgentsCommit = (path: string): boolean => {
    const file = commits.files.get(fromRoot(prefix, path));
    return file !== undefined && file.withoutAgent !== file.head;
  };
  const files = workspace.usersFilesInHead.map(({ path }) => path).filter(isInAgentsCommit);
  if (commit && files.length > 0) emit({ type: "users_work_committed", commit, files: files.slice(0, FILES_NAMED) });
}

/** The files that became unclear in earlier iterations at these boxes. One from another box's may well be the user's. */
function unclearFromSameWork(workspace: Workspace, { given }: Beginning): Set<string> {
  const spans = openSpansOf(workspace, workspace.boxes.filter(({ key }) => given.includes(key)));
  return new Set(spans.flatMap(({ left = [] }) => left).filter((path) => workspace.unclear.all.has(path)));
}

/** The files of a merge or the like that the agent has left halfway. The next agent must be free to finish it. */
async function inAgentsOperation({ unfinished, snapshot: { tracked } }: Workspace, root: string): Promise<Set<string>> {
  if (!unfinished) return new Set();
  const staged = [...tracked].filter(([, file]) => file.staged).map(([path]) => path);
  return new Set([...staged, ...await conflictedPaths(root)]);
}

/**
 * `whole` is all that changed in the iteration. `isLater` tells the files that may have changed after the agent had
 * ended. This also notes which uncommitted files are unclear from now on.
 */
export async function ownPart(
  workspace: Workspace,
  files: BoxFiles,
  beginning: Beginning,
  whole: Span,
  emit: Emit,
  isLater = (_path: string) => false,
): Promise<OwnPart> {
  const { site, site: { repo: { root, prefix } } } = files;
  const { written, commands } = files.evidence.read();
  const commits = await agentsCommits(site, whole, beginning.startedAt ?? 0, commands);
  const hasCommitted = commits.subjects.size > 0;
  // A stash changes files as an agent's shell does.
  const hasOtherStashed = files.stashes !== beginning.stashes && !commands.some(({ verb }) => verb === "stash");
  const ignored = workspace.usersFilesInHead.filter(({ reason }) => reason === "ignored");
  const noCopy = new Set([...beginning.noCopy ?? [], ...ignored.map(({ path }) => fromRoot(prefix, path))]);
  const signs: Signs = {
    commits,
    ownerOf(path) {
      if (isLater(path)) return "unclear";
      if (written.has(path)) return "agent";
      return hasCommitted || hasOtherStashed ? "unclear" : "probably agent";
    },
    isWork: files.isWork,
    hasNoCopy: (path) => noCopy.has(path),
    wereUnclear: unclearFromSameWork(workspace, beginning),
  };
  const part = await agentsPart(site, whole, signs);
  const paths = part.files.map(({ path }) => path);
  const uncopied = whole.left ?? [];
  const left = [...new Set([...part.unclear, ...uncopied])].slice(0, FILES_NAMED);
  const originals = await files.originals.of(part.files);
  const span: OwnPart["span"] = {
    ...whole,
    from: part.from,
    to: part.to,
    branch: beginning.branch,
    withoutCommits: commits.withoutAgent,
    onEvidence: hasCommitted ? "all" : paths.filter((path) => written.has(path)),
    left: left.length > 0 ? left : undefined,
    originals: Object.keys(originals).length > 0 ? originals : undefined,
    hidden: part.shared.some((path) => !isLater(path)) || undefined,
  };
  if (span.from !== whole.from || span.to !== whole.to || span.withoutCommits) await keepTrees(workspace, root, span);

  workspace.unclear.remove(paths);
  const unowned = new Set([...part.unclear, ...uncopied.filter((path) => signs.ownerOf(path) === "unclear")]);
  const unclear = workspace.unclear.add([...unowned.difference(await inAgentsOperation(workspace, root))]);
  if (unclear.length > 0) emit({ type: "unclear", files: unclear.slice(0, FILES_NAMED) });
  tellUsersCommitted(workspace, prefix, commits, emit);
  const isOwn = (subject: string): boolean => !commits.withoutAgent || commits.subjects.has(subject);
  return { span, files: paths, commits: hasCommitted ? await commitsSince(workspace.dir, whole.base, isOwn) : [] };
}
