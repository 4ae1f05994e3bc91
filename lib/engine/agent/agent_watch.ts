import { mayTellOfRefusal } from "../../core/checks/refused_write.ts";
import type { Denial } from "../../core/loop/outcome.ts";
import { type Emit, notice, type RunEvent } from "../../core/record/run_event.ts";
import { type AgentEvent, type Failure, maskAgentEvent, type ToolEvent } from "../../core/stream/agent_event.ts";
import { addMarkers, type Markers, readMarkers, summaryOf } from "../../core/stream/claims.ts";
import type { ContextMeter } from "../../core/stream/context_meter.ts";
import type { Deadlines } from "../../core/stream/deadlines.ts";
import { GutterWatch } from "../../core/stream/gutter.ts";
import { lastLines, oneLine, shellQuote } from "../../core/text/plain_text.ts";
import { mask } from "../../system/secrets.ts";

const WRAP_UP = "ralph: your context is nearly full, and you will soon be replaced by a fresh agent. " +
  "Start nothing new. Commit your work, note your progress and what comes next, and stop.";

/** A smaller move of the context is not worth a line in the log. */
const CONTEXT_STEP = 500;
const FILES_KEPT = 50;
const LINES_KEPT = 5;
const NOTICES_KEPT = 50;

export interface WatchParts {
  /** The agent's name. */
  agent: string;
  cwd: string;
  meter: ContextMeter;
  deadlines: Deadlines;
  emit: Emit;
  now(): number;
  isOwn(path: string): boolean;
  /** Hears of each file that a tool call has written. */
  onWrite?(path: string): void;
  /** False when the agent cannot be reached now. */
  send(text: string): boolean;
  reply(input: string): void;
  unlistedModel(text: string): void;
  delivered(): void;
  turnEnded(): void;
}

/** Follows one agent's events, and keeps what they amount to. Its memory does not grow with the stream. */
export class AgentWatch {
  markers: Markers = {};
  failure?: Failure;
  text?: string;
  summary?: string;
  gutter?: string;
  sessionId?: string;
  warned = false;
  usedTool = false;
  priced = false;
  isCostMissing = false;
  /** The sum of the context's sizes each time that its tools had all finished, when it calls the model again. */
  tokensRead = 0;
  model?: string;
  denial?: Denial;
  /** ralph has asked it to stop, so what it complains of from here on is no failure. */
  dismissed = false;
  lastFailedCommand?: string;
  /** The last output that may tell of a write which was refused. */
  refusal?: string;
  readonly spent = { usd: 0, tokens: 0 };
  readonly written: string[] = [];
  readonly lastOutput: string[] = [];
  private readonly gutterWatch = new GutterWatch();
  private readonly noticed = new Set<string>();
  private reportedTokens = -Infinity;

  constructor(private readonly parts: WatchParts) {}

  take(unmasked: AgentEvent): void {
    const { meter, deadlines, emit } = this.parts;
    // Before anything cuts a text short: half a secret is no longer known for one.
    const event = maskAgentEvent(unmasked, mask);
    switch (event.type) {
      case "read":
      case "write":
      case "shell":
      case "tool":
        return this.toolFinished(event);
      case "session":
        this.sessionId = event.id ?? this.sessionId;
        if (!this.dismissed) this.failure = undefined;
        this.model = event.model ?? this.model;
        if (event.model) emit({ type: "model", model: event.model });
        return deadlines.turnBegan();
      case "text":
        this.text = event.text;
        this.noteRefusal(event.text);
        this.summary = summaryOf(event.text) ?? this.summary;
        this.markers = addMarkers(this.markers, readMarkers(event.text));
        // Plain output has been shown and counted already, line by line.
        if (this.lastOutput.length > 0 && !this.sessionId) return;
        meter.count("assist", event.text.length);
        return emit({ type: "activity", activity: event });
      case "output":
        if (event.line.trim() && this.lastOutput.push(oneLine(event.line, 500)) > LINES_KEPT) this.lastOutput.shift();
        meter.count("assist", event.line.length + 1);
        return emit({ type: "activity", activity: event });
      case "busy":
        this.usedTool = true;
        if (event.tools === 0) this.tokensRead += meter.reading.tokens;
        return deadlines.toolsRunning(event.tools);
      case "usage":
        return meter.report(event.tokens);
      case "cost":
        return this.charge(event);
      case "cost_missing":
        this.isCostMissing = true;
        return;
      case "unlisted_model":
        return this.parts.unlistedModel(event.text);
      case "denial": {
        const { tool, detail, rule } = event;
        const fix = rule && `To allow it, add ${shellQuote(`+${rule}`)} to --allowed-tools.`;
        const call = `${tool} ${oneLine(detail, 100)}`.trim();
        this.denial = { tool, call, fix };
        return this.emitOnce(rule ?? tool, { type: "denied", ...this.denial });
      }
      case "reply":
        return this.parts.reply(event.input);
      case "allowance":
        return emit({ ...event, agent: this.parts.agent });
      case "delivered":
        return this.parts.delivered();
      case "skipped":
        return this.emitOnce(event.what, notice("info", "SKIPPED", event.what));
      case "failure":
        if (!this.dismissed) this.failure = event.failure;
        return this.parts.turnEnded();
      case "end":
        return this.parts.turnEnded();
    }
  }

