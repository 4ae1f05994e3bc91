// What other tools mean by the Markdown boxes that they write.
import type { Box } from "./box.ts";
import { readBoxLine } from "./box_line.ts";
import type { TaskFile } from "./parsed_tasks.ts";
import { validationCommands } from "./validation_commands.ts";

interface Plan {
  path: string;
  text: string;
  lines: string[];
  file: TaskFile;
}

interface Dialect {
  isIt(plan: Plan): boolean;
  adapt(plan: Plan): void;
}

const TASK_NUMBER = /^\**(T\d{3,}[a-z]?)\b/;
const OUTLINE_NUMBER = /^(\d+(?:\.\d+)*)\.?\s/;
const TASK_HEADING = /^### (?:Task|Iteration) (\d[\w.]*?):? /;

/** The boxes below each heading that matches, with its match. Those below any other heading of that rank are left out. */
function sections({ lines, file }: Plan, heading: RegExp, rank: number): [RegExpExecArray, Box[]][] {
  const starts = lines.flatMap((line, at) => new RegExp(`^#{1,${rank}} `).test(line) ? at : []);
  let at = -1;
  const grouped = Map.groupBy(file.boxes, ({ line }) => {
    while (starts[at + 1] < line) at++;
    return starts[at];
  });
  return [...grouped].flatMap(([start, boxes]): [RegExpExecArray, Box[]][] => {
    const match = heading.exec(lines[start!] ?? "");
    return match ? [[match, boxes]] : [];
  });
}

/** A comment on the box wins. Agents may renumber boxes, so a name like this is not held against them. */
function name(boxes: Box[], idOf: (box: Box) => string | undefined): void {
  const taken = new Set(boxes.map(({ id }) => id));
  for (const box of boxes) {
    const id = idOf(box);
    if (id && !box.id && !taken.has(id)) Object.assign(box, { id, isNumbered: Boolean(taken.add(id)) });
  }
}

const byOutline = ({ description }: Box): string | undefined => OUTLINE_NUMBER.exec(description)?.[1];

/** With --parallel, each goes after the one before it, unless both may run beside their neighbours. */
function inOrder(parts: Box[][], isBeside: (box: Box) => boolean = () => false): void {
  let group = 0;
  for (const boxes of parts) {
    const tops = boxes.filter(({ depth }) => depth === 0);
    tops.forEach((box, at) => box.group ??= at > 0 && isBeside(box) && isBeside(tops[at - 1]) ? group : ++group);
  }
}

const specKit: Dialect = {
  isIt: ({ file: { boxes } }) =>
    boxes.filter(({ description }) => TASK_NUMBER.test(description)).length * 2 > boxes.length,
  adapt(plan) {
    const { boxes } = plan.file;
    name(boxes, ({ description }) => TASK_NUMBER.exec(description)?.[1]);
    const phases = sections(plan, /^## (?:Final )?Phase\b/i, 2).map(([, boxes]) => boxes);
    phases.forEach((members, phase) => members.forEach((box) => box.phase = phase));
    inOrder(phases.length > 0 ? phases : [boxes], ({ description }) => description.includes("[P]"));
    for (const [at, box] of boxes.entries()) {
      const named = /\(depends on ([^)]*)\)/i.exec(box.description)?.[1].match(/T\d+[a-z]?/g) ?? [];
      const earlier = named.filter((id) => boxes.slice(0, at).some((other) => other.id === id && other.depth === 0));
      if (box.isNumbered && box.depth === 0 && earlier.length > 0) box.needs = [...box.needs ?? [], ...earlier];
    }
  },
};

export const isOpenSpec = (path: string): boolean => /(?:^|\/)openspec\/changes\/.+\/tasks\.md$/.test(path);

const openSpec: Dialect = {
  isIt: ({ path }) => isOpenSpec(path),
  adapt({ file: { boxes } }) {
    // OpenSpec counts every box as open that has no `x`.
    for (const box of boxes) if (box.status === "skipped") box.status = "pending";
    name(boxes, byOutline);
    inOrder([boxes]);
  },
};

export const isKiro = (path: string): boolean => /(?:^|\/)\.kiro\/specs\//.test(path);

const kiro: Dialect = {
  isIt: ({ path }) => isKiro(path),
  adapt({ lines, file: { boxes } }) {
    let optionalBelow = Infinity;
    for (const box of boxes) {
      const isOptional = /^\\?\*(?!\*)/.test(readBoxLine(lines[box.line - 1])!.rest);
      if (box.depth <= optionalBelow) optionalBelow = isOptional ? box.depth : Infinity;
      if (isOptional) box.description = box.description.replace(/^\\?\*\s*/, "");
      // Its `[-]` is a task in progress.
      if (box.status !== "completed") box.status = optionalBelow < Infinity ? "skipped" : "pending";
    }
    name(boxes, byOutline);
    inOrder([boxes]);
  },
};

/** The front matter that Backlog.md 1.52 writes. */
const BACKLOG_KEYS = ("id title status assignee reporter created_date updated_date due_date labels milestone " +
  "dependencies references documentation modified_files parent_task_id subtasks priority type project ordinal " +
  "onStatusChange").split(" ");

const backlog: Dialect = {
  isIt: ({ file }) => ["id", "title", "status", "created_date"].every((key) => key in file.frontMatter),
  adapt({ file: { frontMatter } }) {
    frontMatter.task ??= frontMatter.title;
    for (const key of BACKLOG_KEYS) delete frontMatter[key];
  },
};

const ralphex: Dialect = {
  isIt: (plan) =>
    (/(?:^|\/)docs\/plans\//.test(plan.path) || /^## Validation Commands/im.test(plan.text)) &&
    sections(plan, TASK_HEADING, 3).length > 0,
  adapt(plan) {
    const tasks = sections(plan, TASK_HEADING, 3);
    // The first box of a task stands for it, and the others become its parts.
    for (const [, [, ...others]] of tasks) for (const box of others) box.depth++;
    const numbers = new Map(tasks.map(([[, number], [first]]) => [first, `task${number}`]));
    name(plan.file.boxes, (box) => numbers.get(box));
    inOrder([plan.file.boxes]);
    const { commands, refusal } = validationCommands(plan.lines);
    if (refusal && !plan.file.frontMatter.test_command) plan.file.refusal ??= refusal;
    // Each is run from the project's folder, and each must pass.
    const alone = (command: string): string =>
      commands.length > 1 && /[;|&]|^cd /.test(command) ? `(${command})` : command;
    if (commands.length > 0) plan.file.frontMatter.test_command ??= commands.map(alone).join(" && ");
  },
};

/** Changes `file` to what its tool means, where it is one of theirs. */
export function adaptToDialect(path: string, text: string, file: TaskFile): void {
  const plan = { path, text, lines: text.split("\n"), file };
  [kiro, openSpec, backlog, ralphex, specKit].find(({ isIt }) => isIt(plan))?.adapt(plan);
}
