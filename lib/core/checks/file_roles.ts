// What a file is for, as far as its path tells.

const REBUILT_FOLDERS = new Set(
  ("node_modules bower_components vendor Pods site-packages venv .venv __pycache__ .tox .nox .eggs .bundle .yarn " +
    ".pnpm-store dist build _build out target obj deps coverage htmlcov .nyc_output .next .nuxt .output .svelte-kit " +
    ".turbo .angular .gradle .dart_tool .terraform .direnv .build DerivedData test-results playwright-report " +
    ".hypothesis .ralph .ralph-worktrees").split(" "),
);
const REBUILT_NAME = new RegExp(
  String.raw`cache$|^cmake-build-|\.egg-info$|^(?:\.DS_Store|\.coverage|workspace\.xml|package-lock\.json)$|` +
    String.raw`\.(?:py[co]|[oad]|so|dylib|class|jar|map|tsbuildinfo|log|lock|pid|sw[a-p])$|~$`,
);

/** Whether an ignored file or folder of this name is a dependency, a cache or the output of a tool. */
export const isRebuildable = (name: string): boolean => REBUILT_FOLDERS.has(name) || REBUILT_NAME.test(name);

const NOTES_WORD = "notes?|progress|scratch(?:pad)?|journal|diary|(?:work|dev)?log|status|memory|hand-?(?:off|over)|" +
  "activity|learnings|thoughts|todo";
const NOTES = new RegExp(
  String
    .raw`(?:^|[/._-])(?<!release.)(?:${NOTES_WORD})(?:[._\d-][^/]*)?\.(?:md|txt)$|(?:^|/)\.?notes(?:/.*\.(?:md|txt))?$|\.log$`,
  "i",
);

/** Whether a file is where an agent tells of its work, so that a change to it is not the work. */
export const isNotes = (path: string): boolean => NOTES.test(path);
