// Proof with no plan, no agent and no run. All that it runs and stores is in a copy.
import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { kindOf } from "../../core/checks/change_kind.ts";
import type { Trial, TrialRunner } from "../../core/judge/candidate.ts";
import { proveByTests, trialsOf } from "../../core/judge/prove.ts";
import { findUntested } from "../../core/judge/untested.ts";
import type { CheckResult } from "../../core/loop/outcome.ts";
import type { Grounds } from "../../core/loop/proof.ts";
import { UserError } from "../../core/user_error.ts";
import type { Project } from "../../store/project.ts";
import { confining, type Sandbox } from "../../store/sandbox.ts";
import type { Config } from "../../store/settings.ts";
import { tryCheck } from "../../store/try_check.ts";
import { throwIfStopped } from "../../system/deadline.ts";
import { remove } from "../../system/files.ts";
import { entriesOf, findRepository, git, type Repository } from "../../system/git.ts";
import { changedBlobs } from "../../system/git_objects.ts";
import { loadParser } from "../../system/grammars.ts";
import type { Versions } from "../checkpoint/reversal.ts";
import type { Site } from "../checkpoint/site.ts";
import { Copies } from "../copy/copies.ts";
import { readVersions } from "../workspace/box_files.ts";
import { openTrials } from "./trials.ts";

const KEPT_OUTPUT = 3000;

export interface Asking {
  project: Project & { repo: Repository };
  /** A commit. */
  base: string;
  check: string;
  config: Config;
  /** Or else why there is none. */
  sandbox: Sandbox | string;
  signal: AbortSignal;
  onTrial(what: string, result: CheckResult): void;
}

/** The user's repository says which files differ, by its own rules for ignoring, and the copy's stores them. */
async function changesSince({ project: { repo }, base }: Asking, copy: Site): Promise<Versions[]> {
  const within = ["--", repo.prefix || ".", `:(exclude)${repo.prefix}.ralph`];
  const tracked = await git(repo.root, ["diff-index", "--name-only", "-z", "--ignore-submodules", base, ...within]);
  const untracked = await git(repo.root, ["ls-files", "--others", "--exclude-standard", "-z", ...within]);
  const paths = [...entriesOf(tracked), ...entriesOf(untracked)].filter((path) => !path.endsWith("/"));
  const variables = { GIT_INDEX_FILE: join(copy.privateDir, "index") };
  const { root } = copy.repo;
  await git(root, ["read-tree", base], undefined, variables);
  await git(root, ["update-index", "--add", "--remove", "--replace", "-z", "--stdin"], paths.join("\0"), variables);
  const tree = await git(root, ["write-tree"], undefined, variables);
  return (await changedBlobs(root, base, tree)).map(([path, without, now]) => ({ path, without, now }));
}

async function proveInCopy(
  asking: Asking,
  copies: Copies,
  privateDir: string,
): Promise<Grounds & { files: string[] }> {
  const { project, check, config, sandbox, signal, onTrial } = asking;
  const copy = await copies.ofFiles(project, signal);
  if (typeof copy === "string") throw new UserError(`Nothing can be proved, since ${copy}.`);
  const site = { repo: await findRepository(copy.root) ?? project.repo, privateDir };
  const versions = await changesSince(asking, site);
  const files = await readVersions(site, versions);
  if (files.length === 0) return { notProved: "nothing has changed", files: [] };

  const run = async ({ what, isWholeCheck, timeLimit }: Trial): Promise<CheckResult> => {
    const command = isWholeCheck ? check : config.settings.proveCommand ?? check;
    const start = performance.now();
    const tried = await tryCheck(command, config, confining(sandbox), signal, copy, timeLimit);
    throwIfStopped(signal);
    const result = { ...tried, output: tried.output.slice(-KEPT_OUTPUT), ms: performance.now() - start };
    onTrial(what, result);
    return result;
  };
  const trials = openTrials({ repo: project.repo, site, versions, openCopy: () => Promise.resolve(copy), run });
  let checked: Promise<CheckResult> | undefined;
  const runner: TrialRunner = { ...trials, check: () => checked ??= run({ what: "the check", isWholeCheck: true }) };
  const grounds = await proveByTests({ files, conflicts: [] }, trialsOf(files, runner), runner);
  const [coverage] = await findUntested([files], runner);
  const result = await checked;
  const failure = result?.passed === false ? { trialOutput: result.output } : {};
  return { ...failure, ...grounds, kind: kindOf(files), coverage, files: files.map(({ path }) => path) };
}

/** What the tests show of all that differs from `base`, committed or not. */
export async function proveSince(asking: Asking): Promise<Grounds & { files: string[] }> {
  await loadParser();
  const privateDir = mkdtempSync(join(tmpdir(), "ralph-prove-"));
  const copies = new Copies({ ...asking.project, privateDir }, asking.sandbox, asking.check);
  try {
    return await proveInCopy(asking, copies, privateDir);
  } finally {
    copies.close();
    remove(privateDir);
  }
}
