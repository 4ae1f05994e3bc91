import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { shellQuote } from "../../lib/core/text/plain_text.ts";
import { boxAgent, promptsFor } from "../support/night.ts";
import { moveOutside } from "../support/outside.ts";
import { scenario, taskText, type TestProject } from "../support/project.ts";
import { commit, say, tick } from "../support/scripted_agent.ts";

const PLAN =
  "---\ntask: Health\n---\nWhy.\n\n- [ ] Route <!-- id: route -->\n- [ ] Docs <!-- id: docs --> <!-- needs: route -->\n";
const writes = (text: string) => `printf %s ${shellQuote(text)} > RALPH_TASK.md`;

scenario("plan writes the task with the project's check, and nothing else that the agent did", async (project) => {
  project.commit({ "Makefile": "test:\n\ttrue\n", "app.js": "old\n", ".gitignore": ".env\n", ".env": "KEY=1\n" });
  const head = project.git("rev-parse", "HEAD");
  project.claude(['ls -A > "$AGENT/seen"', "echo new > app.js", "git commit -qam x", writes(PLAN)]);
  const { stdout } = await project.ralph(0, ["plan", "add", "a health route"]);

  assert.match(project.prompt(1), /add a health route/);
  assert.match(project.read(`${project.agentDir}/seen`), /app\.js/);
  assert.doesNotMatch(project.read(`${project.agentDir}/seen`), /\.env/);
  assert.match(
    project.read("RALPH_TASK.md"),
    /^---\ntask: Health\ntest_command: make test\n---\n\nWhy\.\n\n- \[ \] Route/,
  );
  assert.deepEqual([project.read("app.js"), project.git("rev-parse", "HEAD")], ["old\n", head]);
  assert.match(stdout, /has 2 open boxes[^]*run: ralph\n$/);
});

scenario("a plan's faults are sent back once", async (project) => {
  project.commit();
  const faulty = writes(PLAN.replace("needs: route", "needs: rout"));
  project.claude([faulty], [faulty], [faulty], [writes(PLAN)]);
  assert.match((await project.ralph(1, ["plan", "health"])).stderr, /No plan was written/);
  assert.deepEqual([project.launches, project.exists("RALPH_TASK.md")], [2, false]);
  assert.match(project.prompt(2), /needs "rout", and no box has that id/);
  await project.ralph(0, ["plan", "health"]);
  assert.equal(project.launches, 4);
});

const ASKING = `- [ ] Which port? <!-- id: port --> <!-- human -->
  I would take 80.
- [ ] May /ping go? <!-- id: ping --> <!-- human -->
- [ ] Listen <!-- id: listen --> <!-- needs: port, ping -->
- [ ] Count <!-- id: count -->
`;

scenario("with no terminal, the boxes in doubt wait for the planner's questions", async (project) => {
  project.commit();
  project.claude([writes(ASKING)]);
  const { stdout } = await project.ralph(0, ["plan", "health"]);
  assert.match(stdout, /1 box waits for: ralph answer port "\.\.\."\n1 box waits for: ralph answer ping/);
  boxAgent(project);
  await project.ralph("needs_person");
  assert.deepEqual(promptsFor(project, "listen"), []);
  await project.ralph(0, ["answer", "port", "81"]);
  await project.ralph(0, ["answer", "ping", "No"]);
  await project.ralph(0, ["resume"]);
  assert.match(promptsFor(project, "listen")[0], /Which port\?\n.*\n +Answer: 81\nMay \/ping go\?\n +Answer: No/);
});

scenario("every box waits for a question that the planner asks beside its plan", async (project) => {
  project.commit();
  const asks = say("<ralph>QUESTION: Which port? <!-- check: touch x --></ralph>\n<ralph>QUESTION: TLS?</ralph>");
  project.claude([writes(PLAN), asks]);
  await project.ralph(0, ["plan", "health"]);
  assert.doesNotMatch(project.read("RALPH_TASK.md"), /<!-- check/);
  await project.ralph("needs_person");
  assert.equal(project.launches, 1);
  assert.deepEqual((await project.status()).questions.map(({ id }) => id), ["question", "question-2"]);
});

scenario("a question that no box needs, or that the planner has answered, is sent back", async (project) => {
  project.commit();
  project.claude([writes(ASKING.replace("port, ping", "port").replace("[ ] Which", "[x] Which"))], [writes(ASKING)]);
  await project.ralph(0, ["plan", "health"]);
  assert.match(project.prompt(2), /1: this box is not open[^]*3: no box needs this question/);
});

scenario("the planner has a shell in a sandbox, and only reads and writes without one", async (project) => {
  const letter = moveOutside(project);
  project.commit();
  project.claude([`(echo x >> '${letter}')`, writes(PLAN)], [writes(PLAN)]);
  await project.ralph(0, ["plan", "health"]);
  assert.ok(project.args(1).some((arg) => /allowedTools=Bash,/.test(arg)), project.args(1).join(" "));
  assert.ok(project.args(1).includes("--strict-mcp-config"));
  assert.match(project.prompt(1), /you have a shell/);
  assert.equal(project.read(letter), "mine\n");

  await project.ralph(0, ["plan", "health", "--task", "next.md", "--no-sandbox"]);
  assert.doesNotMatch(project.args(2).join(" "), /Bash/);
  assert.match(project.prompt(2), /run nothing/);
});

const withCommands = (lines: string) => writes(PLAN.replace("---\nWhy", `${lines}\n---\nWhy`));
const commandsOf = (project: TestProject) => project.read("RALPH_TASK.md").match(/^\w+_command: .*/gm);

