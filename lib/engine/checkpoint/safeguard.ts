import { join } from "node:path";
import { type GitCommand, mayHaveMoved, readGitTrace, skippingHooks } from "../../core/checks/git_trace.ts";
import type { Emit } from "../../core/record/run_event.ts";
import { readRange } from "../../system/file_tail.ts";
import { isFile, remove, statOf } from "../../system/files.ts";
import { committedPaths, editedPaths, NO_GIT, pathsInCommits, type Snapshot } from "../../system/git_snapshot.ts";
import { writePrivate } from "../../system/private_files.ts";
import { type Checkpoint, Checkpoints } from "./checkpoints.ts";
import { IgnoredFiles } from "./ignored_files.ts";
import { surveyIgnored, unwatchedFiles } from "./ignored_survey.ts";
import { NewContent, type News } from "./new_content.ts";
import type { Site } from "./site.ts";
import { BRANCHES, DETACHED, readTips, STASHES, type Tips } from "./tips.ts";
import { UsersCommits } from "./users_commits.ts";
import { type FileFacts, UsersFiles } from "./users_files.ts";

const LONGEST_TRACE = 32 * 1024 * 1024;

/** What the workspace knows of its files. */
export interface Roles {
  isUsers(path: string): boolean;
  /** Unlike ralph's own files. */
  isWork(path: string): boolean;
  /** The user's files and folders that git ignored when the run began. */
  ignored(): Set<string>;
  /** The folder is a worktree of ralph's, and the user may be at work on the same branches in theirs. */
  isBesideUser: boolean;
}

/**
 * Takes a checkpoint before and after each agent. What the agent has swept away of the user's is put back, and whatever
 * else is lost is kept. Only git's own trace of the agent's commands tells a sweep from a deletion that was meant, or
 * from what the user did in another terminal.
 */
export class Safeguard {
  /** For the agent. The file is there for as long as its doings have not been looked into. */
  readonly environment: { GIT_TRACE2: string; GIT_TRACE2_BRIEF: string };
  readonly commits: UsersCommits;
  private readonly checkpoints: Checkpoints;
  private readonly files: UsersFiles;
  private readonly ignored: IgnoredFiles;
  private readonly content: NewContent;
  private ignoredAtStart?: Set<string>;
  /** The files as the guards last took them in. */
  private watched?: Snapshot;
  private start?: Checkpoint;
  private tips: Tips = new Map();

  constructor(private readonly site: Site, ref: string, private readonly roles: Roles) {
    this.environment = { GIT_TRACE2: join(site.privateDir, "git-trace.log"), GIT_TRACE2_BRIEF: "1" };
    this.checkpoints = new Checkpoints(site, ref, (path) => this.wasIgnored(path));
    this.commits = new UsersCommits(site);
    this.files = new UsersFiles(site);
    this.ignored = new IgnoredFiles(site);
    this.content = new NewContent(site.repo.root, roles.isWork);
  }

  /** Looks into an iteration that a crash cut short, by the records of that run. Returns the ignored files that are back. */
  async recover(snapshot: Snapshot, plan: string | undefined, wasCutShort: boolean, emit: Emit): Promise<string[]> {
    const { site, environment } = this;
    if (!wasCutShort && !isFile(environment.GIT_TRACE2)) return [];
    const [files, ignored, commits] = [new UsersFiles(site), new IgnoredFiles(site), new UsersCommits(site)];
    for (const guard of [files.versions, ignored, commits]) guard.recall();
    const aftermath = { commands: this.commands(snapshot), emit };
    // The user may have been at the files since, so those are only kept.
    await files.afterAgent({ snapshot, plan, steering: [] }, aftermath);
    const back = ignored.afterAgent(aftermath);
    await commits.afterAgent(await readTips(site.repo.root, snapshot), aftermath, this.mayBeAgents);
    remove(environment.GIT_TRACE2);
    return back;
  }

  async checkpoint(title: string, snapshot: Snapshot): Promise<Checkpoint> {
    this.ignoredAtStart ??= this.roles.ignored();
    return await this.checkpoints.take(title, snapshot, await readTips(this.site.repo.root, snapshot));
  }

  /** Whether the latest checkpoint lacks a file's present content. */
  lacks = (path: string): boolean => this.checkpoints.notKept.has(path);

