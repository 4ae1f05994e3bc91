import { Buffer } from "node:buffer";
import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type Box, isOpen, isTicked } from "../../core/tasks/box.ts";
import { pairBoxes } from "../../core/tasks/box_pairing.ts";
import { parseTaskFile, withMarks } from "../../core/tasks/task_file.ts";
import { commitSubject } from "../../core/text/format.ts";
import { UserError } from "../../core/user_error.ts";
import type { Project } from "../../store/project.ts";
import { isFile, readBytes, remove, writeAtomic } from "../../system/files.ts";
import { askGit, currentBranch, git, readCommitted, readObjects, tryGit } from "../../system/git.ts";
import { operationUnderWay } from "../../system/git_operation.ts";
import { commitOnly, conflictedPaths, MECHANICAL, trailerValues } from "../../system/git_worktree.ts";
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

/** Gives `bytes` the ticks that were made or cleared between `before` and `after`, which git would take for conflicts. */
function withSameTicks(name: string, bytes: Uint8Array, before: Uint8Array, after: Uint8Array): Uint8Array {
  const boxesIn = (version: Uint8Array): Box[] => parseTaskFile(name, version).boxes;
  const old = boxesIn(before);
  const later = pairBoxes(old, boxesIn(after)).pairs;
  let marked = bytes;
  for (const ticked of [true, false]) {
    const here = pairBoxes(old, boxesIn(marked)).pairs;
    const changed = [...later].filter(([was, now]) => isTicked(was) !== ticked && isTicked(now) === ticked);
    const boxes = changed.flatMap(([was]) => here.get(was) ?? []).filter(ticked ? isOpen : isTicked);
    marked = withMarks(name, marked, boxes, ticked);
  }
  return marked;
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

  /** The checkout's plan as the branch last took it in, if it has since the two parted. */
  async lastTaken(tip: string): Promise<Uint8Array | undefined> {
    const { dir } = this.project;
    const blob = (await trailerValues(dir, TAKEN, `HEAD..${tip}`)).at(-1);
    return blob ? (await readObjects(dir, [blob])).get(blob) : undefined;
  }

  /** The plan at `tip` with the user's edits. Returns undefined where it has them all. */
  async editedFrom(tip: string): Promise<Uint8Array | undefined> {
    const { tasks: { path, name }, branch } = this;
    const users = await this.inCheckout(path);
    const base = await this.lastTaken(tip) ?? await this.atFork(tip, path);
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

  /** Commits the plan and these `notes` in the checkout, if that is on the branch and the plan is fit for jobs. */
  async commitInPlace(notes: string[]): Promise<string | undefined> {
    const { project: { dir, repo }, tasks, branch } = this;
    const bytes = readBytes(join(dir, tasks.path));
    if (!bytes || await currentBranch(dir) !== branch || await operationUnderWay(repo!)) return undefined;
    // A stash that came back with conflicts is no operation.
    if ((await conflictedPaths(dir)).length > 0) return undefined;
    try {
      tasks.parse("HEAD", bytes);
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      return error.message;
    }
    const present = notes.filter((path) => isFile(join(dir, path)));
    return await commitOnly(dir, [tasks.path, ...present], commitSubject("update the plan"));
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
    const message = `${commitSubject("update the plan")}\n\n${TAKEN}: ${await this.store(planPath)}`;
    return await target.advance(tip, await commitFiles(project, tip, files, message));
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
