import { parse as parseToml } from "smol-toml";
import { parseLooseJson } from "../text/json_text.ts";
import { codeChanges, type FileChange, hasSubstance, roleOf, testChanges, withRole } from "./file_change.ts";
import type { Kind } from "./kinds.ts";

/** The tables of a manifest that name dependencies, at any depth. */
function dependenciesIn(value: unknown): unknown[] {
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([key, inner]) =>
    /dependenc|^(?:imports|overrides|resolutions)$/i.test(key) ? [inner] : dependenciesIn(inner)
  );
}

function readManifest(path: string, text = ""): unknown {
  try {
    return path.endsWith(".toml") ? parseToml(text) : parseLooseJson(text);
  } catch {
    return undefined;
  }
}

/** Some manifests also hold scripts and settings, so their tables are compared. */
function changesDependencies({ path, before, after }: FileChange): boolean {
  if (!/(?:^|\/)(?:package\.json|deno\.jsonc?|(?:pyproject|Cargo)\.toml)$/.test(path)) {
    return roleOf(path) === "dependencies";
  }
  const listed = (text?: string): string => JSON.stringify(dependenciesIn(readManifest(path, text)));
  return listed(before) !== listed(after);
}

/** The weightiest thing that the files change. Returns undefined for no files. */
export function kindOf(files: readonly FileChange[]): Kind | undefined {
  if (codeChanges(withRole(files, "code")).length > 0) return "code";
  if (testChanges(files).length > 0) return "tests";
  if (files.some(changesDependencies)) return "dependencies";
  if (withRole(files, "config", "runner", "dependencies").some(hasSubstance)) return "config";
  if (withRole(files, "document").length > 0) return "docs";
  return files.length > 0 ? "format" : undefined;
}
