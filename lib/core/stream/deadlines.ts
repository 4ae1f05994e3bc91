import { SECOND } from "../text/duration.ts";

/** Why an iteration's process ended. All but "exited" were ralph's doing. */
export type Ending = "exited" | "lingered" | "rotated" | "timeout" | "idle" | "budget" | "interrupted";

export interface DeadlineLimits {
  timeout: number;
  /** 0 is off. */
  idleTimeout: number;
  /** Silence is expected while a tool runs, and does not count. */
  quietTools: boolean;
  /** How long the agent may stay alive after its result. */
  exitGrace: number;
  /** How long a running tool may hold up a rotation. */
  toolGrace: number;
}

/** A reply's size is reported just before the tool call that it makes, which deserves its grace too. */
const TOOL_START_WINDOW = SECOND;

/** The clocks of one iteration. Time moves only through `advance`, so the caller decides what counts. */
export class Deadlines {
  elapsed = 0;
  /** Messages sent to the agent that have not reached its model yet. */
  pendingMessages = 0;
  private lastOutputAt = 0;
  private resultAt?: number;
  private rotationDueAt?: number;
  private tools = 0;
  private toolEndedAt = -1;

  constructor(private readonly limits: DeadlineLimits) {}

  get hasResult(): boolean {
    return this.resultAt !== undefined;
  }

  advance(ms: number): void {
    this.elapsed += ms;
    if (this.limits.quietTools && this.tools > 0) this.heardOutput();
  }

  heardOutput(): void {
    this.lastOutputAt = this.elapsed;
  }

  turnBegan(): void {
    this.resultAt = undefined;
  }

  turnEnded(): void {
    this.resultAt = this.elapsed;
  }

  delivered(): void {
    this.pendingMessages = Math.max(0, this.pendingMessages - 1);
    if (this.hasResult) this.resultAt = this.elapsed;
  }

  toolsRunning(count: number): void {
    if (count < this.tools && this.rotationDueAt !== undefined) this.toolEndedAt = this.elapsed;
    this.tools = count;
  }

  rotationDue(): void {
    this.rotationDueAt ??= this.elapsed;
  }

  /** The reason to end the agent now, if there is one. */
  due(): Ending | undefined {
    const { timeout, idleTimeout, exitGrace, toolGrace } = this.limits;
    if (this.resultAt !== undefined) {
      const grace = this.pendingMessages > 0 ? exitGrace + toolGrace : exitGrace;
      return this.elapsed - this.resultAt >= grace ? "lingered" : undefined;
    }
    if (this.rotationDueAt !== undefined) {
      const waited = this.elapsed - this.rotationDueAt;
      const betweenTools = this.tools === 0 && (this.toolEndedAt >= 0 || waited >= TOOL_START_WINDOW);
      if (betweenTools || waited >= toolGrace) return "rotated";
    }
    if (this.elapsed >= timeout) return "timeout";
    return idleTimeout > 0 && this.elapsed - this.lastOutputAt >= idleTimeout ? "idle" : undefined;
  }
}
