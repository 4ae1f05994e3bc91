import { type Proof, PROOF_WORDS } from "../../core/loop/proof.ts";
import type { Report } from "../../core/record/report.ts";
import type { ReportBox } from "../../core/record/report_boxes.ts";
import { isTickedByHand } from "./wording.ts";

/** How a box stands: by its proof where an agent has ticked it. */
export type Label = Proof | "ticked" | "parked" | "yours" | "open" | "skipped";

/** In the order in which they are listed. */
export const MEANINGS: Record<Label, string> = {
  proved: "Its tests, or its own check, fail without its change and pass with it.",
  reviewed: "No test proves it, but a fresh agent read the change and approved it.",
  checked: "The check passes, but nothing shows that it would fail without the change.",
  unchanged: "It was ticked without any change to the project.",
  claimed: "The agent says that it is done, and no check has passed with it.",
  ticked: "It was ticked by hand, or before ralph began.",
  parked: "It is set aside until you answer, or until the next run.",
  yours: "It is for a person to do.",
  open: "It is still to be done.",
  skipped: "It is not to be done.",
};

export const labelWords = (label: Label): string => label in PROOF_WORDS ? PROOF_WORDS[label as Proof] : label;

export function labelOf(box: ReportBox, { parked = [], yours = [] }: Report): Label {
  const { id = "", status, proof } = box;
  if (status === "skipped") return "skipped";
  if (status === "completed") return !proof || isTickedByHand(box) ? "ticked" : proof;
  return parked.includes(id) ? "parked" : yours.some((own) => own.id === id) ? "yours" : "open";
}

/** The labels that a report's boxes have, each with how many have it. */
export function labelsInUse(report: Report): [Label, number][] {
  const alike = Map.groupBy(report.boxes, (box) => labelOf(box, report));
  return (Object.keys(MEANINGS) as Label[]).flatMap((label): [Label, number][] => {
    const count = alike.get(label)?.length;
    return count ? [[label, count]] : [];
  });
}

/** What the proofs among those labels mean. The other labels explain themselves. */
export const explainProofs = (report: Report): [words: string, meaning: string][] =>
  labelsInUse(report).filter(([label]) => label in PROOF_WORDS).map(([label]) => [labelWords(label), MEANINGS[label]]);
