import { gistOf } from "../checks/failure_lines.ts";
import { listSome } from "../text/format.ts";
import { oneLine } from "../text/plain_text.ts";
import { lastSentences } from "../text/sentences.ts";
import type { Answer, BoxAttempt } from "./box_state.ts";
import { blocking } from "./finding.ts";
import type { Outcome } from "./outcome.ts";

const BLOCKED = "it was blocked";
const OUT_OF_CONTEXT = "it ran out of context";
const MOST_WORDS = 500;

function whyItDidNotStand(outcome: Outcome): string {
  const { markers, gutter, ending, failure, check, findings, progress, contextFull } = outcome;
  if (markers.blocked !== undefined) return `${BLOCKED}: ${markers.blocked}`;
  if (markers.gutter || gutter) return `it was stuck${gutter ? `: ${gutter}` : ""}`;
  if (ending === "timeout" || ending === "idle") return "it was stopped for taking too long";
  if (ending === "rotated") return OUT_OF_CONTEXT;
  if (failure) return `it failed: ${failure.message}`;
  const reopened = findings.find(({ source }) => source === "tick");
  if (reopened) return [reopened.text, reopened.output && gistOf(reopened.output)].filter(Boolean).join(": ");
  if (contextFull) return OUT_OF_CONTEXT;
  if (check && !check.passed) return `the check failed: ${gistOf(check.output)}`;
  return blocking(findings)[0]?.text ?? (progress ? "it left the box open" : "it changed nothing");
}

const endOf = (text = ""): string => oneLine(lastSentences(text.trim(), MOST_WORDS), Infinity);

export const attemptOf = (outcome: Outcome): BoxAttempt => ({
  iteration: outcome.iteration,
  words: endOf(outcome.summary),
  note: endOf(outcome.note) || undefined,
  files: oneLine(listSome(outcome.written), 150),
  why: oneLine(whyItDidNotStand(outcome), 300),
});

/** What the next agent is to make of the attempts. */
export const attemptsLead = (attempts: readonly BoxAttempt[]): string =>
  attempts.at(-1)?.why === OUT_OF_CONTEXT
    ? "The agent before you ran out of context in the middle of this. Carry on from its work:"
    : "Earlier attempts left it open. Keep what was sound, and do not repeat what failed:";

/** Says each thing once, where it was last said. The reason for a block that has an answer is given with that. */
export function tellAttempts(attempts: readonly BoxAttempt[], answers: readonly Answer[]): string {
  const isAnswered = (why: string): boolean =>
    answers.some(({ question }) => `${BLOCKED}: ${question}`.startsWith(why.replace(/…$/, "")));
  return attempts.map(({ iteration, why, files, note, words }, at) => {
    const later = attempts.slice(at + 1);
    const isRepeated = later.some((attempt) => attempt.why === why);
    return [
      `Iteration ${iteration}: ${why.startsWith(BLOCKED) && (isRepeated || isAnswered(why)) ? BLOCKED : why}`,
      files && `  It wrote: ${files}`,
      note && `  It noted: ${note}`,
      words && !later.some((attempt) => attempt.words === words) && `  It said: ${words}`,
    ].filter(Boolean).join("\n");
  }).join("\n");
}
