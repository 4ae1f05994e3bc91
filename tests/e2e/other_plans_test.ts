import assert from "node:assert/strict";
import { given } from "../support/night.ts";
import { scenario } from "../support/project.ts";
import { change, claim, commit, edit, tick, tickAll } from "../support/scripted_agent.ts";

const noteBox = 'echo "$RALPH_BOX" > "$AGENT/launches/$N/box"';

scenario("ralph FILE runs a plan of spec-kit's, and tells the agent of the spec", async (project) => {
  const file = "specs/001-login/tasks.md";
  project.commit({
    [file]: "## Phase 1: A\n- [ ] T001 One\n## Phase 2: B\n- [ ] T002 [P] Two\n",
    "specs/001-login/spec.md": "x",
  });
  project.claude([noteBox, change, tick(file), commit]);
  assert.match((await project.ralph(1)).stderr, /ralph specs\/001-login\/tasks\.md +work through its 2 open boxes/);
  await project.ralph(0, [file]);
  assert.deepEqual(given(project), ["T001", "T002"]);
  assert.match(project.prompt(1), /`specs\/001-login\/spec\.md`/);
});

scenario("a task of ralphex's is one launch, and its commands are the check", async (project) => {
  const file = "docs/plans/login.md";
  project.commit({
    [file]:
      "## Validation Commands\n- `true`\n- `test -e work.txt`\n\n### Task 1: Login\n- [ ] Add it\n- [ ] Add tests\n",
  });
  project.claude([change, tickAll(file), commit]);
  assert.match((await project.ralph(0, [file])).stdout, /`true && test -e work\.txt` passed/);
  assert.match(project.prompt(1), /Task 1: Login[^]*Add it\n- \[ \] Add tests/);
});

scenario("a plan in YAML is ticked by its flag, and no claim ends it", async (project) => {
  project.commit({ "tasks.yaml": "tasks:\n  - title: One\n    completed: false # soon\n" });
  project.claude([change, claim], [change, edit("tasks.yaml", "s/false/true/"), commit]);
  await project.ralph(0, ["tasks.yaml"]);
  assert.equal(project.launches, 2);
  assert.match(project.prompt(1), /setting its `completed` to true/);
});

scenario("two changes of OpenSpec's are two named loops", async (project) => {
  const [a, b] = ["add-a", "add-b"].map((name) => `openspec/changes/${name}/tasks.md`);
  project.commit({ [a]: "- [ ] 1.1 One\n", [b]: "- [ ] 1.1 Two\n" });
  project.claude([change]);
  for (const file of [a, b]) await project.ralph("max_iterations", ["start", file, "-n", "1"]);
  assert.match((await project.ralph(0, ["list"])).stdout, /add-a[^]*add-b|add-b[^]*add-a/);
});

scenario("beads, a missing file and two files are refused, with what to do", async (project) => {
  project.commit({
    ".beads/issues.jsonl": '{"id":"a","title":"A","status":"open"}\n',
    "a.md": "- [ ] a",
    "b.md": "- [ ] b",
  });
  project.claude([change]);
  assert.match((await project.ralph(1, [".beads/issues.jsonl"])).stderr, /bd ready/);
  assert.match((await project.start(["c.md"]).finished).stderr, /no file "c\.md"/);
  assert.match((await project.start(["a.md", "b.md"]).finished).stderr, /one plan at a time/);
  assert.equal(project.launches, 0);
});

scenario("a box of OpenSpec's cannot be skipped, since it would stay open", async (project) => {
  const file = "openspec/changes/add-a/tasks.md";
  project.commit({ [file]: "- [ ] 1.1 One\n" });
  assert.match((await project.ralph(1, ["task", "skip", "1.1", "--task", file])).stderr, /no mark for a skipped task/);
  assert.equal(project.read(file), "- [ ] 1.1 One\n");
});
