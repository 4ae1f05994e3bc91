import { type QueueItem } from "../../core/record/queue_status.ts";
import { boxId, isOpen } from "../../core/tasks/box.ts";
import { editPlan } from "../../core/tasks/plan_edit.ts";
import { oneLine } from "../../core/text/plain_text.ts";
import { quoted } from "../../project/github/feedback.ts";
import { commentsOn, hasOwnMark, ownComment } from "../../project/github/issue_comments.ts";
import { mask } from "../../system/secrets.ts";
import { askedIn } from "../../ui/queue/comment.ts";
import { hasQuoteFrom, quoteFrom } from "../plan/feedback_boxes.ts";
import { BranchPlan, withSection } from "./branch_plan.ts";
import type { Queue } from "./queue.ts";

/** The whole reply is in the plan's prose too. */
const MOST_OF_A_DECISION = 1000;

/** A reply can settle a question. It cannot do a person's other work, such as getting a key. */
function withDecisions({ tasks, atTip: { boxes, bytes } }: BranchPlan, answer: string): Uint8Array {
  // From the end, since each answer moves the lines below it.
  return boxes.filter((box) => box.isQuestion && isOpen(box)).reduceRight(
    (plan, box) => editPlan(tasks.name, plan, { kind: "complete", text: boxId(box), answer })[0],
    bytes,
  );
}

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
  const answer = oneLine(mask(replies.map(({ body }) => body).join(" ")), MOST_OF_A_DECISION);
  const answered = asked ? withDecisions(plan, answer) : bytes;
  await plan.commit(withSection(answered, "Replies on the issue", body), `add the replies on ${item.name} to the plan`);
}
