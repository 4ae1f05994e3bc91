import { join, relative } from "node:path";
import { UsersLines } from "../../core/text/users_lines.ts";
import { isOwnPath, RALPHRC } from "../../store/paths.ts";
import type { TaskState } from "../../store/task_state.ts";
import { readSmallFile } from "../../system/file_tail.ts";
import { statOf } from "../../system/files.ts";
import { readCommitted } from "../../system/git.ts";
import { ignoredThen, NOTHING_IGNORED, surveyRepository } from "../../system/git_ignored.ts";
import { pathsInCommits } from "../../system/git_snapshot.ts";
import { isUsersFile } from "./ownership.ts";
import type { WorkspaceSpec } from "./spec.ts";
import type { WorkingTree } from "./working_tree.ts";

/** The user's text is followed to other files only this far. Their files are known by name whatever their size. */
const LARGEST_READ = 256 * 1024;
const MOST_READ = 500;

/** Keeps track of what is the user's and must not be committed or pushed, wherever an agent takes it. */
export class UsersWork {
  private readonly lines = new UsersLines();
  private readonly read = new Set<string>();

  constructor(
    private readonly spec: WorkspaceSpec,
    private readonly tree: WorkingTree,
    private readonly state: TaskState,
  ) {}

  /** The plan and ralph's own files belong in the commits, whoever wrote them. */
  isExempt = (path: string): boolean => {
    const { project: { dir }, promptFile } = this.spec;
    return this.tree.isOwn(path) || path === RALPHRC ||
      (promptFile !== undefined && path === relative(dir, promptFile));
  };

  /** Those of `paths` that git ignored when the run began, each with the name to show for it. */
  ignoredAtStart(paths: string[]): Promise<Map<string, string>> {
    const { spec: { project }, tree, state: { ignored = NOTHING_IGNORED } } = this;
    return ignoredThen(project.repo!, ignored, paths.filter((path) => path !== tree.task));
  }

  async atStart(): Promise<void> {
    const { repo } = this.spec.project;
    if (repo) Object.assign(this.state, await surveyRepository(repo));
  }

  async beforeAgent(): Promise<void> {
    const { state: { usersFiles, ignored }, tree: { snapshot } } = this;
    const fresh = [...Object.keys(usersFiles), ...ignored?.paths ?? []]
      .filter((path) => !this.read.has(path) && !this.isExempt(path) && !isOwnPath(`${path}/`))
      .slice(0, MOST_READ - this.read.size);
    for (const path of fresh) this.read.add(path);
    for (const { path, text, committed } of await this.texts(fresh, snapshot.head)) {
      this.lines.add(path, text, committed);
    }
  }

  /** An agent that began at `base`, when `usersFiles` were the user's, has changed `paths`. */
  async afterAgent(usersFiles: string[], base: string | undefined, paths: string[]): Promise<void> {
    const { state, spec: { project: { dir, repo } }, tree: { snapshot: { head, dirty } } } = this;
    if (!repo) return;
    const inCommits = head && head !== base ? await pathsInCommits(dir, repo.prefix, base) : [];
    const ignored = await this.ignoredAtStart([...paths, ...inCommits]);
    const moved = await this.withUsersLines(paths.filter((path) => !ignored.has(path)), base);
    for (const path of [...ignored.keys(), ...moved]) if (dirty.has(path)) state.usersFiles[path] ??= dirty.get(path)!;

    const users = new Set([...usersFiles.filter((path) => !this.isExempt(path)), ...state.outside ?? [], ...moved]);
    const taken = inCommits.filter((path) => users.has(path) || ignored.has(path));
    if (taken.length > 0) state.usersCommitted = [...state.usersCommitted ?? [], { commit: head!, paths: taken }];
  }

  private async withUsersLines(paths: string[], base: string | undefined): Promise<string[]> {
    const { state, lines, spec: { project: { dir } } } = this;
    if (lines.isEmpty) return [];
    const isGone = (path: string): boolean =>
      !statOf(join(dir, path)) || (!isUsersFile(state, path) && !state.ignored?.paths.includes(path));
    const files = await this.texts(paths.filter((path) => !isUsersFile(state, path)), base);
    return files.filter(({ text, committed }) => lines.areIn(text, committed, isGone)).map(({ path }) => path);
  }

  private async texts(
    paths: string[],
    commit: string | undefined,
  ): Promise<{ path: string; text: string; committed: string }[]> {
    const { dir } = this.spec.project;
    const texts = new Map(paths.map((path) => [path, readSmallFile(join(dir, path), LARGEST_READ)]));
    const readable = paths.filter((path) => texts.get(path));
    const committed = commit ? await readCommitted(dir, commit, readable) : undefined;
    return readable.map((path) => ({
      path,
      text: texts.get(path)!,
      committed: committed?.get(path)?.toString() ?? "",
    }));
  }
}
