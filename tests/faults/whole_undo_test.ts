// Undo is all or nothing, and gives back the bytes, the modes and the index from before the box.
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import fs from "node:fs";
import { killAtGit } from "../support/git_trap.ts";
import { marks } from "../support/jobs.ts";
import { blocked, boxAgent, finishWith, withIds } from "../support/night.ts";
import { handInOnly } from "../support/others.ts";
import { RALPH, scenario, taskText, type TestProject } from "../support/project.ts";
import { edit, tickBox } from "../support/scripted_agent.ts";

const TASK = "RALPH_TASK.md";
const setUp = (project: TestProject, files = {}, ids = ["a"]) =>
  project.commit({ [TASK]: taskText("test ! -e broken", ...withIds(...ids)), ...files });
const bytesOf = (project: TestProject, path: string) => fs.readFileSync(project.path(path));
const status = (project: TestProject) => project.git("status", "--porcelain", "--", ".", ":!.ralph", `:!${TASK}`);

const FILTER = {
  "filter.caps.clean": "tr A-Z a-z",
  "filter.caps.smudge": "tr a-z A-Z",
  "filter.caps.required": "true",
};

/** How git converts a file, the file's bytes before the box, and what the agent appends. */
const CONVERSIONS = {
  "working-tree-encoding": ["working-tree-encoding=UTF-16LE", {}, Buffer.from("old\n", "utf16le"), "n\\0\\n\\0"],
  "a filter": ["filter=caps", FILTER, Buffer.from("OLD\n"), "NEW\\n"],
  "eol=crlf": ["eol=crlf", {}, Buffer.from("old\r\n"), "new\\r\\n"],
  "eol=crlf, of a file that was never checked out": ["eol=crlf", {}, Buffer.from("old\n"), "new\\n"],
  "core.autocrlf": ["", { "core.autocrlf": "true" }, Buffer.from("old\r\n"), "new\\r\\n"],
} as const;

for (const [name, [attribute, config, before, added]] of Object.entries(CONVERSIONS)) {
  scenario(`with ${name}, work that is taken out or undone leaves the same bytes`, async (project) => {
    project.git("init", "-q");
    for (const [key, value] of Object.entries(config)) project.git("config", key, value);
    const files = ["taken.dat", "undone.dat", "dirty.dat"];
    project.write({ ".gitattributes": `*.dat ${attribute}\n*.md -text\n` });
    project.write(Object.fromEntries(files.map((path) => [path, before])));
    // Git does not trust the size of a file that is as new as its index.
    for (const path of files) fs.utimesSync(project.path(path), 1e9, 1e9);
    setUp(project, {}, ["a", "b"]);
    const dirty = Buffer.concat([before, before]);
    project.write({ "dirty.dat": dirty });
    const append = (path: string) => `printf '${added}' >> ${path}`;
    boxAgent(project, {
      a: [[append("taken.dat"), "touch broken", blocked("no")]],
      b: [[append("undone.dat"), append("dirty.dat"), tickBox("id: b")]],
    });
    await project.ralph("needs_person", ["--auto-commit"]);
    await project.ralph(0, ["undo", "b"]);
    assert.deepEqual(bytesOf(project, "taken.dat"), before);
    assert.deepEqual(bytesOf(project, "undone.dat"), before);
    assert.deepEqual(bytesOf(project, "dirty.dat"), dirty);
    assert.equal(project.git("diff", "--name-only", "HEAD", "--", "*.dat"), "dirty.dat");
  });
}

scenario("undo keeps a file's permissions, and restores those of one that was deleted or replaced", async (project) => {
  const modes = { "edited": 0o600, "deleted": 0o600, "replaced": 0o640, "tool.sh": 0o700 };
  project.write(Object.fromEntries(Object.keys(modes).map((path) => [path, "old\n"])));
  for (const [path, mode] of Object.entries(modes)) fs.chmodSync(project.path(path), mode);
  setUp(project);
  boxAgent(project, { a: [finishWith("echo new >> edited; rm deleted replaced tool.sh; echo new > replaced")] });
  await project.ralph(0);
  await project.ralph(0, ["undo", "a"]);
  for (const [path, mode] of Object.entries(modes)) {
    assert.equal(fs.statSync(project.path(path)).mode & 0o777, mode, path);
  }
  assert.equal(status(project), "");
});

