import fs from "node:fs";
import { join } from "node:path";
import { failingEnds } from "../../core/checks/failing_code.ts";
import type { CheckResult } from "../../core/loop/outcome.ts";
import { statOf } from "../../system/files.ts";
import { entriesOf, git } from "../../system/git.ts";
import type { Copy } from "./copy.ts";

/**
 * Whether a check that passes in a copy runs the copy's code. One that goes through a container or a server may not.
 * Returns undefined where ralph cannot tell. This spoils the copy's files, so they must be taken again afterwards.
 */
export async function noticesFailingCode(
  copy: Copy,
  check: string,
  runCheck: () => Promise<Pick<CheckResult, "passed" | "exitCode">>,
): Promise<boolean | undefined> {
  const dir = fs.realpathSync(copy.dir);
  // A link could lead to a file of the user's.
  const isOwnFile = (path: string): boolean =>
    statOf(join(dir, path))?.isFile() === true && fs.realpathSync(join(dir, path)) === join(dir, path);
  const paths = entriesOf(await git(dir, ["ls-files", "-z"]));
  const ends = [...failingEnds(paths, check)].filter(([path]) => isOwnFile(path));
  if (ends.length === 0) return undefined;
  for (const [path, end] of ends) {
    fs.chmodSync(join(dir, path), fs.statSync(join(dir, path)).mode | 0o200);
    fs.appendFileSync(join(dir, path), end);
  }
  const { passed, exitCode } = await runCheck();
  return exitCode === null ? undefined : !passed;
}
