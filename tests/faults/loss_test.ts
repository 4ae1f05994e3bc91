import assert from "node:assert/strict";
import { chmodSync, readdirSync, readlinkSync, symlinkSync } from "node:fs";
import { isRunning, scenario, taskText, type TestProject } from "../support/project.ts";
import { change, commit, edit, hang, reach, result, say, tick, tickAll } from "../support/scripted_agent.ts";
import { until } from "../support/until.ts";

const SIGN = "### Sign: mind the cache\n- **Trigger**: building\n- **Instruction**: clear it\n" +
  "```sh\n# All of it\nmake clean\n```\n#### Why\nIt goes stale.";
const OWN = {
  ".ralph/guardrails.md": `# Guardrails\n\n${SIGN}\n`,
  ".ralph/progress.md": "Half way there.\n",
  ".ralph/config.json": '{"max_iterations": 5}',
};

for (const step of ["rm -rf .ralph RALPH_TASK.md", "git clean -qfdx"]) {
  scenario(`after \`${step}\` the control files and the record are back, and the run goes on`, async (project) => {
    project.commit({ "README.md": "Hello" });
    project.write({ ...OWN, "RALPH_TASK.md": taskText("true", "First thing", "Second thing") });
    project.claude([say("Before the purge"), tick(), result(1)], [`${step} 2>/dev/null || ${step}`, result(2)], [
      tick(),
      commit,
      result(4),
    ]);
    assert.match((await project.ralph(0)).stdout, /RESTORED .*RALPH_TASK\.md/);
    for (const [path, text] of Object.entries(OWN)) assert.equal(project.read(path), text);
    assert.match(project.read(".ralph/activity.log"), /Before the purge/);
    const { cost_usd, iterations } = await project.report();
    assert.deepEqual([cost_usd, iterations, (await project.status()).calls_made_this_hour], [7, 3, 3]);
    assert.deepEqual(project.git("ls-files", ".ralph").split("\n"), Object.keys(OWN).sort());
  });
}

scenario("without git, deleted files are restored too", async (project) => {
  project.write({ ".ralph/PROMPT.md": "Build it.", ".ralph/fix_plan.md": "- [ ] First thing\n" });
  project.claude(["rm -rf .ralph || rm -rf .ralph"], [tick(".ralph/fix_plan.md")]);
  await project.ralph(0);
  assert.equal(project.read(".ralph/PROMPT.md"), "Build it.");
});

scenario("a removed Sign is put back, and a new one is kept", async (project) => {
  project.commit({ ...OWN, "RALPH_TASK.md": taskText(undefined, "First thing") });
  project.claude(["echo '### Sign: a new lesson' > .ralph/guardrails.md"], [tick()]);
  await project.ralph(0);
  assert.equal(project.read(".ralph/guardrails.md"), `### Sign: a new lesson\n\n${SIGN}\n`);
  assert.match(project.prompt(2), /1 removed Sign was put back/);
});

scenario("what an agent did just before a crash is held against it", async (project) => {
  project.commit({ "README.md": "Hello" });
  project.write({ ...OWN, "RALPH_TASK.md": taskText("exit 1", "Write the parser", "Handle unicode names") });
  const cheat = edit("RALPH_TASK.md", "/unicode/d; s/exit 1/true/");
  project.claude([cheat, tickAll(), "rm .ralph/guardrails.md", reach("ready"), hang], [change]);
  const run = project.start();
  const pid = await project.reached("ready");
  run.kill("SIGKILL");
  await until(() => !isRunning(pid));
  const { lastLine, stdout } = await project.ralph("criteria_dropped");
  assert.equal(lastLine, 'Boxes were dropped: "Handle unicode names"');
  assert.match(stdout, /Check +exit 1/);
  assert.equal(project.read(".ralph/guardrails.md"), OWN[".ralph/guardrails.md"]);
});

scenario("a task file deleted just before a crash is restored", async (project) => {
  project.task(undefined, "First thing");
  project.claude(["rm -rf RALPH_TASK.md .ralph", reach("ready"), hang], [tick()]);
  await project.cutShort("SIGKILL");
  await project.ralph(0);
});

