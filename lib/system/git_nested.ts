import fs from "node:fs";
import { join } from "node:path";
import { listFolder } from "./files.ts";
import { askGit, entriesOf, git } from "./git.ts";

// Repositories inside a worktree. Git records at most a gitlink for each: the id of a commit, and none of its files.
// Paths start at the worktree's root.

const GITLINK = "160000";

export const isRepository = (dir: string): boolean => fs.existsSync(join(dir, ".git"));

/** The commit that the index has for each gitlink. Those in conflict are left out. */
export async function gitlinks(root: string): Promise<Map<string, string>> {
  const entries = (await git(root, ["ls-files", "--stage", "-z"])).split("\0");
  const links = entries.filter((entry) => entry.startsWith(GITLINK)).map((entry) => /^\d+ (\w+) 0\t(.+)/s.exec(entry));
  return new Map(links.flatMap((link) => link ? [[link[2], link[1]]] : []));
}

/** The paths that `.gitmodules` names. */
export async function submodulePaths(root: string): Promise<string[]> {
  if (!fs.existsSync(join(root, ".gitmodules"))) return [];
  const query = ["config", "-z", "--file", ".gitmodules", "--get-regexp", "^submodule\\..*\\.path$"];
  return entriesOf(await askGit(root, query)).map((entry) => entry.slice(entry.indexOf("\n") + 1));
}

/** Whether a repository has uncommitted files, or commits that no remote is known to have. In doubt, it has. */
async function hasOwnWork(dir: string): Promise<boolean> {
  // Where .git is broken, git would otherwise answer for the repository above.
  const ask = (...args: string[]): Promise<string | undefined> => askGit(dir, ["--git-dir=.git", ...args]);
  if (await ask("status", "--porcelain", "--untracked-files=normal") !== "") return true;
  // A clone's tags came with it, and may be on no branch. Once someone has committed here, a tag proves nothing.
  const isAsCloned = await ask("remote") && await ask("log", "--walk-reflogs", "-1", "--grep-reflog=^commit") === "";
  return await ask("rev-list", "-1", "--all", "--not", "--remotes", ...isAsCloned ? ["--tags"] : []) !== "";
}

/** Git lists neither the repositories in ignored folders nor those in folders that it tracks. */
function* repositoriesUnder(root: string, folder = ""): Generator<string> {
  let entries: fs.Dirent[];
  try {
    entries = fs.readdirSync(join(root, folder), { withFileTypes: true });
  } catch {
    // A folder that cannot be read may hold one.
    return yield folder;
  }
  if (folder && entries.some(({ name }) => name === ".git")) yield folder;
  for (const entry of entries) {
    if (entry.isDirectory() && entry.name !== ".git") yield* repositoriesUnder(root, join(folder, entry.name));
  }
}

/** The nested repositories, submodules among them, whose files or commits would be lost with the worktree. */
export async function nestedWork(root: string): Promise<string[]> {
  // Git does not see the files in a gitlink's folder, even when that is no repository.
  const found = [...(await gitlinks(root)).keys()]
    .filter((path) => !isRepository(join(root, path)) && listFolder(join(root, path)).length > 0);
  for (const path of repositoriesUnder(root)) if (await hasOwnWork(join(root, path))) found.push(path);
  return found;
}

/** The repositories that are new since `base`, committed or not, and that no clone could get the files of. */
export async function strayRepositories(root: string, base: string): Promise<string[]> {
  const [staged, untracked] = await Promise.all([
    git(root, ["diff-index", "--cached", "-z", "--ignore-submodules=none", "--diff-filter=AT", base, "--"]),
    git(root, ["ls-files", "-z", "--others", "--exclude-standard"]),
  ]);
  const linked = [...staged.matchAll(/:\d+ (\d+) [^\0]+\0([^\0]+)\0/g)].filter(([, mode]) => mode === GITLINK);
  const stray = untracked.split("\0").filter((path) => path.endsWith("/")).map((path) => path.slice(0, -1));
  const submodules = linked.length > 0 ? await submodulePaths(root) : [];
  for (const [, , path] of linked) {
    const dir = join(root, path);
    if (!submodules.includes(path) || (isRepository(dir) && await hasOwnWork(dir))) stray.push(path);
  }
  return stray;
}
