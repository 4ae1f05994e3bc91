import { findNodeAtLocation, type Node } from "jsonc-parser";
import { parseJsonTree } from "../text/json_text.ts";
import { lineAt, type Problem } from "../text/problem.ts";
import type { TextEdit } from "../text/text_file.ts";
import type { Box } from "./box.ts";
import { CHECK_KEY } from "./front_matter.ts";
import type { TaskFile } from "./parsed_tasks.ts";

interface Story {
  node: Node;
  /** The line of its `passes`, or the next free number where stories share a line. */
  line: number;
}

const EXAMPLE = '{"userStories": [{"title": "Add login", "priority": 1, "passes": false}]}';

export function parsePrdTasks(text: string): TaskFile {
  const file: TaskFile = { boxes: [], frontMatter: {}, warnings: [] };
  const parsed = parseJsonTree(text);
  if ("problem" in parsed) return { ...file, refusal: parsed.problem };
  if (field(parsed.tree, "userStories")?.type !== "array") {
    return { ...file, refusal: { line: 1, message: `there is no "userStories" list. Write it as ${EXAMPLE}` } };
  }

  const check = field(parsed.tree, "test_command");
  if (check?.type === "string") file.frontMatter.test_command = check.value;
  else if (check && check.type !== "null") {
    file.refusal = { line: lineAt(text, check.offset), message: '"test_command" must be text, such as "npm test"' };
  }

  const keys = (parsed.tree.children ?? []).flatMap((property) => property.children?.[0] ?? []);
  const misspelt = keys.find((key) => CHECK_KEY.test(key.value) && key.value !== "test_command");
  if (misspelt && !check) {
    const message = `"${misspelt.value}" is not a setting. Write "test_command"`;
    file.refusal = { line: lineAt(text, misspelt.offset), message };
  }

  const stories = storiesOf(parsed.tree, text).sort((a, b) => priorityOf(a) - priorityOf(b));
  for (const story of stories) {
    const box = toBox(story);
    if (box) file.boxes.push(box);
    if (file.refusal) continue;
    const refusal = findFlaw(story, text);
    if (refusal) file.refusal = refusal;
  }
  return file;
}

export function prdMarkEdit(text: string, box: Box, done: boolean): TextEdit | undefined {
  const parsed = parseJsonTree(text);
  const story = "tree" in parsed ? storiesOf(parsed.tree, text).find(({ line }) => line === box.line) : undefined;
  if (story?.node.type !== "object") return undefined;

  const passes = field(story.node, "passes");
  const offset = passes?.offset ?? story.node.offset + 1;
  const place = { line: lineAt(text, offset), column: offset - text.lastIndexOf("\n", offset - 1) - 1 };
  if (passes) return { ...place, length: passes.length, text: String(done) };
  return { ...place, length: 0, text: done ? '"passes": true,' : "" };
}

export function descriptionOf(text: string): string {
  const parsed = parseJsonTree(text);
  const description = "tree" in parsed ? field(parsed.tree, "description") : undefined;
  return description?.type === "string" ? description.value : "";
}

/** A box's story, as it is written. */
export function storyText(text: string, box: Box): string {
  const parsed = parseJsonTree(text);
  const story = "tree" in parsed ? storiesOf(parsed.tree, text).find(({ line }) => line === box.line) : undefined;
  return story ? text.slice(story.node.offset, story.node.offset + story.node.length) : box.description;
}

/** Adds a story after the last. */
export function prdAddEdit(text: string, title: string, newline: string): TextEdit | undefined {
  const parsed = parseJsonTree(text);
  const list = "tree" in parsed ? field(parsed.tree, "userStories") : undefined;
  if (list?.type !== "array") return undefined;
  const last = list.children?.at(-1);
  const offset = last ? last.offset + last.length : list.offset + 1;
  const story = `${last ? "," : ""}${newline}    { "title": ${JSON.stringify(title)}, "passes": false }`;
  return {
    line: lineAt(text, offset),
    column: offset - text.lastIndexOf("\n", offset - 1) - 1,
    length: 0,
    text: story,
  };
}

function storiesOf(tree: Node, text: string): Story[] {
  const stories: Story[] = [];
  let line = 1;
  let scanned = 0;
  for (const node of field(tree, "userStories")?.children ?? []) {
    const { offset } = field(node, "passes") ?? node;
    line += lineAt(text.slice(scanned, offset), Infinity) - 1;
    scanned = offset;
    stories.push({ node, line: Math.max(line, (stories.at(-1)?.line ?? 0) + 1) });
  }
  return stories;
}

function toBox({ node, line }: Story): Box | undefined {
  const description = titleOf(node);
  if (!description) return undefined;
  return {
    key: "",
    line,
    status: field(node, "passes")?.value === true ? "completed" : "pending",
    description,
    depth: 0,
  };
}

function findFlaw({ node }: Story, text: string): Problem | undefined {
  if (!titleOf(node)) return { line: lineAt(text, node.offset), message: 'this story has no "title". Give it one' };
  const passes = field(node, "passes");
  if (!passes || passes.type === "boolean" || passes.type === "null") return undefined;
  const found = text.slice(passes.offset, passes.offset + Math.min(passes.length, 40));
  return { line: lineAt(text, passes.offset), message: `"passes" is ${found}. Write true or false, without quotes` };
}

function titleOf(story: Node): string {
  const title = field(story, "title");
  return title?.type === "string" ? title.value.replace(/\s+/g, " ").trim() : "";
}

/** Stories without a number come last, in the order of the file. */
function priorityOf({ node }: Story): number {
  const priority = Number.parseFloat(String(field(node, "priority")?.value).replace(/^p/i, ""));
  return Number.isFinite(priority) ? priority : Number.MAX_SAFE_INTEGER;
}

function field(node: Node, name: string): Node | undefined {
  return findNodeAtLocation(node, [name]);
}
