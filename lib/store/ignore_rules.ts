import { join } from "node:path";
import { createFile, readText, writeAtomic } from "../system/files.ts";
import { belowRalphDir, matches, OWN_FILES, RALPH_DIR } from "./paths.ts";
import type { Project } from "./project.ts";

/** A file that another row's pattern covers needs no rule of its own. */
const IGNORED = OWN_FILES.filter(({ ignored }) => ignored)
  .filter((file, _index, all) => !all.some((other) => other !== file && matches(other, file.path)))
  .map(({ path }) => path);

const IN_RALPH_DIR = IGNORED.flatMap((path) => belowRalphDir(path) ?? []);

/**
 * Keeps logs and state out of git without changing a tracked file. The rules in the git directory outlast
 * `rm -rf .ralph`; those in `.ralph/` also cover a repository that is made later.
 */
export function ensureIgnoreRules({ dir, repo }: Project, rootFiles: string[] = []): void {
  createFile(join(dir, RALPH_DIR, ".gitignore"), IN_RALPH_DIR.map((rule) => `/${rule}\n`).join(""));
  if (!repo) return;
  const project = `/${repo.prefix.replace(/[\\*?[]/g, "\\$&")}`;
  const rules = [
    ...IGNORED.map((path) => belowRalphDir(path) ? `**/${path}` : path),
    ...rootFiles.flatMap((path) => [path, `${path}.1`, `${path}.corrupt-*`]).map((rule) => project + rule),
  ];
  const path = join(repo.commonDir, "info/exclude");
  const text = readText(path) ?? "";
  const missing = rules.filter((rule) => !text.split("\n").includes(rule));
  if (missing.length > 0) writeAtomic(path, `${text.trimEnd()}\n# ralph's logs and state\n${missing.join("\n")}\n`);
}
