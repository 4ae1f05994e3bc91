import { withComments } from "../../core/tasks/box_comments.ts";
import { shellQuote } from "../../core/text/plain_text.ts";
import { blockedBy, type Recorded, type Verifier } from "./verifier.ts";

// The workspace records these as it observes an iteration, so that they outlast a crash and a restart.

const AFTER_THE_LAST = "After the last iteration:";

const unfinishedGit: Verifier<Recorded> = {
  name: "unfinished",
  verify: ({ workspace: { unfinished } }) =>
    unfinished
      ? [{
        blocks: true,
        text: `a ${unfinished} is under way`,
        lead: `A ${unfinished} is under way in git. Finish or abort it before all else.`,
      }]
      : [],
};

const detachedHead: Verifier<Recorded> = {
  name: "detached",
  verify: ({ workspace: { tampering: { detachedFrom: branch }, snapshot: { head } } }) =>
    branch
      ? [{
        blocks: true,
        text: `HEAD is detached, and ${branch} lacks the work`,
        lead: `HEAD is detached, so the branch lacks your work. Commit, then go back with all of it: ` +
          `\`git switch ${shellQuote(branch)}\`, and merge the commit that you were on (${head?.slice(0, 7)} now).`,
      }]
      : [],
};

const droppedBoxes: Verifier<Recorded> = {
  name: "dropped",
  verify: ({ workspace }) =>
    workspace.tampering.dropped.filter(({ blocks, chanceUsed }) => blocks || !chanceUsed).map(({ box, ...chance }) => ({
      ...chance,
      box: box.key,
      text: "boxes were dropped",
      lead:
        "These open boxes were dropped from the task file. Restore each, open, with its wording, its comments and all that was beneath it. Then do the work, unless it is for a human:",
      item: withComments(box),
    })),
};

const weakenedTests: Verifier<Recorded> = {
  name: "weakened",
  verify: ({ workspace, policy }) =>
    workspace.tampering.weakened.map((item) => ({
      blocks: policy.strict,
      text: "tests were weakened",
      lead: "Tests were weakened. Undo this unless the task asks for it:",
      item,
    })),
};

const repairedFiles: Verifier<Recorded> = {
  name: "repaired",
  verify: ({ workspace }) =>
    workspace.notesForAgent.map((item) => ({ blocks: false, text: item, lead: AFTER_THE_LAST, item })),
};

const writtenTicked: Verifier<Recorded> = {
  name: "diary",
  verify({ workspace, policy }) {
    const lead = "Every box was ticked when it was written, so none shows that the work is done. " +
      "If work remains, add open boxes for it and go on. If none does, say so with the marker.";
    return workspace.tampering.onlyDiary && policy.claimsToFinish > 0 ? [{ blocks: false, text: lead, lead }] : [];
  },
};

/** What the workspace has on record. */
export const RECORDED: Verifier<Recorded>[] = [
  blockedBy("task_file", ({ workspace }) => workspace.tampering.refusal),
  unfinishedGit,
  detachedHead,
  droppedBoxes,
  weakenedTests,
  repairedFiles,
  writtenTicked,
];
