import fs from "node:fs";
import { dirname, join, resolve } from "node:path";
import process from "node:process";
import { UsageError, UserError } from "../core/user_error.ts";
import { isFolder, listFolder, remove, writing } from "../system/files.ts";
import { processStart } from "../system/process_table.ts";

const DRAFT_NAME = /^\.ralph-draft-(\d+)$/;

const nearestFolder = (path: string): string => isFolder(path) ? path : nearestFolder(dirname(path));

/** A new folder that is built out of sight, and appears whole or not at all. */
export class Draft {
  /** What is to become the folder. */
  readonly dir: string;
  /** For work that is not to be kept. */
  readonly scratch: string;
  private readonly target: string;
  private readonly root: string;

  constructor(private readonly name: string) {
    if (!name.trim()) throw new UsageError("The project's name is empty. Name a folder for it.");
    this.target = resolve(name);
    this.assertVacant();
    // On the target's own file system, where a move is one step.
    const home = nearestFolder(this.target);
    removeAbandonedDrafts(home);
    this.root = join(home, `.ralph-draft-${process.pid}`);
    this.dir = join(this.root, "project");
    this.scratch = join(this.root, "scratch");
    writing(this.target, () => [this.root, this.dir, this.scratch].forEach((folder) => fs.mkdirSync(folder)));
  }

  publish(): void {
    this.assertVacant();
    writing(this.target, () => {
      if (!isFolder(this.target)) return fs.renameSync(this.dir, this.target);
      // The folder itself stays, since a shell may be in it.
      for (const entry of listFolder(this.dir)) fs.renameSync(join(this.dir, entry), join(this.target, entry));
    });
  }

  discard(): void {
    remove(this.root);
  }

  private assertVacant(): void {
    const { name, target } = this;
    const entries = writing(target, () => {
      const isTaken = fs.lstatSync(target, { throwIfNoEntry: false }) !== undefined;
      if (isTaken && !isFolder(target)) throw new UserError(`"${name}" is a file. Give the project another name.`);
      return listFolder(target);
    });
    if (entries.some((entry) => !DRAFT_NAME.test(entry))) {
      throw new UserError(`The folder "${name}" is not empty. Choose another name, or run \`ralph init\` in it.`);
    }
  }
}

/** A ralph that was killed had no chance to remove its own. */
function removeAbandonedDrafts(folder: string): void {
  for (const entry of listFolder(folder)) {
    const pid = Number(DRAFT_NAME.exec(entry)?.[1]);
    if (pid && (pid === process.pid || processStart(pid) === undefined)) remove(join(folder, entry));
  }
}
