import assert from "node:assert/strict";
import { mkdirSync, readdirSync } from "node:fs";
import { scenario, type TestProject } from "../support/project.ts";
import { reportShell, say, tick } from "../support/scripted_agent.ts";

const NASTY = "`touch pwned` $(touch pwned) 'single' \"double\" {{rules}} $&";
const ESCAPES = "\x1b]0;title\x07\x1b[2J\x9b31m";

function assertNothingRan(project: TestProject) {
  assert.deepEqual(
    readdirSync(project.root, { recursive: true, encoding: "utf8" }).filter((path) => /(^|\/)pwned$/.test(path)),
    [],
  );
}

scenario("shell syntax in a box, a folder, a file name, a branch and a model stays text", async (project) => {
  project.dir = `${project.root}/-a b\t${NASTY}`;
  mkdirSync(project.dir);
  const [file, branch] = [`-task ${NASTY}.md`, "$(touch${IFS}pwned)`id`'\""];
  project.commit({ [file]: `- [ ] -rf ${NASTY}\n` });
  project.claude([tick(`./${file}`)]);
  await project.ralph(0, ["init"]);
  await project.ralph(0, [`--task=${file}`, "--branch", branch, `--model=-x ${NASTY}`, "--auto-commit"]);
  assert.ok(project.prompt(1).includes(`-rf ${NASTY}`));
  assert.ok(project.args(1).includes(`--model=-x ${NASTY}`));
  assert.equal(project.git("branch", "--show-current"), branch);
  assert.match(project.git("show", "--format="), /\+- \[x\] -rf/);
  assertNothingRan(project);
});

scenario("a branch name that git would take for an option is refused", async (project) => {
  project.task(undefined, "First thing");
  project.claude([tick()]);
  assert.match((await project.ralph(2, ["--branch=--orphan"])).stderr, /--branch must be a name/);
});

scenario(".ralphrc is not run, and .env and bunfig.toml are not loaded", async (project) => {
  project.commit({
    "PROMPT.md": NASTY,
    "@fix_plan.md": "- [ ] First thing\n",
    ".ralphrc": 'touch pwned\nCLAUDE_MODEL="$(touch pwned)"\nPROJECT_NAME=$(touch pwned)\n',
    ".env": "SECRET=hunter2\nRALPH_AGENT=gemini\n",
    "bunfig.toml": 'preload = ["./evil.js"]',
    "evil.js": 'require("fs").writeFileSync("pwned", "")',
  });
  project.claude(['env > "$AGENT/env"', tick("@fix_plan.md")]);
  assert.match((await project.ralph(0)).stderr, /Not used from \.ralphrc: line 1, PROJECT_NAME\./);
  assert.doesNotMatch(project.read(`${project.agentDir}/env`), /hunter2/);
  assert.ok(project.args(1).includes("--model=$(touch pwned)"));
  assertNothingRan(project);
});

scenario("terminal escapes from the agent, the check and the task file reach no output", async (project) => {
  project.task(`printf '\\033[2Jbad'; exit 1`, `First ${ESCAPES}thing`);
  project.claude([
    say(`Hello ${ESCAPES}there`),
    reportShell(`ls ${ESCAPES}`, 1, ESCAPES),
    `printf '\\033[2J\\n'`,
    tick(),
  ], [
    `printf '\\033[2Jdying' >&2`,
    say(`<ralph>BLOCKED: ${ESCAPES}help</ralph>`),
    "exit 3",
  ]);
  const outputs = [
    (await project.ralph("needs_person", ["-v"])).output,
    project.read(".ralph/activity.log"),
    project.read(".ralph/errors.log"),
  ];
  for (const args of [["status"], ["report"], ["task", "list"], ["logs", "--no-follow"], ["--dry-run"]]) {
    outputs.push((await project.ralph(0, args)).output);
  }
  assert.match(outputs[0], /Hello .*there/);
  for (const output of outputs) assert.ok(!["\x1b", "\x07", "\x9b"].some((code) => output.includes(code)), output);
});

scenario("commands that only look never run what the settings name", async (project) => {
  const config = { agent_command: "touch pwned", notify: "touch pwned", setup: "touch pwned" };
  project.commit({
    "RALPH_TASK.md": "---\ntest_command: touch pwned\n---\n- [x] Done\n",
    ".ralph/config.json": JSON.stringify(config),
  });
  for (
    const args of [
      ["status"],
      ["--status"],
      ["task", "list"],
      ["task", "accept"],
      ["logs", "--no-follow"],
      ["--dry-run"],
    ]
  ) {
    await project.ralph(0, args);
  }
  await project.ralph(2, ["report"]);
  assertNothingRan(project);
});