scenario(
  "the planner's check is shown, is run once in the copy, and is taken with its prove_command",
  async (project) => {
    const runs = `${project.agentDir}/runs`;
    project.commit({ "Makefile": "test:\n", "lint.sh": `pwd >> '${runs}'`, "test.sh": "cat key.pem", "key.pem": "" });
    project.claude([withCommands("test_command: sh lint.sh && sh test.sh\nprove_command: sh test.sh")]);
    assert.match((await project.ralph(0, ["plan", "health"])).stdout, /in a copy: sh lint\.sh && sh test\.sh\n/);
    assert.match(project.read(runs), /^.*ralph-copy-.*\n$/);
    assert.deepEqual(commandsOf(project), ["test_command: sh lint.sh && sh test.sh", "prove_command: sh test.sh"]);
  },
);

const UNFIT_CHECKS: [string, string, RegExp][] = [
  ["fails", "sh missing.sh", /fails in a copy/],
  ["times out", "sleep 600", /did not finish/],
  ["passes only with what the planner wrote", "sh made.sh", /fails in a copy/],
  ["publishes", "true && sh deploy.sh", /does not run `deploy\.sh`/],
  ["publishes within a script", "sh ci.sh", /does not run `publish`/],
];

for (const [what, check, reason] of UNFIT_CHECKS) {
  scenario(`a planner's check that ${what} gives way to the one that ralph finds`, async (project) => {
    project.commit({ "Makefile": "test:\n", "deploy.sh": "", "ci.sh": "npm test\nnpm publish\n" });
    project.claude(["touch made.sh", withCommands(`test_command: ${check}\nprove_command: "true"`)]);
    const limit = what === "times out" ? ["--check-timeout", "1s"] : [];
    assert.match((await project.ralph(0, ["plan", "health", ...limit])).stderr, reason);
    assert.deepEqual(commandsOf(project), ["test_command: make test"]);
  });
}

scenario("the planner's brief of the repository is whole in a box's prompt", async (project) => {
  project.commit();
  const brief = `${"The parser is in src/parse.js. ".repeat(130)}Run one file with node FILE.`;
  project.claude([writes(`${PLAN}\n## The repository, for agents\n\n${brief}\n`)]);
  await project.ralph(0, ["plan", "health"]);
  assert.ok((await project.ralph(0, ["--dry-run"])).stdout.includes(brief));
});

scenario("plan never overwrites open work, and keeps a finished task that git does not hold", async (project) => {
  project.task(undefined, "Open");
  project.claude([writes(PLAN)]);
  assert.match((await project.ralph(1, ["plan", "health"])).stderr, /has open work/);
  assert.equal(project.launches, 0);
  assert.match((await project.ralph(0, ["plan", "health", "--task", "next.md"])).stdout, /run: ralph next\.md\n$/);
  assert.equal(project.read("RALPH_TASK.md"), taskText(undefined, "Open"));
  project.write({ "RALPH_TASK.md": "- [x] Open\n" });
  await project.ralph(0, ["plan", "health"]);
  assert.equal(project.read(`.ralph/archive/${readdirSync(project.path(".ralph/archive"))[0]}`), "- [x] Open\n");
});

scenario("plan says what it wants where it is given nothing, or too much", async (project) => {
  project.commit();
  const refusals: [string[], RegExp][] = [
    [[], /Give one thing to plan/],
    [["idea", "--pr", "1"], /Give one thing to plan/],
    [["--issue", "x"], /must be a number/],
    [["--pr", "1", "--model", "haiku"], /starts no agent/],
    [["idea", "--task", "prd.json"], /must end in \.md/],
    [["--issue", "1"], /needs GitHub's gh/],
  ];
  for (const [args, message] of refusals) {
    assert.match((await project.start(["plan", ...args]).finished).stderr, message);
  }
});

const MANIFESTS: [Record<string, string>, string][] = [
  [{ "package.json": '\ufeff{"scripts": {"test": "jest"}}' }, "npm test"],
  [{ "package.json": '{"scripts": {"test": "jest"}}', "pnpm-lock.yaml": "" }, "pnpm test"],
  [{ "package.json": '{"scripts": {"test": "echo no test specified"}}', "Cargo.toml": "" }, "cargo test"],
  [{ "go.mod": "" }, "go test ./..."],
  [{ "pyproject.toml": "", "Makefile": "build:\n" }, "pytest"],
  [{ "pyproject.toml": "", "Makefile": "test: build\n" }, "make test"],
];

for (const [files, check] of MANIFESTS) {
  scenario(`init finds ${check} in ${Object.keys(files)}`, async (project) => {
    project.commit(files);
    await project.ralph(0, ["init"]);
    assert.ok(project.read("RALPH_TASK.md").includes(`\ntest_command: ${check}\n`), project.read("RALPH_TASK.md"));
  });
}

scenario("a check that the settings name is not overridden", async (project) => {
  project.commit({ "Makefile": "test:\n", ".ralph/config.json": '{"test_command": "make all"}' });
  project.claude([writes(PLAN.replace("task:", "test_command: make test\ntask:"))]);
  assert.match((await project.ralph(0, ["plan", "health"])).stdout, /the check `make all`/);
  assert.doesNotMatch(project.read("RALPH_TASK.md"), /test_command/);
});

scenario("a plan that only reads like the finished one has a history of its own", async (project) => {
  for (const name of ["a", "b"]) {
    project.task(undefined, `Address the review of src/${name}.js <!-- id: one -->`);
    project.claude([`touch ${name}.txt`, tick(), commit]);
    await project.ralph(0);
  }
  await project.ralph(0, ["undo", "one"]);
  assert.deepEqual([project.exists("a.txt"), project.exists("b.txt")], [true, false]);
});
