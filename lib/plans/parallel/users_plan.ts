import { Buffer } from "node:buffer";
import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { compareBoxes } from "../../core/tasks/box_changes.ts";
import { withSameTicks } from "../../core/tasks/same_ticks.ts";
import { parseTaskFile } from "../../core/tasks/task_file.ts";
import { commitSubject, quoteSome } from "../../core/text/format.ts";
import { UserError } from "../../core/user_error.ts";
import type { Project } from "../../store/project.ts";
import { isFile, readBytes, remove, writeAtomic } from "../../system/files.ts";
import { askGit, currentBranch, git, readCommitted, readObjects, tryGit } from "../../system/git.ts";
import { writeBlob } from "../../system/git_objects.ts";
import { operationUnderWay } from "../../system/git_operation.ts";
import { commitOnly, conflictedPaths, isCommitted, MECHANICAL, trailerValues } from "../../system/git_worktree.ts";
import { commitFiles } from "./branch_commit.ts";
import type { CommittedTasks } from "./committed_tasks.ts";
import type { Target } from "./target.ts";

/** Names the blob of the checkout's plan that a commit took in. The user's next edits are measured from that. */
const TAKEN = "Ralph-Plan";

const NOTHING = Buffer.alloc(0);

/** Returns undefined where both sides changed the same lines. */
async function mergeTexts(ours: Uint8Array, base: Uint8Array, theirs: Uint8Array): Promise<Uint8Array | undefined> {
  const folder = mkdtempSync(join(tmpdir(), "ralph-plan-"));
  try {
    const versions = { ours, base, theirs };
    for (const [name, bytes] of Object.entries(versions)) writeAtomic(join(folder, name), bytes);
    const { ok, stdout } = await tryGit(folder, ["merge-file", "--stdout", ...Object.keys(versions)]);
    return ok ? stdout : undefined;
  } finally {
    remove(folder);
  }
}

const takingMessage = (subject: string, blob: string): string => `${commitSubject(subject)}\n\n${TAKEN}: ${blob}`;

/** The checkout's plan as the branch at `tip` last took it in, if it has since the two parted. */
export async function planLastTaken(dir: string, tip: string): Promise<Uint8Array | undefined> {
  const blob = (await trailerValues(dir, TAKEN, `HEAD..${tip}`)).at(-1);
  return blob ? (await readObjects(dir, [blob])).get(blob) : undefined;
}

/** Whether the branch at `tip` has at some time taken in exactly this plan. */
export async function hasTakenPlan(dir: string, tip: string, plan: Uint8Array): Promise<boolean> {
  const versions = await readObjects(dir, await trailerValues(dir, TAKEN, `HEAD..${tip}`));
  return [...versions.values()].some((version) => version.equals(plan));
}

/** Makes a commit on `base` that adds a plan which no checkout has yet. */
export async function commitFirstPlan(
  project: Project,
  base: string,
  path: string,
  bytes: Uint8Array,
): Promise<string> {
  const message = takingMessage("add the plan", await writeBlob(project.dir, bytes));
  return await commitFiles(project, base, new Map([[path, bytes]]), message);
}

/** The plan in the user's checkout. Jobs read the plan from their branch, so the user's edits are committed there. */
export class UsersPlan {
  constructor(
    private readonly project: Project,
    private readonly tasks: CommittedTasks,
    private readonly branch: string,
  ) {}

  /** False for a plan that git ignores, or that lies outside the repository. */
  async mayBeCommitted(): Promise<boolean> {
    const listing = ["ls-files", "--cached", "--others", "--exclude-standard"];
    return Boolean(await askGit(this.project.dir, [...MECHANICAL, ...listing, "--", this.tasks.path]));
  }

  /** The plan at `tip` with the user's edits. Returns undefined where it has them all. */
  async editedFrom(tip: string): Promise<Uint8Array | undefined> {
    const { tasks: { path, name }, branch } = this;
    const users = await this.inCheckout(path);
    const base = await planLastTaken(this.project.dir, tip) ?? await this.atFork(tip, path);
    if (!users || users.equals(base)) return undefined;
    const branches = await this.at(tip, path);
    if (branches.equals(base)) return users;
    const ticked = (bytes: Uint8Array): Uint8Array => withSameTicks(name, bytes, base, branches);
    const merged = await mergeTexts(branches, ticked(base), ticked(users));
    if (merged) return branches.equals(merged) ? undefined : merged;
    throw new UserError(
      `${path} has changes here that ${branch} lacks, in lines that have changed there too. ` +
        `Take yours out, and make them on ${branch}, as \`ralph task\` does.`,
    );
  }

