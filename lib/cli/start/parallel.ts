import type { Stop } from "../../core/loop/stop.ts";
import { withComments } from "../../core/tasks/box_comments.ts";
import { listSome, plural } from "../../core/text/format.ts";
import { oneLine, plainText } from "../../core/text/plain_text.ts";
import { UsageError, UserError } from "../../core/user_error.ts";
import { planState } from "../../engine/loop/work_status.ts";
import type { Run } from "../../engine/run/run.ts";
import { carryTaskHere } from "../../engine/workspace/stored_task.ts";
import { workOf } from "../../plans/kind.ts";
import { CommittedTasks, taskPath, type TasksAtCommit } from "../../plans/parallel/committed_tasks.ts";
import type { Publish } from "../../plans/parallel/conclusion.ts";
import { inPlanOrder, readyJobs } from "../../plans/parallel/job.ts";
import { ATTEMPTS } from "../../plans/parallel/job_loop.ts";
import { jobBrief } from "../../plans/parallel/job_prompt.ts";
import { runParallel } from "../../plans/parallel/local_run.ts";
import { resumptionFile, targetName } from "../../plans/parallel/resumption.ts";
import { startOf } from "../../plans/parallel/target.ts";
import { planLastTaken, UsersPlan } from "../../plans/parallel/users_plan.ts";
import { gitKnowsUser } from "../../project/identity.ts";
import { flagOf, type SettingName } from "../../store/settings_table.ts";
import { resolveCommit, tryGit } from "../../system/git.ts";
import { isCommitted } from "../../system/git_worktree.ts";
import { table } from "../../ui/layout.ts";
import { print } from "../../ui/terminal.ts";
import type { Call } from "../command.ts";
import { describeTask, printBanner, pushTerms, whenRalphPushes } from "./banner.ts";
import type { Prepared } from "./prepare.ts";
import { submitForReview } from "./pull_request.ts";
import { type StartOptions, startRun } from "./start_run.ts";

export const JOB_TERMS = `each has ${ATTEMPTS} attempts, and the cap on iterations to itself`;

/** Settings that jobs cannot honour, and why. */
const NOT_FOR_JOBS: Partial<Record<SettingName, string>> = {
  continue: "each job's agent starts fresh",
  itemsPerIteration: "each job is one box",
  pushEvery: "only finished work is pushed",
  push: "only --pr pushes",
};

/** Refuses work and flags that jobs cannot have, and warns of such settings where they come from elsewhere. */
export function vetForJobs({ spec, preview, warnings }: Prepared, pushes: boolean): void {
  const { promptFile, title, config: { settings, given, input: { flags } } } = spec;
  const mode = settings.worktree ? "--worktree" : "parallel mode";
  if (promptFile) {
    throw new UsageError(`${title} is a prompt, and ${mode} needs a task file's boxes. Name one with --task.`);
  }
  const allowed = settings.worktree ? ["push", "pushEvery"] : pushes ? ["push"] : [];
  for (const [name, why] of Object.entries(NOT_FOR_JOBS) as [SettingName, string][]) {
    if (!settings[name] || !given.has(name) || allowed.includes(name)) continue;
    if (name in flags) throw new UsageError(`${flagOf(name)} cannot go with ${mode}, where ${why}.`);
    warnings.push(
      `${given.get(name)?.where} does not apply ${settings.worktree ? "with" : "in"} ${mode}, where ${why}.`,
    );
  }
  if (!preview.snapshot.head) throw new UserError(`A worktree needs a commit to start from. Commit ${title} first.`);
  const { leftovers, unclear, usersFiles } = preview.uncommitted();
  const unseen = [...usersFiles, ...unclear, ...leftovers];
  if (unseen.length > 0) warnings.push(`Jobs will not see what is uncommitted here: ${listSome(unseen)}.`);
}

export async function assertGitReadyForJobs(
  { spec: { project: { dir }, config: { settings } } }: Prepared,
): Promise<void> {
  if (!await gitKnowsUser(dir)) {
    throw new UserError("ralph commits each merge, and git has no name for that. Set user.name and user.email.");
  }
  if (settings.branch === "ralph" || await resolveCommit(dir, "refs/heads/ralph")) {
    throw new UserError("Git cannot have the jobs' ralph/… branches beside one named ralph. Give it another name.");
  }
}

/** For jobs on other machines, and for a task that git ignores or cannot see, which ralph does not commit unasked. */
export async function assertTaskCommitted({ spec: { project, taskFile, title } }: Prepared): Promise<void> {
  if (await isCommitted(project.dir, [taskPath(project, taskFile!)])) return;
  throw new UserError(`Jobs see only what is committed. Commit ${title}, and try again.`);
}

/** Jobs read the task from `tip`, so it must not differ here. Otherwise the wrong boxes would be done, or none. */
export async function assertTaskShared({ spec }: Prepared, tip: string, lacking: string): Promise<void> {
  const { project, project: { dir }, taskFile, title } = spec;
  const path = taskPath(project, taskFile!);
  const { ok } = await tryGit(dir, ["--literal-pathspecs", "diff", "--quiet", `${tip}...HEAD`, "--", path]);
  if (!ok) throw new UserError(`${title} has changes here that ${lacking}`);
}