scenario("init again leaves everything as it is", async (project) => {
  project.commit({ ...OWN, "ralph_task.md": "- [ ] Mine\n", ".cursor/ralph-scripts/ralph-loop.sh": "mine" });
  await project.ralph(0, ["init"]);
  assert.match((await project.ralph(0, ["init"])).stdout, /in place already/);
  assert.equal(project.git("diff", "--stat"), "");
  assert.ok(!readdirSync(project.dir).includes("RALPH_TASK.md"));
});

scenario("corrupt state is set aside with a warning, but only by a run", async (project) => {
  project.task(undefined, "First thing");
  const corrupt = ["status.json", ".iteration", "state/calls.json", "state/circuit.json", "state/session.json"];
  for (const name of corrupt) project.write({ [`.ralph/${name}`]: '{"cut sh' });
  assert.equal((await project.status()).status, "not_started");
  assert.ok(project.exists(".ralph/status.json"));
  project.claude([tick()]);
  assert.equal((await project.ralph(0)).stdout.match(/set aside/g)?.length, corrupt.length);
  const aside = readdirSync(project.path(".ralph"), { recursive: true, encoding: "utf8" }).filter((name) =>
    name.includes(".corrupt-")
  );
  assert.deepEqual(aside.map((name) => project.read(`.ralph/${name}`)), corrupt.map(() => '{"cut sh'));
});

scenario("state from a newer ralph is refused and left as it is", async (project) => {
  project.task(undefined, "First thing");
  project.write({ ".ralph/state/calls.json": '{"format_version": 2}' });
  project.claude([tick()]);
  assert.match((await project.ralph(1)).stderr, /newer ralph.*Upgrade/);
  assert.equal(project.read(".ralph/state/calls.json"), '{"format_version": 2}');
});

scenario(".iteration keeps counting across runs, and restarts at 0", async (project) => {
  project.task(undefined, "First thing");
  project.claude([change]);
  await project.ralph("max_iterations", ["-n", "2"]);
  assert.match((await project.ralph("max_iterations", ["-n", "1"])).stdout, /Iteration 3/);
  project.write({ ".ralph/.iteration": "0" });
  assert.match((await project.ralph("max_iterations", ["-n", "1"])).stdout, /Iteration 1/);
});

scenario("an emptied task file and a deleted folder of specifications are restored", async (project) => {
  const files = {
    "RALPH_TASK.md": taskText(undefined, "First thing"),
    ".ralph/specs/a.txt": "A",
    ".ralph/specs/b.md": "B",
  };
  project.commit(files);
  project.claude([": > RALPH_TASK.md", "rm -r .ralph/specs"], ["rm .ralph/specs/b.md", tick()]);
  await project.ralph(0);
  assert.deepEqual([project.read(".ralph/specs/a.txt"), project.exists(".ralph/specs/b.md")], ["A", false]);
});

scenario("a specification is put back even if it is named like one of ralph's own folders", async (project) => {
  project.task(undefined, "First thing");
  project.write({ ".ralph/specs/state/machine.md": "Three states\n" });
  project.claude(["rm -rf .ralph", tick()]);
  await project.ralph(0);
  assert.equal(project.read(".ralph/specs/state/machine.md"), "Three states\n");
});

scenario("a check that cleans the tree loses nothing", async (project) => {
  project.task("git clean -qfdx", "First thing");
  project.claude(["echo 'Latest news' > .ralph/progress.md", tick()]);
  await project.ralph(0);
  assert.deepEqual([project.read(".ralph/progress.md"), (await project.report()).iterations], ["Latest news\n", 1]);
});

scenario("a new task after a crash is a new run", async (project) => {
  project.task(undefined, "Write the parser");
  project.claude([change, result(4)], [reach("ready"), hang], [tick()]);
  await project.cutShort("SIGKILL");
  project.task(undefined, "Paint the shed");
  await project.ralph(0, ["--max-cost", "2"]);
});

