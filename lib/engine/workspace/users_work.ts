import { join, relative } from "node:path";
import type { LeftOut } from "../../core/record/left_out.ts";
import { isExample, mayHoldSecrets } from "../../core/text/secrets.ts";
import { type FileText, UsersLines } from "../../core/text/users_lines.ts";
import { isOwnPath, RALPHRC } from "../../store/paths.ts";
import { readSmallFile } from "../../system/file_tail.ts";
import { isFile, statOf } from "../../system/files.ts";
import { readCommitted } from "../../system/git.ts";
import { ignoredThen, NOTHING_IGNORED, surveyRepository } from "../../system/git_ignored.ts";
import { pathsInCommits } from "../../system/git_snapshot.ts";
import { maskValuesIn } from "../../system/secrets.ts";
import { isUsersFile } from "./ownership.ts";
import type { WorkspaceSpec } from "./spec.ts";
import type { TaskState } from "./task_state.ts";
import type { WorkingTree } from "./working_tree.ts";

/** The user's text is followed to other files only this far. Their files are known by name whatever their size. */
const LARGEST_READ = 256 * 1024;
const MOST_READ = 500;

/** Keeps track of what is the user's and must not be committed or pushed, wherever an agent takes it. */
export class UsersWork {
  private readonly lines = new UsersLines((path) => {
    const file = join(this.spec.project.dir, path);
    return isFile(file) ? readSmallFile(file, 4 * LARGEST_READ) : undefined;
  });
  private readonly largeFiles = new Set<string | undefined>();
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
    const fresh = [...Object.keys(usersFiles), ...ignored?.paths ?? []].values()
      .filter((path) => !this.read.has(path) && !this.isExempt(path) && !isOwnPath(`${path}/`))
      .take(MOST_READ - this.read.size).toArray();
    for (const path of fresh) {
      this.read.add(path);
      this.largeFiles.add(this.stampIfLarge(path) ?? "");
    }
    for (const file of await this.texts(fresh, snapshot.head)) {
      this.lines.add(file);
      if (mayHoldSecrets(file.path)) maskValuesIn(file.text);
    }
  }

  /** An agent that began at `base`, when `usersFiles` were the user's, has changed `paths`. */
  async afterAgent(usersFiles: string[], base: string | undefined, paths: string[]): Promise<void> {
    const { state, spec: { project: { dir, repo } }, tree: { snapshot: { head, dirty } } } = this;
    if (!repo) return;
    const inCommits = head && head !== base ? await pathsInCommits(dir, repo.prefix, base) : [];
    const ignored = await this.ignoredAtStart([...paths, ...inCommits]);
    const left = paths.filter((path) => dirty.has(path) && !isUsersFile(state, path));
    const taken = await this.withUsersText(left.filter((path) => !ignored.has(path)), head);
    for (const path of [...ignored.keys(), ...taken]) if (dirty.has(path)) state.usersFiles[path] ??= dirty.get(path)!;

    const others = inCommits.filter((path) => !ignored.has(path) && !this.isExempt(path));
    const users = new Set([...usersFiles, ...state.outside ?? [], ...await this.withUsersText(others, base)]);
    const files: LeftOut[] = [
      ...inCommits.filter((path) => ignored.has(path)).map((path) => ({ path, reason: "ignored" as const })),
      ...others.filter((path) => users.has(path)).map((path) => ({ path, reason: "yours" as const })),
    ];
    if (files.length > 0) state.usersCommitted = [...state.usersCommitted ?? [], { commit: head!, files }];
  }

  /** A move keeps a file's size and time. */
  private stampIfLarge(path: string): string | undefined {
    const stats = statOf(join(this.spec.project.dir, path));
    return stats?.isFile() && stats.size > LARGEST_READ ? `${stats.size} ${stats.mtimeMs}` : undefined;
  }

  /** An example file is meant to have the lines of the real one. */
  private async withUsersText(paths: string[], base: string | undefined): Promise<string[]> {
    if (this.read.size === 0) return [];
    const moved = paths.filter((path) => this.largeFiles.has(this.stampIfLarge(path)));
    return [...moved, ...this.lines.findIn(await this.texts(paths.filter((path) => !isExample(path)), base))];
  }

  private async texts(
    paths: string[],
    commit: string | undefined,
  ): Promise<FileText[]> {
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
