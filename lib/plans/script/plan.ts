import { type Changes, usesIteration } from "../../core/loop/outcome.ts";
import type { Stop } from "../../core/loop/stop.ts";
import { notice } from "../../core/record/run_event.ts";
import { isOpen } from "../../core/tasks/box.ts";
import { plural } from "../../core/text/format.ts";
import { commitWork } from "../../engine/loop/effects.ts";
import { runLoop } from "../../engine/loop/loop.ts";
import type { AgentStep, PlanState, Step, Work } from "../../engine/loop/work.ts";
import { planState } from "../../engine/loop/work_status.ts";
import type { Run } from "../../engine/run/run.ts";
import { pushIfDue } from "../../engine/run/run_check.ts";
import { countCommits } from "../../system/git.ts";
import { closingRules } from "../prompt_text.ts";
import { killOnSecondInterrupt } from "./kill_on_second_interrupt.ts";
import { askScript, scriptState, type ScriptWork } from "./kind.ts";
import type { State, SupervisorConfig } from "./ralph.d.ts";
import { trapLogging } from "./traps.ts";
import { Turn } from "./turn.ts";

/** The step of a script that has been ended. The run gives the real reason in its place. */
const ENDED: Step = { kind: "halt", reason: "the script ended." };

const fixingPrompt = (dir: string, taskFile: string): string =>
  `No box is open in \`${taskFile}\`, yet the work is not done. Fix what ralph's notes below name, and commit.\n\n` +
  closingRules(dir, taskFile);

/** Asks the script for each step, and calls its supervisor when that is due. */
class ScriptPlan {
  private readonly startedAt?: string;
  private iteration = 0;
  /** The last step, if it was work on open boxes. */
  private closing?: AgentStep;

  constructor(private readonly script: ScriptWork, private readonly run: Run, private readonly work: Work) {
    this.startedAt = run.workspace.snapshot.head;
  }

  async next(now: PlanState): Promise<Step> {
    const { script, script: { host, loop }, run, work } = this;
    const hasTodos = now.boxes.some(isOpen);
    this.iteration = now.iteration;
    // Such work would have ended the run, had the check passed and nothing been dropped. A script cannot see that.
    if (this.closing && !hasTodos && !loop.continuous) {
      return { ...this.closing, prompt: fixingPrompt(run.spec.project.dir, loop.taskFile) };
    }

    const state = await this.state();
    const step = await new Turn(host, run, work, "script").take(() => askScript(script, state)) ?? ENDED;
    this.closing = step.kind === "work" && hasTodos ? step : undefined;
    return step;
  }

  /** The supervisor may add boxes or change the code, so it comes before the verdict. It reviews commits. */
  async afterAgent(changes: Changes): Promise<void> {
    const { script: { loop: { supervisor } }, run, work } = this;
    if (!supervisor) return;
    await commitWork(run, work, changes.iteration);
    if (usesIteration(changes) && changes.failure?.kind !== "fatal") await this.supervise(supervisor);
  }

  private async supervise(supervisor: SupervisorConfig): Promise<void> {
    const { script: { host }, run, run: { workspace: { unsupervised } }, work } = this;
    const commits = await unsupervised.count();
    if (commits < supervisor.every || run.gate.closed || run.budget.exceeded(Date.now())) return;

    run.emit(notice("info", "SUPERVISOR", `after ${plural(commits, "commit")}`));
    const state = await this.state();
    const finished = await new Turn(host, run, work, "supervisor").take(async () => {
      await supervisor.run(state);
      return true;
    });
    // A turn that was cut short is still due in the next run.
    if (finished) unsupervised.reset();
  }

  private async state(): Promise<State> {
    const commits = await countCommits(this.run.workspace.dir, this.startedAt);
    return scriptState(this.script, planState(this.work, this.iteration), commits);
  }
}

/** Runs `work` with the script as its plan. */
export async function runScriptLoop(script: ScriptWork, run: Run, work: Work): Promise<Stop> {
  const { host } = script;
  const { workspace, signal, emit } = run;
  const { pushEvery, killGrace } = work.policy;
  Object.assign(host, { emit, killGrace, ranLoop: true });
  signal.addEventListener("abort", () => host.end(signal.reason));
  const releaseLogging = trapLogging(host);
  const dismissKiller = killOnSecondInterrupt(host.options.signal);
  try {
    const plan = new ScriptPlan(script, run, work);
    const end = await runLoop(run, {
      ...work,
      plan: (now) => plan.next(now),
      afterAgent: (changes) => plan.afterAgent(changes),
    });
    // The script may have committed just before it halted.
    if (!workspace.hasLeftBranch) await pushIfDue(run, workspace, pushEvery, emit);
    return signal.reason ?? end;
  } finally {
    releaseLogging();
    host.emit = host.options.emit;
    await dismissKiller();
  }
}
