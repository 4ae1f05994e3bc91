import assert from "node:assert/strict";
import { readdirSync, rmSync } from "node:fs";
import { TEMPLATES } from "../../lib/store/templates.ts";
import { scenario, taskText } from "../support/project.ts";
import { change, commit, edit, tick } from "../support/scripted_agent.ts";

const [OPEN, TICKED] = ["- [ ] Open\n", "- [x] Ticked\n"];

const CHOICES: [string, Record<string, string>, RegExp, string[]?, Record<string, string>?][] = [
  ["a task file before a prompt", { "RALPH_TASK.md": OPEN, "PROMPT.md": "Go" }, /Task +RALPH_TASK\.md/],
  ["the lower-case name", { "ralph_task.md": OPEN }, /Task +ralph_task\.md/i],
  ["the lower-case prompt", { "prompt.md": "Go" }, /Prompt +prompt\.md/i],
  [
    "a prompt before a template",
    { "RALPH_TASK.md": TEMPLATES.task.replaceAll("\n", "\r\n"), "PROMPT.md": "Go" },
    /Prompt +PROMPT/,
  ],
  [
    "open boxes before ticked ones",
    { "RALPH_TASK.md": TICKED, "PROMPT.md": "Go", "@fix_plan.md": OPEN },
    /Task +@fix_plan/,
  ],
  ["the variable before the usual name", { "RALPH_TASK.md": OPEN, "a.md": OPEN }, /Task +a\.md/, [], {
    RALPH_TASK_FILE: "a.md",
  }],
  ["the flag before the variable", { "a.md": OPEN, "b.md": "Go" }, /Prompt +b\.md\n +Task +@fix/, ["-p", "b.md"], {
    RALPH_TASK_FILE: "a.md",
  }],
];

for (const [name, files, expected, flags = [], env] of CHOICES) {
  scenario(`finding the work takes ${name}`, async (project) => {
    project.commit(files);
    project.claude([":"]);
    assert.match((await project.ralph(0, ["--dry-run", ...flags], { env })).stdout, expected);
  });
}

