// Fails when a module imports against the direction of the layers, when the core reaches for the outside world, or
// when imports go round in a circle.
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

/** Within these layers, a folder imports only those before it. */
const FOLDER_ORDER: Record<string, string[]> = {
  core: ["user_error.ts", "text", "syntax", "tasks", "checks", "stream", "loop", "judge", "record"],
  engine: ["copy", "checkpoint", "workspace", "place", "run", "proof", "agent", "verifiers", "loop"],
};

const PURE_BUILT_INS = ["node:buffer", "node:crypto", "node:path", "node:util"];

/** Imports of types and lazy imports count too. */
const importsOf = (source: string): string[] =>
  [...source.matchAll(/(?:\bfrom|\bimport)\s*\(?"([^"]+)"/g)].map(([, name]) => name);

/** What is wrong with the imports of one file, whose path starts at `lib/`. */
export function importProblems(path: string, source: string): string[] {
  const [, layer, folder] = path.split("/");
  if (!(layer in MAY_IMPORT)) return [`${path} is in no known layer`];
  const order = FOLDER_ORDER[layer] ?? [];
  return importsOf(source).flatMap((name) => {
    if (layer === "core" && name.startsWith("node:") && !PURE_BUILT_INS.includes(name)) {
      return [`${path} imports ${name}`];
    }
    const [top, target, targetFolder] = join(dirname(path), name).split("/");
    if (!name.startsWith(".") || top !== "lib" || MAY_IMPORT[layer].includes(target)) return [];
    if (target !== layer) return [`${path} imports ${name}, but ${layer} may not import ${target}`];
    const isUpwards = order.indexOf(targetFolder) > order.indexOf(folder);
    return isUpwards ? [`${path} imports ${name}, but ${folder} may not import ${targetFolder}`] : [];
  });
}

/** The circles among files, which are given by path with their source. */
export function importCircles(sources: Map<string, string>): string[] {
  const circles: string[] = [];
  const seen = new Set<string>();
  function visit(path: string, trail: string[]): void {
    if (trail.includes(path)) circles.push([...trail.slice(trail.indexOf(path)), path].join(" → "));
    if (seen.has(path)) return;
    seen.add(path);
    for (const name of importsOf(sources.get(path) ?? "")) {
      if (name.startsWith(".")) visit(join(dirname(path), name), [...trail, path]);
    }
  }
  for (const path of sources.keys()) visit(path, []);
  return circles;
}

if (import.meta.main) {
  const names = readdirSync("lib", { recursive: true, encoding: "utf8" }).filter((name) => name.endsWith(".ts"));
  const sources = new Map(names.map((name) => [join("lib", name), readFileSync(join("lib", name), "utf8")]));
  const problems = [...[...sources].flatMap((file) => importProblems(...file)), ...importCircles(sources)];
  console.log(problems.join("\n") || `Imports go one way in ${sources.size} files, and in no circle.`);
  process.exitCode = problems.length > 0 ? 1 : 0;
}
