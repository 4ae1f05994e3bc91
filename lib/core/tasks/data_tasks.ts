// The one reader of plans in JSON and YAML.
import { lineAt, type Problem } from "../text/problem.ts";
import type { TextEdit } from "../text/text_file.ts";
import type { Box, BoxStatus } from "./box.ts";
import { detailsOfItems } from "./box_details.ts";
import { type Dialect, DIALECTS, field, PRD } from "./data_dialects.ts";
import { Flaw, parseTree, type Value } from "./data_tree.ts";
import { CHECK_KEY } from "./front_matter.ts";
import type { TaskFile } from "./parsed_tasks.ts";

/** The lists that say when an item is done. */
const CRITERIA = ["acceptanceCriteria", "acceptance_criteria", "steps"];

export interface DataFormat {
  format: "JSON" | "YAML";
  tag?: string;
}

const EXAMPLE = '{"userStories": [{"title": "Add login", "passes": false}]}';
const LIST_KEYS = ["userStories", "items", "features", "tasks"];

const textOf = (value: Value | undefined): string =>
  ["string", "number"].includes(typeof value?.scalar) ? String(value!.scalar).replace(/\s+/g, " ").trim() : "";

const idOf = (value: Value | undefined): string => textOf(value).replaceAll(" ", "-");

function dialectOf(root: Value, tag: string | undefined): [Dialect, Value[]] {
  const fits = DIALECTS.flatMap((dialect): [Dialect, Value[]][] => {
    const items = dialect.itemsOf(root, tag);
    return items ? [[dialect, items]] : [];
  });
  if (fits.length === 1) return fits[0];
  if (fits.length > 1) {
    throw new Flaw(
      root,
      `it reads both as ${fits[0][0].name} and as ${fits[1][0].name}. Keep one list, with one way to say what is done`,
    );
  }
  const lists = `${LIST_KEYS.map((key) => `"${key}"`).join(", ")}`;
  throw new Flaw(
    root,
    `it has no list, at the top or under ${lists}, whose items say in a known way whether they are done. Write it as ${EXAMPLE}`,
  );
}

function stateKeyOf({ states }: Dialect, items: Value[]): string {
  const used = states.filter((key) => items.some((item) => field(item, key)));
  if (used.length < 2 || used[0] === states[0]) return used[0] ?? states[0];
  throw new Flaw(items[0], `either "${used[0]}" or "${used[1]}" could say what is done. Call that one "${states[0]}"`);
}

function checkOf(root: Value): TaskFile["frontMatter"] {
  const check = field(root, "test_command");
  const misspelt = [...root.fields ?? []].find(([key]) => CHECK_KEY.test(key));
  if (!check && misspelt) throw new Flaw(misspelt[1], `"${misspelt[0]}" is not a setting. Write "test_command"`);
  if (!check || check.scalar === null) return {};
  if (typeof check.scalar !== "string") throw new Flaw(check, '"test_command" must be text, such as "npm test"');
  return { test_command: check.scalar };
}

/** A plan's boxes, each with the item that it is written in. */
export class DataPlan {
  readonly file: TaskFile = { boxes: [], frontMatter: {}, warnings: [] };
  private readonly items = new Map<Box, Value>();
  private root?: Value;
  private dialect = PRD;
  private state = "";

  constructor(private readonly text: string, private readonly source: DataFormat) {
    const root = parseTree(source.format, text);
    if ("message" in root) this.file.refusal = root;
    else this.noting(() => this.read(this.root = root));
  }

  get description(): string {
    const { scalar } = field(this.root, "description") ?? {};
    return typeof scalar === "string" ? scalar : "";
  }

  /** As it is written. */
  textOf(box: Box): string {
    const item = this.itemAt(box);
    return item ? this.text.slice(item.offset, item.end).trimEnd() : box.description;
  }

