import fs from "node:fs";
import { dirname, join } from "node:path";
import * as z from "zod/mini";
import { type FileKind, wasSwept } from "../../core/checks/git_trace.ts";
import { type Remedy, remedyFor } from "../../core/checks/ignored_roles.ts";
import { fateOf } from "../../core/checks/users_version.ts";
import { things, type UsersThings } from "../../core/record/kept.ts";
import { mayHoldSecrets } from "../../core/text/secrets.ts";
import { shortHash } from "../../store/project.ts";
import { StateFile } from "../../store/state_file.ts";
import { makeFolder, remove, writing } from "../../system/files.ts";
import { readAsBlob } from "../../system/git_objects.ts";
import { mayBeOutput } from "./ignored_survey.ts";
import { type Keeping, keptFolder, privateFolder, restoreCommand } from "./kept_folders.ts";
import { Losses } from "./losses.ts";
import { type Aftermath, isChecksOwn, type Site, stampOf } from "./site.ts";
import { hasRoomFor } from "./put_back.ts";

/** The size and time of each file when it was copied, or when ralph last looked. */
const schema = z.object({ stamps: z.record(z.string(), z.string()) });

/** What each group of files is called in a report, and the kinds of file that git may have taken them for in a sweep. */
const GROUPS = {
  ignored: { kind: "ignored", sweptAs: ["ignored"] },
  secret: { kind: "files", sweptAs: ["untracked", "ignored", "tracked"] },
} satisfies Record<string, { kind: UsersThings["kind"]; sweptAs: FileKind[] }>;

/** Where the file system can, the two share their blocks. */
function copy(from: string, to: string, path: string): void {
  const options = { verbatimSymlinks: true, preserveTimestamps: true, mode: fs.constants.COPYFILE_FICLONE };
  remove(join(to, path));
  writing(join(to, path), () => {
    makeFolder(dirname(join(to, path)));
    fs.cpSync(join(from, path), join(to, path), options);
  });
}

/**
 * Guards ignored files, such as a local database, or untracked ones that are likely to hold secrets. Their copies stay
 * out of git's objects, which get passed around.
 */
export class IgnoredFiles {
  private readonly file: StateFile<z.infer<typeof schema>>;
  private readonly copies: string;
  private stamps: Record<string, string> = {};
  private readonly losses = new Losses();
  /** The files that the check writes to. An agent that runs the tests will change them too. */
  private readonly checksFiles = new Set<string>();
  /** The files whose copies are among the recent ones already. */
  private readonly setAside = new Set<string>();
  /** The files that have changed while an agent worked, so that their copies are of an earlier version. */
  readonly outdated = new Set<string>();

  constructor(private readonly site: Site, private readonly group: keyof typeof GROUPS = "ignored") {
    this.file = new StateFile(join(site.privateDir, `users-${group}.json`), schema);
    this.copies = join(site.privateDir, group);
  }

  recall(): void {
    this.stamps = this.file.read()?.stamps ?? {};
  }

  /** Replaces the copies of the last run. */
  start(paths: string[]): void {
    this.file.remove();
    remove(this.copies);
    this.stamps = {};
    this.add(paths);
  }

  /** The user has new versions of these files. */
  add(paths: string[]): void {
    for (const path of paths) {
      this.stamps[path] = "";
      this.losses.forget(path);
    }
  }

  /** Whether the file's copy is all that is worth having of it. */
  covers(path: string): boolean {
    return Object.hasOwn(this.stamps, path) && !this.outdated.has(path);
  }

  /** Copies each file once, and again only when it has changed with no agent at work. */
  beforeAgent(): void {
    if (Object.keys(this.stamps).length === 0) return;
    for (const path of this.changed()) {
      if (this.losses.has(path) || this.stampOf(path) === "gone") continue;
      copy(this.site.repo.root, privateFolder(this.copies), path);
      this.stamps[path] = this.stampOf(path);
      this.outdated.delete(path);
    }
    this.file.write({ stamps: this.stamps });
  }

  /** Returns the files that it has put back, and those that are gone and stay so. */
  afterAgent({ commands, by, emit }: Aftermath): { back: string[]; gone: string[] } {
    const { copies, losses, checksFiles, site: { repo: { root } } } = this;
    const { kind, sweptAs } = GROUPS[this.group];
    const gone: string[] = [];
    const due: Record<Remedy, string[]> = { "put back": [], keep: [], mention: [], "set aside": [] };
    for (const path of this.changed()) {
      const users = readAsBlob(join(copies, path))?.bytes;
      const now = readAsBlob(join(root, path))?.bytes;
      const isGone = users !== undefined && now === undefined;
      const isOutput = this.group === "ignored" && mayBeOutput(copies, path);
      const isSwept = isGone && hasRoomFor(root, path) && sweptAs.some((as) => wasSwept(commands, path, as));
      if (isChecksOwn(by, isGone) && (isOutput || !(isSwept || mayHoldSecrets(path)))) checksFiles.add(path);
      const remedy = remedyFor({
        mayBeOutput: isOutput,
        isGone,
        wasSwept: isSwept,
        isChecksFile: checksFiles.has(path),
        byCheck: by !== undefined,
      });
      if (remedy === "put back") {
        copy(copies, root, path);
        due[remedy].push(path);
      } else if (isGone) gone.push(path);
      if (remedy === "put back" || !users || fateOf({ users, now }) === "intact") losses.returned(path, emit);
      else if (!losses.has(path) && !(remedy === "set aside" && this.setAside.has(path))) due[remedy].push(path);
      if (!isGone && !isOutput && !checksFiles.has(path)) this.outdated.add(path);
      else this.outdated.delete(path);
      this.stamps[path] = this.stampOf(path);
    }
    const back = due["put back"];
    if (back.length > 0) emit({ type: "put_back", ...things(kind, back) });
    for (const keeping of ["keep", "mention", "set aside"] as const) this.keep(due[keeping], emit, keeping);
    return { back, gone };
  }

  /** Keeps the copies of these files beyond the run, and says how to restore them. */
  keep(lost: string[], emit: Aftermath["emit"], keeping: Keeping = "keep"): void {
    if (lost.length === 0) return;
    const { copies, site } = this;
    const id = shortHash(lost.map((path) => `${path} ${this.stampOf(path, copies)}`).join("\n"));
    const folder = keptFolder(site, keeping, id);
    for (const path of lost) copy(copies, folder, path);
    if (keeping === "set aside") return lost.forEach((path) => this.setAside.add(path));
    this.losses.add(lost, id);
    const command = restoreCommand(site, folder, lost);
    emit({ type: keeping === "keep" ? "kept" : "also_kept", id, ...things(GROUPS[this.group].kind, lost), command });
  }

  changed(): string[] {
    return Object.keys(this.stamps).filter((path) => this.stampOf(path) !== this.stamps[path]);
  }

  private stampOf(path: string, folder = this.site.repo.root): string {
    return stampOf(join(folder, path));
  }
}
