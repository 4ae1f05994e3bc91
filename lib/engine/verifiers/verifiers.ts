import { describeFailure } from "../../core/judge/own_check.ts";
import { isOpen } from "../../core/tasks/box.ts";
import { oneLine } from "../../core/text/plain_text.ts";
import { RECORDED } from "./tampering.ts";
import type { Verifier } from "./verifier.ts";

/** Why ticks have not stood, and that others have had no verdict yet. */
const theTicks: Verifier = {
  name: "tick",
  verify({ place, workspace: { record, unfinished } }) {
    const objections = place.boxes.filter(isOpen).flatMap((box) => {
      const { objection, rejections } = record.of(box);
      if (!objection) return [];
      const { byReview, ...told } = objection;
      return {
        ...told,
        blocks: true,
        box: box.key,
        item: box.description,
        rejections: byReview ? rejections : undefined,
      };
    });
    const isWaiting = place.pending.length > 0 && !unfinished;
    return isWaiting ? [...objections, { blocks: true, text: "a tick is still to be reviewed" }] : objections;
  },
};

/** The user's test command. A failure stands until the files change. */
const theCheck: Verifier = {
  name: "check",
  verify({ workspace: { lastCheck: check }, policy }) {
    if (!check || check.passed) return [];
    const name = `the check \`${oneLine(check.command, 60)}\``;
    return [{
      blocks: policy.runsCheck,
      text: `\`${check.command}\` fails`,
      lead: check.cannotStart
        ? `The work is not done: ${name} cannot start. Create or install what it runs, unless another box is to:`
        : `The work is not done: ${name} failed. The end of its output:`,
      output: check.output,
    }];
  },
};

const ownChecks: Verifier = {
  name: "own_check",
  verify({ failedOwnCheck }) {
    if (!failedOwnCheck) return [];
    const { box, result } = failedOwnCheck;
    const text = describeFailure(failedOwnCheck);
    return [{ blocks: true, box: box.key, text, lead: `The work is not done: ${text}.`, output: result.output }];
  },
};

const theCommit: Verifier = {
  name: "commit",
  verify({ workspace: { commitFailure: output } }) {
    if (output === undefined) return [];
    const lead = "ralph could not commit the work. Fix the cause:";
    return [{ blocks: true, text: "git refuses the commit", lead, output }];
  },
};

/** What all work is held to, in the order in which the next agent hears of it. */
export const VERIFIERS: Verifier[] = [theTicks, ...RECORDED, theCheck, ownChecks, theCommit];
