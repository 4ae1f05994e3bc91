import type { NotKept } from "../../core/record/kept.ts";
import { SECOND } from "../../core/text/duration.ts";
import { ignoredEntries } from "../../system/git_ignored.ts";
import { IgnoredFiles } from "./ignored_files.ts";
import { byTheirFolders, surveyIgnored, unwatchedFiles } from "./ignored_survey.ts";
import { pruneRecent } from "./kept_folders.ts";
import { LinkedFiles } from "./linked_files.ts";
import type { Aftermath, Site } from "./site.ts";

/** To list what git ignores takes as long as `git status`, and an agent that is done sooner leaves nobody time to save a file. */
const BETWEEN_LISTINGS = 5 * SECOND;

/** Guards the files that no checkpoint holds. Small ones get a copy, and the rest a hard link. */
export class FilesOutsideGit {
  private readonly ignored: IgnoredFiles;
  private readonly secrets: IgnoredFiles;
  private readonly linked: LinkedFiles;
  /** When the ignored files were last listed. Missing in a worktree, whose files are copies already. */
  private listedAt?: number;

  constructor(private readonly site: Site, private readonly mayBeUsers: (path: string) => boolean) {
    this.ignored = new IgnoredFiles(site);
    this.secrets = new IgnoredFiles(site, "secret");
    this.linked = new LinkedFiles(site, (path) => this.ignored.covers(path) || this.secrets.covers(path));
  }

  /** Looks into an iteration that a crash cut short, by the records of that run. Returns the ignored files that are back. */
  recover(aftermath: Aftermath): string[] {
    const { ignored, secrets, linked } = this;
    for (const guard of [ignored, secrets, linked]) guard.recall();
    // The user may have been at the files since, so secrets are only kept.
    secrets.afterAgent({ ...aftermath, commands: [] });
    return [...linked.afterAgent(aftermath), ...ignored.afterAgent(aftermath).back];
  }

  /** `ignored` is missing in a worktree. Returns what has no copy. */
  async start(ignored: ReadonlySet<string> | undefined): Promise<NotKept[]> {
    const { root } = this.site.repo;
    const paths = [...ignored ?? [], ...await unwatchedFiles(root)];
    const { files, notKept } = surveyIgnored(root, paths);
    this.secrets.start([]);
    this.ignored.start(files);
    this.linked.clear();
    if (ignored) {
      pruneRecent(this.site);
      this.linkIgnored(paths);
    }
    return notKept;
  }

  /** The user has new versions of these likely secrets. Returns those that can have no copy. */
  addSecrets(paths: string[]): NotKept[] {
    const { files, notKept } = surveyIgnored(this.site.repo.root, paths);
    this.secrets.add(files);
    return notKept;
  }

  /** `uncopied` are the files that git does not ignore, and that the checkpoint lacks. */
  async beforeAgent(uncopied: string[]): Promise<void> {
    const { ignored, secrets, linked, listedAt } = this;
    ignored.beforeAgent();
    secrets.beforeAgent();
    if (listedAt === undefined) return;
    if (Date.now() - listedAt > BETWEEN_LISTINGS) {
      const entries = (await ignoredEntries(this.site.repo.root)).map((entry) => entry.slice(1));
      this.linkIgnored(entries.filter(this.mayBeUsers));
    }
    linked.add([...ignored.outdated], "ignored");
    linked.add(uncopied, "untracked");
    linked.beforeAgent();
  }

  /** Says of a file without a copy whether it has a link. */
  withLink = (file: NotKept): NotKept => this.linked.holds(file.path) ? { ...file, linked: true } : file;

  /** Returns the likely secrets that it has put back, and those that are gone and stay so. */
  afterAgent(aftermath: Aftermath): { back: string[]; gone: string[] } {
    // The links come first, since a copy that is put back would hide the loss of a later version.
    this.linked.afterAgent(aftermath);
    this.ignored.afterAgent(aftermath);
    return this.secrets.afterAgent({ ...aftermath, by: undefined });
  }

  close(): void {
    this.linked.clear();
  }

  private linkIgnored(paths: string[]): void {
    this.linked.add(byTheirFolders(this.site.repo.root, paths), "ignored");
    this.listedAt = Date.now();
  }
}
