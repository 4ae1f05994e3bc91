// What a file is for, as far as its path tells.
import { basename } from "node:path";
import type { Box } from "../tasks/box.ts";

const REBUILT_FOLDERS = new Set(
  ("node_modules bower_components vendor Pods site-packages venv .venv __pycache__ .tox .nox .eggs .bundle .yarn " +
    ".pnpm-store dist build _build out target obj deps coverage htmlcov .nyc_output .next .nuxt .output .svelte-kit " +
    ".turbo .angular .gradle .dart_tool .terraform .direnv .build DerivedData test-results playwright-report " +
    ".nx .vite .swc .astro .docusaurus .expo .serverless storybook-static elm-stuff .stack-work dist-newstyle zig-out " +
    ".hypothesis .ralph .ralph-worktrees").split(" "),
);
const REBUILT_ANYHOW = /cache$|^cmake-build-|\.egg-info$/;
const REBUILT_FILES = [
  /^(?:\.DS_Store|\.coverage|workspace\.xml|package-lock\.json)$|~$/,
  /^(?:\.pnp\..+|(?:next|expo)-env\.d\.ts)$/,
  /\.(?:py[co]|[oad]|so|dylib|class|jar|map|tsbuildinfo|log|lock|pid|sw[a-p])$/,
];

/** Whether an ignored file or folder of this name is a dependency, a cache or the output of a tool. */
export const isRebuildable = (name: string, isFolder: boolean): boolean =>
  REBUILT_FOLDERS.has(name) || REBUILT_ANYHOW.test(name) ||
  (!isFolder && REBUILT_FILES.some((kind) => kind.test(name)));

/** Whether a file says which dependencies are to be installed. Projects that use pip or npm may have no lock file. */
export const namesDependencies = (path: string): boolean =>
  /\.lockb?$|-lock\.(?:json|yaml)$|^(?:npm-shrinkwrap\.json|go\.sum|requirements.*\.txt)$/.test(basename(path)) ||
  ["package.json", "pyproject.toml", "setup.py", "setup.cfg"].includes(basename(path));

const NOTES = [
  // These words may stand anywhere in the name.
  /(?:^|[/._-])(?<!release.)(?:notes?|scratch(?:pad)?|diary|worklog|devlog|learnings|thoughts)(?:[._\d-][^/]*)?\.(?:md|txt)$/i,
  // These are also the subjects of documents, so they must be all of it.
  /(?:^|\/)\.?(?:(?:agent|ralph|claude|codex|session|my|progress|activity)[_-])?(?:progress|journal|log|status|memory|hand-?off|activity|todo)[_\d-]*\.(?:md|txt)$/i,
  /(?:^|\/)\.?notes(?:\/.*\.(?:md|txt))?$|\.log$/i,
];

/** In a manual, such a word alone is the page's subject. */
const MANUAL_PAGE =
  /(?:^|\/)(?:docs?|documentation|manual|guides?|wiki)\/(?:.*\/)?(?:journal|log|status|memory|activity|todo)\.md$/i;

/** Whether a file is where an agent tells of its work, so that a change to it is not the work. */
export const isNotes = (path: string): boolean => !MANUAL_PAGE.test(path) && NOTES.some((name) => name.test(path));

/** Notes are no work, unless one of the boxes asks for that file, or it is a test's input. */
export const isWorkFor = (boxes: readonly Box[], path: string): boolean =>
  !isNotes(path) || /(?:^|\/)(?:tests?|fixtures|testdata)\//.test(path) ||
  boxes.some(({ description }) => description.includes(basename(path)));