  /** The files, as the latest checkpoint has them. */
  get tree(): string | undefined {
    return this.checkpoints.last?.tree;
  }

  /** `what` is an iteration, or the check, which runs the agent's code. */
  async before(what: string, snapshot: Snapshot, emit: Emit): Promise<void> {
    const { checkpoints, watched: last, roles, site: { repo: { root } } } = this;
    const { tips } = this.start = await this.checkpoint(`before ${what}`, this.watched = snapshot);
    const edited = editedPaths(last ?? NO_GIT, snapshot, "inRepo");
    if (!last || edited.length > 0) this.files.update(edited, roles.isUsers, checkpoints);
    const notKept = edited.flatMap((path) => roles.isUsers(path) && checkpoints.notKept.get(path) || []);
    if (!last) {
      const survey = surveyIgnored(root, [...this.ignoredAtStart!, ...await unwatchedFiles(root)]);
      this.ignored.start(survey.files);
      for (const file of survey.notKept) notKept.push(file);
      const repositories = survey.notKept.filter(({ reason }) => reason === "a repository of its own");
      await this.content.start(repositories.map(({ path }) => path), checkpoints);
    }
    if (notKept.length > 0) emit({ type: "not_kept", files: notKept });
    this.ignored.beforeAgent();
    this.commits.beforeAgent(tips);
    writePrivate(this.environment.GIT_TRACE2, "");
  }

  /** Returns the files that are back, and those that the agent reverted and that stay so. */
  async after(
    facts: Pick<FileFacts, "snapshot" | "plan" | "steering">,
    mayPutBack: boolean,
    emit: Emit,
  ): ReturnType<UsersFiles["afterAgent"]> {
    const { snapshot, snapshot: { head } } = facts;
    const [{ root }, before] = [this.site.repo, this.start!.snapshot];
    const moved = head !== undefined && head !== before.head;
    const inHead = moved ? await committedPaths(root, "", before.head, head) : [];
    const paths = [...new Set([...editedPaths(before, snapshot, "inRepo"), ...inHead])];
    const committed = new Set(moved ? await pathsInCommits(root, "", before.head) : []);
    const aftermath = { commands: mayPutBack ? this.commands(snapshot) : [], emit };
    for (const verb of skippingHooks(aftermath.commands)) emit({ type: "skipped_hooks", verb });
    this.tips = await readTips(root, snapshot);
    const hasStashed = [...this.tips.keys()].some((name) => name.startsWith(STASHES) && !this.start!.tips.has(name));
    const changes = { before, paths, inHead: new Set(inHead), committed, hasStashed };
    const files = await this.files.afterAgent({ ...facts, changes }, aftermath);
    this.ignored.afterAgent(aftermath);
    await this.commits.afterAgent(this.tips, aftermath, this.mayBeAgents);
    remove(this.environment.GIT_TRACE2);
    return files;
  }

  /** Takes the checkpoint once all has been put back. */
  async closeIteration(iteration: number, snapshot: Snapshot): Promise<News> {
    await this.checkpoints.take(`after iteration ${iteration}`, this.watched = snapshot, this.tips);
    return await this.content.since(this.start!, this.checkpoints);
  }

  private wasIgnored(path: string): boolean {
    return this.ignoredAtStart!.has(path) ||
      (path.includes("/") && this.wasIgnored(path.slice(0, path.lastIndexOf("/"))));
  }

  /** Halfway through a merge or a rebase, files are not where they will be, so nothing counts as swept. */
  private commands({ operation }: Snapshot): GitCommand[] {
    return operation ? [] : readGitTrace(this.trace(), this.site.repo.root);
  }

  private trace(): string {
    const path = this.environment.GIT_TRACE2;
    return readRange(path, 0, Math.min(statOf(path)?.size ?? 0, LONGEST_TRACE)).toString();
  }

  /** Whether the move of a tip may be the agent's doing, and not the user's own amend, rebase or `stash pop`. */
  private mayBeAgents = (name: string): boolean =>
    !this.roles.isBesideUser || name === DETACHED ||
    mayHaveMoved(
      this.trace(),
      this.site.repo.root,
      name.startsWith(BRANCHES) ? name.slice(BRANCHES.length) : undefined,
    );
}