/** What --dry-run shows of jobs: their groups, and the first one's prompt. */
async function printJobs({ kind, spec, preview }: Prepared, atCommit: TasksAtCommit, runName: string): Promise<void> {
  const { worktree: isAlone } = spec.config.settings;
  const [first] = isAlone ? inPlanOrder(readyJobs(atCommit)) : readyJobs(atCommit);
  if (!first) return print(`\nNo box is ${atCommit.jobs.length > 0 ? "ready" : "open"}, so no job would run.`);
  for (const [group, members] of Map.groupBy(atCommit.jobs, ({ group }) => group)) {
    const name = group === spec.config.settings.defaultGroup ? "Jobs with no group" : `Group ${group}`;
    print(`\n${name}\n${table(members.map(({ id, box }) => [id, oneLine(withComments(box))]))}`);
  }
  const { dir } = preview;
  const now = planState(workOf(kind, preview), 1, [first.box]);
  const task = { ...atCommit, path: taskPath(spec.project, spec.taskFile!) };
  const { prompt, closing } = await jobBrief(first, now, { dir, worktree: dir, runName, task, latest: task, isAlone });
  print(`\nThe prompt of ${first.id}:\n\n${plainText(`${prompt}\n\n${closing}`)}`);
}

/** The pull request goes to the branch that the run began on. */
export const publisher =
  (run: Run, startedOn: string | undefined, signal: AbortSignal): Publish => (end, branch, dir) =>
    submitForReview(run, end, dir, { branch, base: startedOn === branch ? undefined : startedOn, signal });

/** The task as the jobs will have it, with what the user has not committed yet. */
export async function tasksAtStart(prepared: Prepared, branch: string): Promise<TasksAtCommit> {
  const { spec: { project, taskFile, title, config: { settings } }, preview, warnings } = prepared;
  const tasks = new CommittedTasks(project, taskFile!, branch, settings.defaultGroup, preview.withOwnKeys);
  const usersPlan = new UsersPlan(project, tasks, branch);
  const tip = await startOf(project.dir, branch);
  if (!await planLastTaken(project.dir, tip)) {
    if (!await usersPlan.mayBeCommitted()) await assertTaskCommitted(prepared);
    await assertTaskShared(prepared, tip, `${branch} lacks. Merge this branch into that one, or name a new --branch.`);
  }
  const edited = await usersPlan.editedFrom(tip);
  if (!edited) return await tasks.at(tip);
  const atCommit = tasks.parse(tip, edited);
  warnings.push(`Your changes to ${title} will be committed on ${branch}, where the jobs read it.`);
  return atCommit;
}

export async function launchParallel(
  call: Call,
  prepared: Prepared,
  options: StartOptions,
): Promise<Stop | undefined> {
  const { spec, spec: { config: { settings } }, preview: { snapshot: { branch: startedOn } } } = prepared;
  const integrates = settings.branch !== undefined || settings.pr;
  if (!settings.merge && integrates) {
    throw new UsageError("--no-merge lands nothing, so it cannot go with --branch or --pr.");
  }
  if (!settings.merge && settings.worktree) {
    throw new UsageError(
      "With --worktree each box starts from the last, so it cannot go with --no-merge. Use --branch.",
    );
  }
  vetForJobs(prepared, settings.pr);
  await assertGitReadyForJobs(prepared);
  if (prepared.preview.snapshot.operation?.branch && !integrates) {
    throw new UserError(`Jobs cannot land on ${startedOn} while it is being rebased. Finish or abort that first.`);
  }
  if (!startedOn && !integrates) {
    throw new UserError(
      "HEAD is detached, so jobs have no branch to land on. Switch to one, or name one with --branch.",
    );
  }
  const runName = resumptionFile(spec, startedOn).read()?.name ?? "<run>";
  const branch = targetName(spec, startedOn, runName);
  const atCommit = await tasksAtStart(prepared, branch);
  const jobs = atCommit.jobs.filter(({ box }) => !box.human);

  const pace = settings.worktree ? "one at a time, in a worktree" : `at most ${settings.maxParallel} at once`;
  const terms = {
    Task: describeTask(spec, atCommit.boxes),
    Branch: settings.merge ? `jobs land on ${branch}` : "each job is left on a branch of its own",
    Push: pushTerms(settings, whenRalphPushes(settings.worktree ? settings : { ...settings, pushEvery: 0 })),
    Jobs: `${plural(jobs.length, "job")}, ${pace}; ${JOB_TERMS}`,
    Setup: settings.setup ?? "",
  };
  if (call.options.dryRun) {
    printBanner({ ...prepared, terms });
    return void await printJobs(prepared, atCommit, runName);
  }
  await carryTaskHere(spec.project, spec.taskFile);
  const body = (run: Run): Promise<Stop> => runParallel(run, publisher(run, startedOn, call.signal));
  return await startRun(call, { ...prepared, terms }, { ...options, body, ownsBranch: true });
}
