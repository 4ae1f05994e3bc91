import { homedir, tmpdir } from "node:os";
import { isAbsolute, join } from "node:path";
import process from "node:process";
import { runBriefly } from "../brief_command.ts";
import { which } from "../which.ts";

const IS_MACOS = process.platform === "darwin";

/** By program: where it keeps what it downloads, below the home folder or in a variable. */
const CACHES: Record<string, string[]> = {
  sh: [".cache", "$XDG_CACHE_HOME", "Library/Caches", "Library/Logs"],
  npm: [".npm", "$npm_config_cache", "$NPM_CONFIG_CACHE"],
  yarn: [".yarn", "$YARN_CACHE_FOLDER"],
  pnpm: [".local/share/pnpm", ".local/state/pnpm", "Library/pnpm", "$PNPM_HOME", "$XDG_DATA_HOME/pnpm"],
  bun: [".bun/install"],
  deno: ["$DENO_DIR"],
  cargo: [".cargo", "$CARGO_HOME", "$CARGO_TARGET_DIR"],
  rustup: [".rustup", "$RUSTUP_HOME"],
  go: ["go/pkg", "$GOPATH", "$GOMODCACHE", "$GOCACHE"],
  pip: ["$PIP_CACHE_DIR"],
  uv: [".local/share/uv", "$UV_CACHE_DIR"],
  pipenv: [".local/share/virtualenvs"],
  conda: [".conda/pkgs"],
  java: [".m2", ".gradle", "$GRADLE_USER_HOME"],
  sbt: [".ivy2", ".sbt"],
  dotnet: [".nuget", ".dotnet", ".local/share/NuGet"],
  gem: [".gem", ".bundle", ".local/share/gem"],
  composer: [".composer"],
  dart: [".pub-cache"],
  mix: [".hex", ".mix"],
  xcodebuild: ["Library/Developer"],
  swift: ["Library/org.swift.swiftpm", ".swiftpm"],
  // It does not start without its folders for crash reports and for throwaway profiles.
  chromium: [".config/chromium/Crash Reports", ".config/chromium-headless"],
  "google-chrome": [".config/google-chrome/Crash Reports", ".config/google-chrome-headless"],
};

/**
 * Each place is below the home folder, or starts with a variable. One whose variable is not set is left out, and so is
 * `Library/` on any system but macOS.
 */
export function pathsOf(places: readonly string[]): string[] {
  return places.filter((place) => IS_MACOS || !place.startsWith("Library/")).flatMap((place) => {
    const [, variable, rest] = /^(?:\$(\w+))?(.*)/.exec(place)!;
    const start = variable ? process.env[variable] : homedir();
    return start && isAbsolute(start) ? join(start, rest) : [];
  });
}

let darwinFolders: string[] | undefined;

/** Apple's tools ask the system for these, whatever TMPDIR says. clang's modules and the keychain's locks are there. */
function systemFolders(): string[] {
  const ask = (name: string): string => runBriefly("/usr/bin/getconf", [name]).stdout.trim();
  darwinFolders ??= IS_MACOS ? ["DARWIN_USER_TEMP_DIR", "DARWIN_USER_CACHE_DIR"].map(ask).filter(isAbsolute) : [];
  return darwinFolders;
}

export const temporaryFolders =
  (): string[] => [tmpdir(), "/tmp", "/var/tmp", "/dev/shm", ...pathsOf(["$XDG_RUNTIME_DIR"]), ...systemFolders()];

export const cacheFolders = (): string[] => pathsOf(Object.values(CACHES).flat());

/** Those that an installed program would make on its first use, which it cannot once it is confined. */
export const cachesToMake = (): string[] =>
  pathsOf(Object.entries(CACHES).flatMap(([program, places]) => which(program) ? places : []));
