import assert from "node:assert/strict";
import { recordingGh } from "../support/jobs.ts";
import { typeCommand } from "../support/kept.ts";
import { scenario, type TestProject } from "../support/project.ts";
import { change, commit, tick } from "../support/scripted_agent.ts";

/** What the user has, and what an agent does to it. */
const LOSSES: Record<string, [users: string, agents: string]> = {
  "an untracked file": ["echo mine > notes.txt", "rm notes.txt"],
  "a changed file": ["echo mine > a.txt", "echo theirs > a.txt"],
  "an ignored file": ["mkdir data && echo mine > data/local.txt", "echo theirs > data/local.txt"],
  "a file with secrets": ["echo KEY=mine > .env", "echo KEY=theirs > .env"],
  "a staged version": ["echo mine > a.txt && git add a.txt && echo later > a.txt", "git reset -q"],
  "a tag": ["git tag v1", "git commit -q --allow-empty -m other && git tag -f v1"],
  "a stash": ["echo mine > a.txt && git stash -q", "git stash drop -q"],
  "a commit that another branch has too": [
    "echo mine > a.txt && git commit -qam mine && git branch other",
    "git reset -q --hard HEAD~",
  ],
  "a branch": [
    "git switch -qc other && echo mine > a.txt && git commit -qam mine && git switch -q main",
    "rm .git/refs/heads/other",
  ],
};

for (const [what, [users, agents]] of Object.entries(LOSSES)) {
  scenario(`the report lists the copy of ${what} until the user has restored it`, async (project) => {
    project.commit({ "a.txt": "old\n", ".gitignore": "data/\n" });
    project.task(undefined, "First thing");
    await typeCommand(project, users);
    project.claude([agents, change]);
    await project.ralph(0, ["once"]);
    const { kept } = await project.report();
    assert.equal(kept.length, 1);
    await typeCommand(project, kept[0].command);
    assert.deepEqual((await project.report()).kept, []);
  });
}

function commitsASecret(project: TestProject) {
  project.task(undefined, "First thing");
  project.remote();
  recordingGh(project);
  project.claude(["echo KEY=1 > .env", change, tick(), commit]);
}

scenario("the report lists a held push until the user has made it", async (project) => {
  commitsASecret(project);
  await project.ralph(0, ["--push"]);
  await typeCommand(project, (await project.report()).push_held.command);
  project.commit({ "later.txt": "mine\n" });
  assert.equal((await project.report()).push_held, null);
});

scenario("a held push is also settled by a push of rewritten commits", async (project) => {
  commitsASecret(project);
  await project.ralph("push_held", ["--branch", "feature", "--pr"]);
  await typeCommand(project, "git rm -q .env && git commit -q --amend --no-edit");
  assert.match((await project.report()).push_held.reason, /\.env/);
  project.git("push", "-q", "origin", "feature");
  assert.equal((await project.report()).push_held, null);
});
