import assert from "node:assert/strict";
import { join } from "node:path";
import { jobAgent, recordingGh } from "../support/jobs.ts";
import { blocked, boxAgent, withIds } from "../support/night.ts";
import { boxes, scenario, type TestProject } from "../support/project.ts";
import { toolWrites } from "../support/others.ts";
import { change, commit, hang, reach, tick } from "../support/scripted_agent.ts";

const PR = ["--branch", "feature", "--pr"];
const pushed = (project: TestProject) => project.git("ls-remote", "--heads", "origin").match(/(?<=heads\/).*/g);

scenario("--pr pushes all that was checked, below the task's prose and above the template", async (project) => {
  project.commit({
    "RALPH_TASK.md": `---\ntask: Add health\ntest_command: "true"\n---\nFor the load balancer.\n\n${
      boxes("First thing")
    }`,
    ".github/PULL_REQUEST_TEMPLATE.md": "## Checklist\n",
  });
  project.remote();
  const gh = recordingGh(project);
  project.write({ "mine.txt": "private" });
  project.claude([tick(), change]);
  const output = join(project.root, "output");
  await project.ralph(0, PR, { env: { GITHUB_ACTIONS: "true", GITHUB_OUTPUT: output } });

  assert.equal(gh.calls(), "pr create --head feature --base main --title Add health --body-file -\n");
  assert.match(
    gh.body(),
    /^For the load balancer\.\n\n<!-- ralph:start -->\n[^]*\*\*Done: [^]*end -->\n\n## Checklist$/,
  );
  assert.match(project.git("ls-tree", "--name-only", "origin/feature"), /RALPH_TASK\.md\nwork\.txt$/);
  const url = "https://example.invalid/pull/1";
  assert.deepEqual([(await project.status()).pr_url, (await project.report()).pr_url], [url, url]);
  assert.match(project.read(output), new RegExp(`^exit_reason=plan_complete\npr_url=${url}\n$`));
});

scenario("what would fail after the night fails before it", async (project) => {
  project.task(undefined, "First thing");
  project.claude([change]);
  const refusal = async (args = PR) => (await project.ralph(1, args)).stderr;
  recordingGh(project, "echo 'bad credentials' >&2; exit 4");
  assert.match(await refusal(), /needs a remote/);
  project.remote();
  assert.match(await refusal(), /bad credentials[^]*gh auth login/);
  recordingGh(project);
  assert.match(await refusal(["--branch", "main", "--pr"]), /main, which is the default branch/);
  project.git("switch", "-qc", "local");
  assert.match(await refusal(), /go to local, which origin does not have/);
  assert.deepEqual([project.launches, project.git("branch", "--show-current")], [0, "local"]);
});

scenario("unfinished work is a draft, which a shallow clone elsewhere finishes and marks ready", async (project) => {
  project.task(undefined, ...withIds("a", "b"));
  const remote = project.remote();
  const gh = recordingGh(project, '[ "$2" != view ] || { cat "$AGENT/view" 2>/dev/null; exit 0; }');
  boxAgent(project);
  await project.ralph("max_iterations", [...PR, "-n", "1"]);
  assert.match(gh.calls(), /^pr create .* --draft /);
  assert.match(gh.body(), /- \[x\] Build a[^]*- \[ \] Build b/);

  const body = `A reviewer wrote this.\n${gh.body()}\nAnd this.`.replaceAll("\n", "\r\n");
  project.write({
    [`${project.agentDir}/view`]: JSON.stringify({ url: "U", number: 7, state: "OPEN", isDraft: true, body }),
  });
  const cwd = join(project.root, "runner");
  project.git("clone", "-q", "--depth=1", `file://${remote}`, cwd);
  await project.ralph(0, PR, { cwd });
  assert.equal(project.launches, 2);
  assert.match(gh.calls(), /\napi \S+\/pulls\/7 --method PATCH .*\npr ready U\n$/);
  assert.match(gh.body(), /^A reviewer wrote this\.\r\n[^]*- \[x\] Build b[^]*\r\nAnd this\.$/);
  assert.doesNotMatch(gh.body(), /\[ \] Build b/);
});

const STOPS: [string, string[], string[], Parameters<TestProject["ralph"]>[0]][] = [
  ["a red check", [tick(), "touch broken", commit], ["-n", "1"], "max_iterations"],
  ["the end of its time", [change, hang], ["--max-time", "3s"], "budget"],
  ["a question", [change, blocked("which key?")], [], "needs_person"],
  [
    "a question, with work that was set aside",
    [toolWrites("work.txt", "x"), blocked("which key?")],
    [],
    "needs_person",
  ],
];

