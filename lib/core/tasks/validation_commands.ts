// Reads the section of a ralphex plan that lists its checks. ralphex hands it to a model, so people write it freely.
import type { Problem } from "../text/problem.ts";

const BULLET = /^(?:[-*+]|\d+\.) +/;
const QUOTED = /^(?:[^`]*:\** |run )?`([^`]+)`[^`]*$/i;
const LABEL = /^(?:\**[\w -]+\**:\** +|run +)/i;
/** A program's name is in lower case or is a path, and may follow a variable. */
const PROGRAM = /^(?:[A-Z_][A-Z\d_]*=|\.{0,2}\/|[a-z][\w./+-]*(?: |$))/;
const PROSE =
  /(?:^| )(?:the|an?|is|are|be|must|should|with|and|or|of|to|no|none|pass|passes|ensure|manually)(?: |$)|\w[.:!?]$| \(/;

const asTyped = (line: string): string => line.replace(/(?:^|\s+)#.*/, "").replace(/^\$ /, "");

/** An item's one piece of code, at its start or after a label. Or else a line that reads as a command and not as words. */
function commandIn(line: string): string | undefined {
  const text = line.replace(BULLET, "");
  if (text.includes("`")) return BULLET.test(line) ? QUOTED.exec(text)?.[1] : undefined;
  const bare = asTyped(text.replace(LABEL, ""));
  return PROGRAM.test(bare) && !PROSE.test(bare) ? bare : undefined;
}

/** Words beside the commands are passed over, but words in their place are refused: the plan would have no check. */
export function validationCommands(lines: string[]): { commands: string[]; refusal?: Problem } {
  const start = lines.findIndex((line) => /^## Validation Commands/i.test(line));
  const commands: string[] = [];
  const others: number[] = [];
  let isFenced = false;
  for (let at = start + 1; start >= 0 && at < lines.length; at++) {
    const line = lines[at].trim();
    const command = isFenced ? asTyped(line) : commandIn(line);
    if (/^(?:```|~~~)/.test(line)) isFenced = !isFenced;
    else if (!isFenced && /^#+ /.test(line)) break;
    else if (command) commands.push(command);
    else if (!isFenced) others.push(at);
  }
  const unclear = others.find((at) => lines[at].includes("`") || (commands.length === 0 && BULLET.test(lines[at])));
  if (unclear === undefined) return { commands };
  const message = "it is unclear what to run here. Give each command an item: - `npm test`";
  return { commands, refusal: { line: unclear + 1, message } };
}
