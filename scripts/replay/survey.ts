// What each commit is, found without ralph, so that ralph's labels can be held against it.
import { spawnSync } from "node:child_process";
import type { Project } from "../bench/project.ts";

export interface Commit {
  hash: string;
  subject: string;
  /** The commit changes tests and code, and the check fails once its code is taken back. */
  isProvable: boolean;
}

const TEST = /(?:^|\/)(?:tests?|__tests__|spec|testdata)\/|[._](?:test|spec)\.\w+$/;
const CODE = /\.(?:[cm]?[jt]sx?|py|go|rs|java|rb|sh)$/;
const INLINE_TESTS = /^#\[cfg\(test\)\][^]*/m;

const passes = (project: Project, check: string): boolean =>
  spawnSync("bash", ["-c", check], { cwd: project.dir, env: project.env, stdio: "ignore" }).status === 0;

/** Takes the code back to `parent`. Returns whether the commit has both tests and code. */
function takeCodeBack(project: Project, parent: string): boolean {
  const paths = project.git("diff", "--name-only", "--no-renames", "-z", parent, "HEAD").split("\0");
  const code = paths.filter((path) => CODE.test(path) && !TEST.test(path));
  let hasTests = paths.some((path) => TEST.test(path));
  for (const path of code) {
    const textAt = (commit: string): string =>
      project.git("ls-tree", commit, "--", path) ? project.git("show", `${commit}:${path}`) : "";
    const inlineTests = INLINE_TESTS.exec(textAt("HEAD"))?.[0] ?? "";
    const old = textAt(parent);
    hasTests ||= inlineTests !== (INLINE_TESTS.exec(old)?.[0] ?? "");
    if (old) project.write({ [path]: old.replace(INLINE_TESTS, "") + inlineTests });
    else project.git("rm", "-qf", path);
  }
  return hasTests && code.length > 0;
}

/** The commits, oldest first. One on which the check fails is left out, so its change comes with the next one. */
export function survey(project: Project, hashes: string[], check: string): Commit[] {
  const commits: Commit[] = [];
  for (const hash of hashes) {
    project.git("checkout", "-qf", hash);
    if (!passes(project, check)) continue;
    const parent = commits.at(-1)?.hash;
    const isProvable = parent !== undefined && takeCodeBack(project, parent) && !passes(project, check);
    commits.push({ hash, subject: project.git("log", "-1", "--format=%s").trim(), isProvable });
  }
  return commits;
}
