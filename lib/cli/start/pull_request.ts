import { isDone, type Stop, stop } from "../../core/loop/stop.ts";
import { notice } from "../../core/record/run_event.ts";
import { withoutRepositoryBrief } from "../../core/tasks/plan_text.ts";
import { parseTaskFile } from "../../core/tasks/task_file.ts";
import { taskText } from "../../core/tasks/task_text.ts";
import { commitSubject, listSome } from "../../core/text/format.ts";
import { oneLine } from "../../core/text/plain_text.ts";
import { fromProject } from "../../core/text/project_path.ts";
import { decodeText } from "../../core/text/text_file.ts";
import { UserError } from "../../core/user_error.ts";
import { bringAllBack } from "../../engine/place/bring_back.ts";
import type { Run } from "../../engine/run/run.ts";
import type { Workspace } from "../../engine/workspace/workspace.ts";
import { Gh } from "../../project/github/gh.ts";
import { labelsIn, labelsLine, lacksLabel } from "../../project/github/kept_labels.ts";
import { openPullRequest, pullRequestOf } from "../../project/github/pull_request.ts";
import { savedBranchOf } from "../../project/github/saved_branch.ts";
import { refusesWorkflows, saveAsBundle } from "../../project/github/saved_work.ts";
import { readTaskFile, taskTitleOf, withTag } from "../../store/task_file.ts";
import { StoppedError } from "../../system/deadline.ts";
import { readBytes } from "../../system/files.ts";
import { defaultRemote, entriesOf, git, isAncestor, readCommitted, resolveCommit } from "../../system/git.ts";
import { pushBranch, pushCommand } from "../../system/git_push.ts";
import { takeSnapshot } from "../../system/git_snapshot.ts";
import { mask } from "../../system/secrets.ts";
import { renderMarkdown } from "../../ui/report/markdown.ts";

const INCOMPLETE = "\nThe working tree had uncommitted changes that this pull request does not hold.\n";

function titleOf({ spec, workspace: { boxes } }: Run): string {
  const [first = spec.title, ...more] = boxes.filter(({ depth }) => depth === 0).map(({ description }) => description);
  const title = taskTitleOf(spec.taskFile);
  return title ? mask(title) : oneLine(mask(first), 80) + (more.length > 0 ? `, and ${more.length} more` : "");
}

function introductionOf({ spec: { taskFile } }: Run): string {
  const bytes = taskFile && readBytes(taskFile);
  if (!bytes) return "";
  const { boxes, frontMatter: { closes } } = readTaskFile(taskFile);
  const { prose } = taskText(withTag(taskFile), decodeText(bytes), boxes);
  const words = /^#.*$/.test(prose) ? "" : withoutRepositoryBrief(prose);
  return mask([Number.isInteger(closes) && `Closes #${closes}.`, words].filter(Boolean).join("\n\n"));
}

/** Where a run's pull request goes. `signal` is the user's own: the work is submitted even when the run's time is up. */
export interface Destination {
  branch: string;
  base?: string;
  /** The remote's default branch, to which nothing is pushed. */
  usual?: string;
  signal: AbortSignal;
}

async function hasCommits(dir: string, { base, usual }: Pick<Destination, "base" | "usual">): Promise<boolean> {
  const start = base ? `refs/heads/${base}` : `refs/remotes/${await defaultRemote(dir)}/${usual}`;
  return !await isAncestor(dir, "HEAD", start);
}

async function holdPush(
  run: Run,
  end: Stop,
  branch: string,
  held: { reason: string; command: string },
  advice: string,
): Promise<Stop> {
  const commit = await resolveCommit(run.spec.project.dir, `refs/heads/${branch}`);
  run.emit({ type: "push_held", ...held, branch, commit });
  return isDone(end) ? stop("push_held", `the work is done on branch ${branch}, but ${held.reason}.`, { advice }) : end;
}

const ghOf = ({ emit }: Run, dir: string, signal: AbortSignal): Gh =>
  new Gh(dir, signal, (text) => emit(notice("warn", "PR", text)));

/** Gives the boxes that were ticked on another machine the labels that they had there. */
export async function recallLabels(run: Run, branch: string): Promise<void> {
  const { workspace: { dir, record, planPath, withOwnKeys }, spec: { taskFile } } = run;
  if (!taskFile || !planPath) return;
  const bytes = (await readCommitted(dir, `refs/heads/${branch}`, [planPath])).get(planPath);
  const boxes = bytes ? withOwnKeys(parseTaskFile(withTag(taskFile), bytes).boxes) : [];
  if (!boxes.some((box) => lacksLabel(box, record.boxes))) return;
  const pull = await pullRequestOf(ghOf(run, dir, run.signal), branch);
  const labels = [...labelsIn(pull?.body ?? "", boxes, record.boxes)];
  const states = labels.map(([key, grounds]) => [key, { stage: { is: "stands", grounds } }] as const);
  if (pull && states.length > 0) {
    run.emit({ type: "carried_over", source: pull.url, boxes: Object.fromEntries(states) });
  }
}

