import { SAY_BLOCKED } from "../../markers.ts";

const ALONE = `You are one of a series of agents. Only files and git carry over from one to the next, and nobody is
watching, so decide for yourself rather than ask. If only a person can unblock you,
${SAY_BLOCKED}, and stop.`;

const paragraphs = (...texts: (string | null)[]): string => texts.filter(Boolean).join("\n\n");

const goalOf = (context: string | null): string | null => context && `The user's goal: ${context}`;

/** Asks for one box to be done, in the way that `how` says. */
export function workPrompt(taskFile: string, todo: string, context: string | null, how: string): string {
  return paragraphs(
    `Read \`${taskFile}\`, then do its next open box: ${todo}`,
    goalOf(context),
    how,
    `Once it truly works, change that box's \`[ ]\` to \`[x]\`, commit with a message in the repository's style, and
stop. Never delete, hide or water down an open box, and do not skip tests to get a pass.`,
    ALONE,
  );
}

/** Asks for new boxes, of the sort that `what` says. */
export function planPrompt(taskFile: string, context: string | null, what: string): string {
  return paragraphs(
    `\`${taskFile}\` has no open box. Plan the next work, and change no other file.`,
    goalOf(context),
    what,
    `Append each task as a line that starts with \`- [ ] \`, the most valuable first. An agent that knows nothing else
must be able to finish it in a few minutes, so name the files and say how to tell that it is done. Repeat nothing that
is ticked. If there is nothing worth doing, add nothing. Then commit, and stop.`,
    ALONE,
  );
}
