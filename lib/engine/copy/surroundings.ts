import fs from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, isAbsolute, join, resolve } from "node:path";
import process from "node:process";
import { roleOf } from "../../core/checks/file_change.ts";
import { pathsInEnvFile } from "../../core/text/moved_paths.ts";
import type { Project } from "../../store/project.ts";
import { treeOf } from "../../store/run_lock.ts";
import { checkMayWrite, Sandbox } from "../../store/sandbox.ts";
import { readSmallFile } from "../../system/file_tail.ts";
import { isFile, isFolder, isWithin, listFolder, readText, statOf } from "../../system/files.ts";
import { askGit, entriesOf } from "../../system/git.ts";
import { ignoredEntries } from "../../system/git_ignored.ts";
import { cacheFolders, temporaryFolders } from "../../system/sandbox/usual_places.ts";

/** A relative path that goes up, with its first two names. Both git and JavaScript read this pattern. */
const UPWARD_PATH = String.raw`(\.\./)+[A-Za-z0-9_.@+-]+(/[A-Za-z0-9_.@+-]+)?`;
const LARGEST_SEARCHED = 32 * 2 ** 20;
const SYSTEM_FOLDER =
  /^\/(?:bin|dev|etc|lib\w*|nix|opt|proc|run|sbin|sys|usr|var\/run|System|Library|Applications)(?:\/|$)/;
const CARGO_FOLDERS = ["CARGO_TARGET_DIR", "CARGO_BUILD_TARGET_DIR", "CARGO_BUILD_BUILD_DIR"];

/** What the project uses outside its own folder. All paths here are absolute, but for `trackedLinks`. */
export class Surroundings {
  /** The files and folders of which each copy has its own. A copy adds to them when it meets a link. */
  readonly duplicated = new Set<string>();
  /** Build folders, of which each copy has an empty one. Tools go by times, so two trees cannot share one. */
  readonly buildFolders: string[] = [];
  /** The environment, with the build folders that a tool's settings name. */
  readonly variables: Record<string, string | undefined> = { ...process.env };
  /** What the project names by relative paths that lead out of it. */
  readonly neighbours = new Set<string>();
  /** The symbolic links that git tracks, by their paths from the root. */
  trackedLinks: string[] = [];
  /** How many folders those relative paths go up from the root. */
  private depth = 0;

  private constructor(readonly root: string, private readonly sandbox: Sandbox | string | undefined) {}

  /** The check may name what lies beside the project. */
  static async of(project: Project, sandbox: Sandbox | string | undefined, check = ""): Promise<Surroundings> {
    const surroundings = new Surroundings(treeOf(project), sandbox);
    surroundings.findToolFolders();
    surroundings.findNeighbours(project.dir, check);
    if (project.repo) await surroundings.searchFiles();
    return surroundings;
  }

  /** The last names of the root's path. A copy that ends in these has room for all the neighbours. */
  get lastNames(): string[] {
    return this.depth === 0 ? [] : this.root.split("/").filter(Boolean).slice(-this.depth);
  }

  /** Has copies duplicate a path if it is the user's data and a check could write to it. */
  protect(path: string): void {
    if (this.isWritableData(path)) this.duplicated.add(path);
  }

  private isWritableData(path: string): boolean {
    const stats = statOf(path);
    if (!stats && (!isFolder(dirname(path)) || dirname(path) === "/")) return false;
    // A program finds its libraries by its own path.
    if (stats && !stats.isDirectory() && (!stats.isFile() || stats.mode & 0o111)) return false;
    const real = stats ? fs.realpathSync(path) : join(fs.realpathSync(dirname(path)), basename(path));
    if (isWithin(this.root, real) || SYSTEM_FOLDER.test(real)) return false;
    if ([this.root, homedir(), ...temporaryFolders()].some((folder) => isWithin(real, folder))) return false;
    if (cacheFolders().some((cache) => isWithin(cache, real))) return false;
    return this.sandbox !== undefined && checkMayWrite(this.sandbox, real);
  }

  private findToolFolders(): void {
    const { variables, root } = this;
    const outside = (name: string): string | undefined => {
      const path = variables[name]?.replace(/\/+$/, "");
      return path && isAbsolute(path) && !isWithin(root, path) && !isWithin(path, root) ? path : undefined;
    };
    const configs = [join(root, ".cargo"), variables.CARGO_HOME ?? join(homedir(), ".cargo")];
    for (const folder of configs) {
      const target = /^\s*(?:build\.)?target-dir\s*=\s*["'](.+?)["']/m.exec(
        readText(join(folder, "config.toml")) ?? "",
      );
      if (target) variables.CARGO_TARGET_DIR ??= resolve(dirname(folder), target[1]);
    }
    this.buildFolders.push(...CARGO_FOLDERS.flatMap((name) => outside(name) ?? []));

    const synced = outside("UV_PROJECT_ENVIRONMENT");
    if (synced) this.duplicated.add(synced);
    const active = outside("VIRTUAL_ENV");
    if (active && hasInstalled(active, root)) this.duplicated.add(active);
  }

  private async searchFiles(): Promise<void> {
    const { root } = this;
    const search = ["grep", "-I", "-z", "-o", "-E", "--no-color", "--no-line-number", "--no-column", UPWARD_PATH];
    for (const [, path, named] of (await askGit(root, search) ?? "").matchAll(/([^\0\n]+)\0(.+)/g)) {
      if (roleOf(path) !== "document") this.findNeighbours(dirname(join(root, path)), named);
    }
    const staged = entriesOf(await askGit(root, ["ls-files", "-z", "--stage"]));
    const pathOf = (entry: string): string => entry.slice(entry.indexOf("\t") + 1);
    this.trackedLinks = staged.filter((entry) => entry.startsWith("120000")).map(pathOf);

    // Ignored files that stand alone, such as `.env` and Yarn's `.pnp.cjs`. Logs name paths that nothing needs.
    for (const path of (await ignoredEntries(root)).map((entry) => root + entry)) {
      if (path.endsWith(".log") || !isFile(path)) continue;
      const text = readSmallFile(path, LARGEST_SEARCHED);
      this.findNeighbours(dirname(path), text);
      if (/^\.env|\.env$/.test(basename(path))) pathsInEnvFile(text).forEach((named) => this.protect(named));
    }
  }

  private findNeighbours(folder: string, text: string): void {
    const { root } = this;
    const levelsOf = (path: string): number => path.split("/").filter(Boolean).length;
    for (const named of new Set(text.match(new RegExp(UPWARD_PATH, "g")))) {
      const upward = named.split("/").filter((name) => name === "..").length;
      const depth = upward - (levelsOf(folder) - levelsOf(root));
      const target = resolve(folder, named);
      if (depth <= 0 || depth > levelsOf(root) || isWithin(target, root) || !statOf(target)) continue;
      this.depth = Math.max(this.depth, depth);
      if (isWithin(root, target)) continue;
      // The first name that is not on the way to the root.
      let neighbour = target;
      while (!isWithin(dirname(neighbour), root)) neighbour = dirname(neighbour);
      this.neighbours.add(neighbour);
    }
  }
}

/** Whether a Python environment has a package installed from within `root`. */
function hasInstalled(environment: string, root: string): boolean {
  const folders = listFolder(join(environment, "lib")).map((python) =>
    join(environment, "lib", python, "site-packages")
  );
  return folders.some((folder) =>
    listFolder(folder).some((name) => {
      const record = name.endsWith(".dist-info") ? join(name, "direct_url.json") : name;
      return /\.(?:json|pth|egg-link)$/.test(record) && readText(join(folder, record))?.includes(root);
    })
  );
}
