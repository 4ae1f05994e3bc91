import type { BoxKey } from "../tasks/box.ts";

/** Something that a verifier holds against the work. */
export interface Finding {
  /** The verifier's name. */
  source: string;
  /** While it stands, the work is not done. */
  blocks: boolean;
  /** Why, in words that can end a sentence. */
  text: string;
  box?: BoxKey;
  /** What the next agent is told. Findings with the same lead share it, and their items are listed below it. */
  lead?: string;
  item?: string;
  output?: string;
  /** An agent has been told, and has had an iteration to put it right. */
  chanceUsed?: boolean;
  /** Set where a reviewer has rejected the box: how often that has happened. */
  rejections?: number;
}

/** Why a tick did not stand. */
export interface Objection extends Pick<Finding, "text" | "lead" | "output"> {
  byReview?: boolean;
}

export const blocking = (findings: readonly Finding[], source?: string): Finding[] =>
  findings.filter((finding) => finding.blocks && (source === undefined || finding.source === source));

export const itemsOf = (findings: readonly Finding[]): string[] => findings.flatMap(({ item }) => item ?? []);
