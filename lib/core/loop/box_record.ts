import * as z from "zod/mini";
import { gistOf } from "../checks/failure_lines.ts";
import { type Box, boxId, type BoxKey, isOpen } from "../tasks/box.ts";
import { listSome } from "../text/format.ts";
import { oneLine } from "../text/plain_text.ts";
import { blocking } from "./finding.ts";
import type { Outcome } from "./outcome.ts";
import { groundsSchema } from "./proof.ts";
import type { StopReason } from "./stop.ts";

/** What has happened to one box, over all runs. */
export const boxRecordSchema = z.object({
  /** The last few that left it open: what the agent said and wrote, and why that did not stand. */
  attempts: z.array(z.object({ iteration: z.number(), words: z.string(), files: z.string(), why: z.string() })),
  /** Those that have no answer yet. */
  questions: z.array(z.string()),
  answers: z.array(z.object({ question: z.string(), text: z.string() })),
  /** It is set aside for the rest of the run, or until it is answered. */
  parked: z.optional(z.object({ reason: z.custom<StopReason>(), text: z.string() })),
  /** An earlier run parked it, and no answer has come since. To park it again says nothing of the other boxes. */
  wasParked: z.optional(z.boolean()),
  /** Whether its own check failed before any agent was given it. */
  failedBefore: z.optional(z.boolean()),
  /** By reviewers, since it was last parked. */
  rejections: z.optional(z.number()),
  /** Of its latest tick. */
  grounds: z.optional(groundsSchema),
});

export type BoxRecord = z.infer<typeof boxRecordSchema>;
export type BoxRecords = Readonly<Record<BoxKey, BoxRecord | undefined>>;

/** The key and the id of what is asked while no box is at hand. */
export const WHOLE_TASK = "task";

export interface Question {
  id: string;
  text: string;
}

/** What the boxes want of the user. A parked box is among the questions, with its reason. */
export interface Waiting {
  parked: string[];
  questions: Question[];
  /** The open boxes that are for a person. */
  yours: Question[];
}

export const emptyRecord = (): BoxRecord => ({ attempts: [], questions: [], answers: [] });

export function waitingOn(boxes: readonly Box[], records: BoxRecords): Waiting {
  const known = boxes.filter(({ key, status }) => records[key] && status !== "skipped");
  const parked = known.filter((box) => isOpen(box) && records[box.key]!.parked);
  const asked = (id: string, key: BoxKey): Question[] => (records[key]?.questions ?? []).map((text) => ({ id, text }));
  return {
    parked: parked.map(boxId),
    questions: [
      ...parked.map((box) => ({ id: boxId(box), text: records[box.key]!.parked!.text })),
      ...known.flatMap((box) => asked(boxId(box), box.key)),
      ...asked(WHOLE_TASK, WHOLE_TASK),
    ],
    yours: boxes.filter((box) => box.human && isOpen(box)).map((box) => ({ id: boxId(box), text: box.description })),
  };
}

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

export const attemptOf = (outcome: Outcome): BoxRecord["attempts"][number] => ({
  iteration: outcome.iteration,
  words: oneLine((outcome.text ?? "").slice(-300), 300),
  files: oneLine(listSome(outcome.written), 150),
  why: oneLine(whyItDidNotStand(outcome), 300),
});
