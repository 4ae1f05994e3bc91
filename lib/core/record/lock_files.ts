import type { JournalEntry } from "./run_event.ts";

/** The lock files of package managers, each with the command that installs what it names. */
const INSTALL_COMMANDS = new Map(Object.entries({
  "package-lock.json": "npm install",
  "npm-shrinkwrap.json": "npm install",
  "pnpm-lock.yaml": "pnpm install",
  "yarn.lock": "yarn install",
  "bun.lock": "bun install",
  "bun.lockb": "bun install",
  "deno.lock": "deno install",
  "uv.lock": "uv sync",
  "poetry.lock": "poetry install",
  "pdm.lock": "pdm sync",
  "Pipfile.lock": "pipenv sync",
  "pixi.lock": "pixi install",
  "requirements.txt": "pip install -r requirements.txt",
  "Gemfile.lock": "bundle install",
  "composer.lock": "composer install",
  "mix.lock": "mix deps.get",
  "Podfile.lock": "pod install",
  "pubspec.lock": "dart pub get",
  "Cargo.lock": "cargo fetch",
  "go.sum": "go mod download",
}));

export interface LockFile {
  /** From the repository's root. */
  path: string;
  command: string;
}

/** The lock files that landings have changed. Their agents installed in a worktree, so the checkout lacks that. */
export function landedLockFiles(journal: readonly JournalEntry[]): LockFile[] {
  const credited = journal.flatMap((entry) => entry.type === "ticked" ? entry.boxes : []);
  const landed = new Set(credited.map(({ commit }) => commit));
  const paths = journal.flatMap((entry) =>
    entry.type === "landing_began" && landed.has(entry.landing.commit) ? entry.landing.files : []
  );
  return [...new Set(paths)].flatMap((path) => {
    const command = INSTALL_COMMANDS.get(path.slice(path.lastIndexOf("/") + 1));
    return command ? [{ path, command }] : [];
  });
}
