import { resolve } from "node:path";
import { readTaskFile } from "../store/task_file.ts";
import { BOX_MARKERS, markerRules } from "./markers.ts";
import chatRules from "./prompts/named_chat.md" with { type: "text" };
import rules from "./prompts/rules.md" with { type: "text" };

/** Fills each `{{name}}` once, so that a value which looks like one stays as it is. */
export function fill(template: string, values: Record<string, string>): string {
  return template.replace(/\{\{(\w+)\}\}/g, (_whole, name) => values[name]).trimEnd();
}

const BOX_RULES = [
  BOX_MARKERS,
  "- Keep the `<!-- -->` comments on boxes, and leave a box that is marked `human` to the user. A box's own `check` must pass.",
];

/** The closing lines of every prompt: how to tick, claim and give up. `taskFile` is the path as the agent sees it. */
export function closingRules(dir: string, taskFile: string, byBox = false): string {
  const { howToTick } = readTaskFile(resolve(dir, taskFile));
  const tick = howToTick
    ? `A box is an item in \`${taskFile}\`; tick it by ${howToTick}.`
    : `Tick a finished box in \`${taskFile}\` by changing its \`[ ]\` to \`[x]\`.`;
  return fill(rules, { tick, markers: [markerRules(), ...byBox ? BOX_RULES : []].join("\n") });
}

/** In place of `closingRules`, for an agent that calls ralph's tools. */
export const CHAT_RULES = fill(chatRules, {
  markers: [markerRules(undefined, "in the `message` of `ralph_done`"), ...BOX_RULES].join("\n"),
});

export const verifyStep = (check: string | undefined): string =>
  check ? `Run the check, \`${check}\`, and fix what your change broke.` : "Test what you changed.";

export const COMMIT_STEP =
  "Commit your work, with a message in the style of the repository's own. Stage your files by name, never with " +
  "`git add -A`: others may be working here. Let git's hooks run.";
