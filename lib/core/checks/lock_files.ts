import { posix } from "node:path";

/** Each manifest, with the lock files that tools write beside it or in a folder above it. */
const LOCKS: Record<string, string[]> = {
  "package.json": ["package-lock.json", "npm-shrinkwrap.json", "yarn.lock", "pnpm-lock.yaml", "bun.lock", "bun.lockb"],
  "deno.json": ["deno.lock"],
  "Cargo.toml": ["Cargo.lock"],
  "go.mod": ["go.sum"],
  "pyproject.toml": ["uv.lock", "poetry.lock", "pdm.lock"],
  "Pipfile": ["Pipfile.lock"],
  "Gemfile": ["Gemfile.lock"],
  "composer.json": ["composer.lock"],
  "mix.exs": ["mix.lock"],
  "pubspec.yaml": ["pubspec.lock"],
  "Package.swift": ["Package.resolved"],
  "flake.nix": ["flake.lock"],
};

export function isLockOf(lock: string, manifest: string): boolean {
  const name = posix.basename(manifest);
  const folder = posix.dirname(lock);
  return Object.hasOwn(LOCKS, name) && LOCKS[name].includes(posix.basename(lock)) &&
    (folder === "." || manifest.startsWith(`${folder}/`));
}

export const isLockFile = (path: string): boolean => Object.values(LOCKS).flat().includes(posix.basename(path));
