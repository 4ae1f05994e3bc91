import { join } from "node:path";
import { parseJson } from "../core/text/json_text.ts";
import { decodeText } from "../core/text/text_file.ts";
import { isFile, readBytes } from "../system/files.ts";

/** The project's usual test command, by the first of its manifests that has one. */
export function findCheck(dir: string): string | undefined {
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
