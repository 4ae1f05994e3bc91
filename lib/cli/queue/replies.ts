import { isQuestion, type QueueItem } from "../../core/record/queue_status.ts";
import { type Box, isOpen } from "../../core/tasks/box.ts";
import { withMarks } from "../../core/tasks/task_file.ts";
import { quoted } from "../../project/github/feedback.ts";
import { commentsOn, hasOwnMark, ownComment } from "../../project/github/issue_comments.ts";
import { askedIn } from "../../ui/queue/comment.ts";
import { hasQuoteFrom, quoteFrom } from "../plan/feedback_boxes.ts";
import { BranchPlan, withSection } from "./branch_plan.ts";
import type { Queue } from "./queue.ts";

/** A reply can settle a question. It cannot do a person's other work, such as getting a key. */
const isOpenQuestion = (box: Box): boolean => isOpen(box) && box.human === true && isQuestion(box.description);

/** Writes into an issue's plan what people with write access have said since ralph's comment, where every prompt has it. */
export async function takeReplies(queue: Queue, item: QueueItem, number: number): Promise<void> {
  const { gh, feedback } = queue;
  const plan = await BranchPlan.open(queue, item);
  const { boxes, bytes } = plan.atTip;
  if (!boxes.some(isOpen)) return;
  const comments = await commentsOn(gh, number);
  const own = await ownComment(comments, feedback.writers);
  if (!own) return;
  const later = comments.slice(comments.indexOf(own) + 1);
  const replies = await feedback.byWriters(
    later.filter((one) => !hasOwnMark(one) && !hasQuoteFrom(plan.text, one.url)),
  );
  if (replies.length === 0) return;

  const asked = askedIn(own.body);
  const body = [
    ...asked ? ["ralph asked:", quoteFrom(undefined, asked)] : [],
    "Someone with write access has replied. Go by this:",
    ...replies.map((reply) => quoteFrom(reply.url, quoted(reply))),
  ].join("\n\n");
  const answered = withMarks(plan.tasks.name, bytes, asked ? boxes.filter(isOpenQuestion) : [], true);
  await plan.commit(withSection(answered, "Replies on the issue", body), `add the replies on ${item.name} to the plan`);
}
