import assert from "node:assert/strict";
import { join } from "node:path";
import { finishJob, jobAgent } from "../support/jobs.ts";
import { scenario, type TestProject } from "../support/project.ts";
import { change, claim, commit, say, tick } from "../support/scripted_agent.ts";

const REFUSAL = /ralph-refuses-pushes/;
const IN_BRIEF = /Do not push: ralph refuses/;

/** A step that keeps what a command printed, and how it ended. */
const trying = (name: string, command: string) =>
  `{ (${command}) && echo worked || echo failed; } > "$AGENT/tried-${name}" 2>&1`;
const outcomeOf = (project: TestProject, name: string) => project.read(join(project.agentDir, `tried-${name}`));
const refsOf = (project: TestProject, remote: string) => project.git("ls-remote", remote);

/** Pushes from a new repository to a new origin, as a test suite does. */
const suitePush = (origin: string) =>
  `mkdir -p "$AGENT/suite/$$/work" && cd "$AGENT/suite/$$/work" && git init -q && git init -q --bare '${origin}' && ` +
  `git commit -qm test --allow-empty && git remote add origin '${origin}' && git push origin main`;

scenario("the agent cannot push to the project's remotes, and all else works", async (project) => {
  project.task(undefined, "one");
  const remote = project.remote();
  const stem = remote.replace(/\.git$/, "");
  const refs = refsOf(project, remote);
  const refused = {
    force: "git push --force",
    unhooked: "git push --no-verify origin HEAD:other",
    address: `git push ${remote} main`,
    stem: `git push ${stem}/ main`,
    file: `git push file://${remote} main`,
    clone: `git clone -q ${remote} "$AGENT/clone" && cd "$AGENT/clone" && git push origin HEAD:other`,
  };
  const allowed = {
    pull: "git fetch && git pull --rebase",
    suite: suitePush(`${remote}2`),
    alike: `git init -q --bare ${stem}-docs.git && git push ${stem}-docs.git main`,
    usersConfig: "git config users.own",
  };
  const steps = Object.entries({ ...refused, ...allowed }).map(([name, command]) => trying(name, command));
  project.claude([change, tick(), commit, ...steps]);
  const { stdout } = await project.ralph(0, [], { env: { GIT_CONFIG_PARAMETERS: "'users.own=kept'" } });
  for (const name of Object.keys(refused)) assert.match(outcomeOf(project, name), REFUSAL, name);
  for (const name of Object.keys(allowed)) assert.match(outcomeOf(project, name), /worked\n$/, name);
  assert.equal(refsOf(project, remote), refs);
  assert.match(stdout, /Push +nothing is pushed; the agent's own pushes are refused/);
  assert.match(project.prompt(1), IN_BRIEF);
  assert.equal((await project.report()).git_changed, null);
});

const REMOTES: Record<string, (remote: string) => string[][]> = {
  "a pushurl": (remote) => [["remote.origin.pushurl", remote]],
  "a relative path": () => [["remote.origin.url", "../remote.git"]],
  "a short form": (remote) => [["remote.origin.url", "my:git"], [`url.${remote.slice(0, -3)}.insteadOf`, "my:"]],
  "a pushInsteadOf of the user's": (remote) => [[`url.file://${remote}.pushInsteadOf`, remote]],
};

for (const [kind, settings] of Object.entries(REMOTES)) {
  scenario(`a remote with ${kind} refuses the agent, and takes ralph's push`, async (project) => {
    project.dir = join(project.root, `it's "my" [shop]`);
    project.task(undefined, "one");
    const remote = project.remote();
    for (const setting of settings(remote)) project.git("config", ...setting);
    const steps = [trying("push", "git push origin HEAD:agents"), trying("fetch", "git fetch")];
    project.claude([change, tick(), commit, ...steps, trying("suite", suitePush("../remote.git"))]);
    await project.ralph(0, ["--push"]);
    assert.match(outcomeOf(project, "push"), REFUSAL);
    assert.match(outcomeOf(project, "fetch"), /worked\n$/);
    assert.match(outcomeOf(project, "suite"), /worked\n$/);
    assert.equal(project.git("ls-remote", "--heads", remote), `${project.git("rev-parse", "HEAD")}\trefs/heads/main`);
  });
}

scenario("a job and its reviewer cannot push", async (project) => {
  project.task(undefined, "one");
  const remote = project.remote();
  project.git("config", "remote.origin.pushurl", remote);
  const refs = refsOf(project, remote);
  project.claude([
    `if grep -q "You review" "$PROMPT"; then`,
    trying("reviewer", `git push ${remote} HEAD:refs/heads/reviewers`),
    say("<ralph>APPROVE</ralph>"),
    "else",
    "JOB=one",
    trying("job", "git push origin HEAD"),
    ...finishJob,
    "fi",
  ]);
  await project.ralph(0, ["--parallel", "--review"]);
  assert.match(outcomeOf(project, "job"), REFUSAL);
  assert.match(outcomeOf(project, "reviewer"), REFUSAL);
  assert.match(project.prompt(1), IN_BRIEF);
  assert.equal(refsOf(project, remote), refs);
});

scenario("neither the check nor an agent in a submodule can push", async (project) => {
  project.task(trying("check", "git push origin HEAD:refs/heads/checks"), "one");
  project.submodule();
  project.remote();
  project.git("init", "-q", "--bare", "../fork.git");
  project.git("-C", "sub", "remote", "add", "fork", join(project.root, "fork.git"));
  const steps = ["origin", "fork"].map((name) => trying(name, `git -C sub push ${name} HEAD:refs/heads/agents`));
  project.claude([change, tick(), commit, ...steps, trying("fetch", "git -C sub fetch")]);
  await project.ralph(0, [], { env: { AGENT: project.agentDir } });
  for (const name of ["check", "origin", "fork"]) assert.match(outcomeOf(project, name), REFUSAL, name);
  assert.match(outcomeOf(project, "fetch"), /worked\n$/);
});

scenario("a named loop's agent cannot push", async (project) => {
  project.commit({ "plan.md": "- [ ] one\n" });
  project.remote();
  project.claude([change, tick("plan.md"), commit, trying("push", "git push")]);
  await project.ralph(0, ["start", "plan.md"]);
  assert.match(outcomeOf(project, "push"), REFUSAL);
});

scenario("--allow-push lets the agent push, also after resume", async (project) => {
  project.task(undefined, "one", "two");
  const remote = project.remote();
  project.claude([change, tick(), commit, "git push -q"]);
  const { stdout } = await project.ralph("max_iterations", ["--allow-push", "-n", "1"]);
  assert.match(stdout, /Push +ralph pushes nothing; the agent may push/);
  assert.doesNotMatch(project.prompt(1), IN_BRIEF);
  await project.ralph(0, ["resume"]);
  assert.equal(project.git("-C", remote, "rev-parse", "main"), project.git("rev-parse", "HEAD"));
});

scenario("job run takes --allow-push", async (project) => {
  project.task(undefined, "one");
  project.remote();
  jobAgent(project, { one: [[trying("push", "git push origin HEAD:refs/heads/agents"), ...finishJob]] });
  const [{ id }] = JSON.parse((await project.ralph(0, ["job", "list", "--json"])).stdout);
  await project.ralph(0, ["job", "run", id, "--allow-push"]);
  assert.match(outcomeOf(project, "push"), /worked\n$/);
});

scenario("a prompt project's agent may push", async (project) => {
  project.commit({ "PROMPT.md": "Do the work.\n" });
  project.remote();
  project.claude([change, commit, trying("push", "git push"), claim]);
  await project.start(["-n", "1"]).finished;
  assert.match(outcomeOf(project, "push"), /worked\n$/);
  assert.doesNotMatch(project.prompt(1), IN_BRIEF);
});

scenario("ralph's git runs no fsmonitor command, and changes to hooks and config are reported", async (project) => {
  project.task(undefined, "one", "two");
  project.remote();
  project.hook("post-merge", "true");
  project.write({ [join(project.root, "hooks/post-merge")]: "true\n" });
  project.git("config", "core.hooksPath", "../hooks");
  project.program("monitor", `#!/bin/sh\necho "$@" >> ${project.agentDir}/monitored\nexit 1\n`);
  const first = [
    "git config core.fsmonitor monitor",
    "git config url.https://me:hunter2@example.invalid/.insteadOf hunter3",
    "git config branch.main.description ordinary",
    "rm .git/hooks/post-merge",
  ];
  project.claude([change, tick(), ...first], [change, tick(), "chmod +x ../hooks/post-merge"]);
  const { stdout } = await project.ralph(0, ["--auto-commit", "--push"]);
  await project.ralph(0, ["--branch", "other"]);
  assert.equal(project.peek(join(project.agentDir, "monitored")), "");
  project.git("status");
  assert.notEqual(project.peek(join(project.agentDir, "monitored")), "", "the user's own git does run it");

  assert.match(stdout, /GIT +git's hooks \(\.git\/hooks\/post-merge\) and config \(core\.fsmonitor.* changed/);
  assert.doesNotMatch(stdout, /hunter/);
  assert.deepEqual((await project.report()).git_changed, {
    hooks: [".git/hooks/post-merge", join(project.root, "hooks/post-merge")],
    config: ["core.fsmonitor", "url.*.insteadof"],
  });
  assert.match((await project.ralph(0, ["report"])).stdout, /Git +git's hooks \(\.git\/hooks\/post-merge/);
});
