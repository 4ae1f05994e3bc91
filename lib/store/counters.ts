import { join } from "node:path";
import * as z from "zod/mini";
import { currentCalls, type HourlyCalls } from "../core/loop/hourly_calls.ts";
import { isFile, readText, writeAtomic } from "../system/files.ts";
import { CALLS, ITERATION } from "./paths.ts";
import { setAside, StateFile, type Warn } from "./state_file.ts";

const callsSchema = z.object({ count: z.number(), resets_at: z.number() });

/** The number of the last iteration. The file is a bare number, so that people can write to it. */
export function readIteration(dir: string, warn?: Warn): number {
  const path = join(dir, ITERATION);
  const text = (readText(path) ?? "").trim();
  if (/^\d{0,15}$/.test(text)) return Number(text);
  if (warn) setAside(path, warn);
  return 0;
}

/** The counts that outlast a run: iterations, and launches this hour. */
export class Counters {
  iteration: number;
  private readonly callsFile: StateFile<z.infer<typeof callsSchema>>;
  private calls?: HourlyCalls;

  /** Launches are counted in `callsDir`. */
  constructor(private readonly dir: string, warn?: Warn, callsDir = dir) {
    this.iteration = readIteration(dir, warn);
    this.callsFile = new StateFile(join(callsDir, CALLS), callsSchema);
    const saved = this.callsFile.read(warn);
    this.calls = saved && { count: saved.count, resetsAt: saved.resets_at };
  }

  callsAt(now: number): HourlyCalls {
    return currentCalls(this.calls, now);
  }

  countCall(now: number): HourlyCalls {
    const { count, resetsAt } = this.callsAt(now);
    this.calls = { count: count + 1, resetsAt };
    this.callsFile.write({ count: count + 1, resets_at: resetsAt });
    return this.calls;
  }

  takeIteration(): number {
    this.iteration++;
    this.saveIteration();
    return this.iteration;
  }

  /** For a launch that used no iteration. With jobs side by side, a later number may be out already. */
  returnIteration(number: number): void {
    if (number !== this.iteration) return;
    this.iteration--;
    this.saveIteration();
  }

  restore(): void {
    this.callsFile.restore();
    if (!isFile(join(this.dir, ITERATION))) this.saveIteration();
  }

  private saveIteration(): void {
    writeAtomic(join(this.dir, ITERATION), `${this.iteration}\n`);
  }
}
