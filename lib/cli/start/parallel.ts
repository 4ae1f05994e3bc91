import type { Stop } from "../../core/loop/stop.ts";
import { withComments } from "../../core/tasks/box_comments.ts";
import { listSome, plural } from "../../core/text/format.ts";
import { oneLine, plainText } from "../../core/text/plain_text.ts";
import { UsageError, UserError } from "../../core/user_error.ts";
import type { Run } from "../../engine/run/run.ts";
import { CommittedTasks, taskPath, type TasksAtCommit } from "../../plans/parallel/committed_tasks.ts";
import type { Publish } from "../../plans/parallel/conclusion.ts";
import { readyJobs } from "../../plans/parallel/job.ts";
import { ATTEMPTS } from "../../plans/parallel/job_loop.ts";
import { jobBrief } from "../../plans/parallel/job_prompt.ts";
import { runParallel } from "../../plans/parallel/local_run.ts";
import { resumptionFile, targetName } from "../../plans/parallel/resumption.ts";
import { startOf } from "../../plans/parallel/target.ts";
import { gitKnowsUser } from "../../project/identity.ts";
import { flagOf, type SettingName } from "../../store/settings_table.ts";
import { askGit, resolveCommit, tryGit } from "../../system/git.ts";
import { print, table } from "../../ui/terminal.ts";
import type { Call } from "../command.ts";
import { printBanner, pushTerms } from "./banner.ts";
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
  if (promptFile) {
    throw new UsageError(
      `Parallel mode shares out a task file's boxes, and ${title} is a prompt. Name one with --task.`,
    );
  }
  for (const [name, why] of Object.entries(NOT_FOR_JOBS) as [SettingName, string][]) {
    if (!settings[name] || !given.has(name) || (name === "push" && pushes)) continue;
    if (name in flags) throw new UsageError(`${flagOf(name)} cannot go with parallel mode, where ${why}.`);
    warnings.push(`${given.get(name)?.where} does not apply in parallel mode, where ${why}.`);
  }
  if (!preview.snapshot.head) throw new UserError(`Parallel mode needs a commit to start from. Commit ${title} first.`);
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

/** Jobs read the task from `tip`, so it must not differ here. Otherwise the wrong boxes would be done, or none. */
export async function assertTaskShared({ spec }: Prepared, tip: string, lacking: string): Promise<void> {
  const { project, project: { dir }, taskFile, title } = spec;
  const path = taskPath(project, taskFile!);
  if (await askGit(dir, ["--literal-pathspecs", "status", "--porcelain", "--ignored", "--", path]) !== "") {
    throw new UserError(`Jobs see only what is committed. Commit ${title}, and try again.`);
  }
  const { ok } = await tryGit(dir, ["--literal-pathspecs", "diff", "--quiet", `${tip}...HEAD`, "--", path]);
  if (!ok) throw new UserError(`${title} has changes here that ${lacking}`);
}

/** What --dry-run shows of jobs: their groups, and the first one's prompt. */
async function printJobs({ spec, preview }: Prepared, atCommit: TasksAtCommit, runName: string): Promise<void> {
  const [first] = readyJobs(atCommit);
  if (!first) return print(`\nNo box is ${atCommit.jobs.length > 0 ? "ready" : "open"}, so no job would run.`);
  for (const [group, members] of Map.groupBy(atCommit.jobs, ({ group }) => group)) {
    const name = group === spec.config.settings.defaultGroup ? "Jobs with no group" : `Group ${group}`;
    print(`\n${name}\n${table(members.map(({ id, box }) => [id, oneLine(withComments(box))]))}`);
  }
  const { dir, record: { state: record }, check } = preview;
  const now = { iteration: 1, boxes: [], given: [first.box], record, check, hasUncommittedChanges: false };
  const task = { ...atCommit, path: taskPath(spec.project, spec.taskFile!) };
  const { prompt, closing } = await jobBrief(first, now, { dir, worktree: dir, runName, task });
  print(`\nThe prompt of ${first.id}:\n\n${plainText(`${prompt}\n\n${closing}`)}`);
}

/** The pull request goes to the branch that the run began on. */
export const publisher =
  (run: Run, startedOn: string | undefined, signal: AbortSignal): Publish => (end, branch, dir) =>
    submitForReview(run, end, dir, { branch, base: startedOn === branch ? undefined : startedOn, signal });

export async function launchParallel(
  call: Call,
  prepared: Prepared,
  options: StartOptions,
): Promise<Stop | undefined> {
  const { spec, spec: { project, taskFile, config: { settings } }, preview: { snapshot: { branch: startedOn } } } =
    prepared;
  const integrates = settings.branch !== undefined || settings.pr;
  if (!settings.merge && integrates) {
    throw new UsageError("--no-merge lands nothing, so it cannot go with --branch or --pr.");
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
  const tip = await startOf(project.dir, branch);
  await assertTaskShared(prepared, tip, `${branch} lacks. Merge this branch into that one, or name a new --branch.`);
  const atCommit = await new CommittedTasks(
    project,
    taskFile!,
    branch,
    settings.defaultGroup,
    prepared.preview.withOwnKeys,
  ).at(tip);
  const jobs = atCommit.jobs.filter(({ box }) => !box.human);

  const terms = {
    Branch: settings.merge ? `jobs land on ${branch}` : "each job is left on a branch of its own",
    Push: pushTerms(settings, settings.pr ? "at the end, and opens a pull request" : ""),
    Jobs: `${plural(jobs.length, "job")}, at most ${settings.maxParallel} at once; ${JOB_TERMS}`,
    Setup: settings.setup ?? "",
  };
  if (call.options.dryRun) {
    printBanner({ ...prepared, terms });
    return void await printJobs(prepared, atCommit, runName);
  }
  const body = (run: Run): Promise<Stop> => runParallel(run, publisher(run, startedOn, call.signal));
  return await startRun(call, { ...prepared, terms }, { ...options, body, ownsBranch: true });
}
