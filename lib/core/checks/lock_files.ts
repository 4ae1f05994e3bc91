import { posix } from "node:path";

/** Each lock file, with the manifest that lies beside it or below it, and the command that installs what it names. */
const LOCK_FILES = new Map<string, { manifest: string; install?: string }>(Object.entries({
  "package-lock.json": { manifest: "package.json", install: "npm install" },
  "npm-shrinkwrap.json": { manifest: "package.json", install: "npm install" },
  "pnpm-lock.yaml": { manifest: "package.json", install: "pnpm install" },
  "yarn.lock": { manifest: "package.json", install: "yarn install" },
  "bun.lock": { manifest: "package.json", install: "bun install" },
  "bun.lockb": { manifest: "package.json", install: "bun install" },
  "deno.lock": { manifest: "deno.json", install: "deno install" },
  "uv.lock": { manifest: "pyproject.toml", install: "uv sync" },
  "poetry.lock": { manifest: "pyproject.toml", install: "poetry install" },
  "pdm.lock": { manifest: "pyproject.toml", install: "pdm sync" },
  "Pipfile.lock": { manifest: "Pipfile", install: "pipenv sync" },
  "pixi.lock": { manifest: "pixi.toml", install: "pixi install" },
  "Gemfile.lock": { manifest: "Gemfile", install: "bundle install" },
  "composer.lock": { manifest: "composer.json", install: "composer install" },
  "mix.lock": { manifest: "mix.exs", install: "mix deps.get" },
  "Podfile.lock": { manifest: "Podfile", install: "pod install" },
  "pubspec.lock": { manifest: "pubspec.yaml", install: "dart pub get" },
  "Cargo.lock": { manifest: "Cargo.toml", install: "cargo fetch" },
  "go.sum": { manifest: "go.mod", install: "go mod download" },
  "Package.resolved": { manifest: "Package.swift", install: "swift package resolve" },
  "flake.lock": { manifest: "flake.nix" },
}));

/** Lock files that the table lacks, and the manifests of npm and pip, whose projects may have no lock file. */
const OTHER_LISTS =
  /\.lock$|-lock\.(?:json|yaml)$|^(?:requirements.*\.txt|package\.json|pyproject\.toml|setup\.(?:py|cfg))$/;

export const isLockFile = (path: string): boolean => LOCK_FILES.has(posix.basename(path));

export function isLockOf(lock: string, manifest: string): boolean {
  const folder = posix.dirname(lock);
  return LOCK_FILES.get(posix.basename(lock))?.manifest === posix.basename(manifest) &&
    (folder === "." || manifest.startsWith(`${folder}/`));
}

/** Whether a file says which dependencies are to be installed. */
export const namesDependencies = (path: string): boolean => isLockFile(path) || OTHER_LISTS.test(posix.basename(path));

/** The command that installs what a file names, if ralph knows one. */
export function installCommand(path: string): string | undefined {
  const name = posix.basename(path);
  return name === "requirements.txt" ? `pip install -r ${name}` : LOCK_FILES.get(name)?.install;
}
