import assert from "node:assert/strict";
import { scenario, taskText } from "../support/project.ts";
import { change, commit, hang, reach, say, tick, usageLimit, waitFor } from "../support/scripted_agent.ts";
import { until } from "../support/until.ts";

scenario("the status shows a pause that is asked for, and the last line says who interrupted", async (project) => {
  project.task(undefined, "First thing");
  project.claude([reach("ready"), hang]);
  const run = project.start();
  await project.reached("ready");
  await project.ralph(0, ["stop"]);
  await until(() => project.json(".ralph/status.json").live.pause_requested);
  assert.match((await project.ralph(0, ["status"])).stdout, /to pause after this iteration/);
  await project.ralph(0, ["stop", "--now"]);
  const { code, stdout, lastLine } = await run.finished;
  assert.deepEqual([code, lastLine], [130, "Interrupted: by `ralph stop --now`."]);
  assert.match(stdout, /Next +To carry on: `ralph resume`/);

  project.claude([reach("again"), waitFor("never")]);
  const next = project.start(["resume"]);
  await project.reached("again");
  next.kill("SIGINT");
  assert.equal((await next.finished).lastLine, "Interrupted: by Ctrl-C.");
});

scenario("the status says when a wait ends", async (project) => {
  project.task(undefined, "First thing");
  const reset = Math.round(Date.now() / 1000) + 3600;
  project.claude([usageLimit(reset)]);
  const run = project.start(["--on-limit", "wait"]);
  await until(() => project.peek(".ralph/status.json").includes("usage_limit"));
  assert.ok(Math.abs(Date.parse((await project.status()).waiting_until) - reset * 1000) <= 60_000);
  run.kill("SIGINT");
  await run.finished;
  assert.equal((await project.status()).waiting_until, null);
});

scenario("the task's title heads the report, and a failed check is told by its error", async (project) => {
  const check = "printf 'at app.js:1\\nTypeError: x is undefined\\n\\nNode.js v20.20.2\\n'; exit 1";
  project.commit({ "RALPH_TASK.md": taskText(undefined, "First thing").replace(/^/, "---\ntask: Add login\n---\n") });
  await project.ralph("max_iterations", [...project.plainAgent([change, tick()]), "--check", check, "-n", "1"]);
  const { stdout } = await project.ralph(0, ["report"]);
  assert.match(stdout, /^Add login\n[^]*failed[^\n]*TypeError: x is undefined[^]*by your command/m);
  assert.equal((await project.report()).task_title, "Add login");
});

scenario("a status block is logged in brief, and an optional box is in no total", async (project) => {
  project.commit({ "PROMPT.md": "Build it.", "@fix_plan.md": "- [ ] One\n## Optional\n- [ ] Two\n" });
  const block = "---RALPH_STATUS---\nSTATUS: IN_PROGRESS\nRECOMMENDATION: Add the basket.\n---END_RALPH_STATUS---";
  project.claude([change, say(`Half done.\n${block}`)]);
  assert.match((await project.ralph(0, ["once"])).stdout, /0\/1 boxes/);
  assert.match(project.read(".ralph/activity.log"), /SAY Half done\. \(in progress: Add the basket\.\)\n/);
  assert.match((await project.ralph(0, ["monitor"])).stdout, /Boxes .* 0 of 1\b/);
});

scenario("a misspelt budget starts nothing, and a job that never claims is told so", async (project) => {
  project.commit({ "RALPH_TASK.md": "---\nmax_cots: 3\n---\n- [ ] One\n" });
  project.claude([change, commit]);
  assert.match((await project.ralph(2)).stderr, /max_cots.*max_cost/);
  project.task(undefined, "One");
  assert.match((await project.ralph("jobs_failed", ["--parallel"])).lastLine, /has not said <ralph>COMPLETE/);
});