async function submit(
  run: Run,
  end: Stop,
  dir: string,
  { branch, base, usual, signal }: Destination,
  caveat: string,
): Promise<Stop> {
  if (branch === usual) throw new UserError(`${branch} is the default branch.`);
  if (!isDone(end) && !await hasCommits(dir, { base, usual })) return end;
  const reason = await run.workspace.pusher.whyNot(`refs/heads/${branch}`);
  if (reason) {
    const advice = "Take that out of the commits, or push them yourself. Then `ralph resume` opens the pull request.";
    return holdPush(run, end, branch, { reason, command: await pushCommand(dir) }, advice);
  }
  const problem = await pushBranch(dir, signal);
  if (problem && refusesWorkflows(problem)) {
    const command = await saveAsBundle(run.spec.project, branch, signal);
    const reason = `this token may not change a workflow, so the commits are saved on ${savedBranchOf(branch)}`;
    return holdPush(run, end, branch, { reason, command }, `Push them yourself: ${command}`);
  }
  if (problem) throw new UserError(`pushing it failed: ${problem}`);
  run.emit({ type: "pushed", what: branch });
  const report = run.events.report(end, run.workspace.boxes);
  const ending = caveat + labelsLine(run.workspace.boxes, run.workspace.record.boxes);
  const { url, isDraft } = await openPullRequest(ghOf(run, dir, signal), run.spec.project.repo!.root, {
    branch,
    base,
    title: titleOf(run),
    introduction: introductionOf(run),
    report: (most) => renderMarkdown(report, most - ending.length) + ending,
    isDraft: !isDone(end),
    hasNews: (report.task?.iterations ?? 0) > 0,
  });
  run.emit({ type: "pull_request", url, isDraft });
  return { ...end, advice: isDone(end) ? `Review the pull request: ${url}` : `${end.advice} The work so far: ${url}` };
}

/** A run that is not done keeps its own reason, whatever becomes of its draft. */
async function unlessItFails(run: Run, end: Stop, branch: string, attempt: () => Promise<Stop>): Promise<Stop> {
  if (end.reason === "interrupted") return end;
  try {
    return await attempt();
  } catch (error) {
    if (!(error instanceof UserError) || (isDone(end) && error instanceof StoppedError)) throw error;
    if (isDone(end)) {
      throw new UserError(`the work is done on branch ${branch}, but has no pull request: ${error.message}`);
    }
    run.emit(notice("warn", "PR", `has no draft: ${error.message}`));
    return end;
  }
}

/** Pushes the branch that is checked out in `dir`, and opens its pull request: a draft, unless the work is done. */
export const submitForReview = (run: Run, end: Stop, dir: string, to: Destination): Promise<Stop> =>
  unlessItFails(run, end, to.branch, () => submit(run, end, dir, to, ""));

/** What the check may have seen and no commit holds: the user's files, those in a submodule, and those outside. */
async function uncommittedPaths({ workspace, spec: { project: { repo } } }: Run): Promise<string[]> {
  const { dirty } = await takeSnapshot(repo!.root, "");
  return [...dirty.keys()].map((path) => fromProject(repo!.prefix, path)).filter((path) => !workspace.isOwn(path));
}

/** The check would see the user's changes and the pull request would lack them, and any agent could commit them. */
export async function refuseUsersChanges(workspace: Workspace): Promise<void> {
  const { root, prefix } = workspace.spec.project.repo!;
  const status = ["status", "--porcelain", "-z", "--no-renames", "--untracked-files=no", "--ignore-submodules=dirty"];
  const changed = entriesOf(await git(root, status)).map((entry) => fromProject(prefix, entry.slice(3)))
    .filter((path) => path.startsWith("../") || workspace.isUsers(path));
  if (changed.length === 0) return;
  throw new UserError(
    `--pr cannot start with your uncommitted changes to ${listSome(changed)}. Commit or stash them, and try again.`,
  );
}

/** Commits what is left of a run on the branch that was `asked` for, and submits it. `known` are the branches from before. */
export function publish(run: Run, end: Stop, asked: Destination, known: string[]): Promise<Stop> {
  const { workspace, emit } = run;
  return unlessItFails(run, end, asked.branch, async () => {
    // What the check passed must be what the pull request holds, so this follows the agent to a branch of its own.
    await workspace.look();
    const branch = workspace.snapshot.branch ?? asked.branch;
    if (branch !== asked.branch && known.includes(branch)) {
      throw new UserError(`the agent left it on ${branch}, not on ${asked.branch}.`);
    }
    await bringAllBack(workspace, emit);
    const { leftovers } = workspace.uncommitted();
    const base = [workspace.madeFrom, asked.base].find((name) => name && name !== branch && known.includes(name));
    const to = { ...asked, branch, base };
    const isIdle = leftovers.length === 0 && run.events.status.live?.iterations === 0;
    if (isIdle && !await hasCommits(workspace.dir, to)) return end;
    const subject = commitSubject(isDone(end) ? "finish the task" : "add the work so far");
    const isCommitted = (!isDone(end) && leftovers.length === 0) ||
      await workspace.own.commitLeftovers(run.counters.iteration, subject, asked.signal, emit);
    if (!isCommitted && isDone(end)) throw new UserError("git would not commit it.");
    const leftOut = await uncommittedPaths(run);
    if (leftOut.length > 0) emit(notice("warn", "PR", `leaves out what is not committed: ${listSome(leftOut)}`));
    return await submit(run, end, workspace.dir, to, leftOut.length > 0 ? INCOMPLETE : "");
  });
}
