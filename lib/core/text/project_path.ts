import { posix } from "node:path";

const withoutLastSlash = (path: string): string => path.endsWith("/") ? path.slice(0, -1) : path;

/** A path from the repository's root, as one from the project at `prefix`. */
export const fromProject = (prefix: string, path: string): string =>
  prefix ? posix.relative(`/${prefix}`, `/${path}`) : withoutLastSlash(path);

export const fromRoot = (prefix: string, path: string): string => prefix ? posix.join(prefix, path) : path;
