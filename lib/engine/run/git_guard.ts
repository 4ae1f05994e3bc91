// Keeps an agent and the check from pushing, and tells what an agent has changed of git's hooks and config.
import { createHash } from "node:crypto";
import fs from "node:fs";
import { homedir } from "node:os";
import { join, relative, resolve } from "node:path";
import { type ConfigEntry, type GitSetup, parseConfig, setupChange } from "../../core/checks/git_setup.ts";
import { pushRules, REFUSE_EVERY_PUSH } from "../../core/checks/push_rules.ts";
import type { Emit } from "../../core/record/run_event.ts";
import { isWithin, listFolder, readBytes, statOf } from "../../system/files.ts";
import { askGit, type Repository } from "../../system/git.ts";
import { gitConfigVariable } from "../../system/git_config.ts";
import { writePrivate } from "../../system/private_files.ts";
import type { RunSpec } from "./run.ts";

type Variables = Record<string, string>;

const LARGEST_READ = 1024 * 1024;

/** Nothing for what cannot be read, since git could not run that either. */
function unlessUnreadable<Result>(read: () => Result): Result | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

/** Goes by content, since husky and its like write the same hooks again at each install. */
function fingerprintOf(path: string): string | undefined {
  const stats = statOf(path);
  if (!stats?.isFile()) return undefined;
  const bytes = stats.size > LARGEST_READ ? undefined : unlessUnreadable(() => readBytes(path));
  const content = bytes ? createHash("sha256").update(bytes).digest("hex") : `${stats.size} ${stats.mtimeMs}`;
  return `${stats.mode & 0o100} ${content}`;
}

function readHooks({ root, commonDir }: Repository, config: ConfigEntry[]): GitSetup["hooks"] {
  // ralph's own git is told to run no hooks, in the scope of the command.
  const entry = config.findLast(({ scope, key }) => key === "core.hookspath" && scope !== "command");
  const chosen = entry?.value.replace(/^~(?=\/)/, homedir);
  const folders = [join(commonDir, "hooks"), ...chosen ? [resolve(root, chosen)] : []];
  const hooks = new Map<string, string>();
  for (const folder of folders) {
    for (const name of unlessUnreadable(() => listFolder(folder)) ?? []) {
      const path = join(folder, name);
      const fingerprint = name.endsWith(".sample") ? undefined : fingerprintOf(path);
      if (fingerprint) hooks.set(isWithin(root, path) ? relative(root, path) : path, fingerprint);
    }
  }
  return hooks;
}

const readGitConfig = async ({ root }: Repository): Promise<ConfigEntry[]> =>
  parseConfig(await askGit(root, ["config", "--list", "--show-scope", "-z"]) ?? "");

async function readSetup(repo: Repository): Promise<GitSetup> {
  const config = await readGitConfig(repo);
  return { config, hooks: readHooks(repo, config) };
}

/** The rules are in a file that only the user can read, since an address may hold a token. */
function refusingPushes(privateDir: string, { root, commonDir }: Repository, config: ConfigEntry[]): Variables {
  const rulesFile = join(privateDir, "push-rules.gitconfig");
  const everyPushFile = join(privateDir, "no-push.gitconfig");
  const rules = pushRules(config, { root, commonDir: fs.realpathSync(commonDir), everyPushFile });
  if (!rules) return {};
  writePrivate(everyPushFile, REFUSE_EVERY_PUSH);
  writePrivate(rulesFile, rules);
  return gitConfigVariable("include.path", rulesFile);
}

/** The check runs code that agents wrote, so its pushes are refused like theirs. */
export async function checksGitVariables({ project: { privateDir, repo }, refusesPush }: RunSpec): Promise<Variables> {
  return refusesPush && repo ? refusingPushes(privateDir, repo, await readGitConfig(repo)) : {};
}

/** Has `launch` run an agent for the working tree `repo`, with the variables that its git needs. */
export async function guardingGit<Result>(
  { project, refusesPush }: RunSpec,
  repo: Repository | undefined,
  emit: Emit,
  launch: (variables: Variables) => Promise<Result>,
): Promise<Result> {
  if (!repo) return await launch({});
  const before = await readSetup(repo);
  const result = await launch(
    refusesPush ? refusingPushes(project.privateDir, project.repo ?? repo, before.config) : {},
  );
  const change = setupChange(before, await readSetup(repo));
  if (change) emit({ type: "git_changed", ...change });
  return result;
}
