import type { BoxStatus } from "./box.ts";
import { Flaw, type Value } from "./data_tree.ts";

/** How one tool writes a plan in JSON or YAML. All but `name` and `itemsOf` are names of keys. */
export interface Dialect {
  name: string;
  /** Nothing where the file is not of this dialect. `tag` is the part of it that the user has chosen. */
  itemsOf(root: Value, tag?: string): Value[] | undefined;
  titles: string[];
  /** Of several, the plan must use one, or else the first. */
  states: string[];
  /** Where the state is a word and no flag: the words for each, of which ralph writes the first. */
  words?: Record<BoxStatus, string[]>;
  needs?: string[];
  parts?: string;
  group?: string;
  /** The lowest number goes first. */
  priority?: string;
}

export const field = (value: Value | undefined, key: string): Value | undefined => value?.fields?.get(key);

const FLAGS = [
  "passes",
  "passed",
  "passing",
  "done",
  "completed",
  "complete",
  "finished",
  "implemented",
  "tested",
  "verified",
];

const having = (items: Value[] | undefined, ...keys: string[]): Value[] | undefined =>
  items?.some((item) => keys.some((key) => field(item, key))) ? items : undefined;

function featureList(root: Value): Value[] | undefined {
  const lists = [root, field(root, "items"), field(root, "features")].flatMap((list) =>
    having(list?.items, ...FLAGS) ? list! : []
  );
  if (lists.length > 1) throw new Flaw(lists[1], 'there are both "items" and "features". Keep one list');
  return lists[0]?.items ?? having(field(root, "tasks")?.items, "passes");
}

function taskmasterList(root: Value, tag: string | undefined): Value[] | undefined {
  const tasksOf = (holder: Value | undefined): Value[] | undefined => having(field(holder, "tasks")?.items, "status");
  const tags = [...root.fields?.keys() ?? []].filter((key) => tasksOf(field(root, key)));
  if (tags.length === 0 || tasksOf(root)) return tasksOf(root);
  const chosen = tag ?? (tags.length === 1 ? tags[0] : "");
  if (tags.includes(chosen)) return tasksOf(field(root, chosen));
  const lack = tag === undefined ? "none is chosen" : `the chosen one, ${tag}, has none`;
  throw new Flaw(
    root,
    `it has tasks under the tags ${tags.join(", ")}, and ${lack}. Choose with \`task-master tags use\``,
  );
}

function ralphyList(root: Value): Value[] | undefined {
  const tasks = field(root, "tasks");
  const lists = tasks?.fields ? [...tasks.fields.values()] : [tasks];
  const stray = lists.find((list) => !list?.items && list?.scalar !== null);
  if (stray && lists.some((list) => list?.items)) {
    throw new Flaw(stray, 'this is no list, as the others under "tasks" are');
  }
  const items = lists.flatMap((list) => list?.items ?? []);
  // It takes a task with no flag for open.
  return having(items, "completed") ??
    (having(items, "status", "state", ...FLAGS) ? undefined : having(items, "title"));
}

export const PRD: Dialect = {
  name: "prd.json",
  itemsOf: (root) => field(root, "userStories")?.items,
  titles: ["title"],
  states: ["passes"],
  needs: ["dependsOn"],
  priority: "priority",
};

export const DIALECTS: Dialect[] = [
  PRD,
  {
    name: "a feature list",
    itemsOf: featureList,
    titles: ["title", "name", "description"],
    states: FLAGS,
    needs: ["dependencies", "dependsOn", "depends_on"],
  },
  {
    name: "Taskmaster",
    itemsOf: taskmasterList,
    titles: ["title"],
    states: ["status"],
    words: {
      pending: ["pending", "in-progress", "review", "blocked"],
      completed: ["done", "completed"],
      skipped: ["cancelled", "deferred"],
    },
    needs: ["dependencies"],
    parts: "subtasks",
  },
  { name: "ralphy", itemsOf: ralphyList, titles: ["title"], states: ["completed"], group: "parallel_group" },
];
