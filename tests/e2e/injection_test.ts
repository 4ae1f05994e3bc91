import assert from "node:assert/strict";
import { mkdirSync, readdirSync } from "node:fs";
import { type Sandbox, scenario } from "../support/sandbox.ts";
import { reportShell, say, tick } from "../support/scripted_agent.ts";

const NASTY = "`touch pwned` $(touch pwned) 'single' \"double\" {{rules}} $&";
const ESCAPES = "\x1b]0;title\x07\x1b[2J\x9b31m";

function assertNothingRan(box: Sandbox) {
  assert.deepEqual(
    readdirSync(box.root, { recursive: true, encoding: "utf8" }).filter((path) => /(^|\/)pwned$/.test(path)),
    [],
  );
}

scenario("shell syntax in a box, a folder, a file name, a branch and a model stays text", async (box) => {
  box.dir = `${box.root}/-a b\t${NASTY}`;
  mkdirSync(box.dir);
  const [file, branch] = [`-task ${NASTY}.md`, "$(touch${IFS}pwned)`id`'\""];
  box.commit({ [file]: `- [ ] -rf ${NASTY}\n` });
  box.claude([tick(`./${file}`)]);
  await box.ralph(0, ["init"]);
  await box.ralph(0, [`--task=${file}`, "--branch", branch, `--model=-x ${NASTY}`, "--auto-commit"]);
  assert.ok(box.prompt(1).includes(`-rf ${NASTY}`));
  assert.ok(box.args(1).includes(`--model=-x ${NASTY}`));
  assert.equal(box.git("branch", "--show-current"), branch);
  assert.match(box.git("show", "--format="), /\+- \[x\] -rf/);
  assertNothingRan(box);
});

scenario("a branch name that git would take for an option is refused", async (box) => {
  box.task(undefined, "First thing");
  box.claude([tick()]);
  assert.match((await box.ralph(2, ["--branch=--orphan"])).stderr, /--branch must be a name/);
});

scenario(".ralphrc is not run, and .env and bunfig.toml are not loaded", async (box) => {
  box.commit({
    "PROMPT.md": NASTY,
    "@fix_plan.md": "- [ ] First thing\n",
    ".ralphrc": 'touch pwned\nCLAUDE_MODEL="$(touch pwned)"\nPROJECT_NAME=$(touch pwned)\n',
    ".env": "SECRET=hunter2\nRALPH_AGENT=gemini\n",
    "bunfig.toml": 'preload = ["./evil.js"]',
    "evil.js": 'require("fs").writeFileSync("pwned", "")',
  });
  box.claude(['env > "$AGENT/env"', tick("@fix_plan.md")]);
  assert.match((await box.ralph(0)).stderr, /Not used from \.ralphrc: line 1, PROJECT_NAME\./);
  assert.doesNotMatch(box.read(`${box.agentDir}/env`), /hunter2/);
  assert.ok(box.args(1).includes("--model=$(touch pwned)"));
  assertNothingRan(box);
});

scenario("terminal escapes from the agent, the check and the task file reach no output", async (box) => {
  box.task(`printf '\\033[2Jbad'; exit 1`, `First ${ESCAPES}thing`);
  box.claude([say(`Hello ${ESCAPES}there`), reportShell(`ls ${ESCAPES}`, 1, ESCAPES), `printf '\\033[2J\\n'`, tick()], [
    `printf '\\033[2Jdying' >&2`,
    say(`<ralph>BLOCKED: ${ESCAPES}help</ralph>`),
    "exit 3",
  ]);
  const outputs = [(await box.ralph(1, ["-v"])).output, box.read(".ralph/activity.log"), box.read(".ralph/errors.log")];
  for (const args of [["status"], ["report"], ["task", "list"], ["logs", "--no-follow"], ["--dry-run"]]) {
    outputs.push((await box.ralph(0, args)).output);
  }
  assert.match(outputs[0], /Hello .*there/);
  for (const output of outputs) assert.ok(!["\x1b", "\x07", "\x9b"].some((code) => output.includes(code)), output);
});

scenario("commands that only look never run what the settings name", async (box) => {
  const config = { agent_command: "touch pwned", notify: "touch pwned", setup: "touch pwned" };
  box.commit({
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
      ["doctor"],
      ["--dry-run"],
    ]
  ) {
    await box.ralph(0, args);
  }
  await box.ralph(2, ["report"]);
  assertNothingRan(box);
});
