import { dirname, join } from "node:path";
import { tally } from "../core/tasks/box.ts";
import { plural } from "../core/text/format.ts";
import { shellQuote } from "../core/text/plain_text.ts";
import { isFile, listFolder } from "../system/files.ts";
import { isReserved } from "./named/names.ts";
import { RALPH_DIR, TASK_FILE } from "./paths.ts";
import { readTaskFile } from "./task_file.ts";

const WAYS_TO_BEGIN = [
  ['ralph plan "an idea"', "have an agent write the task"],
  ["ralph init", `write a task in ${TASK_FILE}`],
  ["ralph FILE", "use a checklist that you have"],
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

/** Where other tools keep their plans. A `*` is any one name. */
const PLANS = [
  ...["prd.json", "PRD.json", "PRD.md", "feature_list.json", "tasks.yaml", "tasks.yml", ".taskmaster/tasks/tasks.json"],
  ...["specs/*/tasks.md", "openspec/changes/*/tasks.md", ".kiro/specs/*/tasks.md", "docs/plans/*", "backlog/tasks/*"],
];
const MOST_PLANS = 8;

function plansIn(dir: string): string[][] {
  const paths = PLANS.flatMap((pattern) => {
    const [start, end] = pattern.split("*");
    return end === undefined ? start : listFolder(join(dir, start)).map((name) => start + name + end);
  });
  return paths.values().map((path) => ({ path, open: tally(readTaskFile(join(dir, path)).boxes).open }))
    .filter(({ open }) => open > 0).take(MOST_PLANS).toArray()
    .map((
      { path, open },
    ) => [`ralph ${shellQuote(path)}`, `work through its ${plural(open, "open box", "open boxes")}`]);
}

/** The ways to begin, led by any work nearby that bare `ralph` does not take up. */
export function noWorkMessage(dir: string): string {
  const above = taskAbove(dir);
  const ways = [
    ...namedTasks(dir).slice(0, 3).map((name) => [`ralph start ${shellQuote(name)}`, `run ${RALPH_DIR}/${name}.md`]),
    ...plansIn(dir),
    ...above ? [[`cd ${shellQuote(above)}`, `go to the ${TASK_FILE} above`]] : [],
    ...WAYS_TO_BEGIN,
  ];
  const lines = ways.map(([command, effect]) => `  ${command.padEnd(23)}  ${effect}`);
  return ["There is no work here. To begin, do one of these:", ...lines].join("\n");
}
