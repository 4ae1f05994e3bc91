import type { Candidate, CandidateBox } from "../../core/judge/candidate.ts";
import type { BoxChange } from "../workspace/box_files.ts";
import type { Workspace } from "../workspace/workspace.ts";
import type { Proposal } from "./place.ts";

/** What only the place knows of a candidate. */
interface PlaceFacts extends Pick<Candidate, "already" | "needsReason" | "wasGreen" | "weaknesses"> {
  boxes: Omit<CandidateBox, "ownCheckFailedBefore">[];
}

export async function proposalOf(
  workspace: Workspace,
  change: BoxChange | undefined,
  facts: PlaceFacts,
): Promise<Proposal> {
  const { record, files, spec: { project } } = workspace;
  const boxes = facts.boxes.map((one) => ({
    ...one,
    ownCheckFailedBefore: record.of(one.box).ownCheckFailedBefore === true,
  }));
  const read = files && change && { files: await files.read(change), conflicts: change.conflicts };
  return { candidate: { ...facts, boxes, change: read, prefix: project.repo?.prefix ?? "" }, change };
}
