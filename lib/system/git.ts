import { Buffer } from "node:buffer";
import { spawn } from "node:child_process";
import { resolve } from "node:path";
import process from "node:process";
import { setTimeout as sleep } from "node:timers/promises";
import type { Stop } from "../core/loop/stop.ts";
import { formatDuration, MINUTE, SECOND } from "../core/text/duration.ts";
import { UserError } from "../core/user_error.ts";
import { UNATTENDED } from "./child.ts";
import { StoppedError, watchDeadline } from "./deadline.ts";
import { withoutHooks } from "./git_config.ts";
import { recallDiff, rememberDiff } from "./recent_diffs.ts";
import { sendSignal } from "./process_tree.ts";
import { which } from "./which.ts";

export interface Repository {
  root: string;
  gitDir: string;
  /** Differs from `gitDir` in a linked worktree. */
  commonDir: string;
  /** The way from the root to the project: empty, or ending in a slash. */
  prefix: string;
}

export interface GitResult {
  ok: boolean;
  stdout: Buffer;
  stderr: string;
  signal?: string | null;
}

/** Any git command may hang: in a hook, a signer, a filter or the network. */
export const SLOW_GIT_TIMEOUT = 5 * MINUTE;

type Input = string | Buffer;
type Variables = Record<string, string>;

const verbOf = (args: string[]): string | undefined => args.find((arg) => !arg.startsWith("-") && !arg.includes("="));

function overdueError(cwd: string, args: string[], stop: Stop | undefined): UserError {
  if (stop) return new StoppedError({ ...stop, detail: `${stop.detail} git ${verbOf(args)} had to be ended.`.trim() });
  return new UserError(
    `git ${verbOf(args)} did not end within ${formatDuration(SLOW_GIT_TIMEOUT)} in ${cwd}. ` +
      "Run it there to see what it waits for, such as a signer or a filter.",
  );
}

/** These reach git only in the moment before it has a session of its own, when it has done nothing yet. */
const TERMINAL_SIGNALS = ["SIGINT", "SIGHUP"];

/** Runs git for a local job. Its failure is a value, but one that had to be ended throws: that is no answer. */
export async function tryGit(cwd: string, args: string[], input?: Input, variables?: Variables): Promise<GitResult> {
  const known = recallDiff(cwd, args);
  if (known) return { ok: true, stdout: known, stderr: "" };
  let result = await runGit(cwd, args, input, variables);
  if (TERMINAL_SIGNALS.includes(result.signal ?? "")) result = await runGit(cwd, args, input, variables);
  if (result.ok) rememberDiff(cwd, args, result.stdout);
  return result;
}

function runGit(cwd: string, args: string[], input?: Input, variables?: Variables): Promise<GitResult> {
  // Without optional locks, `git status` never competes with the agent for the index.
  const env = { ...process.env, ...UNATTENDED, ...withoutHooks(), GIT_OPTIONAL_LOCKS: "0", ...variables };
  // In its own session, a Ctrl-C cannot cut it off halfway through a change.
  const child = spawn("git", args, { cwd, env, detached: true, stdio: [input ? "pipe" : "ignore", "pipe", "pipe"] });
  const stdout: Buffer[] = [];
  let stderr = "";
  child.stdout?.on("data", (chunk) => stdout.push(chunk));
  child.stderr?.on("data", (chunk) => stderr += chunk);
  child.stdin?.on("error", () => {}).end(input);
  return new Promise((settle, reject) => {
    const stopWatching = watchDeadline(SLOW_GIT_TIMEOUT, async (stop) => {
      stopWatching();
      child.removeAllListeners("close");
      // Git removes its lock files when it is asked to end. What it started goes with its group.
      sendSignal(-child.pid!, "SIGTERM");
      await sleep(SECOND / 2);
      sendSignal(-child.pid!, "SIGKILL");
      reject(overdueError(cwd, args, stop));
    });
    const finish = (result: GitResult): void => {
      stopWatching();
      settle(result);
    };
    child.on("error", ({ message }) => finish({ ok: false, stdout: Buffer.alloc(0), stderr: message }));
    child.on(
      "close",
      (code, signal) => finish({ ok: code === 0, stdout: Buffer.concat(stdout), stderr: stderr.trim(), signal }),
    );
  });
}

/** What git printed, without the last newline. */
export async function git(cwd: string, args: string[], input?: Input, variables?: Variables): Promise<string> {
  const { ok, stdout, stderr } = await tryGit(cwd, args, input, variables);
  if (!ok) throw new UserError(`git ${verbOf(args)} failed in ${cwd}: ${stderr || stdout.toString().trim()}`);
  return stdout.toString().replace(/\n$/, "");
}

