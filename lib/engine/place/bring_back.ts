import type { Emit } from "../../core/record/run_event.ts";
import { type Box, isOpen, namesOfBox } from "../../core/tasks/box.ts";
import { listSome } from "../../core/text/format.ts";
import { fromProject } from "../../core/text/project_path.ts";
import { resolveCommit } from "../../system/git.ts";
import { Drafts } from "../checkpoint/drafts.ts";
import { fileSteps } from "../checkpoint/take_back_steps.ts";
import type { BoxFiles } from "../workspace/box_files.ts";
import type { Workspace } from "../workspace/workspace.ts";

/**
 * Brings back what was set aside when the box was parked, where it still applies. Within the box's iteration,
 * the guards take this for its agent's change. Returns what that agent is to hear.
 */
export async function bringBack(workspace: Workspace, files: BoxFiles, box: Box, emit: Emit): Promise<string[]> {
  const { site, site: { repo } } = files;
  const { setAside: ref, leftInPlace } = workspace.record.of(box);
  workspace.unclear.remove(leftInPlace);
  if (!ref) return [];
  const isKept = await resolveCommit(repo.root, ref) !== undefined;
  const { files: all, conflicts } = await files.reversal(isKept ? [{ from: ref, to: `${ref}^` }] : []);
  const back = all.filter(({ path }) => !conflicts.includes(path));
  const drafts = new Drafts(site, fileSteps(site, back, []));
  try {
    await drafts.write();
    for (const { path } of back) files.evidence.noteWritten(path);
    conflicts.push(...drafts.putInPlace());
  } finally {
    drafts.discard();
  }
  const paths = back.map(({ path }) => path).filter((path) => !conflicts.includes(path));
  emit({ type: "brought_back", key: box.key, ...namesOfBox(box), ref, files: paths, stuck: conflicts });

  const named = (paths: string[]): string => listSome(paths.map((path) => fromProject(repo.prefix, path)), 20);
  const notes: string[] = [];
  if (paths.length > 0) notes.push(`An earlier attempt at your box left uncommitted work. Review it: ${named(paths)}`);
  if (conflicts.length > 0) {
    notes.push(`An earlier attempt's changes to ${named(conflicts)} no longer apply. To read them: git show ${ref}`);
  }
  return notes;
}

/** Once no box follows, parked work is in nobody's way. It becomes the agents' unfinished work again. */
export async function bringAllBack(workspace: Workspace, emit: Emit): Promise<void> {
  const { files, record } = workspace;
  if (!files) return;
  for (const box of workspace.boxes.filter(isOpen)) {
    const wasSetAside = record.of(box).setAside !== undefined;
    await bringBack(workspace, files, box, emit);
    if (wasSetAside) await workspace.own.tookBack([], emit);
  }
}
