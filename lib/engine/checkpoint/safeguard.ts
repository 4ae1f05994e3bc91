import { join } from "node:path";
import { type GitCommand, mayHaveMoved, readGitTrace, shortName, skippingHooks } from "../../core/checks/git_trace.ts";
import type { NotKept } from "../../core/record/kept.ts";
import type { Emit } from "../../core/record/run_event.ts";
import { readLines } from "../../system/file_tail.ts";
import { isFile, remove } from "../../system/files.ts";
import { committedPaths, editedPaths, NO_GIT, pathsInCommits, type Snapshot } from "../../system/git_snapshot.ts";
import { writePrivate } from "../../system/private_files.ts";
import { ChangeEvidence } from "./change_evidence.ts";
import { type Checkpoint, Checkpoints } from "./checkpoints.ts";
import { FilesOutsideGit } from "./files_outside_git.ts";
import { NewContent, type News } from "./new_content.ts";
import { Originals } from "./originals.ts";
import type { Aftermath, Site } from "./site.ts";
import { DETACHED, readTips, STASHES, type Tips, withoutTags } from "./tips.ts";
import { UnownedVersions } from "./unowned_versions.ts";
import { UsersCommits } from "./users_commits.ts";
import { type Changes, type FileFacts, UsersFiles } from "./users_files.ts";

/** What the workspace knows of its files. */
export interface Roles {
  isUsers(path: string): boolean;
  /** Unlike ralph's own files. */
  isWork(path: string): boolean;
  /** Unlike ralph's own files, and those that it writes for the user. */
  mayBeUsers(path: string): boolean;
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
  /** For the agent. */
  readonly environment: Record<string, string>;
  readonly evidence: ChangeEvidence;
  readonly originals: Originals;
  readonly commits: UsersCommits;
  /** This file is there for as long as the agent's doings have not been looked into. */
  private readonly trace: string;
  private readonly checkpoints: Checkpoints;
  private readonly files: UsersFiles;
  private readonly outsideGit: FilesOutsideGit;
  private readonly unowned: UnownedVersions;
  private readonly content: NewContent;
  private ignoredAtStart?: Set<string>;
  /** The files as the guards last took them in. */
  private watched?: Snapshot;
  private start?: Checkpoint;
  private tips: Tips = new Map();
  /** Set while the check runs. */
  private by: Aftermath["by"];
  private hasAgentRun = false;
  private readonly namedAsRewritten = new Set<string>();

  constructor(private readonly site: Site, ref: string, private readonly roles: Roles) {
    this.trace = join(site.privateDir, "git-trace.jsonl");
    this.environment = { GIT_TRACE2_EVENT: this.trace, GIT_TRACE2_EVENT_BRIEF: "1", GIT_TRACE2_EVENT_NESTING: "1" };
    this.evidence = new ChangeEvidence(site);
    this.originals = new Originals(site);
    this.checkpoints = new Checkpoints(site, ref, (path) => this.wasIgnored(path), roles.isUsers);
    this.commits = new UsersCommits(site);
    this.files = new UsersFiles(site);
    this.outsideGit = new FilesOutsideGit(site, roles.mayBeUsers);
    this.unowned = new UnownedVersions(site);
    this.content = new NewContent(site.repo.root, roles.isWork);
  }

  /** Looks into an iteration that a crash cut short, by the records of that run. Returns the ignored files that are back. */
  async recover(snapshot: Snapshot, plan: string | undefined, wasCutShort: boolean, emit: Emit): Promise<string[]> {
    const { site } = this;
    if (!wasCutShort && !isFile(this.trace)) return [];
    const files = new UsersFiles(site);
    const commits = new UsersCommits(site);
    files.versions.recall();
    commits.recall();
    const aftermath = { commands: this.takeCommands(snapshot), emit };
    // The user may have been at the files since, so those are only kept.
    await files.afterAgent({ snapshot, plan, steering: [] }, aftermath);
    const back = new FilesOutsideGit(site, this.roles.mayBeUsers).recover(aftermath);
    await commits.afterAgent(await readTips(site.repo.root, snapshot), aftermath, this.mayBeAgents);
    remove(this.trace);
    return back;
  }

