import { join } from "node:path";
import { isNotes } from "../../core/checks/file_roles.ts";
import { shortHash } from "../../store/project.ts";
import { readSmallFile } from "../../system/file_tail.ts";
import { askGit, entriesOf } from "../../system/git.ts";
import { submodulePaths } from "../../system/git_nested.ts";
import { changedBlobs } from "../../system/git_objects.ts";
import type { Checkpoint, Checkpoints } from "./checkpoints.ts";
import { surveyIgnored } from "./ignored_survey.ts";
import { repositoriesBelow, versionsInRepository } from "./nested_repositories.ts";
import { stampOf } from "./site.ts";

const LARGEST_HASHED = 1024 * 1024;

/** What has come about since a checkpoint. */
export interface News {
  /** The files that differ, but for ralph's own. */
  paths: string[];
  /** There is something that the run had not seen. */
  isNew: boolean;
  /** Some of that is in no checkpoint. */
  isHidden: boolean;
}

/** Knows each version of each file that a run has seen, so that going back and forth is no progress. */
export class NewContent {
  private readonly seen = new Set<string>();
  private readonly nested = new Set<string>();

  constructor(private readonly root: string, private readonly isWork: (path: string) => boolean) {}

  /** `repositories` are those in ignored folders, which no checkpoint shows. */
  async start(repositories: string[], checkpoints: Checkpoints): Promise<void> {
    for (const path of [...repositories, ...await submodulePaths(this.root)]) this.nested.add(path);
    await this.outsideCheckpoints(checkpoints);
  }

  /** What the check or the user has written to a file that no checkpoint holds is no progress of the next agent's. */
  beforeAgent(checkpoints: Checkpoints): void {
    this.seeUncopied(checkpoints);
  }

  async since(before: Checkpoint, checkpoints: Checkpoints): Promise<News> {
    let isHidden = await this.outsideCheckpoints(checkpoints);
    let isNew = false;
    const changed = await changedBlobs(this.root, before.tree, checkpoints.last!.tree);
    for (const [path, was, is] of changed) {
      this.see(path, was);
      isNew = this.see(path, is) || isNew;
    }
    isHidden ||= !isNew && await this.findRepositories() && await this.outsideCheckpoints(checkpoints);
    return { paths: changed.map(([path]) => path).filter(this.isWork), isNew: isNew || isHidden, isHidden };
  }

  /** For a folder that is in no repository. True if those below it hold something that the run had not seen. */
  async inRepositoriesBelow(): Promise<boolean> {
    const news: boolean[] = [];
    for (const path of repositoriesBelow(this.root)) {
      for (const [file, version] of await versionsInRepository(this.root, path)) news.push(this.see(file, version));
    }
    return news.includes(true);
  }

  /** True for a version of the work that is new. */
  private see(path: string, version: string | undefined): boolean {
    const { size } = this.seen;
    return this.isWork(path) && !isNotes(path) && this.seen.add(`${path}\0${version}`).size > size;
  }

  /** Sees the files that the checkpoints do not copy. */
  private seeUncopied({ notKept, secrets, last }: Checkpoints): boolean {
    const news: boolean[] = [];
    for (const { path, reason } of notKept.values()) {
      if (reason === "a repository of its own") this.nested.add(path);
      else news.push(this.see(path, last!.snapshot.inRepo.get(path)));
    }
    // A snapshot has no fingerprint of a secret that has since been committed or ignored.
    for (const path of secrets) {
      const text = readSmallFile(join(this.root, path), LARGEST_HASHED);
      news.push(this.see(path, text ? shortHash(text) : stampOf(join(this.root, path))));
    }
    return news.includes(true);
  }

  /** Sees those files, and what nested repositories hold. */
  private async outsideCheckpoints(checkpoints: Checkpoints): Promise<boolean> {
    const news = [this.seeUncopied(checkpoints)];
    for (const path of this.nested) {
      for (const [file, version] of await versionsInRepository(this.root, path)) news.push(this.see(file, version));
    }
    return news.includes(true);
  }

  /** An agent may have cloned into an ignored folder. True if there is one that was not known. */
  private async findRepositories(): Promise<boolean> {
    const { root, nested, nested: { size } } = this;
    const ignored = await askGit(root, [
      "ls-files",
      "-z",
      "--others",
      "--ignored",
      "--exclude-standard",
      "--directory",
    ]);
    const folders = entriesOf(ignored).filter((path) => path.endsWith("/")).map((path) => path.slice(0, -1));
    for (const { path, reason } of surveyIgnored(root, folders).notKept) {
      if (reason === "a repository of its own") nested.add(path);
    }
    return nested.size > size;
  }
}
