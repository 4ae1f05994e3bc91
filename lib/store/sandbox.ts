import fs from "node:fs";
import { homedir } from "node:os";
import { dirname, join, relative, resolve } from "node:path";
import { type Refusal, refusedPaths, startsOwnSandbox } from "../core/checks/refused_write.ts";
import { UsageError, UserError } from "../core/user_error.ts";
import { isFolder, isWithin, statOf } from "../system/files.ts";
import { askGit } from "../system/git.ts";
import type { HookSandbox } from "../system/git_hooks.ts";
import {
  type Confinement,
  findMechanism,
  type Mechanism,
  type Places,
  type ProjectProbe,
} from "../system/sandbox/mechanisms.ts";
import { pnpmStore } from "../system/sandbox/pnpm.ts";
import { activePythonEnvironments } from "../system/sandbox/python.ts";
import { sshSocketFolders } from "../system/sandbox/ssh.ts";
import { cacheFolders, cachesToMake, pathsOf, temporaryFolders } from "../system/sandbox/usual_places.ts";
import { WORKTREES } from "./paths.ts";
import type { Project } from "./project.ts";
import type { Config } from "./settings.ts";

/** What one confined program needs. */
export interface Needs {
  /** The agent's own state, as its adapter names it. */
  state?: readonly string[];
  /** The root of the copy that it works in. It is then to leave the user's checkout alone. */
  copy?: string;
  /** Files among ralph's own that it writes to. */
  files?: string[];
}

const existing = (
  paths: string[],
): string[] => [...new Set(paths.filter((path) => statOf(path)).map((path) => fs.realpathSync(path)))];

function makeIfAble(folders: string[]): void {
  for (const folder of folders.filter((folder) => !statOf(folder))) {
    try {
      fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
    } catch {
      // Then the program could not have made it either.
    }
  }
}

