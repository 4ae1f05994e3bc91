import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { shellQuote } from "../../lib/core/text/plain_text.ts";
import { scenario, taskText } from "../support/project.ts";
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

scenario("with no terminal, the planner's questions become boxes for a person", async (project) => {
  project.commit();
  project.claude([writes(PLAN), say("<ralph>QUESTION: Which port? <!-- check: touch x --></ralph>")]);
  await project.ralph(0, ["plan", "health"]);
  assert.match(project.read("RALPH_TASK.md"), /- \[ \] Decide: Which port\? [^<]*<!-- human -->\n$/);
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
