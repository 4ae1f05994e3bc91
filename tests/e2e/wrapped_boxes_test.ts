import assert from "node:assert/strict";
import { scenario, taskText } from "../support/project.ts";
import { change, commit, edit, tick } from "../support/scripted_agent.ts";

const TASK = "RALPH_TASK.md";

scenario("a box with `human` on a wrapped line goes to no agent", async (project) => {
  project.task("true", "Publish the package\n  <!-- human: needs my 2FA -->");
  project.claude([tick(), commit]);
  await project.ralph("needs_person");
  assert.equal(project.launches, 0);
});

scenario("an agent cannot take away the check on a wrapped line", async (project) => {
  project.task("true", "Write the parser\n  <!-- check: test -e parser -->");
  project.claude([edit(TASK, "/-- check/d"), change, tick(), commit]);
  await project.ralph("max_iterations", ["-n", "1"]);
  assert.match(project.read(TASK), /\[ \] Write the parser/);
});

scenario("`human: no` is refused before any agent starts", async (project) => {
  project.commit({ [TASK]: taskText(undefined, "Publish <!-- human: no -->") });
  project.claude([tick(), commit]);
  const { stderr } = await project.ralph(1);
  assert.match(stderr, /3: <!-- human: no --> leaves unclear whose box this is/);
  assert.equal(project.launches, 0);
});
