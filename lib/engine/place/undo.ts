import { basename, join } from "node:path";
import { groundsOf } from "../../core/loop/box_state.ts";
import type { Span } from "../../core/loop/proof.ts";
import type { TakeBack } from "../../core/record/box_event.ts";
import { type BoxStory, storiesOf } from "../../core/record/box_stories.ts";
import { isSameSpan } from "../../core/record/record_state.ts";
import type { Emit } from "../../core/record/run_event.ts";
import { type Box, isOpen, isTicked, keysOf, quoteTitle, stableId, titleAndId } from "../../core/tasks/box.ts";
import { familyOf } from "../../core/tasks/box_tree.ts";
import { namedBox } from "../../core/tasks/plan_edit.ts";
import { outdatedBy, partsOf } from "../../core/tasks/select_box.ts";
import { commitSubject, listSome } from "../../core/text/format.ts";
import { UserError } from "../../core/user_error.ts";
import { readJournalAt } from "../../store/journal.ts";
import type { TaskRecord } from "../../store/task_record.ts";
import { isFile } from "../../system/files.ts";
import { objectSizes } from "../../system/git.ts";
import { isSubmodule } from "../../system/git_objects.ts";
import type { BoxChange } from "../workspace/box_files.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { openSpansOf } from "./open_spans.ts";
import { takeBack } from "./take_back.ts";

/** The boxes that the user has not named, with their stories. */
type Others = { box: Box; story: BoxStory }[];

function refuseShared(record: TaskRecord, others: Others, spans: Span[], named: Box[]): void {
  const isShared = (span: Span): boolean => spans.some((own) => isSameSpan(own, span));
  const sharing = others.map(({ box }) => box).filter((box) => record.of(box).spans.some(isShared));
  if (sharing.length === 0) return;
  const titles = listSome(sharing.map(quoteTitle));
  throw new UserError(
    `Nothing was undone: the same iteration also ticked ${titles}, and their changes cannot be told apart. ` +
      `To take back all of it: ralph undo ${[...named, ...sharing].map(stableId).join(" ")}`,
  );
}

function refuseConflicts(others: Others, { conflicts, spans }: BoxChange): void {
  if (conflicts.length === 0) return;
  const standsOnIt = (story: BoxStory): boolean =>
    story.spans.some(({ iteration }) => iteration > spans[0].iteration) &&
    story.files.some((path) => conflicts.includes(path));
  const later = others.filter(({ story }) => standsOnIt(story)).map(({ box }) => titleAndId(box)).reverse();
  const advice = later.length > 0
    ? ` by ${listSome(later, 10)}. Undo that first, or use`
    : ", outside any box. Move or edit it by hand, or use";
  throw new UserError(
    `Nothing was undone: ${listSome(conflicts, 10)} changed again in the same place${advice} \`ralph redo\`.`,
  );
}

/** All that was changed for the boxes, the oldest first: what their ticks stood on, and what is still unjudged. */
function spansOf(workspace: Workspace, boxes: Box[]): Span[] {
  const { record } = workspace;
  const unjudged = boxes.filter((box) => isOpen(box) || record.of(box).stage.is === "ticked");
  const found = [
    ...boxes.flatMap((box) => record.of(box).spans),
    ...unjudged.length > 0 ? openSpansOf(workspace, unjudged) : [],
  ];
  const distinct = found.filter((span, index) => found.findIndex((other) => isSameSpan(span, other)) === index);
  return distinct.sort((a, b) => a.iteration - b.iteration);
}

async function refusePruned(dir: string, spans: Span[], names: string[]): Promise<void> {
  const trees = [...new Set(spans.flatMap(({ from, to }) => [from, to]))];
  if ((await objectSizes(dir, trees)).size === trees.length) return;
  throw new UserError(`The checkpoints of ${listSome(names)} have been pruned. Use \`git revert\` on its commits.`);
}

