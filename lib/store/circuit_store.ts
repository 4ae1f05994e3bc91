import { join } from "node:path";
import * as z from "zod/mini";
import { type Circuit, CIRCUIT_STATES, CLOSED_CIRCUIT } from "../core/loop/circuit.ts";
import { isoTime } from "../core/text/format.ts";
import { CIRCUIT } from "./paths.ts";
import { StateFile, type Warn } from "./state_file.ts";

const HISTORY_LENGTH = 50;

const state = z.enum(CIRCUIT_STATES);

const schema = z.object({
  state,
  reason: z.string(),
  without_progress: z.number(),
  same_errors: z.number(),
  last_error: z.optional(z.string()),
  history: z.array(z.object({ timestamp: z.string(), from: state, to: state, reason: z.string() })),
});

/** The circuit breaker's state, and its last changes. */
export class CircuitStore {
  circuit: Circuit = CLOSED_CIRCUIT;
  history: z.infer<typeof schema>["history"] = [];
  private readonly file: StateFile<z.infer<typeof schema>>;

  constructor(dir: string, warn?: Warn) {
    this.file = new StateFile(join(dir, CIRCUIT), schema);
    const saved = this.file.read(warn);
    if (!saved) return;
    const { state, reason, without_progress, same_errors, last_error } = saved;
    this.circuit = { state, reason, withoutProgress: without_progress, sameErrors: same_errors, lastError: last_error };
    this.history = saved.history;
  }

  /** `why` explains a closing, for the history. */
  save(circuit: Circuit, why = "progress"): void {
    const { state, reason, withoutProgress, sameErrors, lastError } = circuit;
    if (state !== this.circuit.state) {
      const change = { timestamp: isoTime(Date.now()), from: this.circuit.state, to: state, reason: reason || why };
      this.history = [...this.history, change].slice(-HISTORY_LENGTH);
    }
    this.circuit = circuit;
    const counts = { without_progress: withoutProgress, same_errors: sameErrors, last_error: lastError };
    this.file.write({ state, reason, ...counts, history: this.history });
  }
}
