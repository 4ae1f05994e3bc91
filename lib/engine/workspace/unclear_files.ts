import { fromProject } from "../../core/text/project_path.ts";
import { isUsersFile } from "./ownership.ts";
import type { TaskState } from "./task_state.ts";
import type { WorkingTree } from "./working_tree.ts";

/**
 * The uncommitted files that may be anyone's, or are a parked box's. No agent is asked to finish them, ralph does not
 * commit them, and they are guarded like the user's. Their paths start at the repository's root.
 */
export class UnclearFiles {
  private paths: Set<string>;
  private readonly tried = new Set<string>();

  /** `onChange` hears of the files that have become unclear, or have ceased to be. */
  constructor(
    private readonly state: TaskState,
    private readonly tree: WorkingTree,
    private readonly onChange: (paths: string[]) => void,
  ) {
    this.paths = new Set(state.unclearFiles);
  }

  /** With the files that have been committed since the last agent began. */
  get all(): ReadonlySet<string> {
    return this.paths;
  }

  /** The files that are still uncommitted, and that the user has not changed since. */
  get present(): string[] {
    return [...this.paths].filter((path) => this.isOpen(path));
  }

  /** The same, by their paths from the project. */
  get inProject(): Set<string> {
    return new Set(this.present.map((path) => this.fromProject(path)));
  }

  /** Returns the paths that were not unclear before. */
  add(paths: readonly string[]): string[] {
    const added = paths.filter((path) => !this.paths.has(path) && this.isOpen(path));
    this.set([...this.paths, ...added], added);
    return added;
  }

  /** These are an agent's after all. */
  remove(paths: readonly string[]): void {
    const removed = this.paths.intersection(new Set(paths));
    this.set([...this.paths.difference(removed)], [...removed]);
  }

  /** Gives each version of a file once in a run. */
  takeUntried(): string[] {
    const versionOf = (path: string): string => `${path}\0${this.tree.snapshot.inRepo.get(path)}`;
    const untried = this.present.filter((path) => !this.tried.has(versionOf(path)));
    for (const path of untried) this.tried.add(versionOf(path));
    return untried;
  }

  beforeAgent(): void {
    this.set(this.present, []);
  }

  private set(paths: string[], changed: string[]): void {
    this.paths = new Set(paths);
    this.state.unclearFiles = paths;
    if (changed.length > 0) this.onChange(changed);
  }

  private fromProject(path: string): string {
    return fromProject(this.tree.project.repo?.prefix ?? "", path);
  }

  private isOpen(path: string): boolean {
    return this.tree.snapshot.inRepo.has(path) && !isUsersFile(this.state, this.fromProject(path));
  }
}