/** The ticked boxes that need one of `undone`, be it through another box. */
function neededBy(plan: Box[], undone: Box[]): Box[] {
  const reached = new Set(undone.map(({ key }) => key));
  for (const key of reached) {
    const id = plan.find((box) => box.key === key)?.id;
    for (const box of plan) if (id !== undefined && box.needs?.includes(id)) reached.add(box.key);
  }
  return plan.filter((box) => isTicked(box) && reached.has(box.key) && !keysOf(undone).includes(box.key));
}

export interface Undone extends TakeBack {
  /** The ticked boxes that need an undone one. */
  needing: Box[];
  /** The final boxes that are open again for it. */
  outdated: Box[];
  /** The files that changed with the boxes and stay: submodules, and those that are unclear or have no copy. */
  left: string[];
}

function asUndone({ boxes: plan }: Workspace, done: TakeBack, submodules: string[] = []): Undone {
  const taken = new Set(done.files.map(({ path }) => path));
  const left = new Set([...submodules, ...done.spans.flatMap(({ left = [] }) => left)]).difference(taken);
  const reopened = plan.filter(({ key }) => done.reopens.includes(key));
  const outdated = reopened.filter(({ final, key }) => final && !keysOf(done.boxes).includes(key));
  return { ...done, outdated, needing: neededBy(plan, reopened), left: [...left] };
}

/**
 * Takes back the changes that were made for the named boxes and their parts, and reopens them. `finished` is what
 * this start has had to finish: the user may only be asking for that again.
 */
export async function undoBoxes(
  workspace: Workspace,
  names: string[],
  finished: TakeBack | undefined,
  emit: Emit,
): Promise<Undone> {
  const { files, record, boxes: plan, dir, spec: { taskFile = "" }, snapshot: { operation } } = workspace;
  if (!files) throw new UserError("Only in a git repository does ralph keep what it would need to undo a box.");
  if (operation) throw new UserError(`A ${operation.name} is under way. Finish or abort it first.`);
  const indexLock = join(files.site.repo.gitDir, "index.lock");
  if (isFile(indexLock)) {
    throw new UserError(`Nothing was undone: ${indexLock} exists. If no git command is running, remove it.`);
  }
  const named = names.map((name) => namedBox(basename(taskFile), plan, name));
  if (finished?.cause === "undo" && named.every(({ key }) => keysOf(finished.boxes).includes(key))) {
    return asUndone(workspace, finished);
  }

  const boxes = [...new Set(named.flatMap((box) => [box, ...partsOf(box, plan)]))];
  const family = [...new Set(named.flatMap((box) => familyOf(box, plan)))];
  const spans = spansOf(workspace, boxes);
  if (spans.length === 0 && !boxes.some((box) => groundsOf(record.boxes, box))) {
    throw new UserError(
      `ralph has no change on record for ${listSome(names)}. To only reopen a box: ralph task incomplete ID`,
    );
  }
  await refusePruned(dir, spans, names);
  const storyOf = storiesOf(readJournalAt(record.path));
  const others = plan.filter((box) => !family.includes(box)).map((box) => ({ box, story: storyOf(box) }));
  refuseShared(record, others, spans, named);
  const whole = await files.changeOf(boxes, spans.filter(({ afterCrash }) => !afterCrash));
  const submodules = whole.files.filter(({ now, without }) => [now, without].some(isSubmodule)).map(({ path }) => path);
  const change = {
    ...whole,
    files: whole.files.filter(({ path }) => !submodules.includes(path)),
    conflicts: whole.conflicts.filter((path) => !submodules.includes(path)),
  };
  refuseConflicts(others, change);
  if (change.files.length === 0 && !boxes.some((box) => isTicked(box) || record.of(box).setAside)) {
    throw new UserError(
      `The files here hold no change of ${listSome(names)}. If it is on another branch, switch to that.`,
    );
  }

  const subject = commitSubject(named[0].description, "revert");
  const message = `${subject}\n\nThis takes back ${listSome(named.map(quoteTitle), 50)}.`;
  const reopens = keysOf([...family, ...outdatedBy(boxes, workspace.boxesAsPlanned())]);
  const request = { cause: "undo" as const, named, boxes, reopens, spans, message };
  return asUndone(workspace, await takeBack(workspace, files.site, request, change, emit), submodules);
}
