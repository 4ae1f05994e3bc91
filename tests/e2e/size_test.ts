import assert from "node:assert/strict";
import { readdirSync, statSync } from "node:fs";
import { scenario } from "../support/sandbox.ts";
import { change, emit, reportShell, result, tick } from "../support/scripted_agent.ts";

const megabytes = (count: number) => `head -c ${count * 1024 * 1024} /dev/zero | tr '\\0' x`;

scenario("a 300 KB prompt arrives whole", async (box) => {
  const text = "Ünïcode and `quotes` and \\slashes.\n".repeat(9000);
  box.commit({ "PROMPT.md": text });
  box.claude([change]);
  await box.ralph(0, ["once"]);
  assert.ok(box.prompt(1).startsWith(text.trimEnd()));
});

scenario("the result after a 20 MB line is read", async (box) => {
  box.task(undefined, "First thing");
  box.claude([`printf '{"type":"user","pad":"'; ${megabytes(20)}; echo '"}'`, tick(), result(1.25)]);
  await box.ralph(0);
  assert.equal((await box.status()).cost_usd, 1.25);
});

scenario("an endless line, bad bytes and unknown events are skipped with a note", async (box) => {
  box.task(undefined, "First thing");
  box.claude([`${megabytes(65)}; echo`, "printf '\\377\\376\\n'", emit({ type: "novelty" }), tick(), result(1.25)]);
  await box.ralph(0);
  assert.match(box.read(".ralph/activity.log"), /SKIPPED .*too long[^]*SKIPPED .*not UTF-8[^]*SKIPPED .*novelty/);
  assert.equal((await box.status()).cost_usd, 1.25);
});

scenario("logs and raw streams are rotated at --log-limit", async (box) => {
  box.task(undefined, "First thing");
  const step = reportShell(`echo ${"x".repeat(150)}`);
  box.claude(["i=0; while [ $((i += 1)) -le 3000 ]; do", step, "done", tick()]);
  await box.ralph(0, ["--log-limit", "100", "--rotate-threshold", "9000000", "--warn-threshold", "9000000"]);
  const [run] = readdirSync(box.path(".ralph/runs"));
  for (const log of [".ralph/activity.log", `.ralph/runs/${run}/stream.log`]) {
    assert.ok(statSync(box.path(`${log}.1`)).size > 0);
    assert.ok(statSync(box.path(log)).size < 300 * 1024);
  }
  assert.match(box.read(".ralph/activity.log"), /END plan_complete/);
});

scenario("old runs are pruned", async (box) => {
  box.task(undefined, "First thing");
  for (let day = 10; day < 40; day++) box.write({ [`.ralph/runs/202001${day}-0/stream.log`]: "old" });
  box.claude([tick()]);
  await box.ralph(0);
  const runs = readdirSync(box.path(".ralph/runs"));
  assert.deepEqual([runs.length, runs.filter((run) => box.exists(`.ralph/runs/${run}/stream.log`)).length], [20, 3]);
});