const REFUSALS: [string, Record<string, string>, string[], number, RegExp][] = [
  ["no work", {}, [], 1, /no work here[^]*ralph init[^]*ralph setup/],
  ["an untouched template", { "RALPH_TASK.md": TEMPLATES.task }, [], 1, /edit RALPH_TASK\.md first/],
  [
    "a ticked file beside a prompt",
    { "RALPH_TASK.md": TICKED, "PROMPT.md": "Go" },
    [],
    1,
    /--task RALPH_TASK\.md or -p PROMPT\.md/,
  ],
  ["a missing task file", {}, ["--task", "gone.md"], 1, /no file "gone\.md"/],
  ["a missing folder", {}, ["loop", "gone"], 1, /no folder "gone"/],
  [
    "broken front matter",
    { "RALPH_TASK.md": `---\ntask: a\ntest_command: "npm\n---\n${OPEN}` },
    [],
    1,
    /RALPH_TASK\.md, line \d/,
  ],
  ["an unclosed fence", { "RALPH_TASK.md": `# Task\n\`\`\`\n${OPEN}` }, [], 1, /RALPH_TASK\.md, line 2/],
  ["a file over 10 MB", { "RALPH_TASK.md": OPEN + "x".repeat(11e6) }, [], 1, /larger than 10 MB/],
  [
    "an agent that is not installed",
    { "RALPH_TASK.md": OPEN },
    ["--agent", "codex"],
    1,
    /codex was not found.*Install/,
  ],
  ["a fallback that is not installed", { "RALPH_TASK.md": OPEN }, ["--fallback", "pi"], 1, /pi was not found/],
  ["an unknown agent", { "RALPH_TASK.md": OPEN }, ["--agent", "claud"], 2, /Did you mean "claude"/],
  ["a task file twice", { "RALPH_TASK.md": OPEN }, ["RALPH_TASK.md", "--task", "a.md"], 2, /not both/],
  ["a dry reset", { "RALPH_TASK.md": OPEN }, ["--dry-run", "--reset-circuit"], 2, /only one of/],
  ["a mistyped verb", { "RALPH_TASK.md": OPEN }, ["stauts"], 2, /Did you mean "status"/],
  ["a mistyped flag", { "RALPH_TASK.md": OPEN }, ["loop", "--modle", "x"], 2, /Did you mean --model/],
  ["-m with a model", { "RALPH_TASK.md": OPEN }, ["-m", "opus"], 2, /--model opus/],
  ["a flag before the verb", { "RALPH_TASK.md": OPEN }, ["-n", "2", "loop"], 2, /after the command/],
  [
    "a bad number",
    { "RALPH_TASK.md": OPEN },
    ["loop", "-n", "many"],
    2,
    /--max-iterations must be a whole number.*"many"/,
  ],
  ["a timeout out of range", { "RALPH_TASK.md": OPEN }, ["-t", "121"], 2, /1 to 120/],
  ["--pr without --branch", { "RALPH_TASK.md": OPEN }, ["loop", "--pr"], 2, /--pr needs --branch/],
  ["--pr without gh", { "RALPH_TASK.md": OPEN }, ["--pr", "--branch", "x"], 1, /needs GitHub's gh/],
  [
    "an unknown key",
    { "RALPH_TASK.md": OPEN, ".ralph/config.json": '{"max_iteratons": 3}' },
    [],
    2,
    /Did you mean "max_iterations"/,
  ],
  [
    "a bad value",
    { "RALPH_TASK.md": OPEN, ".ralph/config.json": '{"on_limit": "wiat"}' },
    [],
    2,
    /"on_limit" in .*Did you mean "wait"/,
  ],
  ["broken JSON", { "RALPH_TASK.md": OPEN, ".ralph/config.json": '{\n"calls" 3}' }, [], 2, /config\.json, line 2/],
  ["thresholds out of order", { "RALPH_TASK.md": OPEN }, ["--warn-threshold", "90000"], 2, /not be above the rotate/],
];

for (const [name, files, args, code, message] of REFUSALS) {
  scenario(`${name} gets one message and exit ${code}, and changes nothing`, async (project) => {
    project.commit(files);
    project.claude([tick()]);
    const tree = () => readdirSync(project.dir, { recursive: true }).sort();
    const before = tree();
    const { stdout, stderr } = await project.ralph(code, args);
    assert.match(stderr, message);
    assert.deepEqual([stdout, stderr.match(/^ralph: /gm)?.length, project.launches, tree()], ["", 1, 0, before]);
  });
}

scenario("a missing agent, repository or git is named, and --no-require-git does without", async (project) => {
  project.write({ "RALPH_TASK.md": OPEN });
  assert.match((await project.ralph(1)).stderr, /not in a git repository/);
  assert.match((await project.ralph(1, ["--no-require-git"])).stderr, /No coding agent was found[^]*--agent-command/);
  rmSync(`${project.bin}/git`);
  assert.match((await project.ralph(1)).stderr, /git was not found/);
  assert.deepEqual(readdirSync(project.dir), ["RALPH_TASK.md"]);
  await project.ralph(0, ["--no-require-git", ...project.plainAgent([tick()])]);
});

scenario("--dry-run prints the terms and the prompt, and changes nothing", async (project) => {
  project.task("npm test", "First thing");
  project.write({ "mine.txt": "unsaved" });
  project.claude([tick()]);
  const before = readdirSync(project.dir, { recursive: true }).sort();
  const { stdout } = await project.ralph(0, ["--dry-run", "--branch", "new"]);
  assert.match(
    stdout,
    /Agent +claude \(the first one installed\)\n +Model.*\n +Task.*\n +Check +npm test\n +Caps +21 [^]*Permissions[^]*Push/,
  );
  assert.match(
    stdout,
    /RALPH_TASK\.md[^]*progress\.md[^]*guardrails\.md[^]*user's own[^]*mine\.txt[^]*First thing/,
  );
  assert.deepEqual([project.launches, readdirSync(project.dir, { recursive: true }).sort()], [0, before]);
});

scenario("a repository with no commits works", async (project) => {
  project.git("init", "-q");
  project.write({ "RALPH_TASK.md": taskText("true", "First thing", "Second thing") });
  project.claude([change], [tick(), commit]);
  await project.ralph(0);
  assert.equal((await project.report()).boxes[0].commit, project.git("rev-parse", "HEAD~"));
});

scenario("a project inside a larger repository has its own state and check", async (project) => {
  project.commit({ "app/RALPH_TASK.md": taskText("test -f RALPH_TASK.md", "First thing") });
  project.claude(["cd ..", change, commit]);
  await project.ralph(1, ["loop", "app", "-n", "3"]);
  assert.deepEqual([project.launches, project.exists(".ralph"), project.git("ls-files", "*.log")], [3, false, ""]);
  project.claude([tick()]);
  await project.ralph(0, [], { cwd: "app" });
});

scenario("a linked worktree has its own lock and record", async (project) => {
  project.task("true", "First thing");
  project.git("worktree", "add", "-q", "../linked");
  project.claude([tick(), commit]);
  await project.ralph(0, [], { cwd: "../linked" });
  assert.equal((await project.status()).status, "not_started");
});

scenario("prd.json is a task file", async (project) => {
  project.commit({
    "prd.json": JSON.stringify({ userStories: [{ title: "Log in", priority: 1, passes: false }] }, null, 2),
  });
  project.claude([change, edit("prd.json", "s/false/true/")]);
  await project.ralph(0, ["--task", "prd.json"]);
  assert.match(project.prompt(1), /`passes` to true[^]*Log in/);
});
