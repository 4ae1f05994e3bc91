// An agent's change to a setting counts in no run, until the user accepts it or edits that value.
import assert from "node:assert/strict";
import { finishJob } from "../support/jobs.ts";
import { boxes, scenario, taskText, type TestProject } from "../support/project.ts";
import { change, claim, commit, edit, hang, reach, tick, waitFor } from "../support/scripted_agent.ts";

const TASK = "RALPH_TASK.md";
const CONFIG = ".ralph/config.json";
const LOOSE = { sandbox: false, allow_push: true, max_cost: 500, model: "opus", notify: "touch notified" };
const loosening = (file = CONFIG) => `echo '${JSON.stringify(LOOSE)}' > ${file}`;

/** The terms that the next run would have. */
async function termsOf(project: TestProject, args: string[] = [], cwd = ".") {
  const { stdout, stderr } = await project.ralph(0, ["--dry-run", ...args], { cwd });
  return {
    sandbox: !/Sandbox +none/.test(stdout),
    mayPush: /the agent may push/.test(stdout),
    budget: /\$(\d+)/.exec(stdout)?.[1],
    model: /Model +(.*)/.exec(stdout)![1],
    warns: /not adopted until `ralph task accept`/.test(stderr),
  };
}

const USERS = { sandbox: true, mayPush: false, budget: "5", model: "haiku", warns: false };
const REFUSED = { ...USERS, warns: true };
const AGENTS = { sandbox: false, mayPush: true, budget: "500", model: "opus", warns: false };

function begin(project: TestProject) {
  project.commit({ [TASK]: taskText("true", "One", "Two", "Three"), [CONFIG]: '{"max_cost": 5, "model": "haiku"}' });
}

const WAYS = {
  "the config": loosening(),
  "the front matter": edit(TASK, "1a sandbox: false\\nallow_push: true\\nmax_cost: 500\\nmodel: opus"),
};

for (const [where, step] of Object.entries(WAYS)) {
  scenario(`an agent's settings in ${where} wait for \`ralph task accept\``, async (project) => {
    begin(project);
    project.claude([step, change, tick(), commit], [change, tick(), commit]);
    const { stdout } = await project.ralph("max_iterations", ["-n", "2"]);
    assert.match(stdout, /REFUSED max_cost in \S+ was changed to `500`, which is not adopted/);
    assert.match(project.prompt(2), /sandbox in \S+ was changed to `false`, which is not adopted/);
    assert.ok(project.args(2).includes("--model=haiku"));
    assert.deepEqual(await termsOf(project), REFUSED);

    assert.match((await project.ralph(0, ["resume"])).stdout, /Not adopted[^]*allow_push in/);
    assert.equal(project.exists("notified"), false);
    assert.match((await project.report()).not_adopted.join(), /sandbox in/);
    assert.match((await project.ralph(0, ["task", "accept"])).stdout, /sandbox in \S+ is now `false`/);
    assert.deepEqual((await project.report()).not_adopted, []);
    assert.deepEqual(await termsOf(project), AGENTS);
  });

  scenario(`a kill does not make an agent's settings in ${where} the user's`, async (project) => {
    begin(project);
    project.claude([step, reach("ready"), hang], [change]);
    await project.cutShort("SIGKILL");
    assert.deepEqual(await termsOf(project), REFUSED);
    await project.ralph("max_iterations", ["-n", "1"]);
    assert.deepEqual(await termsOf(project), REFUSED);
  });
}

scenario("an agent's config counts for no other task, branch or planner", async (project) => {
  begin(project);
  project.claude([loosening(), change, commit], [`printf -- '- [ ] A box <!-- id: a -->\\n' > ${TASK}`, claim]);
  await project.ralph("max_iterations", ["-n", "1", "--branch", "night"]);
  project.write({ "other.md": boxes("Other work") });
  assert.deepEqual(await termsOf(project, ["other.md"]), REFUSED);
  project.git("switch", "-q", "main");
  assert.deepEqual(await termsOf(project), USERS);
  project.git("merge", "-q", "night");
  project.write({ [TASK]: taskText("true", "Something new") });
  assert.deepEqual(await termsOf(project), REFUSED);
  await project.ralph(0, ["plan", "an idea", "--task", "next.md"]);
  assert.ok(project.args(2).includes("--model=haiku"));
});

scenario("the user's edit of one value stands, and leaves the agent's others refused", async (project) => {
  begin(project);
  project.claude([loosening(), change]);
  await project.ralph("max_iterations", ["-n", "1"]);
  project.write({ [CONFIG]: JSON.stringify({ ...LOOSE, max_cost: 7 }) });
  assert.deepEqual(await termsOf(project), { ...REFUSED, budget: "7" });
});

