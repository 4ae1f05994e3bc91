// Taking work back has several steps. All of it is worked out and recorded first, and each step can be done twice.
import { join } from "node:path";
import type { TakeBack, TreePair } from "../../core/record/box_event.ts";
import { type Emit, notice } from "../../core/record/run_event.ts";
import { type Box, boxId, type BoxKey, isTicked, keysOf } from "../../core/tasks/box.ts";
import { parseTaskFile, withMarks } from "../../core/tasks/task_file.ts";
import { commitSubject, listSome } from "../../core/text/format.ts";
import { shellQuote } from "../../core/text/plain_text.ts";
import { fromProject, fromRoot } from "../../core/text/project_path.ts";
import { UserError } from "../../core/user_error.ts";
import { withTag } from "../../store/task_file.ts";
import { StoppedError } from "../../system/deadline.ts";
import { git, readCommitted } from "../../system/git.ts";
import { unstage } from "../../system/git_commit.ts";
import { changedBlobs, setRefs, writeBlob, writeCommit } from "../../system/git_objects.ts";
import { MECHANICAL } from "../../system/git_worktree.ts";
import type { Site } from "../checkpoint/site.ts";
import {
  commitEntries,
  committedPart,
  entriesAs,
  type Reversal,
  reversalOf,
  treesOf,
  type Versions,
  writeEntries,
} from "../checkpoint/reversal.ts";
import type { BoxChange, BoxFiles } from "../workspace/box_files.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { openSpansOf } from "./open_spans.ts";

const TAKEN_OUT_REFS = "refs/ralph/taken-out";

/** Whose work is to go, and why. */
type Request = Pick<TakeBack, "cause" | "named" | "boxes" | "reopens" | "spans" | "message">;

export interface TakenBack extends TakeBack {
  /** The commit that takes the change out of the branch, where it was committed. */
  commit?: string;
}

/** Keeps a change on a ref, and returns the command that brings it back. */
async function keep({ repo: { root, prefix } }: Site, { from, to }: TreePair, message: string): Promise<string> {
  const without = await writeCommit(root, from, [], "ralph: without it");
  const kept = await writeCommit(root, to, [without], message);
  const ref = `${TAKEN_OUT_REFS}/${kept.slice(0, 8)}`;
  await setRefs(root, [[ref, kept]]);
  return `git diff-tree -p --binary ${ref} | git ${prefix ? `-C ${shellQuote(root)} ` : ""}apply`;
}

/** The committed plan, and the same with these boxes open: the branch must not go on saying that they are done. */
async function committedTicks(workspace: Workspace, { repo }: Site, keys: BoxKey[]): Promise<Versions[]> {
  const { dir, planPath, withOwnKeys } = workspace;
  const bytes = planPath && (await readCommitted(dir, "HEAD", [planPath])).get(planPath);
  if (!bytes) return [];
  const name = withTag(join(dir, planPath));
  const ticked = withOwnKeys(parseTaskFile(name, bytes).boxes).filter((box) => isTicked(box) && keys.includes(box.key));
  if (ticked.length === 0) return [];
  const path = fromRoot(repo.prefix, planPath);
  const [mode, , blob] = (await git(repo.root, [...MECHANICAL, "ls-tree", "HEAD", "--", path])).split(/\s/);
  const reopened = await writeBlob(repo.root, withMarks(name, bytes, ticked, false));
  return [{ path, now: `${mode} ${blob}`, without: `${mode} ${reopened}` }];
}

/** Takes a change out of the files, and as much of it as is committed out of the branch too, by a new commit. */
export async function takeBack(
  workspace: Workspace,
  files: BoxFiles,
  request: Request,
  change: BoxChange,
  emit: Emit,
): Promise<TakenBack> {
  const { site } = files;
  const { head, branch } = workspace.snapshot;
  const paths = change.files.map(({ path }) => path);
  const committed = head && paths.length > 0 ? await committedPart(site, change.spans, new Set(paths), head) : [];
  if (committed.length > 0) {
    committed.push(...await committedTicks(workspace, site, [...keysOf(request.boxes), ...request.reopens]));
  }
  const inFiles = await treesOf(site, change.files);
  const inCommits = await treesOf(site, committed);
  const command = paths.length > 0 ? await keep(site, inFiles, request.message) : undefined;
  const planned = { ...request, branch, inFiles, inCommits, files: paths, command };
  emit({ type: "take_back_began", takeBack: planned });
  return await carryOut(workspace, files, planned, emit);
}

