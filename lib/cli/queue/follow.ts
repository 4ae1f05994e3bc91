import {
  endOfWait,
  type FollowEnd,
  haveFinished,
  MOST_ROUNDS,
  outOfRounds,
  patienceFor,
  pollInterval,
} from "../../core/checks/follow_rules.ts";
import { withOutcome } from "../../core/checks/pull_checks.ts";
import type { QueueItem } from "../../core/record/queue_status.ts";
import { formatDuration, SECOND } from "../../core/text/duration.ts";
import { listSome } from "../../core/text/format.ts";
import { oneLine } from "../../core/text/plain_text.ts";
import { fromRoot } from "../../core/text/project_path.ts";
import { UsageError, UserError } from "../../core/user_error.ts";
import { mergeBase } from "../../plans/parallel/base_merge.ts";
import { catchUp, fetchBranch, fetchHistory } from "../../project/github/branches.ts";
import type { Point, PullRequestFacts } from "../../project/github/feedback.ts";
import { remoteOfPull } from "../../project/github/remotes.ts";
import { sleep } from "../../system/clock.ts";
import { isAncestor } from "../../system/git.ts";
import { pushRemoteOf } from "../../system/git_push.ts";
import { print } from "../../ui/terminal.ts";
import { feedbackBoxes, hasQuoteFrom } from "../plan/feedback_boxes.ts";
import { BranchPlan, withSection } from "./branch_plan.ts";
import type { Entry, Queue } from "./queue.ts";

export function refuseUnlessMarkdown(path: string): void {
  if (!/\.md$/i.test(path)) {
    throw new UsageError(`--follow adds boxes as Markdown, which ${path} is not. Leave it out.`);
  }
}

/** Sees one pull request through its checks and reviews. Each fix is a box, which an ordinary run works and pushes. */
class Followed {
  private rounds = 0;
  private since = Date.now();
  /** The checks as they were at the last look. More may appear just after the first ones have finished. */
  private lastSeen?: string;

  constructor(private readonly queue: Queue, readonly entry: Entry, private readonly url: string) {}

  /** Does whatever the pull request calls for now, and does not wait. */
  async look(): Promise<void> {
    const { queue, entry: { item }, queue: { feedback, settings, project: { dir }, call: { signal } } } = this;
    const facts = await feedback.pullRequest(this.url);
    if (queue.noteIfSettled(item, facts)) return;
    const plan = await BranchPlan.open(queue, item);
    const isOverdue = Date.now() - this.since >= patienceFor(facts.checks, settings.followTimeout);
    if (facts.headRefOid !== plan.atTip.commit) {
      // Either someone else has pushed, or GitHub has yet to notice ralph's own push.
      if (isOverdue) throw new UserError(`The pull request is not at the last commit of ${item.branch}.`);
      return await catchUp(dir, await pushRemoteOf(dir, item.branch) ?? "origin", item.branch, signal);
    }
    // GitHub runs no checks on a pull request that conflicts.
    const base = facts.mergeable === "CONFLICTING" ? await this.newBase(facts) : undefined;
    if (base) return await this.round([`a conflict with ${facts.baseRefName}`], () => this.merge(plan, facts, base));
    if (!this.isSteady(facts) && !isOverdue) return;

    const points = await this.pointsOf(facts, plan);
    if (points.length === 0) return this.end(endOfWait(facts.checks, facts.baseRefName, settings.followTimeout));
    await this.round(points.map(({ subject }) => subject), () => addBoxes(plan, points));
  }

  private isSteady({ checks, mergeable, headRefOid }: PullRequestFacts): boolean {
    const before = this.lastSeen;
    this.lastSeen = JSON.stringify([headRefOid, checks]);
    return before === this.lastSeen && haveFinished(checks) && mergeable === "MERGEABLE";
  }

  /** ralph resolves no thread, so one is new until the plan quotes its last comment. */
  private async pointsOf({ number, checks, baseRefName }: PullRequestFacts, plan: BranchPlan): Promise<Point[]> {
    const { feedback } = this.queue;
    const threads = (await feedback.unresolvedThreads(number)).filter(({ url }) => !hasQuoteFrom(plan.text, url));
    if (withOutcome(checks, "failed").length === 0) return threads;
    const onBase = await feedback.failingOn(baseRefName);
    return [...threads, ...await feedback.failedChecks(checks.filter(({ name }) => !onBase.has(name)))];
  }

