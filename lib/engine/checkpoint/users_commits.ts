import { join } from "node:path";
import * as z from "zod/mini";
import { deletedRef, shortName } from "../../core/checks/git_trace.ts";
import { things, type UsersThings } from "../../core/record/kept.ts";
import { oneLine, shellQuote } from "../../core/text/plain_text.ts";
import { StateFile } from "../../store/state_file.ts";
import { askGit, tryGit } from "../../system/git.ts";
import { setRefs } from "../../system/git_objects.ts";
import type { Position } from "../../system/git_snapshot.ts";
import { MECHANICAL } from "../../system/git_worktree.ts";
import { type Aftermath, KEPT_REFS, type Site } from "./site.ts";
import { BRANCHES, DETACHED, STASHES, TAGS, type Tips } from "./tips.ts";

/** By the name of each tip: where the user left it, if it is theirs, and where ralph last saw it. */
const schema = z.object({ users: z.record(z.string(), z.string()), seen: z.record(z.string(), z.string()) });

/** Parallel jobs make and delete these all the time. */
const isJobs = (name: string): boolean => /^refs\/heads\/ralph\/.*-[\da-f]{8}$/.test(name);

/** Guards the user's branches, tags, commits and stashes. */
export class UsersCommits {
  private readonly file: StateFile<z.infer<typeof schema>>;
  private record: z.infer<typeof schema> = { users: {}, seen: {} };
  private readonly putBack = new Set<string>();

  constructor(private readonly site: Site) {
    this.file = new StateFile(join(site.privateDir, "users-commits.json"), schema);
  }

  recall(): void {
    this.record = this.file.read() ?? this.record;
  }

  /** What has moved since ralph last looked is the user's. */
  beforeAgent(tips: Tips): void {
    const { users, seen } = this.record;
    const entries = [...tips].map(([name, tip]) => [name, tip === seen[name] ? users[name] : tip]);
    const theirs = Object.fromEntries(entries.filter(([name, tip]) => tip && !isJobs(name)));
    this.file.write(this.record = { users: theirs, seen: Object.fromEntries(tips) });
  }

  /** ralph has made a commit, which is not the user's. */
  movedByRalph({ branch, head }: Position): void {
    if (head) this.record.seen[branch ? BRANCHES + branch : DETACHED] = head;
  }

  /** Adds the branches and tags that it puts back to `tips`. */
  async afterAgent(tips: Tips, aftermath: Aftermath, mayBeAgents: (name: string) => boolean): Promise<void> {
    const { users, seen } = this.record;
    for (const [name, tip] of Object.entries(users)) {
      if (tips.get(name) === seen[name]) continue;
      if (!mayBeAgents(name)) delete users[name];
      else if (!tips.has(name) && await this.putRefBack(name, aftermath)) tips.set(name, seen[name]);
      else if (await this.keepWhatLeft(name, tip, tips, aftermath)) delete users[name];
    }
    this.record.seen = Object.fromEntries(tips);
  }

  /** To delete a merged branch or a tag may be the task, so that is undone only once. */
  private async putRefBack(name: string, { commands, emit }: Aftermath): Promise<boolean> {
    const tip = this.record.seen[name];
    if (!deletedRef(commands, name)) return false;
    const isTag = name.startsWith(TAGS);
    if (this.putBack.has(name) && (isTag || (await this.commitsOf(tip, "--branches")).length === 0)) return false;
    if (!(await tryGit(this.site.repo.root, [...MECHANICAL, "update-ref", name, tip, ""])).ok) return false;
    this.putBack.add(name);
    emit({ type: "put_back", ...things(isTag ? "tag" : "branch", [shortName(name)]) });
    return true;
  }

  /** False when all that the user had at `tip` is still in its place. */
  private async keepWhatLeft(name: string, tip: string, tips: Tips, { emit }: Aftermath): Promise<boolean> {
    const isBranch = name.startsWith(BRANCHES);
    // A branch that is gone may only have been renamed.
    const holders = tips.has(name) ? [tips.get(name)!] : ["--branches"];
    const isTag = name.startsWith(TAGS);
    const left = isTag ? [] : await this.commitsOf(tip, ...holders);
    if (isTag ? !await askGit(this.site.repo.root, ["cat-file", "-t", tip]) : left.length === 0) return false;

    const id = tip.slice(0, 12);
    const ref = `${KEPT_REFS}/${id}`;
    await setRefs(this.site.repo.root, [[ref, tip]]);
    const keep = (what: UsersThings, command: string, branches?: string[]): void =>
      emit({ type: "kept", id: isTag ? name + id : id, ...what, command, branches });
    const branch = isBranch ? shortName(name) : DETACHED;
    const spare = `${branch}-kept-${tip.slice(0, 7)}`;
    if (isTag) keep(things("tag", [shortName(name)]), `git update-ref ${shellQuote(name)} ${ref}`);
    else if (name.startsWith(STASHES)) keep(things("stash", left.slice(0, 1)), `git stash store ${ref}`);
    else if (isBranch && !tips.has(name)) keep(things("branch", [branch]), `git branch ${shellQuote(branch)} ${ref}`);
    else keep(things("commits", left), `git branch ${shellQuote(spare)} ${ref}`, [branch, spare]);
    return true;
  }

  /** Those that `tip` has and `holders` lack, the newest first. */
  private async commitsOf(tip: string, ...holders: string[]): Promise<string[]> {
    const log = ["log", "--no-show-signature", "--topo-order", "--format=%h %s", tip, "--not", ...holders, "--"];
    return (await askGit(this.site.repo.root, log) ?? "").split("\n").filter(Boolean).map((line) => oneLine(line, 80));
  }
}