  async checkpoint(title: string, snapshot: Snapshot): Promise<Checkpoint> {
    this.ignoredAtStart ??= this.roles.ignored();
    this.tips = await readTips(this.site.repo.root, snapshot);
    return await this.checkpoints.take(title, snapshot, withoutTags(this.tips));
  }

  /** Whether the latest checkpoint lacks a file's present content. */
  lacks = (path: string): boolean => this.checkpoints.notKept.has(path) || this.checkpoints.secrets.has(path);

  /** All the files that the latest checkpoint lacks. */
  get lacking(): string[] {
    return [...this.checkpoints.notKept.keys(), ...this.checkpoints.secrets.keys()];
  }

  /** The latest checkpoint's stashes, as one text. */
  get stashes(): string {
    return [...this.checkpoints.last?.tips.keys() ?? []].filter((name) => name.startsWith(STASHES)).join(" ");
  }

  /** The files, as the latest checkpoint has them. */
  get tree(): string | undefined {
    return this.checkpoints.last?.tree;
  }

  /** `what` is an iteration, or the check, which runs the agent's code. */
  async before(what: "the check" | `iteration ${number}`, snapshot: Snapshot, emit: Emit): Promise<void> {
    const { checkpoints, watched: last, roles, outsideGit } = this;
    this.start = await this.checkpoint(`before ${what}`, this.watched = snapshot);
    const edited = editedPaths(last ?? NO_GIT, snapshot, "inRepo");
    if (!last || edited.length > 0) this.files.update(edited, roles.isUsers, checkpoints);
    const notKept = edited.flatMap((path) => roles.isUsers(path) && checkpoints.notKept.get(path) || [])
      .filter(({ reason }) => reason !== "large and often rewritten");
    if (!last) {
      const ignored = await outsideGit.start(roles.isBesideUser ? undefined : this.ignoredAtStart);
      for (const file of ignored) notKept.push(file);
      const repositories = ignored.filter(({ reason }) => reason === "a repository of its own");
      await this.content.start(repositories.map(({ path }) => path), checkpoints);
    }
    notKept.push(...outsideGit.addSecrets(edited.filter((path) => this.isUsersSecret(path))), ...this.newlyRewritten());
    await outsideGit.beforeAgent(this.worthLinking(!last));
    if (notKept.length > 0) emit({ type: "not_kept", files: notKept.map(outsideGit.withLink) });
    this.hasAgentRun ||= what !== "the check";
    const check = this.hasAgentRun ? "the check" : "the first check";
    this.by = what === "the check" ? check : undefined;
    this.content.beforeAgent(checkpoints);
    this.commits.beforeAgent(this.tips);
    writePrivate(this.trace, "");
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
    const commands = this.takeCommands(snapshot);
    const aftermath = { commands: mayPutBack ? commands : [], by: this.by, emit };
    for (const verb of skippingHooks(aftermath.commands)) emit({ type: "skipped_hooks", verb });
    this.tips = await readTips(root, snapshot);
    const hasStashed = [...this.tips.keys()].some((name) => name.startsWith(STASHES) && !this.start!.tips.has(name));
    const changes = { before, paths, inHead: new Set(inHead), committed, hasStashed };
    const files = await this.files.afterAgent({ ...facts, changes }, aftermath);
    if (!this.roles.isBesideUser) await this.guardUnowned(snapshot, changes, files.back, emit);
    const secrets = this.outsideGit.afterAgent(aftermath);
    await this.commits.afterAgent(this.tips, aftermath, this.mayBeAgents);
    remove(this.trace);
    return { back: [...files.back, ...secrets.back], reverted: [...files.reverted, ...secrets.gone] };
  }

