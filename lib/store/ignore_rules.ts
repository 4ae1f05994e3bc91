import { join } from "node:path";
import { createFile, readText, writeAtomic } from "../system/files.ts";
import { RALPH_DIR, WORKTREES } from "./paths.ts";
import type { Project } from "./project.ts";

/** What ralph writes at the top of `.ralph/` as it goes. */
const RUNTIME = [
  ".gitignore",
  "*.log",
  "*.log.1",
  "*.corrupt-*",
  "status.json",
  ".iteration",
  "tasks.yaml",
  "tasks.mtime",
  "state/",
  "locks/",
  "runs/",
];

const asPattern = (rule: string): string => rule.replace("/", "").replaceAll(".", "\\.").replaceAll("*", ".*");

const RUNTIME_NAME = new RegExp(`^(${RUNTIME.map(asPattern).join("|")})$`);

export const isRuntimeFile = (name: string): boolean => RUNTIME_NAME.test(name);

const IN_RALPH_DIR = [
  ...RUNTIME,
  "*.state.json",
  "archive/*.state.json",
  "parallel/*/*.log",
  "parallel/*/*.log.1",
  "parallel/*/*.json",
  "parallel/*/manifest.tsv",
];

/**
 * Keeps logs and state out of git without changing a tracked file. The rules in the git directory outlast
 * `rm -rf .ralph`; those in `.ralph/` also cover a repository that is made later.
 */
export function ensureIgnoreRules({ dir, repo }: Project, rootFiles: string[] = []): void {
  createFile(join(dir, RALPH_DIR, ".gitignore"), IN_RALPH_DIR.map((rule) => `/${rule}\n`).join(""));
  if (!repo) return;
  const project = `/${repo.prefix.replace(/[\\*?[]/g, "\\$&")}`;
  const rules = [
    ...IN_RALPH_DIR.map((rule) => `**/${RALPH_DIR}/${rule}`),
    `${WORKTREES}/`,
    ".*.ralph-tmp",
    ...rootFiles.flatMap((path) => [path, `${path}.1`, `${path}.corrupt-*`]).map((rule) => project + rule),
  ];
  const path = join(repo.commonDir, "info/exclude");
  const text = readText(path) ?? "";
  const missing = rules.filter((rule) => !text.split("\n").includes(rule));
  if (missing.length > 0) writeAtomic(path, `${text.trimEnd()}\n# ralph's logs and state\n${missing.join("\n")}\n`);
}
