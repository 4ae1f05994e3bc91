import { join } from "node:path";
import * as z from "zod/mini";
import {
  type Allowance,
  type AllowanceReading,
  allowanceSchema,
  percent,
  windowName,
  withReading,
} from "../../core/record/allowances.ts";
import { HOUR } from "../../core/text/duration.ts";
import type { Project } from "../../store/project.ts";
import { StateFile, type Warn } from "../../store/state_file.ts";

/** How long a limit is taken to last when its agent names no reset. */
export const UNKNOWN_RESET = HOUR;

/** An agent may not start before `until`. */
export interface UsageHold {
  until: number;
  why: string;
}

const schema = z.object({ allowances: z.array(allowanceSchema) });

/** Keeps --max-usage. The figures outlast the run, so that the next one need not spend an iteration to learn them. */
export class UsageCap {
  private readonly file: StateFile<z.infer<typeof schema>>;
  private allowances: Allowance[];
  private readonly reporters = new Set<string>();

  constructor({ privateDir }: Project, private readonly maxPercent: number, warn: Warn) {
    this.file = new StateFile(join(privateDir, "allowances.json"), schema);
    this.allowances = this.file.read(warn)?.allowances ?? [];
  }

  note(reading: AllowanceReading, now: number): void {
    this.reporters.add(reading.agent);
    this.allowances = withReading(this.allowances, { ...reading, resetsAt: reading.resetsAt ?? now + UNKNOWN_RESET });
  }

  save(): void {
    this.file.write({ allowances: this.allowances });
  }

  /** Whether the agent has reported any window in this run. */
  hasHeardFrom(agent: string): boolean {
    return this.reporters.has(agent);
  }

  /** Goes by the agent's full window that resets last. The hold may be over already. */
  holdOn(agent: string): UsageHold | undefined {
    const full = this.allowances.filter((known) => known.agent === agent && known.used >= this.maxPercent / 100);
    const holds = full.map((allowance) => ({
      until: allowance.resets_at ?? 0,
      why: `${windowName(allowance)} is ${percent(allowance.used)} full, and --max-usage is ${this.maxPercent}%.`,
    }));
    return holds.sort((a, b) => b.until - a.until).at(0);
  }
}