  /** Begins or ceases to guard these files, as the latest checkpoint has them. */
  changeOwner(paths: string[]): void {
    if (this.watched) this.files.update(paths, this.roles.isUsers, this.checkpoints);
  }

  /** Takes the checkpoint once all has been put back. */
  async closeIteration(iteration: number, snapshot: Snapshot, emit: Emit): Promise<News> {
    await this.checkpoints.take(`after iteration ${iteration}`, this.watched = snapshot, withoutTags(this.tips));
    const rewritten = this.newlyRewritten();
    if (rewritten.length > 0) emit({ type: "not_kept", files: rewritten });
    return await this.content.since(this.start!, this.checkpoints);
  }

  /** A run that ends while an agent's doings have not been looked into leaves its links for the next. */
  close(): void {
    if (this.watched && !isFile(this.trace)) this.outsideGit.close();
  }

  /** `back` are the files that are as the user first left them again. */
  private async guardUnowned(
    { inRepo }: Snapshot,
    { paths, committed, hasStashed }: Changes,
    back: string[],
    emit: Emit,
  ): Promise<void> {
    const { unowned, roles } = this;
    unowned.forget(committed);
    const isBack = new Set(back);
    const isDiscarded = (path: string): boolean => isBack.has(path) || !inRepo.has(path);
    const { files: entries } = this.checkpoints;
    const isGuarded = (path: string): boolean => this.files.versions.byPath.get(path)?.entry === entries.get(path);
    if (!hasStashed) await unowned.keep(paths.filter((path) => isDiscarded(path) && !isGuarded(path)), entries, emit);
    const changed = paths.filter((path) => !isDiscarded(path) && roles.mayBeUsers(path) && roles.isWork(path));
    if (!this.by && changed.length > 0) unowned.note(changed, this.evidence.read().written);
  }

  /** What the checkpoint lacks. What is linked at the start counts as the user's, and an agent's submodule needs no links. */
  private worthLinking(isStart: boolean): string[] {
    const { checkpoints: { notKept, secrets }, roles } = this;
    const isRepository = (path: string): boolean => notKept.get(path)?.reason === "a repository of its own";
    return [...notKept.keys(), ...secrets].filter((path) => roles.isUsers(path) || !(isStart || isRepository(path)));
  }

  /** The large files that are no longer copied, whoever writes them. Each is returned once. */
  private newlyRewritten(): NotKept[] {
    const files = [...this.checkpoints.notKept.values()]
      .filter(({ path, reason }) => reason === "large and often rewritten" && !this.namedAsRewritten.has(path));
    for (const { path } of files) this.namedAsRewritten.add(path);
    return files;
  }

  /** A secret that was ignored at the start has its copy among the ignored files. */
  private isUsersSecret(path: string): boolean {
    return this.checkpoints.secrets.has(path) && this.roles.isUsers(path) && !this.wasIgnored(path);
  }

  private wasIgnored(path: string): boolean {
    return this.ignoredAtStart!.has(path) ||
      (path.includes("/") && this.wasIgnored(path.slice(0, path.lastIndexOf("/"))));
  }

  /** Returns what the agent typed. Halfway through a merge or a rebase, files are not where they will be, so nothing counts as swept. */
  private takeCommands({ operation }: Snapshot): GitCommand[] {
    const commands = readGitTrace(readLines(this.trace), this.site.repo.root);
    this.evidence.noteCommands(commands);
    return operation ? [] : commands.filter(({ isTyped }) => isTyped);
  }

  /** Whether the move of a tip may be the agent's doing, and not the user's own amend, rebase or `stash pop`. */
  private mayBeAgents = (name: string): boolean => {
    if (!this.roles.isBesideUser || name === DETACHED) return true;
    const branch = name.startsWith(STASHES) ? undefined : shortName(name);
    return mayHaveMoved([...readLines(this.trace)], this.site.repo.root, branch);
  };
}
