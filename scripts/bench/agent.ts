// The scripted agent. It is bash, which can read the clock without starting a process.
import { shellQuote } from "../../lib/core/text/plain_text.ts";
import { INIT, RESULT } from "./claude_events.ts";

/** In milliseconds. */
export interface Launch {
  start: number;
  end: number;
}

export const EDIT = 'echo "$start" >> work.txt';
export const COMMIT = "git add -A && git commit -qm 'ralph: do some work'";
export const tick = (file = "RALPH_TASK.md"): string => `sed -i '0,/\\[ \\]/s//[x]/' ${file}`;
export const print = (line: string): string => `printf '%s\\n' ${shellQuote(line)}`;

/** A step that fails ends the agent before it is recorded as finished. A step may change `$result`. */
export const agentProgram = (steps: string[]): string =>
  `#!/bin/bash
start=$EPOCHREALTIME
set -e
IFS= read -r prompt || true
result=${shellQuote(RESULT)}
${print(INIT)}
${steps.join("\n")}
printf '%s\\n' "$result"
echo "$start $EPOCHREALTIME" >> "$SIDE/launches"
`;

export function parseLaunches(text: string): Launch[] {
  return [...text.matchAll(/^(\S+) (\S+)$/gm)].map(([, start, end]) => ({ start: +start * 1000, end: +end * 1000 }));
}

/** From each agent's last instruction to the next one's first. */
export const gapsOf = (launches: Launch[]): number[] =>
  launches.slice(1).map(({ start }, index) => start - launches[index].end);