  /** Commits these of the checkout's files, if that is on the branch. Says why, if they cannot be. */
  async commitInPlace(paths: string[]): Promise<string | undefined> {
    const { dir } = this.project;
    if (!await this.isInPlace()) return undefined;
    return await commitOnly(dir, paths.filter((path) => isFile(join(dir, path))), commitSubject("update the plan"));
  }

  /** Why an edit that was made during the run is not ralph's to commit. It may be half done, or an agent's. */
  async doubt(): Promise<string | undefined> {
    const { project: { dir }, tasks } = this;
    const bytes = readBytes(join(dir, tasks.path));
    if (!bytes || !await this.isInPlace()) return undefined;
    try {
      const { boxes } = parseTaskFile(tasks.name, await this.at("HEAD", tasks.path));
      const { ticked, dropped } = compareBoxes(boxes, tasks.parse("HEAD", bytes).boxes);
      const closed = [...new Set([...ticked, ...dropped].map(({ description }) => description))];
      return closed.length > 0 ? `it closes ${quoteSome(closed)}. If that is your doing, commit it.` : undefined;
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      return error.message;
    }
  }

  /** Moves the target like its own `advance`, but an uncommitted edit to the plan is no obstacle to new ticks. It stays, staged or not. */
  async advance(target: Target, from: string, to: string): Promise<string | undefined> {
    const { project: { dir, repo }, tasks: { path, name } } = this;
    const file = join(dir, path);
    if (!isFile(file) || await isCommitted(dir, [path]) || !await this.isInPlace()) {
      return await target.advance(from, to);
    }
    const before = await this.at(from, path);
    const after = await this.at(to, path);
    const withNewTicks = (bytes: Uint8Array): Uint8Array => withSameTicks(name, bytes, before, after);
    if (!after.equals(withNewTicks(before))) return await target.advance(from, to);
    const entry = await git(dir, [...MECHANICAL, "ls-files", "--stage", "--full-name", "-z", "--", path]);
    const staged = await this.inIndex(path) ?? before;

    // Git leaves a file alone whose entry in the index is already that of the new commit.
    const staging = await tryGit(dir, [...MECHANICAL, "reset", "--quiet", to, "--", path]);
    if (!staging.ok) return staging.stderr;
    const obstacle = await target.advance(from, to);
    if (obstacle === undefined) writeAtomic(file, withNewTicks(readBytes(file) ?? after));
    const blob = await writeBlob(dir, obstacle === undefined ? withNewTicks(staged) : staged);
    await tryGit(repo!.root, ["update-index", "-z", "--index-info"], entry.replace(/ \w+ /, ` ${blob} `));
    return obstacle;
  }

  /** Commits the user's edits on a branch that is not the checkout's, with those `notes` that only they have changed. */
  async commitOn(target: Target, notes: string[]): Promise<string | undefined> {
    const { project, tasks: { path: planPath } } = this;
    const tip = await target.tip();
    const files = new Map<string, Uint8Array>();
    for (const path of notes) {
      const users = await this.inCheckout(path);
      const base = await this.atFork(tip, path);
      const isIgnored = (await tryGit(project.dir, ["check-ignore", "--quiet", "--", path])).ok;
      if (users && !isIgnored && !users.equals(base) && base.equals(await this.at(tip, path))) files.set(path, users);
    }
    const edited = await this.editedFrom(tip);
    if (edited) files.set(planPath, edited);
    if (files.size === 0) return undefined;
    const message = takingMessage("update the plan", await this.store(planPath));
    return await target.advance(tip, await commitFiles(project, tip, files, message));
  }

  /** Whether the checkout is on the branch, with nothing halfway done. A stash may conflict outside any operation. */
  private async isInPlace(): Promise<boolean> {
    const { project: { dir, repo }, branch } = this;
    return await currentBranch(dir) === branch && !await operationUnderWay(repo!) &&
      (await conflictedPaths(dir)).length === 0;
  }

  private async inIndex(path: string): Promise<Buffer | undefined> {
    const name = `:./${path}`;
    return (await readObjects(this.project.dir, [name])).get(name);
  }

  /** Stores a file of the checkout through git's filters, and returns the blob's id. */
  private store(path: string): Promise<string> {
    return git(this.project.dir, ["hash-object", "-w", "--", path]);
  }

  private async inCheckout(path: string): Promise<Buffer | undefined> {
    if (!isFile(join(this.project.dir, path))) return undefined;
    const blob = await this.store(path);
    return (await readObjects(this.project.dir, [blob])).get(blob);
  }

  private async at(commit: string, path: string): Promise<Buffer> {
    return (await readCommitted(this.project.dir, commit, [path])).get(path) ?? NOTHING;
  }

  private async atFork(tip: string, path: string): Promise<Buffer> {
    return await this.at(await askGit(this.project.dir, ["merge-base", "HEAD", tip]) ?? "HEAD", path);
  }
}
