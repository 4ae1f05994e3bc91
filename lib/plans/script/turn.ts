import { relative } from "node:path";
import { type Stop, stopLine } from "../../core/loop/stop.ts";
import { notice } from "../../core/record/run_event.ts";
import { isOpen } from "../../core/tasks/box.ts";
import { commitSubject } from "../../core/text/format.ts";
import { UserError } from "../../core/user_error.ts";
import type { StepOptions } from "../../engine/agent/run_agent.ts";
import { runSideAgent } from "../../engine/loop/side_agent.ts";
import type { Work } from "../../engine/loop/work.ts";
import { errorStop, type Run } from "../../engine/run/run.ts";
import { onAwakeTime } from "../../system/clock.ts";
import { throwIfStopped } from "../../system/deadline.ts";
import { isFile } from "../../system/files.ts";
import { editedPaths, type Snapshot } from "../../system/git_snapshot.ts";
import { type Host, never } from "./host.ts";
import { createEmptyList } from "./kind.ts";
import type { AgentResult } from "./ralph.d.ts";

const endsTheScript = ({ scope, reason }: Stop): boolean => scope !== "job" || reason === "needs_person";

/** One call of the script's `run` or supervisor, with the agents and commands that it starts. */
export class Turn {
  private readonly cutShort = Promise.withResolvers<undefined>();
  /** The agents that it asked for run one after another, since they share a folder. */
  private agents: Promise<unknown> = Promise.resolve();
  private agentIsRunning = false;
  private before: Snapshot;

  /** `job` names the turn in logs and commits. */
  constructor(
    private readonly host: Host,
    private readonly run: Run,
    private readonly work: Work,
    private readonly job: "script" | "supervisor",
  ) {
    this.before = run.workspace.snapshot;
  }

  /** Nothing comes back when the run is to end, and then its gate says why. */
  async take<Result>(code: () => Result | Promise<Result>): Promise<Result | undefined> {
    const { host, run } = this;
    host.launcher = (prompt, options) => this.enqueue(prompt, options);
    const stopTimer = onAwakeTime(() => this.holdToBudget());
    const result = await host.guardToTheEnd(() => Promise.race([code(), this.cutShort.promise]));
    host.launcher = undefined;
    await this.agents;
    stopTimer();
    throwIfStopped(run.signal);
    await this.commitOwnChanges();
    return result;
  }

  /** An agent is held to the budget by the engine. */
  private holdToBudget(): void {
    const { budget, gate } = this.run;
    const over = budget.exceeded(Date.now());
    if (over && !this.agentIsRunning && gate.closed?.reason !== "budget") this.host.end(over);
  }

  private async enqueue(prompt: string, options: StepOptions): Promise<AgentResult> {
    const { run } = this;
    const ended = this.agents.then(() => this.runAgent(prompt, options));
    this.agents = ended;
    const end = await ended;
    if (endsTheScript(end)) {
      this.cutShort.resolve(undefined);
      return never();
    }
    const ok = end.reason === "iteration_done";
    if (!ok) run.emit(notice("warn", this.job.toUpperCase(), stopLine(end)));
    return { ok };
  }

  private async runAgent(prompt: string, options: StepOptions): Promise<Stop> {
    const { run, run: { workspace }, work, job } = this;
    const { notesForAgent } = workspace;
    this.agentIsRunning = true;
    const end = await this.commitOwnChanges()
      .then(() => runSideAgent(run, work, job, { kind: "work", prompt, options }))
      .catch(errorStop);
    // The loop's next agent is still to hear what was said of its last.
    workspace.notesForAgent = [...new Set([...notesForAgent, ...workspace.notesForAgent])];
    this.before = workspace.snapshot;
    if (endsTheScript(end)) run.gate.close(end);
    this.agentIsRunning = false;
    return end;
  }

  /** A script may archive a finished list. To take a lost one for empty would make its open boxes count as done. */
  private replaceRemovedList(): void {
    const { boxes, dir, spec: { taskFile } } = this.run.workspace;
    if (!taskFile || isFile(taskFile)) return;
    if (!boxes.some(isOpen)) return createEmptyList(taskFile);
    throw new UserError(
      `${relative(dir, taskFile)} had open boxes, and is gone after the ${this.job}'s turn. Put it back. ` +
        "To give up those boxes, a script writes over the file.",
    );
  }

  /** What the script changed is neither an agent's progress nor an agent's unfinished work. */
  private async commitOwnChanges(): Promise<void> {
    const { workspace, signal, emit } = this.run;
    const usersFiles = new Set([...workspace.snapshot.dirty.keys()].filter(workspace.isUsers));
    this.replaceRemovedList();
    await workspace.look();
    const paths = editedPaths(this.before, workspace.snapshot).filter((path) => workspace.snapshot.dirty.has(path));
    if (paths.length === 0 || !this.work.policy.autoCommit) return;
    const subject = commitSubject(`add the changes by ralph's ${this.job}`);
    await workspace.committer.commit(paths, subject, signal, emit, (path) => usersFiles.has(path) && "yours");
    await workspace.look();
  }
}
