import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { isRunning, RALPH, scenario } from "../support/project.ts";
import { change, context, hang, reach, reportShell, tick, waitFor } from "../support/scripted_agent.ts";
import { hear } from "../support/steering.ts";
import { until } from "../support/until.ts";

scenario("piped, the monitor prints one snapshot: before, during and after a crash", async (project) => {
  project.task("true", "Parse 漢字", "Print");
  const monitor = async () => (await project.ralph(0, ["monitor"])).stdout;
  assert.match(await monitor(), /NOT STARTED[^]*0 of 2[^]*▶ Parse 漢字/);
  assert.ok(!project.exists(".ralph"));

  project.claude([context(30_000), tick(), reportShell("make", 2, "first\nboom"), hang]);
  const loop = project.start();
  await until(() => project.peek(".ralph/errors.log").includes("boom"));
  const during = await monitor();
  assert.match(during, /RUNNING[^]*1 of 2[^]*30k[^]*▶ Print[^]*Errors.*\n.*make → exit 2: boom\n$/);
  assert.ok(!during.includes("\x1b") && !during.includes("TOKENS") && !during.includes("q quit"));

  loop.kill("SIGKILL");
  await loop.finished;
  fs.symlinkSync(RALPH, join(project.bin, "ralph-monitor"));
  assert.match((await project.spawn([join(project.bin, "ralph-monitor")]).finished).stdout, /CRASHED[^]*is gone/);
  await until(() => !isRunning(project.agentPid(1)));
});

scenario("the monitor takes no template for work", async (project) => {
  await project.ralph(0, ["init"]);
  assert.match((await project.ralph(0, ["monitor"])).stdout, /Boxes +none/);
});

scenario("broken state never crashes the monitor, which reads only the end of a log", async (project) => {
  project.write({
    ".ralph/status.json": '{"format_version": 1, "loop_c',
    ".ralph/errors.log": new Uint8Array([255, 0, 27]),
  });
  // A hole of 8 GB, which could not be read whole.
  project.write({ ".ralph/activity.log": "" });
  fs.truncateSync(project.path(".ralph/activity.log"), 2 ** 33);
  fs.appendFileSync(project.path(".ralph/activity.log"), "\n[12:00:00] 🟢 SAY \x1b[2Jthe end".repeat(5000));
  assert.match((await project.ralph(0, ["monitor"])).stdout, /NOT STARTED.*\n No run yet[^]*SAY +the end/);
  assert.deepEqual(fs.readdirSync(project.path(".ralph")).sort(), ["activity.log", "errors.log", "status.json"]);

  project.write({ ".ralph/status.json": '{"format_version": 99}' });
  assert.match((await project.ralph(0, ["monitor"])).stdout, /status\.json was written by a/);
  assert.match((await project.ralph(1, ["monitor", "nowhere"])).stderr, /no folder "nowhere"/);
});

scenario("--status ignores the checksum that 0.1.0 wrote, and trusts no damaged or newer file", async (project) => {
  project.task("true", "One");
  project.claude([tick()]);
  await project.ralph(0);
  const asWritten = await project.status();
  const saved = project.json(".ralph/status.json");
  assert.equal(asWritten.status, "completed");

  project.write({ ".ralph/status.json": JSON.stringify({ ...saved, checksum: 1 }) });
  assert.deepEqual(await project.status(), asWritten);
  project.write({ ".ralph/status.json": JSON.stringify({ ...saved, loop_count: "many" }) });
  assert.equal((await project.status()).status, "not_started");
  project.write({ ".ralph/status.json": JSON.stringify({ ...saved, format_version: 2 }) });
  assert.match((await project.ralph(1, ["--status"])).stderr, /written by a newer ralph/);
});

scenario("with no terminal, --monitor says so and runs the loop", async (project) => {
  project.task("true", "One");
  project.claude([tick()]);
  const { stderr, lastLine } = await project.ralph(0, ["--monitor"]);
  assert.match(stderr, /--monitor needs a terminal/);
  assert.match(lastLine, /^Done/);
});

scenario("steering with --once reaches the running agent, and no later one", async (project) => {
  project.task("true", "One", "Two");
  project.claude([reach("listening"), hear, tick()], [tick()]);
  const loop = project.start();
  await project.reached("listening");
  assert.match((await project.ralph(0, ["steer", "--once", "use", "$(tabs)"])).stdout, /^Sent/);
  assert.match((await loop.finished).stdout, /STEER delivered/);
  assert.match(project.read(`${project.agentDir}/messages`), /use \$\(tabs\)/);
  assert.doesNotMatch(project.prompt(2), /tabs/);
});

scenario("steering that no agent can take now is in the next prompt", async (project) => {
  project.task("true", "One", "Two");
  const flags = project.plainAgent([reach("working"), waitFor("go"), tick()], [tick()]);
  assert.match((await project.ralph(0, ["steer", "before the run"])).stdout, /No loop is running/);
  const loop = project.start(flags);
  await project.reached("working");
  await project.ralph(0, ["steer", "during the run"]);
  project.release("go");
  await loop.finished;
  assert.match(project.prompt(1), /before the run/);
  assert.match(project.prompt(2), /during the run/);
});

scenario("steering that would be lost or cut is refused", async (project) => {
  assert.match((await project.ralph(1, ["steer", "hello"])).stderr, /no loop or task/);
  project.task("true", "One");
  project.claude([tick()]);
  assert.match((await project.ralph(2, ["steer", " "])).stderr, /empty/);
  assert.match((await project.ralph(2, ["steer", "漢".repeat(700)])).stderr, /2,100 bytes, and 2,000 fit/);
  const longest = "x".repeat(2000);
  await project.ralph(0, ["steer", longest]);
  assert.match((await project.ralph(1, ["steer", "more"])).stderr, /Earlier messages/);
  assert.ok((await project.ralph(0, ["--dry-run"])).stdout.includes(longest));
});

scenario("stop pauses after the iteration, and stop --now interrupts it", async (project) => {
  project.task("true", "One", "Two");
  project.claude([reach("first"), waitFor("go"), tick(), change], [reach("second"), hang]);
  assert.match((await project.ralph(1, ["stop"])).stderr, /No loop is running/);

  const paused = project.start();
  await project.reached("first");
  await project.ralph(0, ["stop"]);
  await paused.printed(/PAUSE requested/);
  project.release("go");
  assert.equal((await paused.finished).code, 0);
  const { status, tasks } = await project.status();
  assert.deepEqual([status, tasks.done, project.launches], ["paused", 1, 1]);

  const interrupted = project.start();
  const agent = await project.reached("second");
  await project.ralph(0, ["stop", "--now", project.dir], { cwd: project.home });
  assert.ok(!isRunning(agent));
  assert.equal((await project.status()).exit_reason, "interrupted");
  assert.equal((await interrupted.finished).code, 130);
});
