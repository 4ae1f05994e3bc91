import { gistOf } from "../checks/failure_lines.ts";
import { listSome } from "../text/format.ts";
import { oneLine } from "../text/plain_text.ts";
import type { BoxAttempt } from "./box_state.ts";
import { blocking } from "./finding.ts";
import type { Outcome } from "./outcome.ts";

function whyItDidNotStand({ markers, gutter, ending, failure, check, findings, progress }: Outcome): string {
  if (markers.blocked !== undefined) return `it was blocked: ${markers.blocked}`;
  if (markers.gutter || gutter) return `it was stuck${gutter ? `: ${gutter}` : ""}`;
  if (ending === "timeout" || ending === "idle") return "it was stopped for taking too long";
  if (ending === "rotated") return "it ran out of context";
  if (failure) return `it failed: ${failure.message}`;
  const reopened = findings.find(({ source }) => source === "tick");
  if (reopened) return [reopened.text, reopened.output && gistOf(reopened.output)].filter(Boolean).join(": ");
  if (check && !check.passed) return `the check failed: ${gistOf(check.output)}`;
  return blocking(findings)[0]?.text ?? (progress ? "it left the box open" : "it changed nothing");
}

export const attemptOf = (outcome: Outcome): BoxAttempt => ({
  iteration: outcome.iteration,
  words: oneLine((outcome.text ?? "").slice(-300), 300),
  files: oneLine(listSome(outcome.written), 150),
  why: oneLine(whyItDidNotStand(outcome), 300),
});
