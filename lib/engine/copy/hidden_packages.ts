// Node looks for a package in every folder above a file, and worktrees lie inside the project. A job that removes a
// dependency, or moves a package of its workspace, would pass its check with the checkout's.
import { dirname, join } from "node:path";
import { isFolder, isWithin, listFolder, remove, writeAtomic } from "../../system/files.ts";

const PACKAGES = "node_modules";

const NO_FILE = "./not-installed-in-this-worktree";
/** Node gives up at a package that exports a missing file, where it would go on past an empty folder. */
const MISSING_PACKAGE = JSON.stringify({ exports: { ".": NO_FILE, "./*": NO_FILE } });

function packagesIn(folder: string): string[] {
  const foldersIn = (path: string): string[] =>
    isFolder(path) ? listFolder(path).filter((name) => !name.startsWith(".")) : [];
  return foldersIn(join(folder, PACKAGES)).flatMap((name) =>
    name.startsWith("@") ? foldersIn(join(folder, PACKAGES, name)).map((inner) => `${name}/${inner}`) : name
  );
}

/** Keeps the worktrees in `folder` from finding the packages of the checkout at `root`. */
export function hideCheckoutsPackages(root: string, folder: string): void {
  for (let above = dirname(folder); isWithin(root, above) && above !== "/"; above = dirname(above)) {
    for (const name of packagesIn(above)) writeAtomic(join(folder, PACKAGES, name, "package.json"), MISSING_PACKAGE);
  }
}

export function stopHidingPackages(folder: string): void {
  remove(join(folder, PACKAGES));
}
