import { join } from "node:path";
import { parseJson } from "../core/text/json_text.ts";
import { decodeText } from "../core/text/text_file.ts";
import type { Project } from "../store/project.ts";
import { readConfig } from "../store/settings.ts";
import { isFile, readBytes } from "../system/files.ts";

/** The check that the settings name. One in a task's front matter would override it. */
export const configuredCheck = (project: Project): string | undefined =>
  readConfig({ project, flags: {} }).settings.check;

/** For a new task: the usual test command of the first manifest that has one, unless the settings name a check. */
export function findCheck(project: Project): string | undefined {
  if (configuredCheck(project)) return undefined;
  const { dir } = project;
  const has = (name: string): boolean => isFile(join(dir, name));
  const read = (name: string): string => decodeText(readBytes(join(dir, name)) ?? new Uint8Array());
  const byLock = (tools: Record<string, string>): string | undefined =>
    Object.entries(tools).find(([lock]) => has(lock))?.[1];
  const script = (parseJson(read("package.json")) as { scripts?: { test?: unknown } } | undefined)?.scripts?.test;
  if (typeof script === "string" && !script.includes("no test specified")) {
    return byLock({ "pnpm-lock.yaml": "pnpm test", "yarn.lock": "yarn test", "bun.lock": "bun run test" }) ??
      "npm test";
  }
  if (has("Cargo.toml")) return "cargo test";
  if (has("go.mod")) return "go test ./...";
  if (/^test\s*:(?!=)/m.test(read("Makefile"))) return "make test";
  return has("pyproject.toml")
    ? byLock({ "uv.lock": "uv run pytest", "poetry.lock": "poetry run pytest" }) ?? "pytest"
    : undefined;
}
