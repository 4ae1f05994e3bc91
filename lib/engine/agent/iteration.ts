import { Buffer } from "node:buffer";
import type { AgentRequest, Launch } from "../../agents/agent.ts";
import type { IterationResult } from "../../core/loop/outcome.ts";
import { type Emit, notice } from "../../core/record/run_event.ts";
import type { AgentEvent } from "../../core/stream/agent_event.ts";
import { ContextMeter, type Thresholds } from "../../core/stream/context_meter.ts";
import { type DeadlineLimits, Deadlines, type Ending } from "../../core/stream/deadlines.ts";
import { MINUTE } from "../../core/text/duration.ts";
import { LineSplitter } from "../../core/text/line_splitter.ts";
import { plainText } from "../../core/text/plain_text.ts";
import type { InstalledAgent } from "../../store/agent_choice.ts";
import type { Request } from "../../store/inbox.ts";
import { type Child, startChild } from "../../system/child.ts";
import { onAwakeTime } from "../../system/clock.ts";
import { OutputTail } from "../../system/output_tail.ts";
import type { Confinement } from "../../system/sandbox/mechanisms.ts";
import { mask } from "../../system/secrets.ts";
import type { Steering } from "../run/requests.ts";
import { AgentWatch } from "./agent_watch.ts";
import { exitFailure } from "./exit_failure.ts";

/** How long an agent has to end its turn by itself, where it can be asked to. */
const CANCEL_MS = 1000;

export interface IterationOptions {
  installed: InstalledAgent;
  request: AgentRequest;
  limits: DeadlineLimits & Thresholds & { killGrace: number; verbose: boolean };
  /** The thresholds' shift, for a resumed session. */
  shift?: number;
  env: Record<string, string>;
  /** Missing without a sandbox. */
  confine?(): Confinement;
  signal: AbortSignal;
  steering: Steering;
  emit: Emit;
  isOwn(path: string): boolean;
  /** Hears of each file that a tool call has written. */
  onWrite?(path: string): void;
  unlistedModel(text: string): void;
  overBudget(): boolean;
  recordStream(chunk: Buffer): void;
}

export interface FinishedIteration extends IterationResult {
  sessionId?: string;
  spent: { usd: number; tokens: number };
  /** It reported a cost, or tokens that one was estimated from, and left out nothing that ralph knows of. */
  priced: boolean;
  /** It did not get to the end of its turn, so a request may have been under way. */
  wasCutShort: boolean;
  /** The sum of its context's sizes at each request, as far as its tool calls show those. */
  tokensRead: number;
  /** As the agent has named it. */
  model?: string;
  refusal?: string;
  contextTokens: number;
  shift: number;
}

/** One agent process, from its start until nothing of it is left. */
export function runIteration(options: IterationOptions): Promise<FinishedIteration> {
  return new Iteration(options).finished();
}

class Iteration {
  private readonly launch: Launch;
  private readonly meter: ContextMeter;
  private readonly deadlines: Deadlines;
  private readonly watch: AgentWatch;
  private readonly child: Child;
  private readonly stdout: LineSplitter;
  private readonly stderr: LineSplitter;
  private readonly stderrTail = new OutputTail();
  /** Messages on their way to the model, oldest first. ralph's own have no request. */
  private readonly sent: (Request | undefined)[] = [];
  private inputOpen = true;
  private outputBytes = 0;
  private ending?: Ending;

  constructor(private readonly options: IterationOptions) {
    const { installed, request, limits, emit, isOwn, onWrite } = options;
    const launch = this.launch = installed.agent.launch(request);
    this.meter = new ContextMeter(limits, Buffer.byteLength(request.prompt), options.shift);
    this.deadlines = new Deadlines(limits);
    this.watch = new AgentWatch({
      agent: installed.agent.name,
      cwd: request.cwd,
      meter: this.meter,
      deadlines: this.deadlines,
      emit,
      now: request.now,
      isOwn,
      onWrite,
      send: (text) => this.send(text),
      reply: (input) => this.inputOpen && this.child.write(input),
      unlistedModel: options.unlistedModel,
      delivered: () => this.delivered(),
      turnEnded: () => this.turnEnded(),
    });
    this.stdout = this.decoding((line) => {
      if (limits.verbose) emit({ type: "raw", line });
      return launch.decode(line);
    });
    this.stderr = this.decoding((line) => launch.decodeStderr?.(line) ?? []);
    this.child = startChild([...installed.command, ...launch.args, ...request.args ?? [], ...launch.lastArgs ?? []], {
      confinement: launch.confinesItself ? undefined : options.confine?.(),
      cwd: request.cwd,
      env: { ...options.env, ...launch.env },
      killGrace: limits.killGrace,
      onStdout: (chunk) => {
        this.outputBytes += chunk.length;
        this.read(chunk, this.stdout);
      },
      onStderr: (chunk) => {
        this.stderrTail.push(chunk);
        this.read(chunk, this.stderr);
      },
    });
    this.child.write(launch.input);
    launch.converse?.((events) => events.forEach((event) => this.watch.take(event)));
    if (!launch.message && !launch.converse) this.closeInput();
  }

