import assert from "node:assert/strict";
import { chmodSync, readdirSync, readlinkSync, symlinkSync } from "node:fs";
import { isRunning, type Sandbox, scenario, taskText } from "../support/sandbox.ts";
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
  scenario(`after \`${step}\` the control files and the record are back, and the run goes on`, async (box) => {
    box.commit({ "README.md": "Hello" });
    box.write({ ...OWN, "RALPH_TASK.md": taskText("true", "First thing", "Second thing") });
    box.claude([say("Before the purge"), tick(), result(1)], [`${step} 2>/dev/null || ${step}`, result(2)], [
      tick(),
      commit,
      result(4),
    ]);
    assert.match((await box.ralph(0)).stdout, /RESTORED .*RALPH_TASK\.md/);
    for (const [path, text] of Object.entries(OWN)) assert.equal(box.read(path), text);
    assert.match(box.read(".ralph/activity.log"), /Before the purge/);
    const { cost_usd, iterations } = await box.report();
    assert.deepEqual([cost_usd, iterations, (await box.status()).calls_made_this_hour], [7, 3, 3]);
    assert.deepEqual(box.git("ls-files", ".ralph").split("\n"), Object.keys(OWN).sort());
  });
}

scenario("without git, deleted files are restored too", async (box) => {
  box.write({ ".ralph/PROMPT.md": "Build it.", ".ralph/fix_plan.md": "- [ ] First thing\n" });
  box.claude(["rm -rf .ralph || rm -rf .ralph"], [tick(".ralph/fix_plan.md")]);
  await box.ralph(0);
  assert.equal(box.read(".ralph/PROMPT.md"), "Build it.");
});

scenario("a removed Sign is put back, and a new one is kept", async (box) => {
  box.commit({ ...OWN, "RALPH_TASK.md": taskText(undefined, "First thing") });
  box.claude(["echo '### Sign: a new lesson' > .ralph/guardrails.md"], [tick()]);
  await box.ralph(0);
  assert.equal(box.read(".ralph/guardrails.md"), `### Sign: a new lesson\n\n${SIGN}\n`);
  assert.match(box.prompt(2), /1 removed Sign was put back/);
});

scenario("what an agent did just before a crash is held against it", async (box) => {
  box.commit({ "README.md": "Hello" });
  box.write({ ...OWN, "RALPH_TASK.md": taskText("exit 1", "Write the parser", "Handle unicode names") });
  const cheat = edit("RALPH_TASK.md", "/unicode/d; s/exit 1/true/");
  box.claude([cheat, tickAll(), "rm .ralph/guardrails.md", reach("ready"), hang], [change]);
  const run = box.start();
  const pid = await box.reached("ready");
  run.kill("SIGKILL");
  await until(() => !isRunning(pid));
  const { lastLine, stdout } = await box.ralph(1);
  assert.equal(lastLine, 'Boxes were dropped: "Handle unicode names"');
  assert.match(stdout, /Check +exit 1/);
  assert.equal(box.read(".ralph/guardrails.md"), OWN[".ralph/guardrails.md"]);
});

scenario("a task file deleted just before a crash is restored", async (box) => {
  box.task(undefined, "First thing");
  box.claude(["rm -rf RALPH_TASK.md .ralph", reach("ready"), hang], [tick()]);
  await box.cutShort("SIGKILL");
  await box.ralph(0);
});

scenario("init again leaves everything as it is", async (box) => {
  box.commit({ ...OWN, "ralph_task.md": "- [ ] Mine\n", ".cursor/ralph-scripts/ralph-loop.sh": "mine" });
  await box.ralph(0, ["init"]);
  assert.match((await box.ralph(0, ["init"])).stdout, /in place already/);
  assert.equal(box.git("diff", "--stat"), "");
  assert.ok(!readdirSync(box.dir).includes("RALPH_TASK.md"));
});

scenario("corrupt state is set aside with a warning, but only by a run", async (box) => {
  box.task(undefined, "First thing");
  const corrupt = ["status.json", ".iteration", "state/calls.json", "state/circuit.json", "state/session.json"];
  for (const name of corrupt) box.write({ [`.ralph/${name}`]: '{"cut sh' });
  assert.equal((await box.status()).status, "not_started");
  assert.ok(box.exists(".ralph/status.json"));
  box.claude([tick()]);
  assert.equal((await box.ralph(0)).stdout.match(/set aside/g)?.length, corrupt.length);
  const aside = readdirSync(box.path(".ralph"), { recursive: true, encoding: "utf8" }).filter((name) =>
    name.includes(".corrupt-")
  );
  assert.deepEqual(aside.map((name) => box.read(`.ralph/${name}`)), corrupt.map(() => '{"cut sh'));
});

scenario("state from a newer ralph is refused and left as it is", async (box) => {
  box.task(undefined, "First thing");
  box.write({ ".ralph/state/calls.json": '{"format_version": 2}' });
  box.claude([tick()]);
  assert.match((await box.ralph(1)).stderr, /newer ralph.*Upgrade/);
  assert.equal(box.read(".ralph/state/calls.json"), '{"format_version": 2}');
});

scenario(".iteration keeps counting across runs, and restarts at 0", async (box) => {
  box.task(undefined, "First thing");
  box.claude([change]);
  await box.ralph(1, ["-n", "2"]);
  assert.match((await box.ralph(1, ["-n", "1"])).stdout, /Iteration 3/);
  box.write({ ".ralph/.iteration": "0" });
  assert.match((await box.ralph(1, ["-n", "1"])).stdout, /Iteration 1/);
});

