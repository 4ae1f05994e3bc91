import { join } from "node:path";
import { withFinalBox } from "../../core/tasks/new_plan.ts";
import { withFrontMatter } from "../../core/tasks/plan_text.ts";
import { UserError } from "../../core/user_error.ts";
import { decodeText } from "../../core/text/text_file.ts";
import { findCheck } from "../../project/find_check.ts";
import type { Feedback } from "../../project/github/feedback.ts";
import type { Gh } from "../../project/github/gh.ts";
import { TASK_FILE } from "../../store/paths.ts";
import type { Project } from "../../store/project.ts";
import { readTaskFile } from "../../store/task_file.ts";
import { isUntouched, TEMPLATES } from "../../store/templates.ts";
import { readBytes } from "../../system/files.ts";
import { currentBranch } from "../../system/git.ts";
import type { Draft } from "./draft.ts";
import { feedbackBoxes } from "./feedback_boxes.ts";

/** Nothing where the pull request has nothing to put right. Otherwise its branch is checked out. */
export async function planPullRequest(
  project: Project,
  gh: Gh,
  feedback: Feedback,
  number: number,
  path: string,
): Promise<Draft | undefined> {
  const facts = await feedback.pullRequest(`${number}`);
  if (facts.state !== "OPEN") {
    throw new UserError(`Pull request #${number} is ${facts.state.toLowerCase()}. Name one that is open.`);
  }
  const points = [...await feedback.unresolvedThreads(number), ...await feedback.failedChecks(facts.checks)];
  if (points.length === 0) return undefined;
  await gh.run(["pr", "checkout", `${number}`]);
  const branch = await currentBranch(gh.dir) ?? facts.headRefName;

  // The branch's task goes on, so that its open boxes still count. A fork's is outside text.
  const { boxes, refusal } = readTaskFile(path);
  const keepsTask = !facts.isCrossRepository && !refusal && boxes.length > 0 && !isUntouched(path, TEMPLATES.task);
  const body = feedbackBoxes(points, keepsTask ? boxes : []);
  if (keepsTask) {
    const text = `${decodeText(readBytes(path)!).trimEnd()}\n${body && `\n## Feedback\n\n${body}\n`}`;
    return { text, branch, keepsTask };
  }
  const own = facts.isCrossRepository ? undefined : readTaskFile(join(gh.dir, TASK_FILE)).frontMatter.test_command;
  const task = `Address the feedback on pull request ${number}`;
  return { text: withFinalBox(withFrontMatter({ task, test_command: own ?? findCheck(project) }, body)), branch };
}
