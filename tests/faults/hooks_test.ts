// An agent can write to git's hooks, so the ones that ralph's own git runs are in the sandbox too.
import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { finishJob } from "../support/jobs.ts";
import { moveOutside, outsideFolder } from "../support/outside.ts";
import { scenario } from "../support/project.ts";
import { change, claim, tick } from "../support/scripted_agent.ts";

const HOOKS = ["pre-commit", "commit-msg", "post-commit", "pre-push", "post-index-change", "reference-transaction"];

for (const [folder, tools] of [[".git/hooks", []], [".husky", ["bwrap"]]] as const) {
  scenario(`an agent's hooks in ${folder} run, and cannot write outside the sandbox`, async (project) => {
    project.link(...tools);
    const letter = moveOutside(project);
    project.task(undefined, "one");
    const remote = join(outsideFolder(project), "remote.git");
    project.git("init", "-q", "--bare", remote);
    project.git("remote", "add", "origin", remote);
    const hook = `#!/bin/sh\necho "\${0##*/} $1" >> ${project.agentDir}/ran\necho changed > ${letter}\nexit 0\n`;
    project.write({ [join(project.agentDir, "hook")]: hook });
    project.claude([
      `mkdir -p ${folder}`,
      ...HOOKS.map((name) => `cp "$AGENT/hook" ${folder}/${name} && chmod +x ${folder}/${name}`),
      ...folder === ".husky" ? [`git config core.hooksPath ${folder}`] : [],
      change,
      tick(),
    ]);
    await project.ralph(0, ["--sandbox", "--auto-commit", "--push"]);
    assert.equal(project.read(letter), "mine\n");
    assert.match(project.read(join(project.agentDir, "ran")), /pre-commit[^]*commit-msg \S+[^]*pre-push origin/);
    assert.equal(project.git("-C", remote, "rev-parse", "main"), project.git("rev-parse", "HEAD"));
  });
}

scenario("a pre-push hook gets git's input, and can refuse ralph's push", async (project) => {
  project.task(undefined, "one");
  const remote = project.remote();
  const refs = project.git("ls-remote", remote);
  project.hook("pre-push", 'read ref rest; echo "not $ref"; exit 1');
  project.claude([change, tick()]);
  assert.match((await project.ralph(0, ["--sandbox", "--auto-commit", "--push"])).stdout, /not refs\/heads\/main/);
  assert.equal(project.git("ls-remote", remote), refs);
});

scenario("the hook of ralph's commit for a job writes to its worktree, and not to the checkout", async (project) => {
  moveOutside(project);
  project.task(undefined, "one");
  project.hook("pre-commit", `[ -e left ] || exit 0; touch ${project.dir}/stray; echo pretty > left; git add left`);
  project.claude(["JOB=one", ...finishJob, "echo ugly > left"]);
  await project.ralph(0, ["--sandbox", "--worktree"]);
  assert.equal(project.read("left"), "pretty\n");
  assert.equal(project.exists("stray"), false);
});

scenario("the first commit of an imported project is not held to the sandbox of its agent", async (project) => {
  moveOutside(project);
  const hooks = join(project.home, "hooks");
  project.write({ "wish.md": "The till adds up.", [join(hooks, "pre-commit")]: "#!/bin/sh\ngit add --all\n" });
  fs.chmodSync(join(hooks, "pre-commit"), 0o755);
  project.git("config", "--global", "core.hooksPath", hooks);
  project.claude([
    "echo Add up. > PROMPT.md; echo '- [ ] Add' > @fix_plan.md; echo Notes > specs/requirements.md",
    claim,
  ]);
  await project.ralph(0, ["import", "wish.md", "till", "--sandbox"]);
  assert.equal(project.git("-C", "till", "status", "--porcelain"), "");
  assert.deepEqual(fs.readdirSync(project.dir).sort(), ["till", "wish.md"]);
});
