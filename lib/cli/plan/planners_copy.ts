import process from "node:process";
import { mayHoldSecrets } from "../../core/text/secrets.ts";
import { UserError } from "../../core/user_error.ts";
import { Copies } from "../../engine/copy/copies.ts";
import type { Copy } from "../../engine/copy/copy.ts";
import type { Tree } from "../../engine/copy/mirror.ts";
import type { Reach } from "../../engine/copy/surroundings.ts";
import type { Project } from "../../store/project.ts";
import { treeOf } from "../../store/run_lock.ts";
import { complain } from "../../ui/terminal.ts";

/** The copy of the project in which a plan is made. It has no secrets. */
export class PlannersCopy {
  private readonly copies: Copies;
  private skipsFile: Tree["skipsFile"] = mayHoldSecrets;

  constructor(private readonly project: Project, reach: Reach, private readonly signal: AbortSignal) {
    this.copies = new Copies(project, reach);
  }

  /** The copy, without whatever has been done in it. Where the ignored files are too much, it does without them. */
  async fresh(): Promise<Copy> {
    const { copies, project, signal } = this;
    const copy = await copies.ofFiles(project, signal, this.skipsFile);
    if (typeof copy !== "string") return copy;
    if (this.skipsFile !== mayHoldSecrets) throw new UserError(`No plan was written, since ${copy}.`);
    complain(`The planner gets no ignored files, since ${copy}.`);
    copies.discard(treeOf(project));
    this.skipsFile = (path, isIgnored) => isIgnored || mayHoldSecrets(path);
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
