import { oneLine } from "../../core/text/plain_text.ts";
import { type Line, spread, widthOf } from "./line.ts";
import type { View } from "./view.ts";

const KEYS = [["p", "pause"], ["s", "steer"], ["↑↓", "scroll"], ["tab", "next list"], ["?", "help"], ["q", "quit"]];

const HELP = [
  ["p", "pause after this iteration"],
  ["s", "steer: send the agent a message"],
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

/** The end of what is typed stays in sight. */
function steering(draft: string, cells: number): Line {
  const lead: Line = [["Steer: ", "cyan", "bold"]];
  const cursor: Line = [["█"]];
  if (draft === "") return spread([...lead, ...cursor], [["enter sends, esc cancels", "dim"]], cells);
  const characters = [...draft].slice(-cells);
  const line = (): Line => [...lead, [characters.join("")], ...cursor];
  while (characters.length > 0 && widthOf(line()) > cells) characters.shift();
  return line();
}

export function footer({ draft, note }: View, cells: number, mayPause: boolean): Line {
  if (note) return [[oneLine(note), "yellow"]];
  if (draft !== undefined) return steering(draft, cells);
  const keys = KEYS.slice(mayPause ? 0 : 1);
  return widthOf(hints(keys)) <= cells ? hints(keys) : hints(keys.toSpliced(-4, 2));
}
