import { posix } from "node:path";

/** A path from the repository's root, as one from the project at `prefix`. */
export const fromProject = (prefix: string, path: string): string =>
  prefix ? posix.relative(`/${prefix}`, `/${path}`) : path.replace(/\/$/, "");

export const fromRoot = (prefix: string, path: string): string => prefix ? posix.join(prefix, path) : path;
