import { oneLine } from "../core/plain_text.ts";
import type { Stop } from "../core/stop.ts";
import { UsageError, UserError } from "../core/user_error.ts";
import type { Run } from "../engine/run.ts";
import { Board, type Sheet } from "../plans/parallel/board.ts";
import { withMerges } from "../plans/parallel/conclusion.ts";
import { jobIds, nextGroup } from "../plans/parallel/job.ts";
import { branchState } from "../plans/parallel/job_branch.ts";
import { Remote } from "../plans/parallel/remote.ts";
import { runRemoteJob } from "../plans/parallel/remote_job.ts";
import { landRemoteGroup } from "../plans/parallel/remote_merge.ts";
import { type Site, withSite } from "../plans/parallel/site.ts";
import type { Candidate } from "../store/agent_choice.ts";
import { openProject, type Project } from "../store/project.ts";
import type { Flags } from "../store/setting_sources.ts";
import { FETCHED } from "../system/git_outgoing.ts";
import { print } from "../ui/terminal.ts";
import { type Call, exitCodeOf } from "./command.ts";
import { launch } from "./launch.ts";
import { assertGitReadyForJobs, assertTaskShared, JOB_TERMS, publisher, vetForJobs } from "./parallel.ts";
import { openForRun, prepare, type Prepared } from "./prepare.ts";
import { foundKind } from "./work.ts";

interface Shared {
  prepared: Prepared;
  remote: Remote;
  startedOn: string;
  /** The task as the remote has it now. */
  sheet: Sheet;
}

/** Only `job merge` opens a pull request, whatever the project's settings say. */
const NO_PR: Flags = { pr: false };

async function openShared(call: Call, project: Project, fixed: Flags, agents?: Candidate[]): Promise<Shared> {
  const flags = { ...call.flags, parallel: false, requireGit: true, ...fixed };
  const prepared = await prepare({ ...call, flags }, project, foundKind(call, project), agents);
  const { spec: { taskFile, config: { settings } }, preview: { snapshot } } = prepared;
  vetForJobs(prepared, true);
  const startedOn = snapshot.branch ?? settings.branch;
  if (!startedOn) throw new UserError("HEAD is detached. Switch to the task's branch, or name it with --branch.");
  const remote = await Remote.open(project, settings.branch ?? startedOn, startedOn, call.signal);
  const tip = await remote.tip();
  await assertTaskShared(prepared, tip, `${remote.name} on ${remote.remote} lacks. Push them there first.`);
  const sheet = await new Board(project, taskFile!, remote.name, settings.defaultGroup).at(tip);
  return { prepared, remote, startedOn, sheet };
}

async function launchOnRemote(call: Call, shared: Shared, work: (site: Site) => Promise<Stop>): Promise<number> {
  const { prepared, remote } = shared;
  if (prepared.spec.config.settings.push === false) {
    throw new UsageError("Jobs are shared by pushing, and the `push` setting is off. Turn it on, or use --parallel.");
  }
  await assertGitReadyForJobs(prepared);
  const terms = {
    Branch: `jobs land on ${remote.name}`,
    Push: `ralph pushes to ${remote.remote}`,
    Jobs: JOB_TERMS,
    Setup: prepared.spec.config.settings.setup ?? "",
  };
  const body = (run: Run): Promise<Stop> => withSite(run, run.chronicle.runId, remote, work);
  return exitCodeOf(await launch(call, { ...prepared, terms }, { body, ownsBranch: true }));
}

export async function list(call: Call): Promise<number> {
  const project = await openProject();
  const { sheet } = await openShared(call, project, NO_PR, []);
  const rows = [];
  for (const job of nextGroup(sheet.jobs)) {
    const { id, group, branch, box: { line, description } } = job;
    const finished = (await branchState(project.dir, job, FETCHED, sheet.commit)).is === "finished";
    rows.push({ id, state: finished ? "finished" : "open", group, line, description, branch });
  }
  if (call.options.json) print(JSON.stringify(rows, null, 2));
  else for (const { id, state, description } of rows) print([id, state, oneLine(description)].join("\t"));
  return 0;
}

export async function run(call: Call): Promise<number> {
  const id = call.args[0]!;
  const shared = await openShared(call, await openForRun(call), NO_PR);
  const { boxes, jobs } = shared.sheet;
  if (!jobIds(boxes).includes(id)) {
    throw new UserError(`There is no job ${JSON.stringify(id)}. \`ralph job list\` has the ids.`);
  }
  if (jobs.some((job) => job.id === id && job.group !== jobs[0].group)) {
    throw new UserError(`${id} must wait until group ${jobs[0].group} has landed. See \`ralph job list\`.`);
  }
  return await launchOnRemote(call, shared, (site) => runRemoteJob(site, shared.remote, id));
}

export async function merge(call: Call): Promise<number> {
  const shared = await openShared(call, await openForRun(call), {});
  const { remote, startedOn, sheet } = shared;
  // An integration branch answers for all that it has gathered, in earlier groups too.
  const base = await remote.find(startedOn) ?? sheet.commit;
  return await launchOnRemote(
    call,
    shared,
    (site) => withMerges(site, base, publisher(site.run, startedOn), (tree) => landRemoteGroup(site, tree, remote)),
  );
}