for (const [how, ending] of [["leaves", tickBox("id: a")], ["commits", handInOnly("lib.txt")]]) {
  scenario(`undo keeps what the user had staged of a file that the agent ${how}`, async (project) => {
    setUp(project, { "lib.txt": "1\n2\n3\n4\n5\n6\n7\n" });
    const staged = "1\n2\n3\nstaged\n5\n6\n7\n";
    project.write({ "lib.txt": staged });
    project.git("add", "lib.txt");
    project.write({ "lib.txt": `${staged}unstaged\n` });
    boxAgent(project, { a: [[edit("lib.txt", "s/1/agent/"), ending]] });
    await project.ralph(0);
    await project.ralph(0, ["undo", "a"]);
    assert.equal(project.read("lib.txt"), `${staged}unstaged\n`);
    assert.equal(`${project.git("show", ":lib.txt")}\n`, staged);
  });
}

scenario("undo names a change inside a submodule, and the ticked boxes that need the undone one", async (project) => {
  setUp(project, {}, ["a", "b needs: a", "c needs: b", "d"]);
  project.submodule();
  boxAgent(project, { a: [["touch a.txt; echo new > sub/lib", handInOnly("a.txt")]] });
  await project.ralph(0);
  const { stdout } = await project.ralph(0, ["undo", "a"]);
  assert.equal(project.exists("a.txt"), false);
  assert.match(stdout, /Left +sub,/);
  assert.match(stdout, /Needed by +"Build b" \(b\), "Build c" \(c\), still ticked/);
});

/** Finishes a box that changed a large file, in which the user then adds a line. */
async function doneWithUsersLine(project: TestProject) {
  const large = "1\n2\n3\n4\n".padEnd(400_000, "filler\n");
  setUp(project, { "large.txt": large });
  boxAgent(project, { a: [finishWith(edit("large.txt", "1s/1/agent/"), "touch a.txt")] });
  await project.ralph(0);
  fs.appendFileSync(project.path("large.txt"), "mine\n");
  const state = () => [project.git("rev-parse", "HEAD"), status(project), project.read("large.txt"), marks(project)];
  return { undone: `${large}mine\n`, state, before: state() };
}

scenario("an undo that cannot write its files changes nothing, and works once it can", async (project) => {
  const { undone, state, before } = await doneWithUsersLine(project);
  const { code } = await project.spawn([`${project.bin}/sh`, "-c", 'ulimit -f 200; exec "$0" undo a', RALPH]).finished;
  assert.notEqual(code, 0);
  assert.deepEqual(state(), before);
  await project.ralph(0, ["undo", "a"]);
  assert.equal(project.read("large.txt"), undone);
});

scenario("an undo that finds the index locked changes nothing", async (project) => {
  const { state, before } = await doneWithUsersLine(project);
  project.write({ ".git/index.lock": "" });
  assert.match((await project.ralph(1, ["undo", "a"])).stderr, /Nothing was undone: .*index\.lock exists/);
  assert.deepEqual(state(), before);
});

scenario("an undo that was killed before any change is dropped once the user has committed", async (project) => {
  await doneWithUsersLine(project);
  killAtGit(project, '*"ralph: revert"*', "before");
  await project.start(["undo", "a"]).finished;
  project.commit();
  await project.ralph(0);
  assert.equal(project.exists("a.txt"), true);
  assert.equal(marks(project), "x");
});

scenario("a start that finishes an undo leaves a file that the user has restored", async (project) => {
  await doneWithUsersLine(project);
  killAtGit(project, '*"ls-files --stage"*', "before");
  await project.start(["undo", "a"]).finished;
  project.git("checkout", "--", "a.txt");
  boxAgent(project, { a: [[blocked("no")]] });
  const { stdout } = await project.ralph("needs_person");
  assert.equal(project.exists("a.txt"), true);
  assert.match(stdout, /the undo of "Build a", which was cut short, is finished\. To restore: git diff-tree/);
});
