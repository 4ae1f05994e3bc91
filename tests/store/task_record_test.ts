import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { TaskRecord } from "../../lib/store/task_record.ts";
import { scenario } from "../support/project.ts";

function ask(path: string, ...texts: string[]) {
  const record = new TaskRecord(path);
  for (const text of texts) record.add({ type: "question", key: "a", id: "a", text }, { at: 1 });
  record.log.close();
}

const questionsIn = (path: string) => new TaskRecord(path).boxes.get("a")?.questions;

scenario("a last line that is torn at any byte costs only that event", (project) => {
  const path = join(project.root, "record.jsonl");
  ask(path, "first", "tørn");
  const whole = fs.readFileSync(path);
  const lastLine = whole.lastIndexOf("\n", -2) + 1;
  for (let length = lastLine; length < whole.length - 1; length++) {
    fs.writeFileSync(path, whole.subarray(0, length));
    ask(path, "next");
    assert.deepEqual(questionsIn(path), ["first", "next"], `cut at byte ${length}`);
  }
});

scenario("reading a record writes nothing, and what is found then is stored with the next event", (project) => {
  const path = join(project.root, "record.jsonl");
  const record = new TaskRecord(path);
  record.addLater({ type: "question", key: "a", id: "a", text: "found" });
  assert.equal(fs.existsSync(path), false);

  record.add({ type: "question", key: "a", id: "a", text: "asked" }, { at: 1 });
  record.log.close();
  assert.deepEqual(questionsIn(path), ["found", "asked"]);
});

scenario("a record of a newer format is refused", (project) => {
  const path = join(project.root, "record.jsonl");
  fs.writeFileSync(path, '{"format_version":3}\n');
  assert.throws(() => new TaskRecord(path), /newer ralph \(format 3\)/);
});
