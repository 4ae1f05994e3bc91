// ralph's comment on an issue. Agents' and checks' words are in a fence, where none is a link, a mention or a command.
import { wrapAnsi } from "fast-wrap-ansi";
import { fenced } from "../../core/loop/brief.ts";
import type { QueueItem } from "../../core/record/queue_status.ts";
import { oneLine } from "../../core/text/plain_text.ts";

const ASKS = "**ralph needs an answer.**";
const COLUMNS = 100;
const MOST_QUESTIONS = 20;

const quote = (texts: string[]): string =>
  fenced(texts.map((text) => wrapAnsi(oneLine(text, 2000), COLUMNS)).join("\n\n"));

function headline({ state, questions }: QueueItem): string {
  if (questions.length > 0) return ASKS;
  return state === "done" || state === "following" ? "**ralph has done this.**" : "**ralph has not finished this.**";
}

export function issueComment(item: QueueItem): string {
  const { state, detail, questions, yours, task_file, pr_url } = item;
  const asked = questions.slice(0, MOST_QUESTIONS).map(({ id, text }) => `${id}: ${text}`);
  const chores = yours.slice(0, MOST_QUESTIONS).map(({ text }) => text);
  return [
    `${headline(item)}${pr_url ? ` The pull request is ${pr_url}` : ""}`,
    asked.length > 0 ? quote(asked) : detail && quote([detail]),
    chores.length > 0 &&
    `Only a person can do these. Tick each in \`${task_file}\`, on the pull request's branch:\n\n${quote(chores)}`,
    state !== "done" && state !== "following" &&
    "The queue's next run carries on, and reads what people with write access have replied here.",
  ].filter(Boolean).join("\n\n");
}

/** The questions in such a comment. Returns undefined where it asks nothing. */
export function askedIn(comment: string): string | undefined {
  return comment.includes(`\n${ASKS}`) ? /^(`{3,})\n([^]*?)\n\1$/m.exec(comment.replaceAll("\r", ""))?.[2] : undefined;
}