  async finished(): Promise<FinishedIteration> {
    const { signal } = this.options;
    const interrupt = (): void => this.end("interrupted");
    if (signal.aborted) interrupt();
    signal.addEventListener("abort", interrupt);
    const stopTimer = onAwakeTime((ms) => this.tick(ms));
    try {
      return this.conclude(await this.child.finished);
    } finally {
      stopTimer();
      signal.removeEventListener("abort", interrupt);
    }
  }

  private decoding(decode: (line: string) => AgentEvent[]): LineSplitter {
    return new LineSplitter({
      line: (line) => {
        for (const event of decode(line)) this.watch.take(event);
        this.watch.checkContext();
      },
      skipped: (what) => this.watch.take({ type: "skipped", what }),
    });
  }

  private read(chunk: Buffer, lines: LineSplitter): void {
    this.options.recordStream(chunk);
    this.deadlines.heardOutput();
    lines.push(chunk);
    this.end(this.deadlines.due());
  }

  private tick(ms: number): void {
    this.deadlines.advance(ms);
    this.readLogs();
    for (const message of this.options.steering.unheard()) {
      if (!this.sent.includes(message)) this.send(`The user says: ${message.text}`, message);
    }
    const overBudget = !this.deadlines.hasResult && this.options.overBudget();
    this.end(overBudget ? "budget" : this.deadlines.due());
  }

  private readLogs(): void {
    const events = this.launch.readLogs?.() ?? [];
    for (const event of events) this.watch.take(event);
    if (events.length > 0) this.watch.checkContext();
  }

  private send(text: string, request?: Request): boolean {
    if (!this.launch.message || !this.inputOpen || this.ending) return false;
    this.child.write(this.launch.message(text));
    this.sent.push(request);
    this.deadlines.pendingMessages++;
    return true;
  }

  private delivered(): void {
    const request = this.sent.shift();
    this.deadlines.delivered();
    if (!request) return;
    this.options.steering.markHeard(request);
    this.options.emit(notice("info", "STEER", `delivered: ${request.text}`));
  }

  private turnEnded(): void {
    this.deadlines.turnEnded();
    this.closeInput();
  }

  private closeInput(): void {
    if (this.inputOpen) this.child.closeInput();
    this.inputOpen = false;
  }

  /** The one way to end an agent. The first cause is the one that counts. */
  private end(cause: Ending | undefined): void {
    if (cause === undefined || this.ending) return;
    this.ending = cause;
    this.watch.dismissed = true;
    const stop = (): void => this.child.stop(this.options.installed.agent.stopSignal);
    if (!this.launch.cancel || !this.inputOpen) return stop();
    this.launch.cancel();
    setTimeout(stop, CANCEL_MS).unref();
  }

  private conclude(code: number | null): FinishedIteration {
    const { watch, meter } = this;
    this.inputOpen = false;
    this.stdout.end();
    this.stderr.end();
    this.readLogs();
    const stderr = mask(plainText(this.stderrTail.toString()));
    const hasEndedTurn = this.deadlines.hasResult;
    for (const event of this.launch.finish?.({ code, stderr }) ?? []) watch.take(event);
    watch.reportContext();
    watch.noteRefusal(stderr);
    const crashed = !this.ending && code !== 0 && !this.deadlines.hasResult;
    const failure = watch.failure ??
      (crashed ? exitFailure(this.options.installed, code, stderr, watch.lastOutput) : undefined);
    // A long launch may have been costly, though no tool call was seen. It must not be repeated for free.
    const mayHaveCost = failure?.kind === "other" && this.deadlines.elapsed >= MINUTE &&
      (!watch.sessionId || watch.spent.tokens > 0);
    const overflowed = failure?.kind === "overflow";
    return {
      ending: overflowed ? "rotated" : this.ending ?? "exited",
      failure,
      markers: watch.markers,
      text: watch.text,
      summary: watch.summary,
      gutter: watch.gutter,
      contextFull: watch.warned || overflowed,
      outputBytes: this.outputBytes,
      written: [...new Set(watch.written.toReversed())],
      lastFailedCommand: watch.lastFailedCommand,
      sessionId: watch.sessionId,
      spent: watch.spent,
      contextTokens: meter.reading.tokens,
      shift: meter.shift,
      denial: watch.denial,
      refusal: watch.refusal,
      priced: watch.priced && !watch.isCostMissing,
      wasCutShort: !hasEndedTurn && (this.ending !== undefined || failure !== undefined),
      tokensRead: watch.tokensRead + meter.reading.tokens,
      model: watch.model,
      acted: watch.usedTool || Object.keys(watch.markers).length > 0 || mayHaveCost,
    };
  }
}