  /** Only the value changes. Nothing where the dialect has no way to say it. */
  markEdit(box: Box, status: BoxStatus): TextEdit | undefined {
    const { text, state, dialect: { words }, source: { format } } = this;
    const item = this.itemAt(box);
    if (!item || (status === "skipped" && !words)) return undefined;
    const old = field(item, state);
    const quote = format === "JSON" ? '"' : /^["']?/.exec(old ? text[old.offset] ?? "" : "")![0];
    const value = words ? quote + words[status][0] + quote : String(status === "completed");
    if (old) {
      return this.edit(
        old.offset,
        old.end - old.offset,
        text[old.offset - 1] === ":" && format === "YAML" ? ` ${value}` : value,
      );
    }
    if (status === "pending") return this.edit(item.offset, 0, "");
    if (item.firstKey === undefined) return this.edit(item.offset + 1, 0, `"${state}": ${value},`);
    const edit = this.edit(item.firstKey, 0, "");
    return { ...edit, text: `${state}: ${value}\n${" ".repeat(edit.column)}` };
  }

  /** Other tools number their own items, so only a story can be added. */
  addEdit(title: string): TextEdit | undefined {
    const list = this.source.format === "JSON" ? field(this.root, "userStories") : undefined;
    const last = list?.items?.at(-1);
    const story = `${last ? "," : ""}\n    { "title": ${JSON.stringify(title)}, "passes": false }`;
    return list && this.edit(last?.end ?? list.offset + 1, 0, story);
  }

  private itemAt({ line }: Box): Value | undefined {
    return this.items.get(this.file.boxes.find((box) => box.line === line)!);
  }

  private edit(offset: number, length: number, text: string): TextEdit {
    return {
      line: lineAt(this.text, offset),
      column: offset - this.text.lastIndexOf("\n", offset - 1) - 1,
      length,
      text,
    };
  }

  /** The first flaw refuses the file, and what can be read of it is read all the same. */
  private noting<Result>(read: () => Result): Result | undefined {
    try {
      return read();
    } catch (error) {
      if (!(error instanceof Flaw)) throw error;
      this.file.refusal ??= { line: lineAt(this.text, error.at.offset), message: error.message } satisfies Problem;
      return undefined;
    }
  }

  private read(root: Value): void {
    const [dialect, items] = dialectOf(root, this.source.tag);
    Object.assign(this, { dialect, state: stateKeyOf(dialect, items) });
    this.file.frontMatter = this.noting(() => checkOf(root)) ?? {};
    const { words, parts, priority = "" } = dialect;
    this.file.howToTick = `setting its \`${this.state}\` to ${words ? `"${words.completed[0]}"` : true}` +
      (parts ? `, and those of its \`${parts}\`` : "");
    // Those without a number come last, in the order of the file.
    const rank = (item: Value): number =>
      [Number.parseFloat(textOf(field(item, priority)).replace(/^p/i, "")), Number.MAX_SAFE_INTEGER].find(
        Number.isFinite,
      )!;
    for (const item of items.toSorted((a, b) => rank(a) - rank(b))) this.add(item, items);
    this.number();
  }

  private add(item: Value, siblings: Value[], parent?: Box): void {
    const { titles, needs = [], parts = "", group = "" } = this.dialect;
    const description = titles.map((key) => textOf(field(item, key))).find(Boolean);
    if (!description) {
      return void this.noting(() => {
        throw new Flaw(item, `this item has no "${titles[0]}". Give it one`);
      });
    }
    const status = this.noting(() => this.statusOf(item)) ?? "pending";
    // To Taskmaster, a task that is closed has no open part.
    const box: Box = {
      key: "",
      line: 0,
      status: status === "pending" ? parent?.status ?? status : status,
      description,
      depth: parent ? parent.depth + 1 : 0,
    };
    const within = (id: string): string => parent?.id ? `${parent.id}.${id}` : id;
    const id = idOf(field(item, "id"));
    if (id) box.id = within(id);
    const named = needs.map((key) => field(item, key)).find(Boolean);
    const needed = (named?.items ?? [named]).map(idOf).filter(Boolean)
      .map((need) => parent && siblings.some((other) => idOf(field(other, "id")) === need) ? within(need) : need)
      .filter((need) => need !== parent?.id);
    if (needed.length > 0) box.needs = needed;
    if (/^\d+$/.test(textOf(field(item, group)))) box.group = Number(textOf(field(item, group)));
    const criteria = CRITERIA.flatMap((key) => field(item, key)?.items ?? []);
    if (criteria.length > 0) {
      box.details = detailsOfItems(
        box,
        criteria.map(({ offset, end }) => this.text.slice(offset, end)),
      );
    }
    this.file.boxes.push(box);
    this.items.set(box, item);
    const inner = field(item, parts)?.items ?? [];
    for (const part of inner) this.add(part, inner, box);
  }

  private statusOf(item: Value): BoxStatus {
    const { state, dialect: { words } } = this;
    const value = field(item, state);
    const near = [...item.fields!].find(([key]) =>
      key !== state && key.toLowerCase().replace(/\W/g, "").startsWith(state) && key.length < state.length + 3
    );
    if (!value && near) throw new Flaw(near[1], `"${near[0]}" is not "${state}". Write it so`);
    if (!value || value.scalar === null) return "pending";
    const found = words
      ? (Object.keys(words) as BoxStatus[]).find((status) => words[status].includes(textOf(value).toLowerCase()))
      : typeof value.scalar === "boolean" && (value.scalar ? "completed" : "pending");
    if (found) return found;
    const expected = words ? `one of ${Object.values(words).flat().join(", ")}` : "true or false, without quotes";
    throw new Flaw(
      value,
      `"${state}" is ${this.text.slice(value.offset, Math.min(value.end, value.offset + 40))}. Write ${expected}`,
    );
  }

  /** A box's line is that of its state, or the next free number where boxes share a line. An id names its first box. */
  private number(): void {
    const placed = [...this.items].map(([box, item]) => ({ box, offset: (field(item, this.state) ?? item).offset }));
    const ids = new Set<string | undefined>();
    let [line, scanned, last] = [1, 0, 0];
    for (const { box, offset } of placed.sort((a, b) => a.offset - b.offset)) {
      line += lineAt(this.text.slice(scanned, offset), Infinity) - 1;
      scanned = offset;
      box.line = last = Math.max(line, last + 1);
      if (ids.has(box.id)) delete box.id;
      ids.add(box.id);
    }
  }
}
