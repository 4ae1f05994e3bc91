import assert from "node:assert/strict";
import { recordingGh } from "../support/jobs.ts";
import { boxAgent, withIds } from "../support/night.ts";
import { scenario, type TestProject } from "../support/project.ts";
import { plans, runQueue } from "../support/queues.ts";

const PR = ["--branch", "feature", "--pr"];
const REFUSAL = /would also publish what you have not pushed of main: "Draft the offer"\.\n.*`git push origin main`/;

/** The plan is committed and not pushed, as a newcomer may leave it. */
function withLocalPlan(project: TestProject) {
  project.commit({ "README.md": "Hello.\n" });
  project.remote();
  recordingGh(project);
  project.write({ ".ralph/guardrails.md": "# Signs\n" });
  project.task(undefined, ...withIds("a"));
  boxAgent(project);
}

function commitPrivately(project: TestProject) {
  project.write({ "offer.txt": "not for others\n" });
  project.git("add", "offer.txt");
  project.git("commit", "-qm", "Draft the offer");
}

const branchesOnRemote = (project: TestProject) =>
  project.git("ls-remote", "--heads", "origin").match(/(?<=heads\/).*/g);

for (
  const args of [PR, ["--worktree", "--pr"], ["--branch", "feature", "--push"], ["queue", "RALPH_TASK.md", "--pr"]]
) {
  scenario(`ralph ${args.join(" ")} publishes no commit that the user has not pushed`, async (project) => {
    withLocalPlan(project);
    commitPrivately(project);
    assert.match((await project.ralph(1, args)).stderr, REFUSAL);
    assert.equal(project.launches, 0);
    assert.deepEqual(branchesOnRemote(project), ["main"]);

    // A push by address leaves this clone's idea of the remote behind.
    project.git("push", "-q", project.git("remote", "get-url", "origin"), "main");
    await project.ralph(0, args);
  });
}

scenario("a commit of the plan alone is no obstacle, nor is a merge of the remote's work", async (project) => {
  withLocalPlan(project);
  project.git("switch", "-qc", "theirs", "origin/main");
  project.commit({ "theirs.txt": "theirs\n" });
  project.git("push", "-q", "origin", "theirs:main");
  project.git("switch", "-q", "main");
  project.git("merge", "-q", "--no-edit", "origin/main");
  await project.ralph(0, PR);
});

scenario("a file that an unpushed commit has deleted again would still be published", async (project) => {
  withLocalPlan(project);
  commitPrivately(project);
  project.git("revert", "--no-edit", "HEAD");
  assert.match((await project.ralph(1, PR)).stderr, /"Draft the offer"/);
});

scenario("a branch that an earlier run made from unpushed commits is refused too", async (project) => {
  withLocalPlan(project);
  commitPrivately(project);
  await project.ralph(0, ["--branch", "feature"]);
  assert.match((await project.ralph(1, PR)).stderr, REFUSAL);
});

scenario("a branch that the user has made and is on is published whole", async (project) => {
  withLocalPlan(project);
  commitPrivately(project);
  project.git("switch", "-qc", "feature");
  await project.ralph(0, PR);
  assert.deepEqual(branchesOnRemote(project), ["feature", "main"]);
});

scenario(
  "a queue takes plans that were committed together, and goes on after later commits of the user's",
  async (project) => {
    project.commit({ "README.md": "Hello.\n" });
    project.remote();
    recordingGh(project);
    project.commit(plans({ a: ["one"], b: ["two"] }));
    boxAgent(project);
    const args = ["queue", "a.md", "b.md", "--pr"];
    await runQueue(project, 0, args);
    commitPrivately(project);
    await runQueue(project, 0, args);
    assert.equal(project.git("branch", "--remotes", "--contains", "main"), "");
  },
);
