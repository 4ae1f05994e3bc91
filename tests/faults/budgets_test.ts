import assert from "node:assert/strict";
import { CURSOR_STREAM } from "../agents/cursor_stream.ts";
import { finishBox } from "../support/night.ts";
import { scenario } from "../support/project.ts";
import { runQueue } from "../support/queues.ts";
import { change, context, emit, hang, reach, reportShell, result, tick } from "../support/scripted_agent.ts";

scenario("--max-cost ends a run of Cursor whose every iteration is cut short", async (project) => {
  project.commit({ "PROMPT.md": "Build it." });
  const unfinished = CURSOR_STREAM.slice(0, -1).map((event) => emit(event as object));
  project.program("cursor-agent", ["#!/bin/sh", "echo $$ >> work.txt", ...unfinished, hang].join("\n"));
  const { stdout } = await project.ralph("budget", [
    "--agent",
    "cursor",
    "--timeout",
    "1s",
    "--max-cost",
    "0.003",
    "-n",
    "9",
  ]);
  assert.match(stdout, /Cost +at least ~\$0\.00/);
  assert.match((await project.ralph(0, ["status"])).stdout, /Cost +at least ~\$/);
  assert.match((await project.ralph(0, ["runs"])).stdout, /cost at least ~\$/);
});

scenario("a launch that is killed before it tells its cost is estimated from its context", async (project) => {
  project.task(undefined, "First thing");
  project.claude([context(50_000), reportShell("ls"), change, "kill -9 $$"]);
  await project.ralph("budget", ["--model", "claude-sonnet-4-5", "--max-cost", "0.2"]);
  // 50,000 tokens at $3 a million, and once more from the cache at a tenth of that.
  assert.equal((await project.report()).cost_usd.toFixed(2), "0.33");
  assert.equal((await project.status()).cost_incomplete, true);
});

scenario("a queue's cost is a lower bound if that of one of its runs is", async (project) => {
  project.task(undefined, "First thing");
  project.claude([reportShell("ls"), "kill -9 $$"], [...finishBox, result(1)]);
  assert.match((await runQueue(project, 0, ["queue", "RALPH_TASK.md"])).lastLine, /at least ~\$1\.00 spent/);
});

scenario("after a crash, --max-time goes on from where it was, as --max-cost does", async (project) => {
  project.task(undefined, "First thing");
  project.claude(["sleep 3", reach("ready"), hang], [change, tick()]);
  await project.cutShort("SIGKILL");
  await project.ralph("budget", ["--max-time", "3s"]);
  assert.equal(project.launches, 1);
  await project.ralph(0, ["--max-time", "1m"]);
});
