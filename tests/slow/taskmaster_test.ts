import assert from "node:assert/strict";
import { join } from "node:path";
import { ROOT, scenario } from "../support/project.ts";
import { change, claim, commit } from "../support/scripted_agent.ts";

const TASKMASTER = join(ROOT, "tests/slow/runners/node_modules/task-master-ai/dist/task-master.js");
const FILE = ".taskmaster/tasks/tasks.json";

scenario("a plan that Taskmaster wrote is run to the end, and Taskmaster reads it as done", async (project) => {
  project.link("node");
  const taskmaster = async (...args: string[]) => {
    const { code, stdout, output } = await project.spawn(["node", TASKMASTER, ...args], {
      env: { TASKMASTER_SKIP_AUTO_UPDATE: "1" },
    }).finished;
    assert.equal(code, 0, output);
    return stdout;
  };
  // Only a model would make its first file. Given a title, it asks none.
  project.commit({
    [FILE]: '{"master": {"tasks": []}}',
    ".taskmaster/config.json": '{"global": {"anonymousTelemetry": false}}',
  });
  await taskmaster("add-task", "--title", "Store users", "--description", "In a table", "--details", "Use SQLite");
  await taskmaster("add-task", "--title", "Log in", "--description", "By password", "--dependencies", "1");
  await taskmaster("add-subtask", "--parent", "2", "--title", "Hash it");
  project.commit();

  // One tick is ralph's own, and the others are made as an agent would.
  project.claude([change, `sed -i '0,/"pending"/s//"done"/' ${FILE}`, commit], [change, commit]);
  await project.ralph(0, ["once", "--task", FILE]);
  assert.match(project.prompt(1), /Use SQLite/);
  project.claude([change, commit, claim]);
  await project.ralph(0, [FILE, "--parallel"]);

  const listed = await taskmaster("list", "--json", "--with-subtasks");
  const { tasks } = JSON.parse(listed.slice(listed.indexOf("{"), listed.lastIndexOf("}") + 1));
  assert.deepEqual([tasks[0].status, tasks[1].status, tasks[1].subtasks[0].status], ["done", "done", "done"]);
});
