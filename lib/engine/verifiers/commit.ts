import { isOpen } from "../../core/tasks/box.ts";
import { commitSubject } from "../../core/text/format.ts";
import type { Verifier } from "./verifier.ts";

export const subjectOfIteration = (iteration: number): string =>
  commitSubject(`add the work of iteration ${iteration}`);

/** Where ralph is to commit, work that git refuses is not done. So with no box open, the commit comes before the verdict. */
export const theCommit: Verifier = {
  name: "commit",
  async verify({ run, workspace, policy, emit, boxes, changes }) {
    const mayBeDone = !boxes().some(isOpen) && (changes !== undefined || boxes().length > 0);
    if (policy.autoCommit && mayBeDone && !workspace.branchChanged && !run.signal.aborted) {
      await workspace.own.commitLeftovers(
        subjectOfIteration(changes?.iteration ?? run.counters.iteration),
        run.signal,
        emit,
      );
    }
    const output = workspace.commitFailure;
    if (output === undefined) return [];
    return [{
      blocks: true,
      text: "git refuses the commit",
      lead: "ralph could not commit the work. Fix the cause:",
      output,
    }];
  },
};
