// A project with all that ralph stored in it, as one text. Each part starts with a line `==> name <==`: the commits of
// every ref as `git fast-export` prints them, the worktrees, and then every file that the commits lack. Logs are left
// out, and so are ralph's scratch copies of git's index, which are binary.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { join, relative } from "node:path";
import { ROOT as REPOSITORY, scenario, type TestProject } from "./project.ts";

/** Stands for the test's temporary folder. */
const ROOT = "{{root}}";
/** Holds the commit of a detached worktree, which no branch may have. */
const DETACHED = "refs/detached";

const lines = (text: string) => text.split("\n").filter(Boolean);

export function packProject(project: TestProject): string {
  const trees = project.git("worktree", "list", "--porcelain").split("\n\n").map((entry) => ({
    path: relative(project.dir, entry.match(/^worktree (.*)/m)![1]) || ".",
    head: entry.match(/^HEAD (.*)/m)![1],
    branch: entry.match(/^branch refs\/heads\/(.*)/m)?.[1],
  }));
  for (const { head, branch } of trees) if (!branch) project.git("update-ref", `${DETACHED}/${head}`, head);
  const uncommitted = trees.flatMap(({ path }) =>
    lines(project.git("-C", path, "ls-files", "--modified", "--others")).map((file) => join(path, file))
  );
  const inGitDir = fs.readdirSync(project.path(".git"), { recursive: true }).map((path) => `.git/${path}`)
    .filter((path) => /^\.git\/(info\/exclude$|(worktrees\/[^/]+\/)?(ralph\/|logs\/HEAD$))/.test(path));
  const files = [...uncommitted, ...inGitDir].sort()
    .filter((path) => !/\.(log|index)$/.test(path) && fs.statSync(project.path(path)).isFile());
  return [
    ["commits", `${project.git("fast-export", "--all")}\n`],
    ["worktrees", trees.slice(1).map(({ path, head, branch }) => `${path} ${branch ?? head}\n`).join("")],
    ...files.map((path) => [path, project.read(path).replaceAll(project.root, ROOT)]),
  ].map(([name, text]) => `==> ${name} <==\n${text}`).join("\n");
}

export function unpackProject(project: TestProject, packed: string) {
  const parts = packed.replaceAll(ROOT, project.root).split(/(?:^|\n)==> (.*) <==\n/).slice(1);
  const { commits, worktrees, ...files } = Object.fromEntries(
    parts.flatMap((name, index) => index % 2 === 0 ? [[name, parts[index + 1]]] : []),
  );
  project.git("init", "-q");
  execFileSync(join(project.bin, "git"), ["fast-import", "--quiet"], {
    cwd: project.dir,
    env: project.env,
    input: commits,
  });
  project.git("reset", "-q", "--hard");
  for (const line of lines(worktrees)) project.git("worktree", "add", "-q", ...line.split(" "));
  for (const ref of lines(project.git("for-each-ref", "--format=%(refname)", DETACHED))) {
    project.git("update-ref", "-d", ref);
  }
  project.write(files);
}

/** Returns a `scenario` that starts from a project stored by `release`, and fails if any of its state is set aside. */
export function storedBy(release: string) {
  const folder = join(REPOSITORY, `tests/fixtures/stored_by_${release.replaceAll(".", "_")}`);
  return (fixture: string, name: string, body: (project: TestProject, runId: string) => Promise<void>) =>
    scenario(`${release}: ${name}`, async (project) => {
      unpackProject(project, project.read(join(folder, `${fixture}.txt`)));
      await body(project, project.json(".ralph/status.json").live.run_id);
      const files = fs.readdirSync(project.dir, { recursive: true });
      assert.deepEqual(files.filter((path) => path.includes(".corrupt-")), []);
      assert.doesNotMatch(project.peek(".ralph/activity.log"), /set aside/);
    });
}

/** The commit that an agent made in the stored project, by the number of its launch. */
export const commitOf = (project: TestProject, launch: number) =>
  project.git("log", "--reverse", "--format=%H", `--grep=^ralph: launch ${launch}$`).split("\n")[0];
