// Taking work back has several steps. All that can fail is done first, then the action is recorded, and each step
// that follows can be done twice.
import { join } from "node:path";
import type { TakeBack } from "../../core/record/box_event.ts";
import { restoreCommands } from "../../core/record/restore_commands.ts";
import { type Emit, notice } from "../../core/record/run_event.ts";
import { type BoxKey, isTicked, keysOf, namesOfBox, quoteTitle } from "../../core/tasks/box.ts";
import { parseTaskFile, withMarks } from "../../core/tasks/task_file.ts";
import { listSome } from "../../core/text/format.ts";
import { oneLine } from "../../core/text/plain_text.ts";
import { fromProject, fromRoot } from "../../core/text/project_path.ts";
import { UserError } from "../../core/user_error.ts";
import { withTag } from "../../store/task_file.ts";
import { isAncestor, readCommitted, tryGit } from "../../system/git.ts";
import { commitTree } from "../../system/git_commit.ts";
import {
  blobOf,
  entriesIn,
  entriesInIndex,
  indexInfo,
  noEntry,
  setRefs,
  writeBlob,
  writeCommit,
  writeTree,
} from "../../system/git_objects.ts";
import { MECHANICAL } from "../../system/git_worktree.ts";
import { Drafts } from "../checkpoint/drafts.ts";
import { entriesAs, treesOf, type Versions } from "../checkpoint/reversal.ts";
import type { Site } from "../checkpoint/site.ts";
import { committedPart, fileSteps, indexSteps } from "../checkpoint/take_back_steps.ts";
import type { BoxChange } from "../workspace/box_files.ts";
import type { Workspace } from "../workspace/workspace.ts";

const TAKEN_OUT_REFS = "refs/ralph/taken-out";

/** Whose work is to go, and why. */
type Request = Pick<TakeBack, "cause" | "named" | "boxes" | "reopens" | "spans"> & { message: string };

/** Keeps a change as one commit on a ref of its own, and returns the ref. */
async function keep(site: Site, files: Versions[], message: string): Promise<string> {
  const { root } = site.repo;
  const { from, to } = await treesOf(site, files);
  const without = await writeCommit(root, from, [], "ralph: without it");
  const kept = await writeCommit(root, to, [without], message);
  const ref = `${TAKEN_OUT_REFS}/${kept.slice(0, 8)}`;
  await setRefs(root, [[ref, kept]]);
  return ref;
}

/** The committed plan, and the same with these boxes open: the branch must not go on saying that they are done. */
async function committedTicks(workspace: Workspace, { repo }: Site, keys: BoxKey[]): Promise<Versions[]> {
  const { dir, planPath, withOwnKeys } = workspace;
  const bytes = planPath && (await readCommitted(dir, "HEAD", [planPath])).get(planPath);
  if (!bytes) return [];
  const name = withTag(join(dir, planPath));
  const ticked = withOwnKeys(parseTaskFile(name, bytes).boxes).filter((box) => isTicked(box) && keys.includes(box.key));
  const path = fromRoot(repo.prefix, planPath);
  const now = (await entriesIn(repo.root, "HEAD", [path])).get(path);
  if (ticked.length === 0 || !now) return [];
  const reopened = await writeBlob(repo.root, withMarks(name, bytes, ticked, false));
  return [{ path, now, without: `${now.split(" ")[0]} ${reopened}` }];
}

/** What is to change in the branch. A parked box that has broken nothing keeps its commits. */
async function commitsToRevert(
  workspace: Workspace,
  site: Site,
  request: Request,
  change: BoxChange,
): Promise<Versions[]> {
  const { head } = workspace.snapshot;
  if (!head || request.cause === "parked" || change.files.length === 0) return [];
  const { files } = await committedPart(site, change.spans, new Set(change.files.map(({ path }) => path)), head);
  if (files.length === 0) return [];
  return [...files, ...await committedTicks(workspace, site, [...keysOf(request.boxes), ...request.reopens])];
}

async function plan(workspace: Workspace, site: Site, request: Request, change: BoxChange): Promise<TakeBack> {
  const { message, ...action } = request;
  const { snapshot, snapshot: { head, branch } } = workspace;
  const files = fileSteps(site, change.files, change.spans);
  const inCommits = await commitsToRevert(workspace, site, request, change);
  const index = await indexSteps(site, snapshot, change.spans, change.files, inCommits);
  const planned: TakeBack = { ...action, branch, head, files, index };
  if (head && inCommits.length > 0) {
    const tree = await writeTree(
      site.repo,
      join(site.privateDir, "change.index"),
      entriesAs(inCommits, "without"),
      head,
    );
    planned.commit = await commitTree(site.repo.root, tree, [head], message);
  }
  if (files.length > 0) planned.ref = await keep(site, change.files, message);
  return planned;
}