function mayWrite(path: string): boolean {
  try {
    fs.accessSync(path, fs.constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

/** Keeps the agent, the check, --setup and git's hooks from writing outside the repository. It guards against accidents alone. */
export class Sandbox {
  private readonly repository: string[];
  private readonly python: string[];
  private readonly pnpmStore: string | undefined;
  private hasCaches = false;

  /** `named` are the user's folders, and `implied` those that the settings of git and ssh call for. */
  constructor(
    private readonly mechanism: Mechanism,
    private readonly project: Project,
    readonly named: string[],
    private readonly implied: string[],
  ) {
    const { dir, repo } = project;
    this.repository = repo ? [repo.root, repo.gitDir, repo.commonDir] : [dir];
    const isCovered = (path: string): boolean => [...this.repository, ...named].some((place) => isWithin(place, path));
    this.python = existing(activePythonEnvironments()).filter((path) => !isCovered(path));
    this.pnpmStore = pnpmStore(repo?.root ?? dir);
  }

  get name(): string {
    return this.mechanism.name;
  }

  /** For the banner and the prompt. */
  writableInWords(copy?: string): string {
    const own = copy ?? (this.project.repo ? "the repository" : "the project");
    return [own, ...this.workFolders(copy !== undefined), "temporary folders, package caches and the agent's own state"]
      .join(", ");
  }

  /** The folders outside the project that an agent is meant to write to. */
  workFolders(isInCopy: boolean): string[] {
    return isInCopy ? this.named : [...this.named, ...this.python];
  }

  confine({ state = [], copy, files = [] }: Needs = {}): Confinement {
    if (!this.hasCaches) makeIfAble(cachesToMake());
    this.hasCaches = true;
    const own = pathsOf(state);
    makeIfAble(own.filter((path) => !path.endsWith(".json")));
    const { writable, readOnly } = this.inRepository(copy);
    // An install from a copy would leave the user's environment pointing at a folder that is soon deleted.
    return this.mechanism.confine({
      writable: existing([...this.elsewhere(), ...own, ...writable, ...files, ...copy ? [] : this.python]),
      readOnly: existing([...readOnly, ...copy ? this.python : []]),
      pnpmStore: this.pnpmStore,
    })!;
  }

  /** A hook can write where the agent whose work it is run on could. */
  get forHooks(): HookSandbox {
    const { dir, privateDir } = this.project;
    const worktrees = join(dir, WORKTREES);
    const worktreeOf = (cwd: string): string | undefined =>
      isWithin(worktrees, cwd) ? join(worktrees, relative(worktrees, cwd).split("/")[0]) : undefined;
    return { folder: privateDir, confine: (cwd) => this.confine({ copy: worktreeOf(cwd) }) };
  }

  /** Whether a confined program can write to a real path outside the repository. */
  allows(path: string): boolean {
    return existing(this.elsewhere()).some((place) => isWithin(place, path));
  }

  /** What the output of a confined check says that this sandbox refused. */
  refusalIn(output: string, exitCode: number | null, cwd: string): Refusal {
    if (exitCode === 0) return {};
    // 126 is a program that may not be run, which is no write.
    const refusedFolder = exitCode === 126 ? undefined : this.refusedFolder(output, cwd);
    return { refusedFolder, refusedSandbox: startsOwnSandbox(output) || undefined };
  }

  /** The folder in which an output says that a write was refused, if it is this sandbox that refused it. */
  refusedFolder(output: string, cwd: string): string | undefined {
    const writable = existing([...this.elsewhere(), ...this.repository, ...this.python, "/dev", "/proc"]);
    return refusedPaths(output).map((path) => {
      let folder = resolve(cwd, path);
      while (!isFolder(folder)) folder = dirname(folder);
      return fs.realpathSync(folder);
    }).find((folder) => folder !== "/" && mayWrite(folder) && !writable.some((place) => isWithin(place, folder)));
  }

  private inRepository(copy: string | undefined): Required<Pick<Places, "writable" | "readOnly">> {
    const { dir, repo, privateDir } = this.project;
    const records = repo && isWithin(repo.gitDir, privateDir) ? [dirname(privateDir)] : [];
    if (!copy) return { writable: this.repository, readOnly: records };
    if (!repo || !isWithin(join(dir, WORKTREES), copy)) return { writable: [copy], readOnly: this.repository };
    // A worktree's commits go to the user's repository.
    return { writable: [copy, repo.commonDir], readOnly: [repo.root, ...records] };
  }

  private elsewhere(): string[] {
    return [
      ...temporaryFolders(),
      ...cacheFolders(),
      ...this.implied,
      ...this.named,
      ...this.pnpmStore ? [this.pnpmStore] : [],
    ];
  }
}

function namedFolders({ settings, given, input: { project: { dir } } }: Config): string[] {
  return (settings.writable ?? []).map((name) => {
    const path = resolve(dir, name.replace(/^~(?=\/|$)/, homedir()));
    if (statOf(path)) return fs.realpathSync(path);
    throw new UsageError(
      `${given.get("writable")?.where} names ${path}, which does not exist. Make it, or correct the path.`,
    );
  });
}

/** gpg keeps its locks beside its keys, so that folder is writable only where commits are signed with it. */
async function signingFolders(dir: string): Promise<string[]> {
  const signs = await askGit(dir, ["config", "--type=bool", "commit.gpgSign"]) === "true";
  return signs && await askGit(dir, ["config", "gpg.format"]) !== "ssh" ? pathsOf([".gnupg", "$GNUPGHOME"]) : [];
}

/** The probe's file goes into `.git` if it can, where no watcher and no other loop will see it. */
function probeOf({ dir, repo }: Project): ProjectProbe | undefined {
  const root = fs.realpathSync(repo?.root ?? dir);
  const folder = repo && isWithin(repo.root, repo.gitDir) ? repo.gitDir : dir;
  return mayWrite(folder) ? { root, folder } : undefined;
}

/** The sandbox for a run, once it has been seen to work. Or else why there is none. */
export async function openSandbox(project: Project, config: Config): Promise<Sandbox | string> {
  const { settings, given, input: { flags } } = config;
  if (!settings.sandbox) {
    if (flags.writable && flags.sandbox === false) throw new UsageError("--writable cannot go with --no-sandbox.");
    return "it is turned off";
  }
  const named = namedFolders(config);
  const mechanism = findMechanism(probeOf(project));
  if (typeof mechanism !== "string") {
    return new Sandbox(mechanism, project, named, [...await signingFolders(project.dir), ...sshSocketFolders()]);
  }
  if (!given.has("sandbox")) return `none works here (${mechanism})`;
  throw new UserError(
    `${
      given.get("sandbox")!.where
    } asks for a sandbox, and none works here (${mechanism}). Install bubblewrap, or leave that out.`,
  );
}

export const confining = (sandbox: Sandbox | string | undefined): Sandbox | undefined =>
  typeof sandbox === "string" ? undefined : sandbox;

/** Whether a check can write to a real path outside the repository. The path need not exist yet. */
export const checkMayWrite = (sandbox: Sandbox | string, path: string): boolean =>
  mayWrite(statOf(path) ? path : dirname(path)) && (typeof sandbox === "string" || sandbox.allows(path));

export const describeSandbox = (sandbox: Sandbox | string): string =>
  typeof sandbox === "string"
    ? `none, so the agent can write wherever you can: ${sandbox}`
    : `${sandbox.name}; writable: ${sandbox.writableInWords()}`;
