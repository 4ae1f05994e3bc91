import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join, posix } from "node:path";
import { fromProject } from "../core/text/project_path.ts";
import { readText, remove, writeAtomic } from "./files.ts";
import { entriesOf, git, type Repository, tryGit } from "./git.ts";

/** What git ignored at one moment, in the whole repository. Paths start at the project. */
export interface Ignored {
  /** The files and whole folders that were there. */
  paths: string[];
  /** The text of each `.gitignore`, by its path from the root. */
  rules: Record<string, string>;
  /** Files that were tracked although a rule matches them. */
  tracked: string[];
}

export const NOTHING_IGNORED: Ignored = { paths: [], rules: {}, tracked: [] };

/** Also gives the uncommitted files outside the project, which the same look at the repository shows. */
export async function surveyRepository({ root, prefix }: Repository): Promise<{ ignored: Ignored; outside: string[] }> {
  const status = ["status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignored=matching"];
  const entries = entriesOf(await git(root, status));
  const tracked = entriesOf(await git(root, ["ls-files", "-z", "--cached", "--ignored", "--exclude-standard"]));
  const ruleFiles = [
    ...entriesOf(await git(root, ["ls-files", "-z", "--", ".gitignore", "*/.gitignore"])),
    ...entries.map((entry) => entry.slice(3)).filter((name) => basename(name) === ".gitignore"),
  ];
  const pathsOf = (ignored: boolean): string[] =>
    entries.filter((entry) => entry.startsWith("!!") === ignored).map((entry) => fromProject(prefix, entry.slice(3)));
  const rules = Object.fromEntries(ruleFiles.map((name) => [name, readText(join(root, name)) ?? ""]));
  return {
    ignored: { paths: pathsOf(true), rules, tracked: tracked.map((name) => fromProject(prefix, name)) },
    outside: pathsOf(false).filter((path) => path.startsWith("../")),
  };
}

/** The ignored files and whole folders of the working tree at `root`. Each starts with a slash, and none holds another. */
export async function ignoredEntries(root: string): Promise<string[]> {
  const listing = await git(root, ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"]);
  const entries: string[] = [];
  let folder: string | undefined;
  for (const entry of entriesOf(listing).sort()) {
    if (folder && entry.startsWith(folder)) continue;
    if (entry.endsWith("/")) folder = entry;
    entries.push(`/${entry.replace(/\/$/, "")}`);
  }
  return entries;
}

/** Git reads rules only from a working tree, so the old ones get one of their own. */
async function matchOldRules({ gitDir, prefix }: Repository, { rules }: Ignored, paths: string[]): Promise<string[]> {
  const tree = mkdtempSync(join(tmpdir(), "ralph-ignore-"));
  try {
    for (const [name, text] of Object.entries(rules)) writeAtomic(join(tree, name), text);
    const args = [`--git-dir=${gitDir}`, `--work-tree=${tree}`, "check-ignore", "--no-index", "-z", "--stdin"];
    const { stdout } = await tryGit(tree, args, paths.map((path) => `./${posix.join(prefix, path)}\0`).join(""));
    return entriesOf(stdout.toString()).map((name) => fromProject(prefix, posix.normalize(name)));
  } finally {
    remove(tree);
  }
}

/** Those of `paths` that were ignored then, or would have been. Each comes with the ignored folder that holds it, or itself. */
export async function ignoredThen(repo: Repository, then: Ignored, paths: string[]): Promise<Map<string, string>> {
  const [present, tracked] = [new Set(then.paths), new Set(then.tracked)];
  const holderOf = (path: string): string | undefined =>
    present.has(path) ? path : path.includes("/") ? holderOf(posix.dirname(path)) : undefined;
  const found = new Map<string, string>();
  const others: string[] = [];
  for (const path of paths.filter((path) => !tracked.has(path))) {
    const holder = holderOf(path);
    if (holder) found.set(path, holder === path ? path : `${holder}/`);
    else others.push(path);
  }
  const haveChanged = Object.entries(then.rules).some(([name, text]) =>
    (readText(join(repo.root, name)) ?? "") !== text
  );
  if (haveChanged && others.length > 0) {
    for (const path of await matchOldRules(repo, then, others)) found.set(path, path);
  }
  return found;
}
