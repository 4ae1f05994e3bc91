import fs from "node:fs";
import { dirname, join } from "node:path";
import * as z from "zod/mini";
import { wasSwept } from "../../core/checks/git_trace.ts";
import { fateOf } from "../../core/checks/users_version.ts";
import { things } from "../../core/record/kept.ts";
import { shellQuote } from "../../core/text/plain_text.ts";
import { shortHash } from "../../store/project.ts";
import { StateFile } from "../../store/state_file.ts";
import { makeFolder, remove, statOf, writing } from "../../system/files.ts";
import { readAsBlob } from "../../system/git_objects.ts";
import { keepToOwner } from "../../system/private_files.ts";
import { Losses } from "./losses.ts";
import { type Aftermath, type Site, stampOf } from "./site.ts";
import { hasRoomFor } from "./put_back.ts";

/** The size and time of each file when it was copied, or when ralph last looked. */
const schema = z.object({ stamps: z.record(z.string(), z.string()) });

/** Where the file system can, the two share their blocks. */
function copy(from: string, to: string, path: string): void {
  const options = { verbatimSymlinks: true, preserveTimestamps: true, mode: fs.constants.COPYFILE_FICLONE };
  remove(join(to, path));
  writing(join(to, path), () => {
    makeFolder(dirname(join(to, path)));
    fs.cpSync(join(from, path), join(to, path), options);
  });
}

function privateFolder(path: string): string {
  makeFolder(path);
  keepToOwner(path);
  return path;
}

/** Guards files such as `.env` and a local database. Their copies stay out of git's objects, which get passed around. */
export class IgnoredFiles {
  private readonly file: StateFile<z.infer<typeof schema>>;
  private readonly copies: string;
  private stamps: Record<string, string> = {};
  private readonly losses = new Losses();

  constructor(private readonly site: Site) {
    this.file = new StateFile(join(site.privateDir, "users-ignored.json"), schema);
    this.copies = join(site.privateDir, "ignored");
  }

  recall(): void {
    this.stamps = this.file.read()?.stamps ?? {};
  }

  /** Replaces the copies of the last run. */
  start(paths: string[]): void {
    this.file.remove();
    remove(this.copies);
    this.stamps = Object.fromEntries(paths.map((path) => [path, ""]));
  }

  /** Copies each file once, and again only when it has changed with no agent at work. */
  beforeAgent(): void {
    for (const path of this.changed()) {
      if (this.losses.has(path) || this.stampOf(path) === "gone") continue;
      copy(this.site.repo.root, privateFolder(this.copies), path);
      this.stamps[path] = this.stampOf(path);
    }
    this.file.write({ stamps: this.stamps });
  }

  /** Returns the files that it has put back. */
  afterAgent({ commands, emit }: Aftermath): string[] {
    const { copies, losses, site: { repo: { root } } } = this;
    const [back, lost]: string[][] = [[], []];
    for (const path of this.changed()) {
      const [users, now] = [copies, root].map((folder) => readAsBlob(join(folder, path))?.bytes);
      const returns = users && !now && hasRoomFor(root, path) && wasSwept(commands, path, "ignored");
      if (returns) copy(copies, root, path);
      if (returns) back.push(path);
      if (returns || !users || fateOf({ users, now }) === "intact") losses.returned(path, emit);
      else if (!losses.has(path)) lost.push(path);
      this.stamps[path] = this.stampOf(path);
    }
    if (back.length > 0) emit({ type: "put_back", ...things("ignored", back) });
    if (lost.length > 0) this.keep(lost, emit);
    return back;
  }

  private keep(lost: string[], emit: Aftermath["emit"]): void {
    const { copies, losses, site: { repo: { root, gitDir } } } = this;
    const id = shortHash(lost.map((path) => `${path} ${this.stampOf(path, copies)}`).join("\n"));
    const folder = join(privateFolder(join(gitDir, "ralph/kept")), id);
    for (const path of lost) copy(copies, folder, path);
    losses.add(lost, id);
    // cp would write through a link that has taken a file's place.
    const links = lost.map((path) => join(root, path)).filter((place) => statOf(place, fs.lstatSync)?.isSymbolicLink());
    const steps = [...links.length > 0 ? [["rm", ...links]] : [], ["cp", "-RP", `${folder}/.`, root]];
    const command = steps.map((words) => words.map(shellQuote).join(" ")).join(" && ");
    emit({ type: "kept", id, ...things("ignored", lost), command });
  }

  private changed(): string[] {
    return Object.keys(this.stamps).filter((path) => this.stampOf(path) !== this.stamps[path]);
  }

  private stampOf(path: string, folder = this.site.repo.root): string {
    return stampOf(join(folder, path));
  }
}
