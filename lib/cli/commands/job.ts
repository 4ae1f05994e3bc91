import type { Stop } from "../../core/loop/stop.ts";
import { findBox } from "../../core/tasks/box.ts";
import { oneLine } from "../../core/text/plain_text.ts";
import { UsageError, UserError } from "../../core/user_error.ts";
import type { Run } from "../../engine/run/run.ts";
import { CommittedTasks, type TasksAtCommit } from "../../plans/parallel/committed_tasks.ts";
import { withMerges } from "../../plans/parallel/conclusion.ts";
import { jobIds, readyJobs } from "../../plans/parallel/job.ts";
import { branchState } from "../../plans/parallel/job_branch.ts";
import { type ParallelRun, withParallelRun } from "../../plans/parallel/parallel_run.ts";
import { Remote } from "../../plans/parallel/remote.ts";
import { runRemoteJob } from "../../plans/parallel/remote_job.ts";
import { landRemoteGroup } from "../../plans/parallel/remote_merge.ts";
import { openProject, type Project } from "../../store/project.ts";
import type { Flags } from "../../store/setting_sources.ts";
import { FETCHED } from "../../system/git_outgoing.ts";
import { print } from "../../ui/terminal.ts";
import { type Call, exitCodeOf } from "../command.ts";
import { pushTerms } from "../start/banner.ts";
import {
  assertGitReadyForJobs,
  assertTaskCommitted,
  assertTaskShared,
  JOB_TERMS,
  publisher,
  vetForJobs,
} from "../start/parallel.ts";
import { openForRun, prepare, type Prepared } from "../start/prepare.ts";
import { startRun } from "../start/start_run.ts";
import { foundKind } from "../start/work.ts";

interface Shared {
  prepared: Prepared;
  remote: Remote;
  startedOn: string;
  /** The task as the remote has it now. */
  atCommit: TasksAtCommit;
}

/** Only `job merge` opens a pull request, whatever the project's settings say. */
const NO_PR: Flags = { pr: false };

async function openShared(call: Call, project: Project, fixed: Flags, worker?: string): Promise<Shared> {
  const flags = { ...call.flags, parallel: false, worktree: false, requireGit: true, ...fixed };
  const prepared = await prepare({ ...call, flags }, project, foundKind(call, project), worker);
  const { spec: { taskFile, config: { settings } }, preview: { snapshot } } = prepared;
  vetForJobs(prepared, true);
  const startedOn = snapshot.branch ?? settings.branch;
  if (!startedOn) throw new UserError("HEAD is detached. Switch to the task's branch, or name it with --branch.");
  const remote = await Remote.open(project, settings.branch ?? startedOn, startedOn, call.signal);
  const tip = await remote.tip();
  await assertTaskCommitted(prepared);
  await assertTaskShared(prepared, tip, `${remote.name} on ${remote.remote} lacks. Push them there first.`);
  const atCommit = await new CommittedTasks(project, taskFile!, remote.name, settings.defaultGroup).at(tip);
  return { prepared, remote, startedOn, atCommit };
}

async function launchOnRemote(
  call: Call,
  shared: Shared,
  work: (parallel: ParallelRun) => Promise<Stop>,
): Promise<number> {
  const { prepared, remote } = shared;
  if (prepared.spec.config.settings.push === false) {
    throw new UsageError("Jobs are shared by pushing, and the `push` setting is off. Turn it on, or use --parallel.");
  }
  await assertGitReadyForJobs(prepared);
  const terms = {
    Branch: `jobs land on ${remote.name}`,
    Push: pushTerms(prepared.spec.config.settings, `to ${remote.remote}`),
    Jobs: JOB_TERMS,
    Setup: prepared.spec.config.settings.setup ?? "",
  };
  const body = (run: Run): Promise<Stop> => withParallelRun(run, run.events.runId, remote, work);
  const command = {
    command: call.args.length > 0 ? "job run" : "job merge",
    args: call.args as string[],
    flags: call.flags,
  };
  return exitCodeOf(await startRun(call, { ...prepared, terms }, { body, ownsBranch: true, command }));
}

export async function list(call: Call): Promise<number> {
  const project = await openProject();
  const { atCommit } = await openShared(call, project, NO_PR, "nobody");
  const rows = [];
  for (const job of readyJobs(atCommit)) {
    const { id, group, branch, box: { line, description } } = job;
    const finished = (await branchState(project.dir, job, FETCHED, atCommit.commit)).is === "finished";
    rows.push({ id, state: finished ? "finished" : "open", group, line, description, branch });
  }
  if (call.options.json) print(JSON.stringify(rows, null, 2));
  else for (const { id, state, description } of rows) print([id, state, oneLine(description)].join("\t"));
  return 0;
}

export async function run(call: Call): Promise<number> {
  const shared = await openShared(call, await openForRun(call), NO_PR);
  const { boxes, jobs } = shared.atCommit;
  const named = findBox(boxes, call.args[0]!);
  const id = named ? jobIds(boxes.slice(0, boxes.indexOf(named) + 1)).at(-1)! : call.args[0]!;
  if (!jobIds(boxes).includes(id)) {
    throw new UserError(`There is no job ${JSON.stringify(id)}. \`ralph job list\` has the ids.`);
  }
  const job = jobs.find((job) => job.id === id);
  if (job && !readyJobs(shared.atCommit).includes(job)) {
    const why = job.group === jobs[0].group
      ? "is for a person, or needs a box that has not landed"
      : "must wait until the group before it has landed";
    throw new UserError(`${id} ${why}. See \`ralph job list\`.`);
  }
  return await launchOnRemote(call, shared, (parallel) => runRemoteJob(parallel, shared.remote, id));
}

export async function merge(call: Call): Promise<number> {
  const shared = await openShared(call, await openForRun(call), {});
  const { remote, startedOn, atCommit } = shared;
  // An integration branch answers for all that it has gathered, in earlier groups too.
  const base = await remote.find(startedOn) ?? atCommit.commit;
  return await launchOnRemote(
    call,
    shared,
    (parallel) =>
      withMerges(
        parallel,
        base,
        publisher(parallel.run, startedOn, call.signal),
        (merges) => landRemoteGroup(parallel, merges, remote),
      ),
  );
}