for (const [name, script, flags, reason] of STOPS) {
  scenario(`a run stopped by ${name} leaves a draft`, async (project) => {
    project.task("test ! -e broken", "First thing");
    project.remote();
    const gh = recordingGh(project);
    project.claude(script);
    await project.ralph(reason, [...PR, ...flags]);
    assert.match(gh.calls(), /--draft/);
    assert.match(project.git("diff", "--name-only", "main", "origin/feature"), /broken|work\.txt/);
  });
}

scenario("an interrupt pushes nothing, nor does a run that did nothing", async (project) => {
  project.task(undefined, "First thing");
  project.remote();
  const gh = recordingGh(project);
  project.claude([blocked("which key?")], [change, commit, reach("ready"), hang]);
  await project.ralph("needs_person", PR);
  await project.cutShort("SIGINT", PR);
  assert.deepEqual([gh.calls(), pushed(project)], ["", ["main"]]);
});

scenario("a push that is held stays held for a draft", async (project) => {
  project.task(undefined, "First thing");
  project.remote();
  const gh = recordingGh(project);
  project.write({ ".env": "TOKEN=mine\n" });
  project.claude([change, commit]);
  assert.match((await project.ralph("max_iterations", [...PR, "-n", "1"])).stdout, /PUSH held/);
  assert.deepEqual([gh.calls(), pushed(project)], ["", ["main"]]);
});

scenario("a parallel run that ends with a parked job leaves a draft of what landed", async (project) => {
  project.task(undefined, "a", "b");
  project.remote();
  const gh = recordingGh(project);
  jobAgent(project, { b: [[blocked("which key?")]] });
  await project.ralph("needs_person", ["--parallel", ...PR]);
  assert.match(gh.calls(), /--draft/);
  assert.equal(project.git("show", "origin/feature:a.txt"), "a");
});

scenario("a failing gh is no success, and does not hide why an unfinished run stopped", async (project) => {
  project.task(undefined, "First thing", "Second thing");
  project.remote();
  project.claude([tick(), commit]);
  recordingGh(project, `[ "$2" != create ] || { echo 'no such right' >&2; exit 1; }`);
  assert.match((await project.ralph("max_iterations", [...PR, "-n", "1"])).stdout, /has no draft.*no such right/);
  assert.match((await project.ralph("error", PR)).lastLine, /done on branch feature.*no such right/);
});

scenario("work that cannot be committed opens nothing, and an agent's own branch is followed", async (project) => {
  project.task(undefined, "First thing");
  project.remote();
  const gh = recordingGh(project);
  project.program("refuse", "#!/bin/sh\necho 'the hook says no'; exit 1");
  project.claude([`cp ${project.bin}/refuse .git/hooks/pre-commit`, tick()], [
    "rm .git/hooks/pre-commit",
    "git switch -qc mine",
    tick(),
  ]);
  assert.match((await project.ralph("error", PR)).stdout, /the hook says no[^]*has no pull request/);
  assert.equal(gh.calls(), "");
  project.write({ "RALPH_TASK.md": `${project.read("RALPH_TASK.md")}- [ ] One more\n` });
  await project.ralph(0, PR);
  assert.match(gh.calls(), /--head mine/);
});

scenario(
  "a ready pull request that gets unfinished work is a draft again, and closes that issue too",
  async (project) => {
    project.commit({ "RALPH_TASK.md": `---\ncloses: 4\n---\n${boxes("First thing")}` });
    project.remote();
    const known = JSON.stringify({ url: "U", number: 7, state: "OPEN", isDraft: false, body: "Closes #3." });
    const gh = recordingGh(project, `[ "$2" != view ] || { echo '${known}'; exit 0; }`);
    project.claude([change, commit]);
    await project.ralph("max_iterations", [...PR, "-n", "1"]);
    assert.match(gh.calls(), /\npr ready U --undo\n$/);
    assert.match(gh.body(), /^Closes #4\.\nCloses #3\./);
  },
);

scenario("neither a task that is done on the base nor a merged branch is submitted again", async (project) => {
  project.commit({ "RALPH_TASK.md": "- [x] First thing\n" });
  project.remote();
  const gh = recordingGh(project);
  project.claude([change]);
  await project.ralph(0, PR);
  assert.deepEqual([gh.calls(), pushed(project)], ["", ["main"]]);

  project.commit();
  const known = JSON.stringify({ state: "MERGED", headRefOid: project.git("rev-parse", "HEAD") });
  project.git("switch", "-q", "main");
  recordingGh(project, `[ "$1 $2" != "pr view" ] || { echo '${known}'; exit 0; }`);
  assert.match((await project.ralph(1, PR)).stderr, /pull request of feature is merged/);
});
