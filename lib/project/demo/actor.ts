import { spawnSync } from "node:child_process";
import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import process from "node:process";
import { createInterface } from "node:readline";
import { HOUR, MINUTE, SECOND } from "../../core/text/duration.ts";
import { sleep } from "../../system/clock.ts";

// The demo calls no model, so these figures are part of its script.
const FRESH_CONTEXT = 9_000;
const TOKENS_PER_STEP = 4_500;
const USD_PER_TOKEN = 0.000004;
const ALLOWANCE_PER_ITERATION = 0.06;

export const DEMO_MODEL = "scripted";

const emit = (record: object): void => void process.stdout.write(`${JSON.stringify(record)}\n`);

/** The hands and voice of the demo's agent. It really reads, writes and runs, and reports as Claude Code would. */
export class Actor {
  private tokens = FRESH_CONTEXT;
  private calls = 0;

  /** `pace` is the pause before each step. */
  constructor(private readonly pace: number, private readonly signal: AbortSignal) {}

  /** Plays one iteration. As with the real thing, an interrupt still reports the cost. */
  async play(scene: (agent: Actor) => Promise<void>, iteration: number): Promise<void> {
    const input = createInterface({ input: process.stdin });
    input.on("line", (line) => emit({ ...JSON.parse(line), isReplay: true }));
    emit({ type: "system", subtype: "init", session_id: `demo-${iteration}`, model: DEMO_MODEL });
    const window = { utilization: iteration * ALLOWANCE_PER_ITERATION, resetsAt: (Date.now() + 3 * HOUR) / SECOND };
    emit({ type: "rate_limit_event", rate_limit_info: { unifiedWindows: { five_hour: window } } });
    try {
      await scene(this);
    } catch (error) {
      if (!this.signal.aborted) throw error;
    }
    input.close();
    const terminal_reason = this.signal.aborted ? "aborted_streaming" : "completed";
    emit({ type: "result", is_error: false, terminal_reason, total_cost_usd: this.tokens * USD_PER_TOKEN });
  }

  say(text: string, tokens?: number): Promise<void> {
    return this.step({ type: "text", text }, tokens);
  }

  read(path: string, tokens?: number): Promise<void> {
    return this.useTool("Read", { file_path: path }, () => ({ content: readFileSync(path, "utf8") }), tokens);
  }

  write(path: string, content: string): Promise<void> {
    return this.useTool("Write", { file_path: path, content }, () => writeFileSync(path, content));
  }

  append(path: string, text: string): Promise<void> {
    return this.useTool("Edit", { file_path: path, new_string: text }, () => appendFileSync(path, text));
  }

  edit(path: string, before: string, after: string): Promise<void> {
    const change = (): void => writeFileSync(path, readFileSync(path, "utf8").replace(before, () => after));
    return this.useTool("Edit", { file_path: path, new_string: after }, change);
  }

  shell(command: string, tokens?: number): Promise<void> {
    return this.useTool("Bash", { command }, () => {
      const { status, stdout, stderr } = spawnSync("/bin/sh", ["-c", command], { encoding: "utf8" });
      return { content: (status === 0 ? "" : `Exit code ${status}\n`) + stdout + stderr, is_error: status !== 0 };
    }, tokens);
  }

  waitToBeStopped(): Promise<void> {
    return sleep(MINUTE, this.signal);
  }

  private async useTool(name: string, input: object, act: () => object | void, tokens?: number): Promise<void> {
    const id = `call_${this.calls++}`;
    await this.step({ type: "tool_use", id, name, input }, tokens);
    emit({ type: "user", message: { content: [{ type: "tool_result", tool_use_id: id, ...act() ?? {} }] } });
  }

  private async step(block: object, tokens = this.tokens + TOKENS_PER_STEP): Promise<void> {
    await sleep(this.pace, this.signal);
    this.signal.throwIfAborted();
    this.tokens = tokens;
    emit({ type: "assistant", message: { model: DEMO_MODEL, content: [block], usage: { input_tokens: tokens } } });
  }
}