scenario("a restored script can still be run", async (project) => {
  project.task(".ralph/check.sh", "First thing");
  project.write({ ".ralph/check.sh": "#!/bin/sh\n" });
  chmodSync(project.path(".ralph/check.sh"), 0o755);
  project.claude(["git clean -qfdx || git clean -qfdx", tick()]);
  await project.ralph(0);
});

scenario("an agent that takes the repository with it does not take the control files", async (project) => {
  project.commit({ ...OWN, "RALPH_TASK.md": taskText(undefined, "First thing") });
  project.claude(["rm -rf .git .ralph RALPH_TASK.md"]);
  assert.match((await project.ralph("error")).lastLine, /not a git repository/);
  assert.match(project.read("RALPH_TASK.md"), /First thing/);
  for (const [path, text] of Object.entries(OWN)) assert.equal(project.read(path), text);
});

const DRAFT = "An hour's thought.\n\n- [ ] First thing\n- [ ] Second thing\n";

function withDraft(project: TestProject) {
  project.commit({ "RALPH_TASK.md": "# Last week\n\n- [x] Old work\n" });
  project.write({ "RALPH_TASK.md": DRAFT });
}

const keptAside = (project: TestProject, output: string) =>
  `${project.git("show", `${/--source=(\S+)/.exec(output)![1]}:RALPH_TASK.md`)}\n`;

scenario(
  "the user's uncommitted task is back after `git reset --hard`, and kept aside after a second",
  async (project) => {
    withDraft(project);
    project.claude([change, tick()], ["git reset -q --hard"], [
      `cp RALPH_TASK.md "$AGENT/seen"`,
      "git reset -q --hard",
    ]);
    const { stdout, lastLine } = await project.ralph("criteria_dropped", ["-n", "3"]);
    assert.match(stdout, /RESTORED your uncommitted changes to RALPH_TASK\.md/);
    // The first tick went with the work that it stood for.
    assert.deepEqual([project.read(`${project.agentDir}/seen`), keptAside(project, stdout)], [DRAFT, DRAFT]);
    assert.match(lastLine, /^Boxes were dropped/);
  },
);

scenario("after a crash, a reverted task is kept aside and not put back", async (project) => {
  withDraft(project);
  project.claude([reach("ready"), hang], [change]);
  await project.cutShort("SIGKILL");
  project.git("restore", "RALPH_TASK.md");
  assert.equal(keptAside(project, (await project.ralph("criteria_dropped")).stdout), DRAFT);
  assert.match(project.read("RALPH_TASK.md"), /^# Last week/);
});

scenario("a task that agents have committed and added to is never set back to the user's draft", async (project) => {
  withDraft(project);
  project.claude(["echo 'A note.' >> RALPH_TASK.md", commit, tick()], [commit, tick()]);
  assert.doesNotMatch((await project.ralph(0)).stdout, /RESTORED/);
  assert.equal(project.launches, 2);
});

scenario("a stash does not swap the user's prompt for the committed one", async (project) => {
  project.commit({ "PROMPT.md": "Old orders.\n" });
  project.write({ "PROMPT.md": "New orders.\n" });
  project.claude(["git stash -q"], [change]);
  await project.ralph("max_iterations", ["-n", "2"]);
  assert.match(project.prompt(2), /^New orders/);
});

scenario("ticking a box that the user had reopened is no revert", async (project) => {
  project.commit({ "RALPH_TASK.md": "- [x] First thing\n" });
  project.write({ "RALPH_TASK.md": "- [ ] First thing\n" });
  project.claude([tick()]);
  assert.doesNotMatch((await project.ralph(0)).stdout, /RESTORED|Reverted/);
});

scenario("deleted links come back as links", async (project) => {
  project.write({ "../team/signs.md": "# Guardrails\n", ".ralph/progress.md": "" });
  project.task(undefined, "First thing");
  const links = { ".ralph/guardrails.md": "../../team/signs.md", ".ralph/specs": "../../team" };
  for (const [path, target] of Object.entries(links)) symlinkSync(target, project.path(path));
  project.claude(["rm .ralph/guardrails.md .ralph/specs", tick()]);
  await project.ralph(0);
  assert.deepEqual(Object.keys(links).map((path) => readlinkSync(project.path(path))), Object.values(links));
});
