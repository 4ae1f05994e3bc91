import { isActive } from "../../core/record/status.ts";
import type { Status } from "../../core/record/status_schema.ts";
import { oneLine } from "../../core/text/plain_text.ts";
import { type Line, spread, widthOf } from "./line.ts";
import type { TypedKind, View } from "./view.ts";

const KEYS = [["p", "pause"], ["s", "steer"], ["↑↓", "scroll"], ["tab", "next list"], ["?", "help"], ["q", "quit"]];

const BOX_KEYS = [["a", "answer"], ["x", "skip"]];

const HELP = [
  ["p", "pause after this iteration"],
  ["s", "steer: tell every agent of this task"],
  ["a", "answer a box: its id, then your words"],
  ["x", "skip a box, by its id"],
  ["tab", "choose the list to scroll"],
  ["↑ ↓ k j", "scroll by a line"],
  ["PgUp PgDn", "scroll by a page"],
  ["Home End", "go to the top; follow the run"],
  ["ctrl-l", "draw the screen again"],
  ["q", "quit; the loop goes on"],
];

export const help = (): Line[] => [
  ...HELP.map(([key, what]): Line => [[key.padEnd(11), "cyan"], [what]]),
  [],
  [["Any key closes this help.", "dim"]],
];

const hints = (keys: string[][]): Line => keys.flatMap(([key, what]): Line => [[key, "cyan"], [` ${what}  `, "dim"]]);

const LEADS: Record<TypedKind, string> = { steer: "Steer: ", answer: "Answer (id, text): ", skip: "Skip box: " };

/** The end of what is typed stays in sight. */
function typing(draft: string, kind: TypedKind, cells: number): Line {
  const lead: Line = [[LEADS[kind], "cyan", "bold"]];
  const cursor: Line = [["█"]];
  if (draft === "") return spread([...lead, ...cursor], [["enter sends, esc cancels", "dim"]], cells);
  const characters = [...draft].slice(-cells);
  const line = (): Line => [...lead, [characters.join("")], ...cursor];
  while (characters.length > 0 && widthOf(line()) > cells) characters.shift();
  return line();
}

export function footer({ draft, draftFor = "steer", note }: View, cells: number, status: Status): Line {
  if (note) return [[oneLine(note), "yellow"]];
  if (draft !== undefined) return typing(draft, draftFor, cells);
  const keys = [...status.questions.length > 0 ? BOX_KEYS : [], ...KEYS.slice(isActive(status) ? 0 : 1)];
  return widthOf(hints(keys)) <= cells ? hints(keys) : hints(keys.toSpliced(-4, 2));
}
