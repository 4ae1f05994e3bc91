import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { boxes, RALPH, scenario } from "../support/project.ts";
import { commit, tick } from "../support/scripted_agent.ts";

const LAYOUT = [
  "@AGENT.md",
  "@fix_plan.md",
  "PROMPT.md",
  ...["docs/generated", "examples", "logs", "specs/stdlib", "src"].map((folder) => `${folder}/.gitkeep`),
];

scenario("ralph-setup makes a committed project, which runs once it is edited", async (project) => {
  fs.symlinkSync(RALPH, join(project.bin, "ralph-setup"));
  const made = await project.spawn([join(project.bin, "ralph-setup"), "my app"]).finished;
  assert.equal(made.code, 0, made.output);
  assert.match(made.lastLine, /^Next: `cd 'my app'`, describe the project in PROMPT.md/);
  assert.deepEqual(fs.readdirSync(project.dir), ["my app"]);
  assert.deepEqual(project.git("-C", "my app", "ls-tree", "-r", "--name-only", "HEAD").split("\n"), LAYOUT);
  assert.equal(project.git("-C", "my app", "log", "--format=%an"), "Test");

  project.claude([tick("@fix_plan.md"), commit]);
  assert.match((await project.ralph(1, [], { cwd: "my app" })).stderr, /edit PROMPT.md first/);
  project.write({ "my app/@fix_plan.md": boxes("Say hello") });
  assert.match((await project.ralph(0, [], { cwd: "my app" })).lastLine, /^Done: 1 box/);
  assert.equal(project.git("-C", "my app", "status", "--porcelain"), "");
});

scenario("setup fills an empty folder in place, and makes missing parents", async (project) => {
  const { ino } = fs.statSync(project.dir);
  assert.match((await project.ralph(0, ["setup", "."])).lastLine, /^Next: describe/);
  assert.equal(fs.statSync(project.dir).ino, ino);
  assert.equal(project.git("status", "--porcelain", "--ignored"), "");

  await project.ralph(0, ["setup", "apps/web/shop"]);
  assert.equal(project.git("-C", "apps/web/shop", "rev-parse", "--show-toplevel"), project.path("apps/web/shop"));
});

scenario("setup refuses a name that is taken, and touches nothing", async (project) => {
  project.write({ "full/.env": "mine", "file": "mine" });
  fs.symlinkSync("nowhere", project.path("link"));
  const refusals = [
    ["full", 1, /"full" is not empty/],
    ["file", 1, /"file" is a file/],
    ["link", 1, /"link" is a file/],
    ["file/below", 1, /a file stands where a folder is needed/],
    ["x".repeat(300), 1, /too long/],
    ["", 2, /name is empty/],
  ] as const;
  for (const [name, code, message] of refusals) {
    assert.match((await project.ralph(code, ["setup", name])).stderr, message);
  }
  fs.rmSync(join(project.bin, "git"));
  assert.match((await project.ralph(1, ["setup", "app"])).stderr, /git was not found/);
  assert.deepEqual(fs.readdirSync(project.dir, { recursive: true }).sort(), ["file", "full", "full/.env", "link"]);
});

scenario("setup works with no git identity, and when a hook refuses the commit", async (project) => {
  project.write({ [join(project.home, ".gitconfig")]: "[user]\nuseConfigOnly = true\n" });
  assert.match((await project.ralph(0, ["setup", "app"])).stderr, /git does not know who you are/);
  assert.equal(project.git("-C", "app", "log", "--format=%an"), "ralph");
  assert.match((await project.ralph(2, ["doctor", "app"])).stdout, /warn +git +git does not know who you are/);

  project.program("pre-commit", "#!/bin/sh\necho not today >&2; exit 1");
  project.git("config", "--global", "core.hooksPath", project.bin);
  assert.match((await project.ralph(0, ["setup", "other"])).stderr, /not committed yet.*not today/);
  assert.ok(project.exists("other/PROMPT.md"));
});
