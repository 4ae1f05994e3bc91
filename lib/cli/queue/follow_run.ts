import { isDone, type Stop } from "../../core/loop/stop.ts";
import { newItem } from "../../core/record/queue_status.ts";
import { UsageError } from "../../core/user_error.ts";
import type { RunEnd } from "../../engine/run/run.ts";
import type { Call } from "../command.ts";
import type { Prepared } from "../start/prepare.ts";
import type { StartOptions } from "../start/start_run.ts";
import { Follower, refuseUnlessMarkdown } from "./follow.ts";
import { Queue } from "./queue.ts";

type Launch = (call: Call, options: StartOptions) => Promise<Stop | undefined>;

/** One run with --follow, which once it has a pull request is a queue of one item. */
export async function followRun(
  asked: Call,
  { spec: { project, title, promptFile, config: { settings } } }: Prepared,
  options: StartOptions,
  launch: Launch,
): Promise<Stop | undefined> {
  if (promptFile) throw new UsageError(`${title} is a prompt, and --follow needs a task file's boxes. Leave it out.`);
  refuseUnlessMarkdown(title);
  const queue = new Queue(asked, project, settings);
  const { call } = queue;
  // With --detach, --monitor or --dry-run there may be no run in this process.
  let first: RunEnd | undefined;
  const end = await launch(call, { ...options, onEnd: (ended) => first = ended });
  const url = first?.report.pr_url;
  if (!first || !url || !isDone(first.stop)) return end;

  const { headRefName: branch } = await queue.feedback.pullRequest(url);
  const item = newItem({ name: title, title: first.report.task_title ?? null, task_file: title, branch });
  async function run(): Promise<RunEnd> {
    const { promise: ended, resolve: onEnd } = Promise.withResolvers<RunEnd>();
    await launch({ ...call, options: {}, flags: { ...call.flags, taskFile: title, branch } }, { onEnd });
    return await ended;
  }
  const firstEnd = first;
  return await queue.hold([item], async () => {
    queue.noteEnd(item, firstEnd);
    const follower = new Follower(queue);
    follower.add({ item, run });
    await follower.waitForAll();
  });
}