/** Like `git`, for questions whose answer may be that there is none. */
export async function askGit(cwd: string, args: string[]): Promise<string | undefined> {
  const { ok, stdout } = await tryGit(cwd, args);
  return ok ? stdout.toString().replace(/\n$/, "") : undefined;
}

/** The entries of a listing that was asked for with -z. */
export const entriesOf = (listing = ""): string[] => listing.split("\0").filter(Boolean);

export async function findRepository(dir: string): Promise<Repository | undefined> {
  if (!which("git")) return undefined;
  const places = ["--show-toplevel", "--git-dir", "--git-common-dir", "--show-prefix"];
  const { ok, stdout, stderr } = await tryGit(dir, ["rev-parse", ...places]);
  if (stderr.includes("safe.directory")) throw new UserError(`git refuses to work here:\n${stderr}`);
  if (!ok) return undefined;
  const [root, gitDir, commonDir, prefix] = stdout.toString().split("\n");
  // Git sees nothing of a folder that the repository round it ignores.
  if (prefix && (await tryGit(root, ["check-ignore", "--quiet", "--", `./${prefix.slice(0, -1)}`])).ok) {
    return undefined;
  }
  return { root, gitDir: resolve(dir, gitDir), commonDir: resolve(dir, commonDir), prefix };
}

/** Nothing when HEAD is detached. */
export const currentBranch = async (cwd: string): Promise<string | undefined> =>
  (await askGit(cwd, ["symbolic-ref", "--quiet", "HEAD"]))?.replace(/^refs\/heads\//, "");

export const localBranches = async (cwd: string): Promise<string[]> =>
  (await git(cwd, ["for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads"])).split("\n");

export const resolveCommit = (cwd: string, name: string): Promise<string | undefined> =>
  askGit(cwd, ["rev-parse", "--quiet", "--verify", "--end-of-options", `${name}^{commit}`]);

export const isAncestor = async (cwd: string, older: string, newer: string): Promise<boolean> =>
  (await tryGit(cwd, ["merge-base", "--is-ancestor", older, newer])).ok;

/** A revision range for what came after `base`, which is missing in a repository that had no commit. */
export const since = (base: string | undefined, head = "HEAD"): string => base ? `${base}..${head}` : head;

export const countCommits = async (cwd: string, base: string | undefined): Promise<number> =>
  Number(await askGit(cwd, ["rev-list", "--count", since(base), "--"]) ?? 0);

/** The remote to push to: origin, or else the first. */
export async function defaultRemote(cwd: string): Promise<string | undefined> {
  const remotes = (await askGit(cwd, ["remote"]) ?? "").split("\n").filter(Boolean);
  return remotes.includes("origin") ? "origin" : remotes[0];
}

/** Objects by any of git's names for them. One that is not there is left out. */
export async function readObjects(cwd: string, names: string[]): Promise<Map<string, Buffer>> {
  const objects = new Map<string, Buffer>();
  const asked = names.filter((name) => !name.includes("\n"));
  if (asked.length === 0) return objects;
  const { stdout } = await tryGit(cwd, ["cat-file", "--batch"], `${asked.join("\n")}\n`);
  let at = 0;
  for (const name of asked) {
    const body = stdout.indexOf("\n", at) + 1;
    const size = /^[\da-f]+ \w+ (\d+)\n$/.exec(stdout.toString("utf8", at, body))?.[1];
    if (size !== undefined) objects.set(name, stdout.subarray(body, body + Number(size)));
    at = size === undefined ? body : body + Number(size) + 1;
  }
  return objects;
}

/** Like `readObjects`, for their sizes alone. */
export async function objectSizes(cwd: string, names: string[]): Promise<Map<string, number>> {
  const asked = names.filter((name) => !name.includes("\n"));
  if (asked.length === 0) return new Map();
  const sizes = (await git(cwd, ["cat-file", "--batch-check=%(objectsize)"], `${asked.join("\n")}\n`)).split("\n");
  return new Map(asked.flatMap((name, index) => /^\d+$/.test(sizes[index]) ? [[name, Number(sizes[index])]] : []));
}

/** Files as they were in a commit, by their paths from `cwd`. One that was not there is left out. */
export async function readCommitted(cwd: string, commit: string, paths: string[]): Promise<Map<string, Buffer>> {
  const start = `${commit}:./`;
  const objects = await readObjects(cwd, paths.map((path) => start + path));
  return new Map([...objects].map(([name, bytes]) => [name.slice(start.length), bytes]));
}
