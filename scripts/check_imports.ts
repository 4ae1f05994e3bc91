// Fails when a module imports against the direction of the layers, or when the core reaches for the outside world.
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import process from "node:process";

const BELOW_STORE = ["core", "system", "agents"];

const MAY_IMPORT: Record<string, string[]> = {
  core: [],
  system: ["core"],
  agents: ["core"],
  store: BELOW_STORE,
  engine: [...BELOW_STORE, "store"],
  plans: [...BELOW_STORE, "store", "engine"],
  project: [...BELOW_STORE, "store", "engine"],
  ui: ["core", "system", "store"],
  cli: [...BELOW_STORE, "store", "engine", "plans", "project", "ui"],
};

const PURE_BUILT_INS = ["node:buffer", "node:path", "node:util"];

/** What is wrong with the imports of one file, whose path starts at `lib/`. */
export function importProblems(path: string, source: string): string[] {
  const layer = path.split("/")[1];
  if (!(layer in MAY_IMPORT)) return [`${path} is in no known layer`];
  return [...source.matchAll(/(?:\bfrom|\bimport)\s*\(?"([^"]+)"/g)].flatMap(([, name]) => {
    if (layer === "core" && name.startsWith("node:") && !PURE_BUILT_INS.includes(name)) {
      return [`${path} imports ${name}`];
    }
    const [top, target] = join(dirname(path), name).split("/");
    const allowed = !name.startsWith(".") || top !== "lib" || [layer, ...MAY_IMPORT[layer]].includes(target);
    return allowed ? [] : [`${path} imports ${name}, but ${layer} may not import ${target}`];
  });
}

if (import.meta.main) {
  const paths = readdirSync("lib", { recursive: true, encoding: "utf8" }).filter((name) => name.endsWith(".ts"));
  const problems = paths.flatMap((name) => importProblems(join("lib", name), readFileSync(join("lib", name), "utf8")));
  console.log(problems.join("\n") || `Imports go one way in ${paths.length} files.`);
  process.exitCode = problems.length > 0 ? 1 : 0;
}
