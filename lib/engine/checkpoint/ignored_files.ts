import fs from "node:fs";
import { dirname, join } from "node:path";
import * as z from "zod/mini";
import { type FileKind, wasSwept } from "../../core/checks/git_trace.ts";
import { fateOf } from "../../core/checks/users_version.ts";
import { things, type UsersThings } from "../../core/record/kept.ts";
import { shellQuote } from "../../core/text/plain_text.ts";
import { mayHoldSecrets } from "../../core/text/secrets.ts";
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

function privateFolder(path: string): string {
  makeFolder(path);
  keepToOwner(path);
  return path;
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

  /** Copies each file once, and again only when it has changed with no agent at work. */
  beforeAgent(): void {
    if (Object.keys(this.stamps).length === 0) return;
    for (const path of this.changed()) {
      if (this.losses.has(path) || this.stampOf(path) === "gone") continue;
      copy(this.site.repo.root, privateFolder(this.copies), path);
      this.stamps[path] = this.stampOf(path);
    }
    this.file.write({ stamps: this.stamps });
  }

  /** Returns the files that it has put back, and those that are gone and stay so. */
  afterAgent({ commands, emit }: Aftermath, byCheck = false): { back: string[]; gone: string[] } {
    const { copies, losses, checksFiles, site: { repo: { root } } } = this;
    const { kind, sweptAs } = GROUPS[this.group];
    const back: string[] = [];
    const gone: string[] = [];
    const lost: string[] = [];
    for (const path of this.changed()) {
      const users = readAsBlob(join(copies, path))?.bytes;
      const now = readAsBlob(join(root, path))?.bytes;
      const isGone = users !== undefined && now === undefined;
      const returns = isGone && hasRoomFor(root, path) && sweptAs.some((as) => wasSwept(commands, path, as));
      if (returns) copy(copies, root, path);
      else if (byCheck && !mayHoldSecrets(path)) checksFiles.add(path);
      const isChecksDoing = checksFiles.has(path) && (byCheck || !isGone);
      if (isGone) (returns ? back : gone).push(path);
      if (returns || !users || fateOf({ users, now }) === "intact") losses.returned(path, emit);
      else if (!losses.has(path) && !isChecksDoing) lost.push(path);
      this.stamps[path] = this.stampOf(path);
    }
    if (back.length > 0) emit({ type: "put_back", ...things(kind, back) });
    if (lost.length > 0) this.keep(lost, emit);
    return { back, gone };
  }

  /** Keeps the copies of these files for good, and says how to restore them. */
  keep(lost: string[], emit: Aftermath["emit"]): void {
    const { copies, losses, site: { repo: { root, gitDir } } } = this;
    const id = shortHash(lost.map((path) => `${path} ${this.stampOf(path, copies)}`).join("\n"));
    const folder = join(privateFolder(join(gitDir, "ralph/kept")), id);
    for (const path of lost) copy(copies, folder, path);
    losses.add(lost, id);
    // cp would write through a link that has taken a file's place.
    const links = lost.map((path) => join(root, path)).filter((place) => statOf(place, fs.lstatSync)?.isSymbolicLink());
    const steps = [...links.length > 0 ? [["rm", ...links]] : [], ["cp", "-RP", `${folder}/.`, root]];
    const command = steps.map((words) => words.map(shellQuote).join(" ")).join(" && ");
    emit({ type: "kept", id, ...things(GROUPS[this.group].kind, lost), command });
  }

  changed(): string[] {
    return Object.keys(this.stamps).filter((path) => this.stampOf(path) !== this.stamps[path]);
  }

  private stampOf(path: string, folder = this.site.repo.root): string {
    return stampOf(join(folder, path));
  }
}
