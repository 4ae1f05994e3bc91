import { join, relative, resolve } from "node:path";
import { oneLine } from "../../core/text/plain_text.ts";
import { UsageError, UserError } from "../../core/user_error.ts";
import { taskKind } from "../../plans/task.ts";
import { fetchHistory } from "../../project/github/branches.ts";
import { Gh } from "../../project/github/gh.ts";
import { TASK_FILE } from "../../store/paths.ts";
import { lastRunFile } from "../../store/last_run.ts";
import { defaultRemote } from "../../system/git.ts";
import { itemTitle } from "../../ui/queue/wording.ts";
import { table } from "../../ui/layout.ts";
import { colors, print } from "../../ui/terminal.ts";
import type { Call } from "../command.ts";
import { assertGitReadyForJobs } from "../start/parallel.ts";
import { openForRun, prepare, type Prepared } from "../start/prepare.ts";
import { refuseUnpushedBase } from "../start/unpushed.ts";
import { Follower } from "./follow.ts";
import { issueEntries } from "./issue_entries.ts";
import type { NewEntry } from "./item_branch.ts";
import { planEntries } from "./plan_entries.ts";
import { Queue } from "./queue.ts";

/** Returns the label, where the queue is of issues. */
function labelOf({ args, options: { label, monitor }, flags }: Call): string | undefined {
  if ((label === undefined) === (args.length === 0)) {
    throw new UsageError("Give plans or a label: ralph queue PLAN..., or ralph queue --label NAME.");
  }
  if (monitor) throw new UsageError("--monitor cannot go with a queue. Run `ralph monitor` in another terminal.");
  if (label === undefined) return undefined;
  // GitHub would take the first for no label at all, and the second for a list of them.
  if (`${label}`.trim() === "" || `${label}`.includes(",")) {
    throw new UsageError(`--label must be one name with no comma, not ${JSON.stringify(label)}.`);
  }
  if (flags.pr === false) throw new UsageError("--label opens a pull request for each issue, so leave out --no-pr.");
  Gh.assertInstalled("--label");
  return `${label}`.trim();
}

/** A setting in a file or in the environment is not enough: whoever starts the queue may not know of it. */
function refuseWithoutSandbox({ spec: { sandbox } }: Prepared, { flags }: Call): void {
  if (typeof sandbox !== "string" || flags.sandbox === false) return;
  throw new UserError(
    `Nobody reads these plans first, and there is no sandbox: ${sandbox}. ` +
      "Install bubblewrap or turn the sandbox on, or add --no-sandbox.",
  );
}

async function printEntries(entries: NewEntry[]): Promise<void> {
  const rows: [string, string][] = [];
  for (const { item, whySkipped } of entries) {
    const doubt = await whySkipped?.();
    rows.push([item.branch, itemTitle(item) + (doubt ? `\nSkipped: ${oneLine(doubt)}` : "")]);
  }
  print(table(rows));
}

async function workThrough(queue: Queue, entries: NewEntry[]): Promise<void> {
  const follower = new Follower(queue);
  for (const [index, entry] of entries.entries()) {
    if (index > 0) await follower.lookAtEach();
    if (queue.stopped) break;
    print(colors().bold(`${index > 0 ? "\n" : ""}${index + 1} of ${entries.length}: ${itemTitle(entry.item)}`));
    await queue.step(entry, entry.take);
    follower.add(entry);
  }
  await follower.waitForAll();
}

/** `ralph queue` */
export async function queue(asked: Call): Promise<number> {
  const label = labelOf(asked);
  const call = label ? { ...asked, flags: { ...asked.flags, pr: true } } : asked;
  const project = await openForRun(call);
  const { dir } = project;
  // With no plan yet, this finds what would be wrong with every item: the agent, git, gh and the settings.
  const anyPlan = { ...taskKind(dir, join(dir, TASK_FILE)), taskFile: undefined, byBox: false };
  const prepared = await prepare({ ...call, flags: { ...call.flags, worktree: true } }, project, anyPlan);
  const { spec: { config: { settings } }, preview: { snapshot: { branch: base, head: commit } } } = prepared;
  if (!base || !commit) throw new UserError("A queue starts from a branch that has a commit. Switch to one.");
  await assertGitReadyForJobs(prepared);
  if (label) refuseWithoutSandbox(prepared, call);

  const queue = new Queue(call, project, settings);
  if (settings.pr) await queue.gh.assertLoggedIn();
  const names = call.args.flatMap((name) => name ?? []);
  const command = { command: "queue", args: names, flags: asked.flags, options: { label } };
  const plans = [...new Set(names.map((name) => relative(dir, resolve(dir, name))))];
  const start = { queue, base, commit, plans, command };
  const entries = label ? await issueEntries(start, label) : planEntries(start);
  if (entries.length === 0) print(`No open issue has the label "${oneLine(`${label}`)}".`);
  else if (call.options.dryRun) await printEntries(entries);
  if (entries.length === 0 || call.options.dryRun) return 0;

  const remote = settings.pr && await defaultRemote(dir);
  if (remote) await fetchHistory(dir, remote, call.signal);
  const branches = entries.map(({ item }) => item.branch);
  if (settings.pr || settings.pushEvery > 0) await refuseUnpushedBase(dir, { base, branches, plans }, call.signal);
  const end = await queue.hold(entries.map(({ item }) => item), () => {
    lastRunFile(project).write(command);
    return workThrough(queue, entries);
  });
  return end.exitCode;
}
