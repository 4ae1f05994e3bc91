import type { LimitQuestion } from "../../core/loop/limit_question.ts";
import { type Emit, PATIENCE } from "../../core/record/run_event.ts";
import { MINUTE } from "../../core/text/duration.ts";
import { isCi } from "../../system/ci.ts";

/** Asks whether to wait for a usage limit. Returns undefined for silence. `onAsk` is called unless nobody could answer. */
export type AskToWait = (
  question: LimitQuestion,
  signal: AbortSignal,
  onAsk?: () => void,
) => Promise<boolean | undefined>;

/** Jobs meet a limit together, and a limit may lift a little late. One answer does for all that. */
export function askingOnce(ask: AskToWait, emit: Emit): AskToWait {
  let last: { until: number; answer: Promise<boolean | undefined> } | undefined;
  return (question, signal) => {
    if (!last || Date.now() >= last.until + 5 * MINUTE) {
      const onAsk = (): void => emit({ type: "waiting", reason: "answer", until: Date.now() + PATIENCE });
      last = { until: question.until, answer: ask(question, signal, onAsk) };
    }
    return last.answer;
  };
}

/** The user's answer. With none, ralph waits for a reset up to `latestReset`, unless a CI runner would be paid for it. */
export async function decideToWait(
  { askToWait, signal }: { askToWait?: AskToWait; signal: AbortSignal },
  message: string,
  until: number,
  latestReset: number,
): Promise<boolean> {
  const waitsByDefault = until <= latestReset && !isCi();
  return await askToWait?.({ message, until, waitsByDefault }, signal) ?? waitsByDefault;
}