/** Takes a change out of the files, and as much of it as is committed out of the branch too, by a new commit. */
export async function takeBack(
  workspace: Workspace,
  site: Site,
  request: Request,
  change: BoxChange,
  emit: Emit,
): Promise<TakeBack> {
  const planned = await plan(workspace, site, request, change);
  const drafts = new Drafts(site, planned.files);
  try {
    await drafts.write();
    drafts.assertRoomToFinish();
    emit({ type: "take_back_began", takeBack: planned });
    const obstacle = await moveBranch(site, planned);
    if (obstacle !== undefined) {
      emit({ type: "take_back_dropped" });
      throw new UserError(`Nothing was taken back, as git would not move the branch: ${obstacle}`);
    }
    await carryOut(workspace, site, planned, drafts, emit);
  } finally {
    drafts.discard();
  }
  return planned;
}

/** Returns git's words if it refuses, as it does when someone has committed since the action was worked out. */
async function moveBranch({ repo: { root } }: Site, { head = "", commit }: TakeBack): Promise<string | undefined> {
  if (!commit || await isAncestor(root, commit, "HEAD")) return undefined;
  const { ok, stderr } = await tryGit(root, [...MECHANICAL, "update-ref", "-m", "ralph: revert", "HEAD", commit, head]);
  return ok ? undefined : stderr;
}

/** An entry that someone has staged since the action was worked out stays. */
async function updateIndex({ repo: { root } }: Site, steps: readonly Versions[], emit: Emit): Promise<void> {
  if (steps.length === 0) return;
  const staged = await entriesInIndex(root);
  const due = steps.filter(({ path, now }) => (staged.get(path) ?? noEntry(blobOf(now))) === now);
  if (due.length === 0) return;
  const info = indexInfo(entriesAs(due, "without"), blobOf(due[0].now).length);
  const { ok, stderr } = await tryGit(root, [...MECHANICAL, "update-index", "-z", "--index-info"], info);
  const paths = listSome(due.map(({ path }) => path));
  if (!ok) emit(notice("warn", "REVERTED", `${paths}, but \`git reset\` has yet to unstage that: ${oneLine(stderr)}`));
}

async function carryOut(
  workspace: Workspace,
  site: Site,
  planned: TakeBack,
  drafts: Drafts,
  emit: Emit,
): Promise<void> {
  const { cause, named: [box], boxes, ref = "" } = planned;
  const skipped = drafts.putInPlace();
  drafts.discard();
  await updateIndex(site, planned.index, emit);
  const files = planned.files.map(({ path }) => path).filter((path) => !skipped.includes(path));
  await workspace.own.tookBack(files.map((path) => fromProject(site.repo.prefix, path)), emit);
  await workspace.own.mark(planned.reopens, false);
  if (skipped.length > 0) emit(notice("warn", "REVERTED", `nothing of ${listSome(skipped)}, which has changed since`));
  if (cause === "undo") return emit({ type: "undone", boxes });
  const commands = restoreCommands(site.repo, ref, files);
  emit({ type: "taken_out", key: box.key, ...namesOfBox(box), reason: cause, files, ...commands });
}

/**
 * Finishes what a crash cut short, unless git is now on another branch or in the middle of something. An action that
 * had changed nothing yet is dropped if someone has committed since.
 */
export async function finishTakeBack(workspace: Workspace, emit: Emit): Promise<TakeBack | undefined> {
  const { files, record: { state: { takeBack: planned } }, snapshot: { branch, operation } } = workspace;
  if (!files) return undefined;
  const drafts = new Drafts(files.site, planned?.files ?? []);
  try {
    if (!planned || planned.branch !== branch || operation) return undefined;
    await drafts.write();
    if (await moveBranch(files.site, planned) !== undefined) {
      emit({ type: "take_back_dropped" });
      return undefined;
    }
    await carryOut(workspace, files.site, planned, drafts, emit);
  } finally {
    drafts.discard();
  }
  if (planned.cause === "undo" && planned.ref) {
    const { command } = restoreCommands(files.site.repo, planned.ref, []);
    const ids = listSome(planned.named.map(quoteTitle));
    emit(notice("warn", "REVERTED", `the undo of ${ids}, which was cut short, is finished. To restore: ${command}`));
  }
  return planned;
}
