import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { asOrdinaryUser } from "../support/ordinary_user.ts";
import { ROOT, scenario } from "../support/project.ts";
import { change, commit, edit, tick } from "../support/scripted_agent.ts";

const TOOLS = join(ROOT, "tests/slow/runners/node_modules");

scenario("a task that Backlog.md wrote runs with no warning, and Backlog.md reads its ticks", async (project) => {
  const { shell } = asOrdinaryUser(project);
  const backlog = `'${TOOLS}/backlog.md-linux-x64/backlog'`;
  project.commit();
  await shell(`${backlog} init shop --defaults --integration-mode none`);
  await shell(`${backlog} task create 'Add login' --ac 'It lets users in' --priority high -l auth -a @me --ref x.md`);
  project.commit();
  const file = `backlog/tasks/${fs.readdirSync(project.path("backlog/tasks"))[0]}`;
  project.claude([change, tick(file), commit]);

  assert.equal((await project.ralph(0, [file])).stderr, "");
  assert.equal((await project.report()).task_title, "Add login");
  assert.match(await shell(`${backlog} task 1 --plain`), /\[x\] #1 It lets users in/);
});

scenario("a change is done for ralph when OpenSpec counts it done, a [-] included", async (project) => {
  const { shell } = asOrdinaryUser(project);
  const file = "openspec/changes/add-login/tasks.md";
  project.link("node");
  project.env.OPENSPEC_TELEMETRY = "0";
  project.commit({ [file]: "## 1. Login\n- [x] 1.1 Store users\n- [-] 1.2 Let them in\n" });
  const ticked = async () =>
    JSON.parse(await shell(`node '${TOOLS}/@fission-ai/openspec/bin/openspec.js' list --json`)).changes[0];
  assert.equal((await ticked()).status, "in-progress");

  project.claude([change, edit(file, "s/\\[-\\]/[x]/"), commit]);
  await project.ralph(0, [file]);
  assert.equal((await ticked()).status, "complete");
});