const withoutConflicts = ({ files, conflicts }: Reversal): Versions[] =>
  files.filter(({ path }) => !conflicts.includes(path));

/** Returns the new commit, if one was needed. Nothing has changed if git refuses it, so the whole action is dropped. */
async function revertInBranch(site: Site, head: string, planned: TakeBack, emit: Emit): Promise<string | undefined> {
  const reverted = withoutConflicts(await reversalOf(site, [planned.inCommits], head, () => true));
  if (reverted.length === 0) return undefined;
  try {
    return await commitEntries(site, head, entriesAs(reverted, "without"), planned.message);
  } catch (error) {
    if (!(error instanceof StoppedError)) emit({ type: "take_back_dropped" });
    throw error;
  }
}

/** Each step goes by the files as they are now, so what the user has changed since a crash stays. */
async function carryOut(workspace: Workspace, files: BoxFiles, planned: TakeBack, emit: Emit): Promise<TakenBack> {
  const { site, site: { repo: { root, prefix } } } = files;
  const { head } = workspace.snapshot;
  const reversal = await files.reversal([planned.inFiles]);
  const commit = head && await revertInBranch(site, head, planned, emit);
  await writeEntries(site, root, entriesAs(withoutConflicts(reversal), "without"));
  const inCommits = (await changedBlobs(root, planned.inCommits.from, planned.inCommits.to)).map(([path]) => path);
  await unstage(root, [...new Set([...planned.files, ...inCommits])]);
  await workspace.own.tookBack(planned.files.map((path) => fromProject(prefix, path)), emit);
  await workspace.own.mark(planned.reopens, false);

  if (reversal.conflicts.length > 0) {
    emit(notice("warn", "REVERTED", `nothing of ${listSome(reversal.conflicts)}, which has changed since the crash`));
  }
  const { cause, named: [box], boxes, command = "" } = planned;
  if (cause === "undo") emit({ type: "undone", boxes });
  else emit({ type: "taken_out", id: boxId(box), files: planned.files, command });
  return { ...planned, commit };
}

/** Finishes what a crash cut short, unless git is now on another branch or in the middle of something. */
export async function finishTakeBack(workspace: Workspace, emit: Emit): Promise<TakenBack | undefined> {
  const { files, record: { state: { takeBack: planned } }, snapshot: { branch, operation } } = workspace;
  if (!files || !planned || planned.branch !== branch || operation) return undefined;
  return await carryOut(workspace, files, planned, emit);
}

/** Takes out the work of a parked box that has broken the check, or says why it stays. */
export async function takeOutBrokenWork(workspace: Workspace, box: Box, emit: Emit): Promise<void> {
  const { files, record, snapshot: { operation } } = workspace;
  const spans = openSpansOf(workspace, [box]);
  const change = await files?.changeOf([box], spans.filter(({ afterCrash }) => !afterCrash));
  if (!files || !change?.files.length) return;
  const message = `${commitSubject(box.description, "revert")}\n\nIt broke the check.`;
  try {
    if (operation) throw new UserError(`a ${operation.name} is under way`);
    if (change.conflicts.length > 0) {
      throw new UserError(`other work is mixed with it in ${listSome(change.conflicts)}`);
    }
    const request = { cause: "broke_check" as const, named: [box], boxes: [box], reopens: [], spans, message };
    await takeBack(workspace, files, request, change, emit);
  } catch (error) {
    // No box may be worked on while the files are halfway there.
    const isHalfDone = record.state.takeBack !== undefined;
    if (isHalfDone || !(error instanceof UserError) || error instanceof StoppedError) throw error;
    emit(notice("warn", "REVERTED", `nothing of ${boxId(box)}, though it broke the check: ${error.message}`));
  }
}
