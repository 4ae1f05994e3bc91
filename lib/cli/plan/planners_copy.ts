import process from "node:process";
import { mayHoldSecrets } from "../../core/text/secrets.ts";
import { UserError } from "../../core/user_error.ts";
import type { Copies } from "../../engine/copy/copies.ts";
import type { Copy } from "../../engine/copy/copy.ts";
import type { Project } from "../../store/project.ts";
import { treeOf } from "../../store/run_lock.ts";
import { complain } from "../../ui/terminal.ts";

/** The copy of the project in which a plan is made. It has no secrets, but for the files in `kept`, whose paths start at the repository's root. */
export class PlannersCopy {
  private hasIgnored = true;

  constructor(
    private readonly project: Project,
    private readonly copies: Copies,
    private readonly kept: ReadonlySet<string>,
    private readonly signal: AbortSignal,
  ) {}

  /** The copy, without whatever has been done in it. Where the ignored files are too much, it does without them. */
  async fresh(): Promise<Copy> {
    const { copies, project, kept, hasIgnored, signal } = this;
    const skipsFile = (path: string, isIgnored: boolean): boolean =>
      (isIgnored && !hasIgnored) || (mayHoldSecrets(path) && !kept.has(path.replace(/^\//, "")));
    const copy = await copies.ofFiles(project, signal, skipsFile);
    if (typeof copy !== "string") return copy;
    if (!hasIgnored) throw new UserError(`No plan was written, since ${copy}.`);
    complain(`The planner gets no ignored files, since ${copy}.`);
    copies.discard(treeOf(project));
    this.hasIgnored = false;
    return await this.fresh();
  }

  close(): void {
    this.copies.close();
  }
}

/** The planner's run takes the copy for its project, so the copy's environment has to be that of ralph itself. */
export async function withEnvironmentOf<Result>({ environment }: Copy, act: () => Promise<Result>): Promise<Result> {
  const before = { ...process.env };
  Object.assign(process.env, environment);
  try {
    return await act();
  } finally {
    for (const name of Object.keys(environment)) delete process.env[name];
    Object.assign(process.env, before);
  }
}
