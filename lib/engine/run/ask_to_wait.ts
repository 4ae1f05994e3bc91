import { type Emit, PATIENCE } from "../../core/record/run_event.ts";
import { MINUTE } from "../../core/text/duration.ts";

/** Asks whether to wait for a usage limit. Silence is a no. `onAsk` is called unless nobody could answer. */
export type AskToWait = (message: string, until: number, signal: AbortSignal, onAsk?: () => void) => Promise<boolean>;

/** Jobs meet a limit together, and a limit may lift a little late. One answer does for all that. */
export function askingOnce(ask: AskToWait, emit: Emit): AskToWait {
  let last: { until: number; answer: Promise<boolean> } | undefined;
  return (message, until, signal) => {
    if (!last || Date.now() >= last.until + 5 * MINUTE) {
      const onAsk = (): void => emit({ type: "waiting", reason: "answer", until: Date.now() + PATIENCE });
      last = { until, answer: ask(message, until, signal, onAsk) };
    }
    return last.answer;
  };
}
