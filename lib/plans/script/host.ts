import { once } from "node:events";
import { resolve } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import { type Stop, stop } from "../../core/loop/stop.ts";
import { type Emit, notice } from "../../core/record/run_event.ts";
import { oneLine } from "../../core/text/plain_text.ts";
import type { StepOptions } from "../../engine/agent/run_agent.ts";
import { isFolder } from "../../system/files.ts";
import { dismissReaper } from "../../system/reaper.ts";
import { commandLine, runAndTell } from "./command.ts";
import { describeFault, ScriptFault } from "./fault.ts";
import type { AgentResult, CommandResult, LoopResult } from "./ralph.d.ts";
import type { Command, Loop } from "./validation.ts";

export interface HostOptions {
  /** The script's path, or the name of a stock loop. */
  source: string;
  dir: string;
  dryRun: boolean;
  signal: AbortSignal;
  /** For what happens before and after the run. */
  emit: Emit;
}

type Refuse = (options: StepOptions) => string | undefined;

/** What a script is given to await when it must go no further. */
export const never = <Value>(): Promise<Value> => new Promise(() => {});

/** The other side of the API: it stands between a script, which may do anything, and the run. */
export class Host {
  /** A process runs one script. */
  static current: Host;

  /** Aborts, with a Stop as its reason, on a signal or when the script fails. */
  readonly signal: AbortSignal;
  /** These three change with the stage that the script is in. */
  emit: Emit;
  launcher?: (prompt: string, options: StepOptions) => Promise<AgentResult>;
  killGrace?: number;

  readonly registered = Promise.withResolvers<Loop>();
  readonly finished = Promise.withResolvers<LoopResult>();
  hasLoop = false;
  ranLoop = false;
  private readonly ending = new AbortController();
  private readonly aborted: Promise<unknown>;
  private readonly commands = new Set<Promise<unknown>>();
  private readonly unvetted: ((refuse: Refuse) => void)[] = [];
  private refuse?: Refuse;

  constructor(readonly options: HostOptions) {
    this.signal = AbortSignal.any([options.signal, this.ending.signal]);
    this.aborted = this.signal.aborted ? Promise.resolve() : once(this.signal, "abort");
    this.emit = options.emit;
    Host.current = this;
  }

  /** Ends the script and its run at once. The first reason stands. */
  end(reason: Stop): void {
    this.ending.abort(reason);
  }

  fail = (thrown: unknown): void => {
    const { source, dir } = this.options;
    this.end(stop("error", describeFault(thrown, source, dir), { headline: "The script failed" }));
  };

  /** Runs a piece of the script. Nothing comes back once the script has ended, whatever it is still waiting for. */
  async guard<Result>(code: () => Result | Promise<Result>): Promise<Result | undefined> {
    try {
      const result = this.signal.aborted ? undefined : await Promise.race([code(), this.aborted]);
      // A rejection that the script left unhandled is reported only after this turn of the event loop.
      await nextTurn();
      return this.signal.aborted ? undefined : result as Result;
    } catch (error) {
      return void this.fail(error);
    }
  }

  register(loop: Loop): Promise<LoopResult> {
    if (isFolder(resolve(this.options.dir, loop.taskFile))) {
      throw new ScriptFault(`"taskFile" of loop() must be a file, but "${loop.taskFile}" is a folder.`, "taskFile");
    }
    if (this.hasLoop) throw new ScriptFault("loop() was called twice. A script has one loop.");
    this.hasLoop = true;
    this.registered.resolve(loop);
    return this.finished.promise;
  }

  /** Throws if the agent cannot honour these options: now, or as soon as it has been chosen. */
  vet(options: StepOptions): void {
    const { stack } = new Error();
    const judge = (refuse: Refuse): void => {
      const refusal = refuse(options);
      const clue = Object.values(options).flat().map(String).find((value) => refusal?.includes(value));
      if (refusal) throw new ScriptFault(refusal, clue, stack);
    };
    if (this.refuse) judge(this.refuse);
    else this.unvetted.push(judge);
  }

  vetWith(refuse: Refuse): void {
    this.refuse = refuse;
    for (const judge of this.unvetted.splice(0)) judge(refuse);
  }

  runAgent(prompt: string, options: StepOptions): Promise<AgentResult> {
    if (this.options.dryRun && this.refuse) return this.pretend(`an agent: ${oneLine(prompt, 80)}`, { ok: true });
    if (!this.launcher) throw new ScriptFault("runPi() works only inside the loop's run() or a supervisor.");
    return this.launcher(prompt, options);
  }

  async runCommand(command: Command): Promise<CommandResult> {
    const { signal, killGrace, options: { dir, dryRun } } = this;
    if (dryRun) return this.pretend(commandLine(command), { exitCode: 0, timedOut: false, output: "" });
    if (signal.aborted) return never();
    const running = runAndTell(command, { cwd: dir, signal, killGrace }, (event) => this.emit(event));
    this.commands.add(running);
    const result = await running.finally(() => this.commands.delete(running));
    // The reaper would keep the process busy, and so hide that a script has come to its end without a loop.
    if (!this.hasLoop && this.commands.size === 0) await dismissReaper();
    return signal.aborted ? never() : result;
  }

  /** Like `guard`, and then waits for the commands that the code started but did not await. Older ones run on. */
  async guardToTheEnd<Result>(code: () => Result | Promise<Result>): Promise<Result | undefined> {
    const older = new Set(this.commands);
    const started = (): Promise<unknown>[] => [...this.commands].filter((command) => !older.has(command));
    const result = await this.guard(code);
    while (started().length > 0) {
      await Promise.allSettled(started());
      await nextTurn();
    }
    return result;
  }

  /** Ends what the script still has running. */
  async close(): Promise<void> {
    this.end(stop("script_halted"));
    await Promise.allSettled(this.commands);
  }

  private pretend<Result>(what: string, result: Result): Promise<Result> {
    this.emit(notice("info", "DRY RUN", `would run ${what}`));
    return Promise.resolve(result);
  }
}
