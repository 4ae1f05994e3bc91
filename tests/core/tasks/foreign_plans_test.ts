import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { parseTaskFile } from "../../../lib/core/tasks/task_file.ts";

const refusalOf = (name: string, text: string) => parseTaskFile(name, Buffer.from(text)).refusal?.message;

/** The format that the refusal names, the file's usual extension, and text that gives it away under any name. */
const PLANS: [string, string, string][] = [
  ["JSON Lines", "jsonl", '{"id":"a","status":"open"}\r\n{"id":"b","status":"open"}\r\n'],
  ["JSON", "jsonc", '// The plan\n{"tasks": [{"title": "a"}]}'],
  ["JSON", "json5", '[\n{"title": "a"}\n{"title": "b"}\n]'],
  ["YAML", "yaml", "tasks:\n  - title: Add login\n    completed: false\n"],
  ["YAML", "yml", "---\n# The plan\n- id: 1\n  text: Add login\n"],
  ["YAML", "yml", "tasks:\n  login:\n    done: false\n"],
  ["YAML", "yml", "title: a\nstatus: open\n---\ntitle: b\nstatus: open\n"],
  ["YAML", "yml", "---\ntodos:\n  - content: Add login\n    status: pending\n---\nSome prose."],
  ["YAML", "yml", "---\ntest_command: npm test\n---\ntasks:\n- name: a\n  done: no\n"],
  ["TOML", "toml", '# The plan\n[[tasks]]\ntitle = "Add login"\ndone = false\n'],
  ["TOML", "toml", 'tasks = [\n  "Add login",\n]'],
  ["CSV", "csv", "id,title,status\n1,Add login,open\n"],
  ["CSV", "tsv", '"Task"\t"Due date"\nAdd login\tMonday\n'],
  ["org-mode", "org", "* Auth\n** TODO Add login\n"],
  ["XML", "xml", '<?xml version="1.0"?>\n<tasks><task>Add login</task></tasks>'],
];

for (const [format, extension, text] of PLANS) {
  Deno.test(`refuses ${format} under a name that hides it: ${JSON.stringify(text)}`, () => {
    const own = format === "YAML" ? [] : [`plan.${extension}`, `PLAN.${extension.toUpperCase()}`];
    for (const name of [...own, "plan.md", "plan.txt", "PLAN"]) {
      assert.match(refusalOf(name, text) ?? "", new RegExp(`in ${format}.*Write its items`), name);
    }
  });
}

Deno.test("a format's extension is enough, whatever boxes the text seems to have", () => {
  assert.match(refusalOf("tasks.csv", "- [x] a\n")!, /CSV/);
  assert.match(refusalOf("plan.org", "* TODO Add login\n- [x] a\n")!, /org-mode/);
  assert.equal(refusalOf("plan.org", "* Auth\n- [ ] Add login\n"), undefined);
});

Deno.test("user stories under another name only need renaming", () => {
  assert.match(refusalOf("prd.txt", '{"userStories": []}')!, /ends in \.json/);
});

const PROSE = [
  "",
  "Make the tests pass.",
  "# Task\n\nGoal: a faster build\nStatus: open\nOwner: me\n",
  "title: Speed\nstatus: draft\n\nMake it fast.",
  "Tasks:\n- Add login\n- Add logout\n",
  "Steps:\n  - Title: make it bold\n  - status: show it in the header\n",
  "---\ntask: Speed\nstatus: draft\nlinks:\n  - title: Spec\n    url: x\n---\nMake it fast.",
  "Goal: speed\n\n---\n\nNotes: none",
  "* TODO comments must go\n* So must dead code\n",
  "[WIP]\nMake it fast.",
  "[The spec](spec.md) says what to do.",
  "Title, status and owner need a column each,\nin the list, the grid, and the export.",
  '{"ok": true} is what /health must return.',
  "Read files like this:\n\n```yaml\ntasks:\n  - title: a\n    done: false\n```\n",
  "a: &a\n  b: *a\n",
];

for (const text of PROSE) {
  Deno.test(`takes ${JSON.stringify(text)} as prose`, () => {
    for (const name of ["task.md", "task.txt", "TASK"]) assert.equal(refusalOf(name, text), undefined, name);
  });
}
