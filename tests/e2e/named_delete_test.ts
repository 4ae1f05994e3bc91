import assert from "node:assert/strict";
import fs from "node:fs";
import { boxes, scenario, type TestProject } from "../support/project.ts";
import { hang, reach } from "../support/scripted_agent.ts";

function addLoop(project: TestProject, name: string, status: string, taskFile = `.ralph/${name}.md`) {
  project.write({ [taskFile]: boxes(name), [`.ralph/${name}.state.json`]: JSON.stringify({ name, taskFile, status }) });
}

scenario("an unknown loop lists the known ones", async (project) => {
  assert.match((await project.ralph(0, ["list"])).stdout, /no named loops/);
  addLoop(project, "alpha", "paused");
  addLoop(project, "bravo", "completed");
  project.write({ "x.state.json": "{}" });
  for (const verb of ["resume", "archive", "cancel", "ralph-stop"]) {
    assert.match(
      (await project.ralph(1, [verb, "alpah"])).stderr,
      /Did you mean "alpha"\? The loops are: alpha, bravo\./,
    );
  }
  await project.ralph(1, ["cancel", "../x"]);
  assert.ok(project.exists("x.state.json"));
});

scenario(
  "archive moves a loop, keeps an earlier one of its name, and leaves a file outside .ralph/",
  async (project) => {
    addLoop(project, "alpha", "completed");
    assert.match(
      (await project.ralph(0, ["archive", "alpha"])).stdout,
      /Moved \.ralph\/alpha\.md to \.ralph\/archive\/alpha\.md/,
    );
    addLoop(project, "alpha", "paused", "alpha.md");
    assert.match((await project.ralph(0, ["archive", "alpha"])).stdout, /Kept alpha\.md/);
    assert.ok(project.exists("alpha.md") && !project.exists(".ralph/alpha.md"));
    assert.match((await project.ralph(0, ["list"])).stdout, /no named loops/);
    const { stdout } = await project.ralph(0, ["list", "--archived"]);
    assert.match(stdout, /alpha +completed, 0\/1 done.*archive\/alpha\.md/);
    assert.match(stdout, /alpha-2 +paused/);
  },
);

scenario("clean deletes completed loops' state, and with --all the task files that are theirs", async (project) => {
  addLoop(project, "paused", "paused");
  addLoop(project, "first", "completed");
  assert.equal((await project.ralph(0, ["clean"])).stdout, "Deleted .ralph/first.state.json\nKept .ralph/first.md\n");
  assert.ok(project.exists(".ralph/first.md") && !project.exists(".ralph/first.state.json"));

  fs.mkdirSync(project.path("docs"));
  fs.symlinkSync("../docs", project.path(".ralph/linked"));
  const others = ["plan.md", ".ralph/../up.md", ".ralph/linked/plan.md", ".ralph/guardrails.md", ".ralph/paused.md"];
  others.forEach((taskFile, index) => addLoop(project, `other${index}`, "completed", taskFile));
  addLoop(project, "second", "completed");
  assert.match((await project.ralph(0, ["clean", "--all"])).stdout, /Deleted \.ralph\/second\.md/);
  assert.ok(!project.exists(".ralph/second.md"));
  for (const path of [...others, ".ralph/paused.state.json"]) assert.ok(project.exists(path), path);
  assert.match((await project.ralph(0, ["clean"])).stdout, /nothing was deleted/);
});

scenario("cancel deletes the state only, and for good, also after a crash", async (project) => {
  project.commit({ ".ralph/alpha.md": boxes("Alpha") });
  project.claude([reach("working"), hang]);
  const run = project.start(["start", "alpha"]);
  await project.reached("working");
  run.kill("SIGKILL");
  await run.finished;
  assert.match((await project.ralph(0, ["list"])).stdout, /alpha +paused/);
  assert.match((await project.ralph(0, ["cancel", "alpha"])).stdout, /Deleted \.ralph\/alpha\.state\.json/);
  await project.ralph(1, ["resume", "alpha"]);
  assert.ok(project.exists(".ralph/alpha.md") && !project.exists(".ralph/alpha.state.json"));
});

scenario("nuke lists first, needs --yes without a terminal, and refuses the home folder", async (project) => {
  addLoop(project, "alpha", "paused", "plan.md");
  const refused = await project.ralph(2, ["nuke"]);
  assert.match(refused.output, /alpha\.state\.json/);
  assert.match(refused.stderr, /add --yes/);
  assert.match((await project.ralph(1, ["nuke", "--yes"], { env: { HOME: project.dir } })).stderr, /home folder/);
  assert.match((await project.ralph(0, ["nuke", "--yes"])).stdout, /alpha\.state\.json\nDeleted .*\.ralph\n/);
  assert.deepEqual(fs.readdirSync(project.dir), ["plan.md"]);
  assert.match((await project.ralph(0, ["nuke", "--yes"])).stdout, /nothing was deleted/);
});
