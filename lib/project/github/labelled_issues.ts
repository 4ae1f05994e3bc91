// The issues that a queue may take. Nobody reads their plans first, so someone with write access must vouch for the text.
import { UserError } from "../../core/user_error.ts";
import type { Gh } from "./gh.ts";
import type { Person, Writers } from "./writers.ts";

export interface Issue {
  number: number;
  title: string;
  html_url: string;
}

interface IssueEvent {
  event: string;
  actor: Person;
  created_at: string;
  label?: { name: string };
}

interface Edit {
  editor: Person;
  editedAt: string;
}

/** The open ones, oldest first. */
export async function labelledIssues(gh: Gh, label: string): Promise<Issue[]> {
  const query = `labels=${encodeURIComponent(label)}&state=open&sort=created&direction=asc`;
  const listed = await gh.list<Issue & { pull_request?: object }>(`issues?${query}`);
  return listed.filter(({ pull_request }) => !pull_request);
}

const nameOf = (person: Person): string => person?.login ?? "a deleted account";

/**
 * Says why an issue may not be taken. Call this after its text has been read, so that no edit can come between the
 * answer and the reading.
 */
export async function whyUntrusted(
  gh: Gh,
  writers: Writers,
  number: number,
  label: string,
): Promise<string | undefined> {
  const events = await gh.list<IssueEvent>(`issues/${number}/events`);
  const added = events.findLast((one) => one.label?.name.toLowerCase() === label.toLowerCase());
  if (added?.event !== "labeled") return "its label has been removed.";
  if (!await writers.has(added.actor)) {
    if (writers.unknown.has(nameOf(added.actor))) {
      throw new UserError("GitHub tells who has write access only to an account that can push. Log in with one.");
    }
    return `${nameOf(added.actor)}, who has no write access, added the label. Read it, and add the label again.`;
  }
  const renames = events.filter(({ event }) => event === "renamed");
  const edits = [
    ...await gh.connection<Edit>("issue", number, "userContentEdits", "editedAt editor { login }"),
    ...renames.map(({ actor, created_at }) => ({ editor: actor, editedAt: created_at })),
  ];
  // Times are in whole seconds, so an edit in the same second may have come later.
  for (const { editor } of edits.filter(({ editedAt }) => Date.parse(editedAt) >= Date.parse(added.created_at))) {
    if (await writers.has(editor)) continue;
    return `${
      nameOf(editor)
    }, who has no write access, edited it after it was labelled. Read it, and add the label again.`;
  }
  return undefined;
}
