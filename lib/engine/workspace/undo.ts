import { realpathSync } from "node:fs";
import { basename, relative } from "node:path";
import type { Span } from "../../core/loop/proof.ts";
import { type BoxStory, storiesOf, workOfStory } from "../../core/record/box_stories.ts";
import type { Emit } from "../../core/record/run_event.ts";
import { type Box, boxId, isOpen, isTicked } from "../../core/tasks/box.ts";
import { familyOf } from "../../core/tasks/box_tree.ts";
import { namedBox } from "../../core/tasks/plan_edit.ts";
import { partsOf } from "../../core/tasks/select_box.ts";
import { commitSubject, listSome } from "../../core/text/format.ts";
import { UserError } from "../../core/user_error.ts";
import { addToTaskJournal, readTaskJournal } from "../../store/task_journal.ts";
import { git, objectSizes } from "../../system/git.ts";
import { MECHANICAL } from "../../system/git_worktree.ts";
import type { BoxChange } from "./box_files.ts";
import type { Workspace } from "./workspace.ts";

export interface Undone {
  boxes: Box[];
  files: string[];
  /** The commit that takes it out of the branch, where it was committed. */
  commit?: string;
  /** What changed round a crash, and stays, since it may be the user's. */
  left: Span[];
  /** Brings the change back. */
  command?: string;
}

type Stories = Map<Box, BoxStory>;

const nameOfSpan = ({ from, to }: Span): string => `${from} ${to}`;

function refuseShared(stories: Stories, spans: Span[], named: Box[], family: Box[]): void {
  const own = new Set(spans.map(nameOfSpan));
  const others = [...stories].filter(([box, { spans }]) =>
    !family.includes(box) && spans.some((span) => own.has(nameOfSpan(span)))
  );
  if (others.length === 0) return;
  const ids = others.map(([box]) => boxId(box));
  throw new UserError(
    `Nothing was undone: the same iteration also ticked ${listSome(ids)}, and their changes cannot be told apart. ` +
      `To take back all of it: ralph undo ${[...named.map(boxId), ...ids].join(" ")}`,
  );
}

function refuseConflicts(stories: Stories, { conflicts, spans }: BoxChange, family: Box[]): void {
  if (conflicts.length === 0) return;
  const later = [...stories].filter(([box, story]) => {
    const work = workOfStory(story);
    return !family.includes(box) && work.spans.some(({ iteration }) => iteration > spans[0].iteration) &&
      work.files.some((path) => conflicts.includes(path));
  }).map(([box]) => boxId(box)).reverse();
  const advice = later.length > 0
    ? ` by ${listSome(later, 10)}. Undo that first, or use`
    : ", outside any box. Move or edit it by hand, or use";
  throw new UserError(
    `Nothing was undone: ${listSome(conflicts, 10)} changed again in the same place${advice} \`ralph redo\`.`,
  );
}

/** Takes back the changes that were made for the named boxes and their parts, and reopens them. */
export async function undoBoxes(workspace: Workspace, names: string[], emit: Emit): Promise<Undone> {
  const { files, work, history, boxes: all, dir, spec: { project, taskFile }, snapshot: { operation, head, dirty } } =
    workspace;
  if (!files) throw new UserError("Only in a git repository does ralph keep what it would need to undo a box.");
  if (operation) throw new UserError(`A ${operation.name} is under way. Finish or abort it first.`);
  const named = names.map((name) => namedBox(basename(taskFile!), all, name));
  const boxes = [...new Set(named.flatMap((box) => [box, ...partsOf(box, all)]))];
  const family = [...new Set(named.flatMap((box) => familyOf(box, all)))];
  const stories = storiesOf(readTaskJournal(project, workspace.taskId), all);
  const unsettled = boxes.filter((box) => isOpen(box) || work.pending.includes(box));
  const found = [
    ...boxes.flatMap((box) => stories.get(box)?.spans ?? []),
    ...unsettled.length > 0 ? work.spansOf(unsettled) : [],
  ];
  const spans = [...new Map(found.map((span) => [nameOfSpan(span), span])).values()].sort((a, b) =>
    a.iteration - b.iteration
  );
  if (spans.length === 0 && !boxes.some((box) => stories.get(box)?.grounds)) {
    throw new UserError(
      `ralph has no change on record for ${listSome(names)}. To only reopen a box: ralph task incomplete ID`,
    );
  }
  if (
    (await objectSizes(dir, spans.flatMap(({ from, to }) => [from, to]))).size <
      new Set(spans.flatMap(({ from, to }) => [from, to])).size
  ) {
    throw new UserError(`The checkpoints of ${listSome(names)} have been pruned. Use \`git revert\` on its commits.`);
  }
  refuseShared(stories, spans, named, family);
  const change = await files.changeOf(boxes, spans.filter(({ afterCrash }) => !afterCrash));
  refuseConflicts(stories, change, family);
  if (change.files.length === 0 && !boxes.some(isTicked)) {
    throw new UserError(
      `The files here hold no change of ${listSome(names)}. If it is on another branch, switch to that.`,
    );
  }

  const message = `${commitSubject(named[0].description, "revert")}\n\nThis takes back ${
    listSome(named.map(boxId), 50)
  }.`;
  const command = change.files.length > 0 ? await workspace.own.takeOut(change, message, emit) : undefined;
  work.close(unsettled, "undone");
  await workspace.own.mark(family.filter(isTicked), false);
  for (const box of named) {
    history.noteAttempt(box, {
      iteration: spans.at(-1)?.iteration ?? 0,
      words: "",
      files: "",
      why: "the user undid its work",
    });
  }
  addToTaskJournal(project, workspace.taskId, { type: "undone", boxes: boxes });
  const isCommitted = workspace.snapshot.head !== head;
  const plan = relative(dir, realpathSync(taskFile!));
  // The branch must not go on saying that the box is done. A plan with other changes is not ralph's to commit.
  if (isCommitted && !dirty.has(plan) && workspace.snapshot.dirty.has(plan)) {
    await git(dir, [...MECHANICAL, "commit", "--quiet", "--amend", "--no-edit", "--only", "--", plan]);
    await workspace.look();
  }
  return {
    boxes,
    files: change.files.map(({ path }) => path),
    commit: isCommitted ? workspace.snapshot.head : undefined,
    command,
    left: spans.filter(({ afterCrash }) => afterCrash),
  };
}
