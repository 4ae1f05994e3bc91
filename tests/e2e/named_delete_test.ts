import assert from "node:assert/strict";
import fs from "node:fs";
import { boxes, type Sandbox, scenario } from "../support/sandbox.ts";
import { hang, reach } from "../support/scripted_agent.ts";

function addLoop(box: Sandbox, name: string, status: string, taskFile = `.ralph/${name}.md`) {
  box.write({ [taskFile]: boxes(name), [`.ralph/${name}.state.json`]: JSON.stringify({ name, taskFile, status }) });
}

scenario("an unknown loop lists the known ones", async (box) => {
  assert.match((await box.ralph(0, ["list"])).stdout, /no named loops/);
  addLoop(box, "alpha", "paused");
  addLoop(box, "bravo", "completed");
  box.write({ "x.state.json": "{}" });
  for (const verb of ["resume", "archive", "cancel", "ralph-stop"]) {
    assert.match((await box.ralph(1, [verb, "alpah"])).stderr, /Did you mean "alpha"\? The loops are: alpha, bravo\./);
  }
  await box.ralph(1, ["cancel", "../x"]);
  assert.ok(box.exists("x.state.json"));
});

scenario("archive moves a loop, keeps an earlier one of its name, and leaves a file outside .ralph/", async (box) => {
  addLoop(box, "alpha", "completed");
  assert.match(
    (await box.ralph(0, ["archive", "alpha"])).stdout,
    /Moved \.ralph\/alpha\.md to \.ralph\/archive\/alpha\.md/,
  );
  addLoop(box, "alpha", "paused", "alpha.md");
  assert.match((await box.ralph(0, ["archive", "alpha"])).stdout, /Kept alpha\.md/);
  assert.ok(box.exists("alpha.md") && !box.exists(".ralph/alpha.md"));
  assert.match((await box.ralph(0, ["list"])).stdout, /no named loops/);
  const { stdout } = await box.ralph(0, ["list", "--archived"]);
  assert.match(stdout, /alpha +completed, 0\/1 done.*archive\/alpha\.md/);
  assert.match(stdout, /alpha-2 +paused/);
});

scenario("clean deletes completed loops' state, and with --all the task files that are theirs", async (box) => {
  addLoop(box, "paused", "paused");
  addLoop(box, "first", "completed");
  assert.equal((await box.ralph(0, ["clean"])).stdout, "Deleted .ralph/first.state.json\nKept .ralph/first.md\n");
  assert.ok(box.exists(".ralph/first.md") && !box.exists(".ralph/first.state.json"));

  fs.mkdirSync(box.path("docs"));
  fs.symlinkSync("../docs", box.path(".ralph/linked"));
  const others = ["plan.md", ".ralph/../up.md", ".ralph/linked/plan.md", ".ralph/guardrails.md", ".ralph/paused.md"];
  others.forEach((taskFile, index) => addLoop(box, `other${index}`, "completed", taskFile));
  addLoop(box, "second", "completed");
  assert.match((await box.ralph(0, ["clean", "--all"])).stdout, /Deleted \.ralph\/second\.md/);
  assert.ok(!box.exists(".ralph/second.md"));
  for (const path of [...others, ".ralph/paused.state.json"]) assert.ok(box.exists(path), path);
  assert.match((await box.ralph(0, ["clean"])).stdout, /nothing was deleted/);
});

scenario("cancel deletes the state only, and for good, also after a crash", async (box) => {
  box.commit({ ".ralph/alpha.md": boxes("Alpha") });
  box.claude([reach("working"), hang]);
  const run = box.start(["start", "alpha"]);
  await box.reached("working");
  run.kill("SIGKILL");
  await run.finished;
  assert.match((await box.ralph(0, ["list"])).stdout, /alpha +paused/);
  assert.match((await box.ralph(0, ["cancel", "alpha"])).stdout, /Deleted \.ralph\/alpha\.state\.json/);
  await box.ralph(1, ["resume", "alpha"]);
  assert.ok(box.exists(".ralph/alpha.md") && !box.exists(".ralph/alpha.state.json"));
});

scenario("nuke lists first, needs --yes without a terminal, and refuses the home folder", async (box) => {
  addLoop(box, "alpha", "paused", "plan.md");
  const refused = await box.ralph(2, ["nuke"]);
  assert.match(refused.output, /alpha\.state\.json/);
  assert.match(refused.stderr, /add --yes/);
  assert.match((await box.ralph(1, ["nuke", "--yes"], { env: { HOME: box.dir } })).stderr, /home folder/);
  assert.match((await box.ralph(0, ["nuke", "--yes"])).stdout, /alpha\.state\.json\nDeleted .*\.ralph\n/);
  assert.deepEqual(fs.readdirSync(box.dir), ["plan.md"]);
  assert.match((await box.ralph(0, ["nuke", "--yes"])).stdout, /nothing was deleted/);
});
