import { dirname, join } from "node:path";
import { shellQuote } from "../core/text/plain_text.ts";
import { isFile, listFolder } from "../system/files.ts";
import { isReserved } from "./named/names.ts";
import { RALPH_DIR, TASK_FILE } from "./paths.ts";

const WAYS_TO_BEGIN = [
  ["ralph init", `write a task in ${TASK_FILE}`],
  ["ralph --task FILE", "use a checklist that you have"],
  ["ralph setup NAME", "make a project around your own PROMPT.md"],
  ["ralph import FILE", "turn a requirements document into a project"],
  ["ralph demo", "watch a scripted run first"],
];

/** The names that have a task file in `.ralph/`, whether or not a loop has run on it. */
export const namedTasks = (dir: string): string[] =>
  listFolder(join(dir, RALPH_DIR)).flatMap((file) => /^(\w.*)\.md$/.exec(file)?.[1] ?? []).filter((name) =>
    !isReserved(name)
  );

function taskAbove(dir: string): string | undefined {
  const parent = dirname(dir);
  if (parent === dir) return undefined;
  return isFile(join(parent, TASK_FILE)) ? parent : taskAbove(parent);
}

/** The ways to begin, led by any work nearby that bare `ralph` does not take up. */
export function noWorkMessage(dir: string): string {
  const above = taskAbove(dir);
  const ways = [
    ...namedTasks(dir).slice(0, 3).map((name) => [`ralph start ${shellQuote(name)}`, `run ${RALPH_DIR}/${name}.md`]),
    ...isFile(join(dir, "prd.json")) ? [["ralph --task prd.json", "work through its stories"]] : [],
    ...above ? [[`cd ${shellQuote(above)}`, `go to the ${TASK_FILE} above`]] : [],
    ...WAYS_TO_BEGIN,
  ];
  const lines = ways.map(([command, effect]) => `  ${command.padEnd(23)}  ${effect}`);
  return ["There is no work here. To begin, do one of these:", ...lines].join("\n");
}
