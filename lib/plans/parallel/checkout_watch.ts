import { basename, join, relative, resolve } from "node:path";
import pLimit from "p-limit";
import type { ToolEvent } from "../../core/stream/agent_event.ts";
import { fromProject } from "../../core/text/project_path.ts";
import { mayHoldSecrets } from "../../core/text/secrets.ts";
import { type Checkpoint, Checkpoints } from "../../engine/checkpoint/checkpoints.ts";
import { IgnoredFiles } from "../../engine/checkpoint/ignored_files.ts";
import { surveyIgnored } from "../../engine/checkpoint/ignored_survey.ts";
import { keepFiles } from "../../engine/checkpoint/keep_files.ts";
import type { Site } from "../../engine/checkpoint/site.ts";
import type { Version } from "../../engine/checkpoint/users_versions.ts";
import type { Worker } from "../../engine/loop/work.ts";
import type { Run } from "../../engine/run/run.ts";
import type { Listener } from "../../engine/run/run_events.ts";
import { WORKTREES } from "../../store/paths.ts";
import { confining } from "../../store/sandbox.ts";
import { isWithin, remove, statOf } from "../../system/files.ts";
import type { Repository } from "../../system/git.ts";
import { ignoredEntries } from "../../system/git_ignored.ts";
import { editedPaths, type Snapshot, takeSnapshot } from "../../system/git_snapshot.ts";

/** The checkout as a launch began. `versions` are of its uncommitted files, by their paths from the root. */
interface Before {
  checkpoint: Checkpoint;
  versions: Map<string, Version>;
  /** Copies of the files that may hold secrets, which no checkpoint has. */
  secrets: IgnoredFiles;
}

/**
 * Where no sandbox keeps jobs out of the user's checkout, takes a checkpoint of it before each launch, and tells what the
 * job's tool calls changed there. The user may be at work too, so nothing is put back.
 */
export class CheckoutWatch {
  private readonly site: Site;
  private readonly checkpoints: Checkpoints;
  private readonly inTurn = pLimit(1);

  constructor(private readonly run: Run, repo: Repository) {
    this.site = { repo, privateDir: join(run.spec.project.privateDir, "checkout") };
    const wasIgnored = (): boolean => false;
    const isUsers = (): boolean => true;
    this.checkpoints = new Checkpoints(this.site, `${run.workspace.checkpointRefs}/checkout`, wasIgnored, isUsers);
  }

  watching(worker: Worker): Worker {
    if (confining(this.run.spec.sandbox)?.allows(this.site.repo.root) === false) return worker;
    return (run, work, step, box) => {
      const launch = worker(run, work, step, box);
      return { ...launch, run: (prompt) => this.during(work.job, work.workspace.dir, () => launch.run(prompt)) };
    };
  }

  private async during<Result>(job: string | undefined, cwd: string, act: () => Promise<Result>): Promise<Result> {
    const { listeners } = this.run.events;
    const before = await this.inTurn(() => this.takeCheckpoint(job));
    const calls: ToolEvent[] = [];
    const listener: Listener = (event, origin) => {
      if (event.type !== "activity" || origin.job !== job) return;
      const { activity } = event;
      if ((activity.type === "write" || activity.type === "shell") && this.leadsHere(activity, cwd)) {
        calls.push(activity);
      }
    };
    listeners.add(listener);
    const result = await act().finally(() => listeners.delete(listener));
    if (calls.length > 0) await this.inTurn(() => this.tell(job, cwd, before, calls));
    remove(this.siteOf(job).privateDir);
    return result;
  }

  private snapshot(earlier?: Snapshot): Promise<Snapshot> {
    return takeSnapshot(this.site.repo.root, "", earlier);
  }

  private async takeCheckpoint(job: string | undefined): Promise<Before> {
    const { checkpoints, site: { repo: { root } } } = this;
    const snapshot = await this.snapshot(checkpoints.last?.snapshot);
    const checkpoint = await checkpoints.take(`of the checkout before ${job}`, snapshot, new Map());
    const versions = new Map<string, Version>();
    for (const [path, entry] of checkpoints.files) {
      if (entry) versions.set(path, { entry, permissions: statOf(join(root, path))?.mode });
    }
    return { checkpoint, versions, secrets: await this.copySecrets(job) };
  }

  /** Each job has its own copies, since another may start after it has written. */
  private siteOf(job: string | undefined): Site {
    return { ...this.site, privateDir: join(this.site.privateDir, `before-${job}`) };
  }

  private async copySecrets(job: string | undefined): Promise<IgnoredFiles> {
    const { root } = this.site.repo;
    const ignored = (await ignoredEntries(root)).map((entry) => entry.slice(1)).filter(mayHoldSecrets);
    const secrets = new IgnoredFiles(this.siteOf(job), "secret");
    secrets.start(surveyIgnored(root, [...this.checkpoints.secrets, ...ignored]).files);
    secrets.beforeAgent();
    return secrets;
  }

  /** Whether a tool call may have gone to the checkout. */
  private leadsHere(call: Extract<ToolEvent, { type: "write" | "shell" }>, cwd: string): boolean {
    const { root } = this.site.repo;
    if (call.type === "shell") return this.namesCheckout(call.command) || call.command.includes("../..");
    const path = resolve(cwd, call.path);
    return isWithin(root, path) && !isWithin(join(this.run.spec.project.dir, WORKTREES), path);
  }

  private namesCheckout(command: string): boolean {
    return command.replaceAll(join(this.run.spec.project.dir, WORKTREES), "").includes(this.site.repo.root);
  }

  private async tell(job: string | undefined, cwd: string, before: Before, calls: ToolEvent[]): Promise<void> {
    const { run, site, site: { repo: { root, prefix } } } = this;
    const { snapshot } = before.checkpoint;
    const editedSecrets = before.secrets.changed();
    const edited = [...editedPaths(snapshot, await this.snapshot(snapshot), "inRepo"), ...editedSecrets]
      .filter((path) => !run.workspace.isOwn(fromProject(prefix, path)));
    const changedBy = (call: ToolEvent): string[] => {
      if (call.type === "write") return [relative(root, resolve(cwd, call.path))];
      if (call.type !== "shell") return [];
      // A relative path may well have stayed within the worktree.
      return this.namesCheckout(call.command) ? edited : edited.filter((path) => call.command.includes(basename(path)));
    };
    const files = [...new Set(calls.flatMap(changedBy))];
    if (files.length === 0) return;
    const emit = run.events.emitter(job);
    emit({ type: "wrote_in_checkout", files });
    const overwritten = [...before.versions].filter(([path]) => files.includes(path) && edited.includes(path));
    if (overwritten.length > 0) await keepFiles(site, "files", overwritten, emit);
    const overwrittenSecrets = editedSecrets.filter((path) => files.includes(path));
    if (overwrittenSecrets.length > 0) before.secrets.keep(overwrittenSecrets, emit);
  }
}
