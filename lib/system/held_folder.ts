import fs from "node:fs";
import { UserError } from "../core/user_error.ts";

/** The project's folder. It is kept open, so that no other folder can get its inode. */
let held: { dir: string; fd: number } | undefined;

/** The error to stop with, once the held folder is no longer at its path. */
export function folderLoss(): UserError | undefined {
  if (!held) return undefined;
  const was = fs.fstatSync(held.fd);
  const now = fs.existsSync(held.dir) ? fs.statSync(held.dir, { throwIfNoEntry: false }) : undefined;
  if (now?.ino === was.ino && now.dev === was.dev) return undefined;
  return new UserError(
    `The project's folder, ${held.dir}, was moved or deleted during the run. Run ralph again where the project is now.`,
  );
}

function release(): void {
  if (held) fs.closeSync(held.fd);
  held = undefined;
}

/** Holds `dir` while `body` runs. A loss is remembered afterwards too, since a command may have more to write. */
export async function holdingFolder<Result>(dir: string, body: () => Result | Promise<Result>): Promise<Result> {
  release();
  held = { dir, fd: fs.openSync(dir, "r") };
  try {
    return await body();
  } finally {
    if (!folderLoss()) release();
  }
}