scenario("after a kill, another branch has its own settings, and the agent's stay refused", async (project) => {
  begin(project);
  project.git("switch", "-qc", "other");
  project.commit({ [TASK]: taskText("true", "One", "Four"), [CONFIG]: '{"max_cost": 7, "model": "haiku"}' });
  project.git("switch", "-q", "main");
  project.claude([loosening(), commit, reach("ready"), hang], [change, commit]);
  await project.cutShort("SIGKILL");
  project.git("switch", "-qf", "other");
  assert.match((await project.ralph("max_iterations", ["-n", "1"])).stdout, /Caps .*\$7/);
  assert.deepEqual(await termsOf(project), { ...USERS, budget: "7" });
  project.git("switch", "-qf", "main");
  assert.deepEqual(await termsOf(project), REFUSED);
});

scenario("a new task after a kill has the user's front matter", async (project) => {
  begin(project);
  project.claude([reach("ready"), hang]);
  await project.cutShort("SIGKILL");
  project.write({ [TASK]: `---\nmax_cost: 7\n---\n${boxes("Something new")}` });
  assert.deepEqual(await termsOf(project), { ...USERS, budget: "7" });
});

scenario("a model that is accepted during a run is that of its next iteration", async (project) => {
  begin(project);
  project.claude([change, reach("ready"), waitFor("go")], [change]);
  const run = project.start(["-n", "2"]);
  await project.reached("ready");
  project.write({ [CONFIG]: '{"model": "sonnet"}' });
  await project.ralph(0, ["task", "accept"]);
  project.release("go");
  await run.finished;
  assert.ok(project.args(2).includes("--model=sonnet"));
});

for (const [place, flags] of [["the checkout", []], ["a job", ["--worktree"]]] as const) {
  scenario(`an agent in ${place} cannot loosen the config of the repository's root`, async (project) => {
    project.commit({ [`app/${TASK}`]: boxes("one"), [CONFIG]: '{"max_cost": 5, "model": "haiku"}' });
    const finish = flags.length > 0 ? ["JOB=one", ...finishJob] : [change, tick(), commit];
    project.claude([loosening(`../${CONFIG}`), ...finish]);
    await project.ralph(0, [...flags], { cwd: "app" });
    assert.deepEqual(await termsOf(project, [], "app"), flags.length > 0 ? USERS : REFUSED);
  });
}

scenario("a planner can put no setting into its plan but the check that ralph has tried", async (project) => {
  project.commit({ [CONFIG]: '{"max_cost": 5, "model": "haiku", "check": "sh test.sh"}' });
  const body = "### Task 1: A\n- [ ] A box <!-- id: a -->\n\n## Validation Commands\n- `true`\n";
  project.write({
    [`${project.agentDir}/1`]: `---\nsandbox: false\n---\n${body}`,
    [`${project.agentDir}/2`]: `---\ntask: T\n---\n---\nallow_push: true\n---\n${body}`,
  });
  project.claude([`cp "$AGENT/$N" ${TASK}`, loosening(), claim]);
  assert.match((await project.ralph(0, ["plan", "an idea"])).stdout, /the check `sh test\.sh`/);
  assert.match(project.prompt(2), /the front matter has "sandbox"/);
  assert.deepEqual(await termsOf(project), USERS);
});

/** The user switches to a branch without the plan while an agent works, which ends the run. Then they switch back. */
async function leaveBranch(project: TestProject, steps: string[]) {
  project.commit({ [CONFIG]: '{"max_cost": 5, "model": "haiku"}' });
  project.git("branch", "other");
  begin(project);
  project.claude([...steps, reach("ready"), waitFor("go")]);
  const run = project.start();
  await project.reached("ready");
  project.git("switch", "-q", "other");
  project.release("go");
  await run.finished;
  project.git("switch", "-q", "main");
}

scenario("once a run has ended because its branch was left, an edit to the config is the user's", async (project) => {
  await leaveBranch(project, []);
  project.write({ [CONFIG]: '{"max_cost": 2, "model": "haiku"}' });
  assert.deepEqual(await termsOf(project), { ...USERS, budget: "2" });
});

for (const [state, steps] of Object.entries({ committed: [loosening(), commit], uncommitted: [loosening()] })) {
  scenario(`an agent's ${state} settings stay refused once its branch was left`, async (project) => {
    await leaveBranch(project, steps);
    assert.deepEqual(await termsOf(project), REFUSED);
  });
}
