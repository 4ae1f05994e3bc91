// An issue's comments, and the one among them that is ralph's.
import { type Gh, REPOSITORY } from "./gh.ts";
import type { Writers } from "./writers.ts";

const OWN_MARK = "<!-- ralph:queue -->";

export interface Comment {
  url: string;
  body: string;
  author: { __typename: string; login: string } | null;
  viewerDidAuthor: boolean;
}

/** The oldest first. */
export const commentsOn = (gh: Gh, issue: number): Promise<Comment[]> =>
  gh.connection("issue", issue, "comments", "url body viewerDidAuthor author { __typename login }");

export const hasOwnMark = ({ body }: Comment): boolean => body.startsWith(OWN_MARK);

const isByActions = ({ author }: Comment): boolean => author?.__typename === "Bot" && author.login === "github-actions";

/** Anyone can write the mark. It counts from this account, and from those that another night may have run under. */
export async function ownComment(comments: Comment[], writers: Writers): Promise<Comment | undefined> {
  for (const comment of comments.filter(hasOwnMark)) {
    if (comment.viewerDidAuthor || isByActions(comment) || await writers.has(comment.author)) return comment;
  }
  return undefined;
}

/** Writes ralph's comment on an issue, or rewrites the one that is there. */
export async function writeOwnComment(gh: Gh, writers: Writers, issue: number, text: string): Promise<void> {
  const body = `${OWN_MARK}\n${text}`;
  const find = async (): Promise<Comment | undefined> => await ownComment(await commentsOn(gh, issue), writers);
  const own = await find();
  if (!own) {
    const args = ["api", `${REPOSITORY}/issues/${issue}/comments`, "-F", "body=@-"];
    await gh.create(args, body, async () => (await find())?.url);
  } else if (own.body.replaceAll("\r", "") !== body) {
    const id = own.url.split("#issuecomment-")[1];
    await gh.run(["api", `${REPOSITORY}/issues/comments/${id}`, "--method", "PATCH", "-F", "body=@-"], body);
  }
}