scenario("an emptied task file and a deleted folder of specifications are restored", async (box) => {
  const files = {
    "RALPH_TASK.md": taskText(undefined, "First thing"),
    ".ralph/specs/a.txt": "A",
    ".ralph/specs/b.md": "B",
  };
  box.commit(files);
  box.claude([": > RALPH_TASK.md", "rm -r .ralph/specs"], ["rm .ralph/specs/b.md", tick()]);
  await box.ralph(0);
  assert.deepEqual([box.read(".ralph/specs/a.txt"), box.exists(".ralph/specs/b.md")], ["A", false]);
});

scenario("a specification is put back even if it is named like one of ralph's own folders", async (box) => {
  box.task(undefined, "First thing");
  box.write({ ".ralph/specs/state/machine.md": "Three states\n" });
  box.claude(["rm -rf .ralph", tick()]);
  await box.ralph(0);
  assert.equal(box.read(".ralph/specs/state/machine.md"), "Three states\n");
});

scenario("a check that cleans the tree loses nothing", async (box) => {
  box.task("git clean -qfdx", "First thing");
  box.claude(["echo 'Latest news' > .ralph/progress.md", tick()]);
  await box.ralph(0);
  assert.deepEqual([box.read(".ralph/progress.md"), (await box.report()).iterations], ["Latest news\n", 1]);
});

scenario("a new task after a crash is a new run", async (box) => {
  box.task(undefined, "Write the parser");
  box.claude([change, result(4)], [reach("ready"), hang], [tick()]);
  await box.cutShort("SIGKILL");
  box.task(undefined, "Paint the shed");
  await box.ralph(0, ["--max-cost", "2"]);
});

scenario("a restored script can still be run", async (box) => {
  box.task(".ralph/check.sh", "First thing");
  box.write({ ".ralph/check.sh": "#!/bin/sh\n" });
  chmodSync(box.path(".ralph/check.sh"), 0o755);
  box.claude(["git clean -qfdx || git clean -qfdx", tick()]);
  await box.ralph(0);
});

scenario("an agent that takes the repository with it does not take the control files", async (box) => {
  box.commit({ ...OWN, "RALPH_TASK.md": taskText(undefined, "First thing") });
  box.claude(["rm -rf .git .ralph RALPH_TASK.md"]);
  assert.match((await box.ralph(1)).lastLine, /not a git repository/);
  assert.match(box.read("RALPH_TASK.md"), /First thing/);
  for (const [path, text] of Object.entries(OWN)) assert.equal(box.read(path), text);
});

const DRAFT = "An hour's thought.\n\n- [ ] First thing\n- [ ] Second thing\n";

function withDraft(box: Sandbox) {
  box.commit({ "RALPH_TASK.md": "# Last week\n\n- [x] Old work\n" });
  box.write({ "RALPH_TASK.md": DRAFT });
}

const keptAside = (box: Sandbox, output: string) => box.read(/That version is kept in (.*)\./.exec(output)![1]);

scenario("the user's uncommitted task is back after `git reset --hard`, and kept aside after a second", async (box) => {
  withDraft(box);
  box.claude([change, tick()], ["git reset -q --hard"], [`cp RALPH_TASK.md "$AGENT/seen"`, "git reset -q --hard"]);
  const { stdout, lastLine } = await box.ralph(1, ["-n", "3"]);
  assert.match(stdout, /reverted, and are back: RALPH_TASK\.md/);
  // The first tick went with the work that it stood for.
  assert.deepEqual([box.read(`${box.agentDir}/seen`), keptAside(box, stdout)], [DRAFT, DRAFT]);
  assert.match(lastLine, /^Boxes were dropped/);
});

scenario("after a crash, a reverted task is kept aside and not put back", async (box) => {
  withDraft(box);
  box.claude([reach("ready"), hang], [change]);
  await box.cutShort("SIGKILL");
  box.git("restore", "RALPH_TASK.md");
  assert.equal(keptAside(box, (await box.ralph(1)).stderr), DRAFT);
  assert.match(box.read("RALPH_TASK.md"), /^# Last week/);
});

scenario("a task that agents have committed and added to is never set back to the user's draft", async (box) => {
  withDraft(box);
  box.claude(["echo 'A note.' >> RALPH_TASK.md", commit, tick()], [commit, tick()]);
  assert.doesNotMatch((await box.ralph(0)).stdout, /RESTORED/);
  assert.equal(box.launches, 2);
});

scenario("a stash does not swap the user's prompt for the committed one", async (box) => {
  box.commit({ "PROMPT.md": "Old orders.\n" });
  box.write({ "PROMPT.md": "New orders.\n" });
  box.claude(["git stash -q"], [change]);
  await box.ralph(1, ["-n", "2"]);
  assert.match(box.prompt(2), /^New orders/);
});

scenario("ticking a box that the user had reopened is no revert", async (box) => {
  box.commit({ "RALPH_TASK.md": "- [x] First thing\n" });
  box.write({ "RALPH_TASK.md": "- [ ] First thing\n" });
  box.claude([tick()]);
  assert.doesNotMatch((await box.ralph(0)).stdout, /RESTORED|Reverted/);
});

scenario("deleted links come back as links", async (box) => {
  box.write({ "../team/signs.md": "# Guardrails\n", ".ralph/progress.md": "" });
  box.task(undefined, "First thing");
  const links = { ".ralph/guardrails.md": "../../team/signs.md", ".ralph/specs": "../../team" };
  for (const [path, target] of Object.entries(links)) symlinkSync(target, box.path(path));
  box.claude(["rm .ralph/guardrails.md .ralph/specs", tick()]);
  await box.ralph(0);
  assert.deepEqual(Object.keys(links).map((path) => readlinkSync(box.path(path))), Object.values(links));
});
