import type { Candidate, Refusal } from "./candidate.ts";

/** Only the agent that is given a final box is told what it has to look at. */
export function looksEarly(candidate: Candidate): Refusal | undefined {
  const boxes = candidate.boxes.filter(({ final }) => final === "early").map(({ box }) => box);
  if (boxes.length === 0) return undefined;
  const lead = "A final box is only for the agent that is given it, so this tick did not stand:";
  return { is: "reopen", boxes, objection: { text: "it was ticked before its turn", lead } };
}
