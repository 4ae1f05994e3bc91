import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { scenario } from "../support/project.ts";

scenario("the demo tells its whole story with only sh and git, whatever the user's settings", async (project) => {
  project.commit({ "mine.txt": "mine\n" });
  const head = project.git("rev-parse", "HEAD");
  for (const tool of fs.readdirSync(project.bin)) {
    if (tool !== "sh" && tool !== "git") fs.rmSync(join(project.bin, tool));
  }
  project.write({ [join(project.home, ".gitconfig")]: "[user]\nuseConfigOnly = true\n[commit]\ngpgSign = true\n" });
  const env = { RALPH_AGENT: "codex", RALPH_CHECK: "false", MAX_ITERATIONS: "1", GIT_DIR: project.path(".git") };
  const { stdout, stderr, lastLine } = await project.ralph(0, ["demo"], { env });

  assert.equal(stderr, "");
  assert.match(stdout, /is scripted[^]*WARN[^]*ROTATE[^]*REOPENED "Refuse[^]*TICKED "Refuse.*proved: `sh test_range/);
  assert.match(stdout, /UNTESTED no test runs is_roman\n[^]*TICKED "Take a last look"/);
  assert.equal(lastLine, "Done: 5 boxes, 3 proved, 2 only checked.");
  const cwd = /^\/.*ralph-demo-.*$/m.exec(stdout)![0];
  const { iterations, rotations, rejected_claims, weakened, boxes } = await project.report({ cwd });
  assert.deepEqual(boxes[1].untested, []);
  assert.deepEqual(weakened, []);
  assert.deepEqual({ iterations, rotations, rejected_claims }, { iterations: 7, rotations: 1, rejected_claims: 1 });
  assert.equal(project.git("-C", cwd, "status", "--porcelain"), "");
  assert.equal(project.git("-C", cwd, "rev-list", "--count", "HEAD"), "7");
  assert.equal(project.git("rev-parse", "HEAD"), head);
  assert.deepEqual(fs.readdirSync(project.dir).sort(), [".git", "mine.txt"]);
});

scenario("the demo names git when it is missing", async (project) => {
  fs.rmSync(join(project.bin, "git"));
  assert.match((await project.ralph(1, ["demo"])).stderr, /needs git/);
});

scenario("the demo's agent does nothing when started by hand", async (project) => {
  project.write({ ".ralph/.iteration": "4\n" });
  assert.match((await project.ralph(1, ["__demo-agent", "0"])).stderr, /Run `ralph demo`/);
  assert.ok(!project.exists("README.md"));
});
