import { join } from "node:path";
import process from "node:process";
import { isFile, isFolder } from "../files.ts";
import { pathsOf } from "./usual_places.ts";

/** The base holds conda itself, its package cache, and usually all the other environments. */
const isCondaBase = (prefix: string): boolean =>
  process.env.CONDA_DEFAULT_ENV === "base" || ["condabin", "pkgs", "envs"].some((name) => isFolder(join(prefix, name)));

/** The environments into which pip, uv or conda would install. A variable that names any other folder does not count. */
export const activePythonEnvironments = (): string[] => [
  ...pathsOf(["$VIRTUAL_ENV", "$UV_PROJECT_ENVIRONMENT"]).filter((path) => isFile(join(path, "pyvenv.cfg"))),
  ...pathsOf(["$CONDA_PREFIX"]).filter((path) => isFolder(join(path, "conda-meta")) && !isCondaBase(path)),
];