  /** Acts on the context's size. Called after each line, since one line can carry both an estimate and a reading. */
  checkContext(): void {
    const { meter: { reading }, deadlines, emit, send } = this.parts;
    // Until the agent has done something, an estimate is only the prompt's size, and a real reading may follow.
    const telling = !reading.estimated || this.text || this.usedTool || this.lastOutput.length > 0;
    if (telling && Math.abs(reading.tokens - this.reportedTokens) >= CONTEXT_STEP) this.reportContext();
    if (reading.tokens >= reading.warnAt && !this.warned) {
      this.warned = true;
      emit({ type: "context_warning", tokens: reading.tokens, told: send(WRAP_UP) });
    }
    if (reading.tokens >= reading.rotateAt) deadlines.rotationDue();
  }

  reportContext(): void {
    const { meter: { reading }, emit } = this.parts;
    if (reading.tokens === this.reportedTokens) return;
    this.reportedTokens = reading.tokens;
    emit({ type: "context", reading });
  }

  private toolFinished(event: ToolEvent): void {
    const { cwd, meter, emit, isOwn, now } = this.parts;
    this.usedTool = true;
    if ("path" in event && event.path.startsWith(cwd) && event.path[cwd.length] === "/") {
      event.path = event.path.slice(cwd.length + 1);
    }
    meter.count(event.type === "tool" ? "read" : event.type, event.bytes);
    emit({ type: "activity", activity: event });
    if (event.type === "write" && !isOwn(event.path)) {
      this.parts.onWrite?.(event.path);
      if (this.written.at(-1) !== event.path && this.written.push(event.path) > FILES_KEPT) this.written.shift();
      if (event.whole) this.stuck(this.gutterWatch.rewrote(event.path, now()));
    } else if (event.type === "shell" && event.exitCode !== undefined) {
      const { command, exitCode, output } = event;
      if (exitCode !== 0) {
        this.noteRefusal(output);
        this.lastFailedCommand = `\`${oneLine(command, 100)}\`: ${oneLine(lastLines(output.slice(-180), 3))}`;
      }
      this.stuck(this.gutterWatch.ran(command, exitCode, output));
    }
  }

  noteRefusal(output: string): void {
    if (mayTellOfRefusal(output)) this.refusal = output;
  }

  private stuck(finding: string | undefined): void {
    if (finding === undefined) return;
    this.gutter ??= finding;
    this.emitOnce(finding, { type: "gutter", text: finding });
  }

  private charge({ usd, tokens, estimated }: Extract<AgentEvent, { type: "cost" }>): void {
    this.priced ||= usd !== undefined;
    const increase = (kind: "usd" | "tokens", total: number | undefined): number | undefined => {
      if (total === undefined) return undefined;
      const more = Math.max(0, total - this.spent[kind]);
      this.spent[kind] += more;
      return more;
    };
    this.parts.emit({ type: "spent", usd: increase("usd", usd), tokens: increase("tokens", tokens), estimated });
  }

  private emitOnce(key: string, event: RunEvent): void {
    if (this.noticed.has(key) || this.noticed.size >= NOTICES_KEPT) return;
    this.noticed.add(key);
    this.parts.emit(event);
  }
}
