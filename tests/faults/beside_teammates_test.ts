// A night in a repository that has hooks, a remote and other people.
import assert from "node:assert/strict";
import { jobAgent, marks } from "../support/jobs.ts";
import { boxAgent, withIds } from "../support/night.ts";
import { teammatePushes } from "../support/others.ts";
import { scenario } from "../support/project.ts";
import { claim } from "../support/scripted_agent.ts";

for (const args of [["--push"], ["--push", "--worktree"]]) {
  scenario(`a push that the remote refuses is in the report: ${args.join(" ")}`, async (project) => {
    project.task("true", ...withIds("a"));
    project.remote();
    teammatePushes(project, { theirs: "x\n" });
    boxAgent(project);
    assert.match((await project.ralph(0, args)).stdout, /Not pushed +the push failed/);
    const { push_held } = await project.report();
    assert.equal(push_held.failed, true);
    assert.match(push_held.reason, /rejected/);

    project.git("pull", "-q", "--no-rebase", "--no-edit");
    await project.spawn(["sh", "-c", push_held.command]).finished;
    assert.equal((await project.report()).push_held, null);
  });
}

for (const hasEarlierTask of [false, true]) {
  const where = hasEarlierTask ? "that had a task before" : "where ralph has never run";
  scenario(`a box is undone after its branch is merged into one ${where}`, async (project) => {
    boxAgent(project);
    if (hasEarlierTask) {
      project.task("true", ...withIds("old"));
      await project.ralph(0);
    }
    project.task("true", ...withIds("a", "b"));
    await project.ralph(0, ["--branch", "night"]);
    project.git("switch", "-q", "main");
    project.git("merge", "-q", "--no-ff", "--no-edit", "night");
    project.git("branch", "-qd", "night");
    await project.ralph(0, ["undo", "b"]);
    assert.ok(project.exists("a.txt"));
    assert.ok(!project.exists("b.txt"));
  });
}

const ONLY_FEATURES = `grep -q '^feat' "$1" || { echo 'Only features, please.'; exit 1; }`;
const commitFeature = "echo a > a.txt; git add a.txt; git commit -qm 'feat: add a'";

scenario("a hook that refuses ralph's messages does not keep a job back for its notes", async (project) => {
  project.task("true", "a");
  project.hook("commit-msg", ONLY_FEATURES);
  jobAgent(project, { a: [[commitFeature, "mkdir -p .ralph; echo 'Mind the gap.' >> .ralph/guardrails.md", claim]] });
  await project.ralph(0, ["--worktree"]);
  assert.equal(marks(project), "x");
  assert.match(project.git("show", "main:.ralph/guardrails.md"), /Mind the gap/);
});

scenario("a job whose leftovers a hook refuses is parked with the hook's words", async (project) => {
  project.task("true", "a");
  project.hook("commit-msg", ONLY_FEATURES);
  jobAgent(project, { a: [[commitFeature, "echo more > more.txt", claim]] });
  assert.equal((await project.start(["--worktree"]).finished).code, 1);
  assert.match((await project.report()).questions[0].text, /Only features, please/);
});

scenario("notes that a job leaves with a key in them do not land", async (project) => {
  project.task("true", "a");
  const note = `mkdir -p .ralph; echo 'Use ghp_${"a1B2".repeat(9)}' >> .ralph/guardrails.md`;
  jobAgent(project, { a: [[commitFeature, note, claim]] });
  await project.ralph(0, ["--worktree"]);
  assert.equal(marks(project), "x");
  assert.doesNotMatch(project.git("log", "-p", "main"), /ghp_/);
});
