import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { isRunning, RALPH, scenario } from "../support/sandbox.ts";
import { change, context, hang, reach, reportShell, tick, waitFor } from "../support/scripted_agent.ts";
import { hear } from "../support/steering.ts";
import { until } from "../support/until.ts";

scenario("piped, the monitor prints one snapshot: before, during and after a crash", async (box) => {
  box.task("true", "Parse 漢字", "Print");
  const monitor = async () => (await box.ralph(0, ["monitor"])).stdout;
  assert.match(await monitor(), /NOT STARTED[^]*0 of 2[^]*▶ Parse 漢字/);
  assert.ok(!box.exists(".ralph"));

  box.claude([context(30_000), tick(), reportShell("make", 2, "first\nboom"), hang]);
  const loop = box.start();
  await until(() => box.peek(".ralph/errors.log").includes("boom"));
  const during = await monitor();
  assert.match(during, /RUNNING[^]*1 of 2[^]*30k[^]*▶ Print[^]*Errors.*\n.*make → exit 2: boom\n$/);
  assert.ok(!during.includes("\x1b") && !during.includes("TOKENS") && !during.includes("q quit"));

  loop.kill("SIGKILL");
  await loop.finished;
  fs.symlinkSync(RALPH, join(box.bin, "ralph-monitor"));
  assert.match((await box.spawn([join(box.bin, "ralph-monitor")]).finished).stdout, /CRASHED[^]*is gone/);
  await until(() => !isRunning(box.agentPid(1)));
});

scenario("the monitor takes no template for work", async (box) => {
  await box.ralph(0, ["init"]);
  assert.match((await box.ralph(0, ["monitor"])).stdout, /Boxes +none/);
});

scenario("broken state never crashes the monitor, which reads only the end of a log", async (box) => {
  box.write({
    ".ralph/status.json": '{"format_version": 1, "loop_c',
    ".ralph/errors.log": new Uint8Array([255, 0, 27]),
  });
  // A hole of 8 GB, which could not be read whole.
  box.write({ ".ralph/activity.log": "" });
  fs.truncateSync(box.path(".ralph/activity.log"), 2 ** 33);
  fs.appendFileSync(box.path(".ralph/activity.log"), "\n[12:00:00] 🟢 SAY \x1b[2Jthe end".repeat(5000));
  assert.match((await box.ralph(0, ["monitor"])).stdout, /NOT STARTED.*\n No run yet[^]*SAY +the end/);
  assert.deepEqual(fs.readdirSync(box.path(".ralph")).sort(), ["activity.log", "errors.log", "status.json"]);

  box.write({ ".ralph/status.json": '{"format_version": 99}' });
  assert.match((await box.ralph(0, ["monitor"])).stdout, /status\.json was written by a/);
  assert.match((await box.ralph(1, ["monitor", "nowhere"])).stderr, /no folder "nowhere"/);
});

scenario("--status reads a file without its checksum alike, and trusts no edited one", async (box) => {
  box.task("true", "One");
  box.claude([tick()]);
  await box.ralph(0);
  const asWritten = await box.status();
  const { checksum, ...saved } = box.json(".ralph/status.json");
  assert.equal(asWritten.status, "completed");
  assert.ok(checksum && !("checksum" in asWritten));

  box.write({ ".ralph/status.json": JSON.stringify(saved) });
  assert.deepEqual(await box.status(), asWritten);
  box.write({ ".ralph/status.json": JSON.stringify({ ...saved, loop_count: "many", checksum }) });
  assert.equal((await box.status()).status, "not_started");
  box.write({ ".ralph/status.json": JSON.stringify({ ...saved, format_version: 2, checksum }) });
  assert.match((await box.ralph(1, ["--status"])).stderr, /written by a newer ralph/);
});

scenario("with no terminal, --monitor says so and runs the loop", async (box) => {
  box.task("true", "One");
  box.claude([tick()]);
  const { stderr, lastLine } = await box.ralph(0, ["--monitor"]);
  assert.match(stderr, /--monitor needs a terminal/);
  assert.match(lastLine, /^Done/);
});

scenario("steering reaches the running agent, once", async (box) => {
  box.task("true", "One", "Two");
  box.claude([reach("listening"), hear, tick()], [tick()]);
  const loop = box.start();
  await box.reached("listening");
  assert.match((await box.ralph(0, ["steer", "use", "$(tabs)"])).stdout, /^Sent/);
  assert.match((await loop.finished).stdout, /STEER delivered/);
  assert.match(box.read(`${box.agentDir}/messages`), /use \$\(tabs\)/);
  assert.doesNotMatch(box.prompt(2), /tabs/);
});

scenario("steering that no agent can take now is in the next prompt", async (box) => {
  box.task("true", "One", "Two");
  const flags = box.plainAgent([reach("working"), waitFor("go"), tick()], [tick()]);
  assert.match((await box.ralph(0, ["steer", "before the run"])).stdout, /No loop is running/);
  const loop = box.start(flags);
  await box.reached("working");
  await box.ralph(0, ["steer", "during the run"]);
  box.release("go");
  await loop.finished;
  assert.match(box.prompt(1), /before the run/);
  assert.match(box.prompt(2), /during the run/);
});

scenario("steering that would be lost or cut is refused", async (box) => {
  assert.match((await box.ralph(1, ["steer", "hello"])).stderr, /no loop or task/);
  box.task("true", "One");
  box.claude([tick()]);
  assert.match((await box.ralph(2, ["steer", " "])).stderr, /empty/);
  assert.match((await box.ralph(2, ["steer", "漢".repeat(700)])).stderr, /2,100 bytes, and 2,000 fit/);
  const longest = "x".repeat(2000);
  await box.ralph(0, ["steer", longest]);
  assert.match((await box.ralph(1, ["steer", "more"])).stderr, /Earlier messages/);
  assert.ok((await box.ralph(0, ["--dry-run"])).stdout.includes(longest));
});

scenario("stop pauses after the iteration, and stop --now interrupts it", async (box) => {
  box.task("true", "One", "Two");
  box.claude([reach("first"), waitFor("go"), tick(), change], [reach("second"), hang]);
  assert.match((await box.ralph(1, ["stop"])).stderr, /No loop is running/);

  const paused = box.start();
  await box.reached("first");
  await box.ralph(0, ["stop"]);
  await paused.printed(/PAUSE requested/);
  box.release("go");
  assert.equal((await paused.finished).code, 0);
  const { status, tasks } = await box.status();
  assert.deepEqual([status, tasks.done, box.launches], ["paused", 1, 1]);

  const interrupted = box.start();
  const agent = await box.reached("second");
  await box.ralph(0, ["stop", "--now", box.dir], { cwd: box.home });
  assert.ok(!isRunning(agent));
  assert.equal((await box.status()).exit_reason, "interrupted");
  assert.equal((await interrupted.finished).code, 130);
});
