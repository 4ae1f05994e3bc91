// What a copy does not take from its source. The copy's own of these stay, so that its caches grow warm.
import { join } from "node:path";
import { RUNS, WORKTREES } from "../../store/paths.ts";
import { isFile } from "../../system/files.ts";

/** The name of a run's folder of copies, which is inside the project if the temporary folder is. */
export const COPIES_FOLDER = /\/ralph-copy-[\da-f]+$/;

/** A `.git` file would lead to the user's repository, and Python trusts bytecode that is as old as its source. */
const NEVER_COPIED = [".git", "__pycache__", WORKTREES, RUNS];

/** Caches that carry no tag. A name such as `cache` is not enough: Yarn keeps the dependencies in one. */
const CACHES = [
  ".next/cache",
  ".angular/cache",
  ".nx/cache",
  ".turbo",
  ".parcel-cache",
  ".gradle",
  "node_modules/.cache",
  "node_modules/.vite",
  "tmp/cache",
];

const endingIn = (names: string[]): RegExp => new RegExp(`/(?:${names.join("|").replaceAll(".", "\\.")})$`);

const NEVER_COPIED_PATH = endingIn(NEVER_COPIED);
const CACHE_PATH = endingIn(CACHES);

/** `path` starts with a slash. */
export const isLeftOut = (path: string, isUntracked: boolean): boolean =>
  NEVER_COPIED_PATH.test(path) || COPIES_FOLDER.test(path) || (isUntracked && CACHE_PATH.test(path));

/** Such as Cargo's `target`. Some virtual environments have the tag too, and nothing would build those again. */
export const isTaggedAsCache = (folder: string): boolean =>
  isFile(join(folder, "CACHEDIR.TAG")) && !isFile(join(folder, "pyvenv.cfg"));