  /** The base's commit, unless the branch has it already. */
  private async newBase({ url, baseRefName, headRefOid }: PullRequestFacts): Promise<string | undefined> {
    const { project: { dir }, call: { signal } } = this.queue;
    const remote = await remoteOfPull(dir, url);
    await fetchHistory(dir, remote, signal);
    const base = await fetchBranch(dir, remote, baseRefName, signal);
    return base && !await isAncestor(dir, base, headRefOid) ? base : undefined;
  }

  private async merge(plan: BranchPlan, { baseRefName: name }: PullRequestFacts, base: string): Promise<void> {
    const { project } = this.queue;
    const tip = plan.atTip.commit;
    const { commit, conflicts, diff } = await mergeBase(project, tip, base, name);
    if (conflicts.length === 0) return await plan.moveTo(commit);
    if (conflicts.includes(fromRoot(project.repo?.prefix ?? "", plan.tasks.path))) {
      throw new UserError(`${plan.tasks.path} itself conflicts with ${name}. Merge that in by hand.`);
    }
    const context =
      `ralph has merged ${name}, whose side won each conflict in ${listSome(conflicts, 20)}. Keep that, and ` +
      `bring back what this branch meant to do there. This shows all of it: git diff ${base}...${tip}\n\n${diff}`;
    await addBoxes(plan, [{ kind: "conflict", subject: name, context }], commit);
  }

  private async round(subjects: string[], prepareBranch: () => Promise<void>): Promise<void> {
    const { queue, entry } = this;
    if (this.rounds === MOST_ROUNDS) return this.end(outOfRounds(subjects));
    this.rounds++;
    print(`\nRound ${this.rounds} of ${MOST_ROUNDS} for ${this.url}: ${oneLine(listSome(subjects))}.`);
    await prepareBranch();
    await queue.run(entry);
    this.since = Date.now();
  }

  private end({ isDone, detail }: FollowEnd): void {
    this.queue.update(this.entry.item, { state: isDone ? "done" : "stopped", detail });
  }
}

async function addBoxes(plan: BranchPlan, points: Point[], parent = plan.atTip.commit): Promise<void> {
  const { bytes, boxes } = await plan.tasks.at(parent);
  const added = feedbackBoxes(points, boxes);
  if (added) await plan.commit(withSection(bytes, "Feedback", added), "plan the feedback on the pull request", parent);
}

const isFollowing = ({ state }: QueueItem): boolean => state === "following";

/** The pull requests that a queue is following. */
export class Follower {
  private readonly all: Followed[] = [];

  constructor(private readonly queue: Queue) {}

  private get open(): Followed[] {
    return this.all.filter(({ entry }) => isFollowing(entry.item));
  }

  /** Leaves out an entry that is not ready to be followed. */
  add(entry: Entry): void {
    const { item } = entry;
    if (isFollowing(item) && item.pr_url) this.all.push(new Followed(this.queue, entry, item.pr_url));
  }

  async lookAtEach(): Promise<void> {
    for (const followed of this.open) await this.queue.step(followed.entry, () => followed.look());
  }

  async waitForAll(): Promise<void> {
    const { queue, queue: { settings: { followTimeout }, call: { signal } } } = this;
    if (this.open.length > 0 && !queue.stopped) {
      const names = listSome(this.open.map(({ entry }) => entry.item.name));
      print(oneLine(`Waiting for the checks of ${names}, at most ${formatDuration(followTimeout)} for each push.`));
    }
    while (this.open.length > 0 && !queue.stopped) {
      await this.lookAtEach();
      const until = Date.now() + pollInterval(followTimeout);
      while (this.open.length > 0 && !queue.stopped && Date.now() < until) {
        await sleep(Math.min(SECOND, until - Date.now()), signal);
      }
    }
    for (const { entry: { item } } of this.open) {
      queue.update(item, { detail: "Its boxes are done, and its checks have not been seen to pass." });
    }
  }
}
