import { join } from "node:path";
import process from "node:process";
import { evidenceOf, type Grounds } from "../../core/loop/proof.ts";
import { indent, plainText } from "../../core/text/plain_text.ts";
import { UsageError } from "../../core/user_error.ts";
import { proveSince } from "../../engine/proof/prove_since.ts";
import { findCheck } from "../../project/find_check.ts";
import { TASK_FILE } from "../../store/paths.ts";
import { openProject } from "../../store/project.ts";
import { openSandbox } from "../../store/sandbox.ts";
import { type Config, isFromUser, loadConfig } from "../../store/settings.ts";
import { askGit, currentBranch, defaultRemote, resolveCommit } from "../../system/git.ts";
import { maskAll } from "../../system/secrets.ts";
import { untestedLines } from "../../ui/report/wording.ts";
import { table } from "../../ui/layout.ts";
import { print } from "../../ui/terminal.ts";
import type { Call } from "../command.ts";

/** The branch that this one is to be merged into: a pull request's in GitHub Actions, or else the repository's main one. */
async function usualBase(dir: string): Promise<string | undefined> {
  const remote = await defaultRemote(dir) ?? "origin";
  const { GITHUB_BASE_REF: ofPullRequest } = process.env;
  const onRemote = [...ofPullRequest ? [ofPullRequest] : [], "HEAD", "main", "master"].map((name) =>
    `${remote}/${name}`
  );
  for (const name of [...onRemote, "main", "master"]) if (await resolveCommit(dir, name)) return name;
  return undefined;
}

/** The commit at which HEAD left `named`, so that what the base has gained since is not taken for a change. */
async function findBase(dir: string, named: string | undefined): Promise<string> {
  const name = named ?? await usualBase(dir);
  if (name === undefined) {
    throw new UsageError(
      `It is not clear what ${await currentBranch(dir) ?? "HEAD"} is based on. Name it: ralph prove BASE`,
    );
  }
  const commit = name.startsWith("-") ? undefined : await resolveCommit(dir, name);
  if (!commit) throw new UsageError(`"${name}" is no branch or commit of this repository. Fetch it, or name another.`);
  const base = await askGit(dir, ["merge-base", commit, "HEAD"]);
  if (!base) {
    throw new UsageError(`HEAD has no commit in common with "${name}". In a shallow clone, run git fetch --unshallow.`);
  }
  return base;
}

function tell(base: string, grounds: Grounds): void {
  const { proved, kind, coverage, trialOutput } = grounds;
  const rows = {
    Since: base.slice(0, 7),
    Kind: kind,
    Untested: untestedLines(coverage?.untested).join("\n"),
    "Not known": coverage?.unknown && `what no test runs, since ${coverage.unknown}`,
  };
  if (trialOutput) print(`\n${indent(trialOutput.trimEnd())}`);
  print(`\n${table(Object.entries(rows).flatMap(([name, text]) => text ? [[name, plainText(text)] as const] : []))}`);
  print(plainText(`\n${proved ? "Proved" : "Not proved"}: ${evidenceOf(grounds)}.`));
}

/** The files may be those of a stranger's pull request, so only a flag or a variable can widen the sandbox. */
function withUsersSandbox(config: Config): Config {
  const settings = { ...config.settings };
  const given = new Map(config.given);
  if (!settings.sandbox && !isFromUser(config, "sandbox")) {
    settings.sandbox = true;
    given.delete("sandbox");
  }
  if (!isFromUser(config, "writable")) settings.writable = undefined;
  return { ...config, settings, given };
}

/** `ralph prove`. It exits 1 for changes that are not proved, so whatever keeps it from asking exits 2. */
export async function prove({ args: [named], flags, options, signal }: Call): Promise<number> {
  const { repo, ...place } = await openProject();
  if (!repo) throw new UsageError("`ralph prove` compares commits, and this folder is in no git repository.");
  const project = { ...place, repo };
  const { dir } = project;
  const config = loadConfig({ project, flags, work: { taskFile: join(dir, TASK_FILE) } });
  const check = config.settings.check ?? findCheck(project) ?? config.settings.proveCommand;
  if (!check) throw new UsageError("ralph cannot tell how this project's tests are run. Say it with --check COMMAND.");
  const base = await findBase(dir, named);
  const sandbox = await openSandbox(project, withUsersSandbox(config));
  const onTrial = (what: string, { passed }: { passed: boolean }): void => {
    if (!options.json) print(plainText(`Ran ${what}: ${passed ? "green" : "red"}`));
  };
  const grounds = maskAll(await proveSince({ project, base, check, config, sandbox, signal, onTrial }));
  if (options.json) {
    const { proved, kind = null, files, coverage, trialOutput = null } = grounds;
    const found = { base, proved: proved !== undefined, evidence: evidenceOf(grounds), kind, files };
    const untested = { untested: coverage?.untested ?? [], untested_unknown: coverage?.unknown ?? null };
    print(JSON.stringify({ ...found, ...untested, trial_output: trialOutput }, null, 2));
  } else tell(base, grounds);
  return grounds.proved ? 0 : 1;
}
