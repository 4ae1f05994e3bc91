// Makes a project's code fail when it runs. The syntax stays valid: a step that only compiles must not notice.
import { isSourceFile } from "./test_files.ts";

export const UNNOTICED = "the check still passes in a copy whose code ralph has made fail";

const REASON = "ralph made this copy fail on purpose";

/** By the end of a file's name: what to add to the file. `name` is different for each file. */
const FAILING_ENDS: [RegExp, (name: string) => string][] = [
  [/\.[cm]?[jt]sx?$/, () => `throw new Error("${REASON}");`],
  [/\.py$/, () => `raise RuntimeError("${REASON}")`],
  [/\.rb$/, () => `raise "${REASON}"`],
  [/\.go$/, () => `func init() { panic("${REASON}") }`],
  [/\.(?:c|cc|cpp)$/, (name) => `__attribute__((constructor)) static void ${name}(void) { __builtin_trap(); }`],
  [
    /\.rs$/,
    (name) =>
      '#[used]\n#[cfg_attr(target_os = "macos", unsafe(link_section = "__DATA,__mod_init_func"))]\n' +
      '#[cfg_attr(not(target_os = "macos"), unsafe(link_section = ".init_array"))]\n' +
      `static ${name.toUpperCase()}: extern "C" fn() = { extern "C" fn fail() { panic!("${REASON}") } fail };`,
  ],
];

/** These start the tests or the build. If one of them fails, that says nothing of which code the tests would have run. */
const TOOLING =
  /(?:^|\/)(?:scripts?|tools?|\.[^/]+)\/|(?:^|\/)(?:\.[^/]+|build\.rs|(?:setup|conftest|manage|noxfile|tasks)\.py|(?:gulp|Grunt)file\.\w+)$|\.(?:config|conf|d)\.\w+$|\.sh$/;

/**
 * What to add to each of a project's files so that its code fails. The tests stay as they are. Returns nothing where
 * most of the code is in other languages, which the check might well be about.
 */
export function failingEnds(paths: readonly string[], check: string): Map<string, string> {
  const code = paths.filter((path) => isSourceFile(path) && !TOOLING.test(path) && !check.includes(path));
  const ends = new Map<string, string>();
  for (const path of code) {
    const [, end] = FAILING_ENDS.find(([pattern]) => pattern.test(path)) ?? [];
    if (end) ends.set(path, `\n${end(`ralph_fails_${ends.size}`)}\n`);
  }
  return ends.size * 2 > code.length ? ends : new Map();
}
