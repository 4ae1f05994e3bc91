import { readdirSync } from "node:fs";
import { join } from "node:path";
import { hasToolsName, isNamedLikeOutput } from "../../core/checks/ignored_roles.ts";
import { askGit } from "../../system/git.ts";
import { isRepository } from "../../system/git_nested.ts";
import { takeSnapshot } from "../../system/git_snapshot.ts";

/** As in `services/api`. A folder with no repository of its own may be as large as a home. */
const DEEPEST = 2;

/** The versions that the repository at `path` below `root` holds: its committed tree, and each uncommitted file. */
export async function versionsInRepository(root: string, path: string): Promise<[string, string | undefined][]> {
  const dir = join(root, path);
  const snapshot = isRepository(dir) && await takeSnapshot(dir, "").catch(() => undefined);
  if (!snapshot) return [];
  const uncommitted = [...snapshot.dirty].map(([file, print]): [string, string] => [`${path}/${file}`, print]);
  return [[path, await askGit(dir, ["rev-parse", "HEAD^{tree}"])], ...uncommitted];
}

function foldersIn(dir: string): string[] {
  try {
    return readdirSync(dir, { withFileTypes: true }).filter((entry) => entry.isDirectory()).map(({ name }) => name);
  } catch {
    // A folder that ralph may not read holds no work of an agent's.
    return [];
  }
}

/** The repositories below a folder that is in none, by their paths from it. */
export function repositoriesBelow(root: string, path = "", depth = 1): string[] {
  const folders = foldersIn(join(root, path)).filter((name) =>
    !name.startsWith(".") && !hasToolsName(name) && !isNamedLikeOutput(name, true)
  );
  return folders.map((name) => join(path, name)).flatMap((folder) => {
    if (isRepository(join(root, folder))) return folder;
    return depth < DEEPEST ? repositoriesBelow(root, folder, depth + 1) : [];
  });
}
