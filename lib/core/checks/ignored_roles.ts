// Which ignored files a tool can make again, and what ralph does when one of the others is changed or removed.
import { isSecretFile } from "../text/secrets.ts";

/** No person would choose these names for files of their own. */
const TOOLS_NAMES = new Set(
  ("node_modules bower_components site-packages .venv __pycache__ .tox .nox .eggs .bundle .yarn .pnpm-store htmlcov " +
    ".nyc_output .next .nuxt .output .svelte-kit .turbo .angular .gradle .dart_tool .terraform .direnv .build " +
    "DerivedData playwright-report .nx .vite .swc .astro .docusaurus .expo .serverless storybook-static elm-stuff " +
    ".stack-work dist-newstyle zig-out .hypothesis .ralph .ralph-worktrees .DS_Store .coverage").split(" "),
);
const TOOLS_PATTERN =
  /^\..+cache$|^cmake-build-|^\.pnp\.|^(?:next|expo)-env\.d\.ts$|.\.(?:egg-info|py[co]|o|class|tsbuildinfo|pid|sw[a-p])$/;

/** Tools leave one of these in a folder that they can make again. */
const MARKS_OF_TOOLS = ["CACHEDIR.TAG", "pyvenv.cfg", "CMakeCache.txt"];
/** A folder of such a name is a tool's only with one of these files, by their paths from it. */
const MARKS_BY_NAME = new Map(Object.entries({
  vendor: ["autoload.php", "modules.txt"],
  bundle: ["../../Gemfile"],
  deps: ["../mix.exs"],
  _build: ["../mix.exs", "../rebar.config", "../dune-project"],
  Pods: ["../Podfile"],
  target: ["../Cargo.toml", "../pom.xml", "../build.sbt"],
  obj: ["project.assets.json"],
}));

/** Builds use these names, and so do people. */
const OUTPUT_FOLDER = /^(?:dist|_?build|out|target|obj|deps|vendor|venv|Pods|coverage|test-results)$|cache$/;
const OUTPUT_FILE = /(?:\.(?:[ad]|so|dylib|jar|map|log|lock)|~|(?:^|\/)(?:workspace\.xml|package-lock\.json))$/;

export const hasToolsName = (name: string): boolean => TOOLS_NAMES.has(name) || TOOLS_PATTERN.test(name);

/** The files, any one of which shows that a tool has made a folder of this name. */
export const marksOfTools = (name: string): string[] => [...MARKS_OF_TOOLS, ...MARKS_BY_NAME.get(name) ?? []];

/** A name is no evidence. It decides only how loudly ralph tells of a change, and never whether a file is kept. */
export const isNamedLikeOutput = (path: string, isFolder = false): boolean =>
  !isSecretFile(path) &&
  (path.split("/").some((name) => OUTPUT_FOLDER.test(name)) || (!isFolder && OUTPUT_FILE.test(path)));

/** What has happened to a file that was there when the run began. */
export interface Mishap {
  /** A build or an agent may well have been meant to replace it. */
  mayBeOutput: boolean;
  isGone: boolean;
  /** A git command took it along with other files, and its place is still free. */
  wasSwept: boolean;
  /** The check is known to write to it, and so an agent that runs the tests will too. */
  isChecksFile: boolean;
  byCheck: boolean;
}

/** `keep` warns, and keeps the old version for good. The other two keep it for a week, and `mention` is in the report. */
export type Remedy = "put back" | "keep" | "mention" | "set aside";

/** Output is never put back: a stale file may be just what the agent had to get rid of. */
export function remedyFor({ mayBeOutput, isGone, wasSwept, isChecksFile, byCheck }: Mishap): Remedy {
  if (mayBeOutput) return isGone && !isChecksFile ? "mention" : "set aside";
  if (isGone && wasSwept) return "put back";
  return isChecksFile && (byCheck || !isGone) ? "set aside" : "keep";
}
