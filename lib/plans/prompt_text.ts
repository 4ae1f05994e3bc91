import { resolve } from "node:path";
import { readTaskFile } from "../store/task_file.ts";
import { BOX_MARKERS, giveUpRules, markerRules } from "./markers.ts";
import chatRules from "./prompts/named_chat.md" with { type: "text" };
import rules from "./prompts/rules.md" with { type: "text" };

/** Fills each `{{name}}` once, so that a value which looks like one stays as it is. */
export function fill(template: string, values: Record<string, string>): string {
  return template.replace(/\{\{(\w+)\}\}/g, (_whole, name) => values[name]).trimEnd();
}

const BOX_RULES = [
  BOX_MARKERS,
  "- Keep the `<!-- -->` comments on boxes. `check` is a command that must pass too, `changes-tests` lets its box change " +
  "or remove old tests, and `human` leaves its box to the user.",
];

/** The closing lines of every prompt: how to tick, claim and give up. `taskFile` is the path as the agent sees it. */
export function closingRules(dir: string, taskFile: string, byBox = false): string {
  const { howToTick } = readTaskFile(resolve(dir, taskFile));
  const tick = howToTick
    ? `A box is an item in \`${taskFile}\`; tick it by ${howToTick}.`
    : `Tick a finished box in \`${taskFile}\` by changing its \`[ ]\` to \`[x]\`.`;
  return fill(rules, { tick, markers: byBox ? [giveUpRules(), ...BOX_RULES].join("\n") : markerRules() });
}

/** In place of `closingRules`, for an agent that calls ralph's tools. */
export const CHAT_RULES = fill(chatRules, {
  markers: [giveUpRules("in the `message` of `ralph_done`"), ...BOX_RULES].join("\n"),
});

export const verifyStep = (check: string | undefined): string =>
  check ? `Run the check, \`${check}\`, and fix what your change broke.` : "Test what you changed.";

/** `ownFiles` are those of ralph's files that belong in the agent's commit. */
export function commitStep(ownFiles: string[]): string {
  const names = new Intl.ListFormat("en-GB").format(ownFiles.map((path) => `\`${path}\``));
  return "Commit your work, with a message in the style of the repository's own, and let git's hooks run. Stage your " +
    "files by name, never with `git add -A`: others may be working here. Of ralph's files, " +
    (names
      ? `stage only ${names}, where \`git status -uall\` shows them.`
      : "stage none: ralph commits your report itself.");
}

export const CLOSING_WORDS_STEP =
  "End with a few plain sentences on what you did, and what a box that builds on it must know. ralph passes them on, " +
  "and the user reads them.";
