import assert from "node:assert/strict";
import { readdirSync, statSync } from "node:fs";
import { scenario } from "../support/project.ts";
import { change, emit, reportShell, result, tick } from "../support/scripted_agent.ts";

const megabytes = (count: number) => `head -c ${count * 1024 * 1024} /dev/zero | tr '\\0' x`;

scenario("a 300 KB prompt arrives whole", async (project) => {
  const text = "Ünïcode and `quotes` and \\slashes.\n".repeat(9000);
  project.commit({ "PROMPT.md": text });
  project.claude([change]);
  await project.ralph(0, ["once"]);
  assert.ok(project.prompt(1).startsWith(text.trimEnd()));
});

scenario("the result after a 20 MB line is read", async (project) => {
  project.task(undefined, "First thing");
  project.claude([`printf '{"type":"user","pad":"'; ${megabytes(20)}; echo '"}'`, tick(), result(1.25)]);
  await project.ralph(0);
  assert.equal((await project.status()).cost_usd, 1.25);
});

scenario("an endless line, bad bytes and unknown events are skipped with a note", async (project) => {
  project.task(undefined, "First thing");
  project.claude([`${megabytes(65)}; echo`, "printf '\\377\\376\\n'", emit({ type: "novelty" }), tick(), result(1.25)]);
  await project.ralph(0);
  assert.match(project.read(".ralph/activity.log"), /SKIPPED .*too long[^]*SKIPPED .*not UTF-8[^]*SKIPPED .*novelty/);
  assert.equal((await project.status()).cost_usd, 1.25);
});

scenario("logs and raw streams are rotated at --log-limit", async (project) => {
  project.task(undefined, "First thing");
  const step = reportShell(`echo ${"x".repeat(150)}`);
  project.claude(["i=0; while [ $((i += 1)) -le 3000 ]; do", step, "done", tick()]);
  await project.ralph(0, ["--log-limit", "100", "--rotate-threshold", "9000000", "--warn-threshold", "9000000"]);
  const [run] = readdirSync(project.path(".ralph/runs"));
  for (const log of [".ralph/activity.log", `.ralph/runs/${run}/stream.log`]) {
    assert.ok(statSync(project.path(`${log}.1`)).size > 0);
    assert.ok(statSync(project.path(log)).size < 300 * 1024);
  }
  assert.match(project.read(".ralph/activity.log"), /END plan_complete/);
});

scenario("old runs are pruned", async (project) => {
  project.task(undefined, "First thing");
  for (let day = 10; day < 40; day++) project.write({ [`.ralph/runs/202001${day}-0/stream.log`]: "old" });
  project.claude([tick()]);
  await project.ralph(0);
  const runs = readdirSync(project.path(".ralph/runs"));
  assert.deepEqual([runs.length, runs.filter((run) => project.exists(`.ralph/runs/${run}/stream.log`)).length], [
    20,
    3,
  ]);
});
