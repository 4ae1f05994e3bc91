import assert from "node:assert/strict";
import process from "node:process";
import { isRunning, RALPH, type Sandbox, scenario } from "../support/sandbox.ts";
import { change, hang, reach, replay, result, tick, waitFor } from "../support/scripted_agent.ts";
import { until } from "../support/until.ts";

/** Leaves a `sleep 600` in a session of its own, with no parent, and its pid in $AGENT/NAME. */
function stray(box: Sandbox, name: string, { keepsEnvironment = true } = {}) {
  const options = `{ detached: true, stdio: "ignore"${keepsEnvironment ? "" : ", env: {}"} }`;
  const start = `const c = require("child_process").spawn("${box.bin}/sleep", ["600"], ${options}); c.unref(); c.pid`;
  return `node -p '${start}' > "${box.agentDir}/${name}"`;
}

function setUp(box: Sandbox, check?: string) {
  box.link("node");
  box.task(check, "First thing");
}

for (const [signal, code] of [["SIGINT", 130], ["SIGTERM", 143], ["SIGHUP", 129]] as const) {
  scenario(`${signal} ends the agent and its stray child, and starts no new iteration`, async (box) => {
    setUp(box);
    box.claude([change, stray(box, "stray"), reach("ready"), hang]);
    const run = box.start();
    const pids = [await box.reached("ready"), await box.reached("stray")];
    run.kill(signal);
    assert.equal((await run.finished).code, code);
    assert.deepEqual(pids.filter(isRunning), []);
    const { status, exit_reason } = await box.status();
    assert.deepEqual([box.launches, status, exit_reason], [1, "stopped", "interrupted"]);
  });
}

scenario("what an agent and a check leave behind is ended when they exit by themselves", async (box) => {
  // Only Linux can find a process that has dropped its environment as well.
  const keepsEnvironment = process.platform !== "linux";
  setUp(box, stray(box, "of-check"));
  box.claude([stray(box, "of-agent", { keepsEnvironment }), "sleep 600 &", tick()]);
  await box.ralph(0);
  assert.deepEqual([await box.reached("of-agent"), await box.reached("of-check")].filter(isRunning), []);
});

scenario("a daemon that keeps moving to a new pid is ended too", async (box) => {
  setUp(box);
  box.link("mkfifo");
  const pipe = `${box.agentDir}/pipe`;
  await box.spawn(["mkfifo", pipe]).finished;
  // The reader sees the end of the pipe only when nothing of the daemon is left to hold it.
  const reader = box.spawn(["cat", pipe]);
  const hop = 'hop() { if [ "$1" = 0 ]; then exec sleep 120; else hop $(($1 - 1)) & fi; }';
  box.claude([tick(), result(), `exec 3> ${pipe} > /dev/null 2>&1`, hop, "hop 300"]);
  await box.ralph(0);
  await until(() => !isRunning(reader.pid), "the daemon to be gone");
});

scenario("a stray with many threads is asked to end only once", async (box) => {
  setUp(box);
  const counter = `process.on("SIGTERM", () => fs.appendFileSync("${box.agentDir}/signals", "x"));
    fs.writeFileSync("${box.agentDir}/up", ""); setInterval(() => {}, 1000)`;
  box.claude([`node -e '${counter}' > /dev/null 2>&1 &`, waitFor("up"), tick()]);
  await box.ralph(0, ["--kill-grace", "2s"]);
  assert.equal(box.read(`${box.agentDir}/signals`), "x");
});

scenario("the user's own processes are left alone", async (box) => {
  setUp(box);
  const chat = box.spawn(["sleep", "600"]);
  box.claude([tick()]);
  await box.ralph(0);
  assert.ok(isRunning(chat.pid));
  assert.equal(box.exists(".claude"), false);
  assert.ok(!box.args(1).some((arg) => /continue|resume/.test(arg)));
});

scenario("an agent that ignores signals is killed after --kill-grace", async (box) => {
  setUp(box);
  box.claude(["trap '' INT TERM", reach("ready"), waitFor("asked"), "sleep 3", change, hang]);
  const run = box.start(["--kill-grace", "200ms"]);
  const pid = await box.reached("ready");
  run.kill("SIGTERM");
  box.release("asked");
  assert.equal((await run.finished).code, 143);
  assert.deepEqual([isRunning(pid), box.exists("work.txt")], [false, false]);
});

scenario("SIGTERM during a countdown exits at once", async (box) => {
  setUp(box);
  box.claude([replay("http-529", 1)]);
  const run = box.start(["--backoff-base", "1h", "--backoff-max", "1h"]);
  await run.printed(/WAIT 1h/);
  assert.equal((await box.status()).status, "paused");
  run.kill("SIGTERM");
  assert.equal((await run.finished).code, 143);
});

scenario("SIGINT during the check ends it, and is no success", async (box) => {
  setUp(box, `trap 'exit 0' TERM; echo $$ > ${box.agentDir}/check; sleep 600 & wait`);
  box.claude([tick()]);
  const run = box.start();
  const pid = await box.reached("check");
  run.kill("SIGINT");
  assert.equal((await run.finished).code, 130);
  assert.equal(isRunning(pid), false);
});

scenario("after SIGKILL the agent is gone, the status says crashed, and a restart carries on", async (box) => {
  setUp(box);
  box.claude([change, result(0.25)], ["trap '' TERM", stray(box, "stray"), reach("ready"), hang], [
    tick(),
    result(0.5),
  ]);
  const run = box.start();
  const pids = [await box.reached("ready"), await box.reached("stray")];
  run.kill("SIGKILL");
  await run.finished;
  assert.equal((await box.status()).status, "crashed");
  assert.equal((await box.report()).status, "crashed");
  await until(() => !pids.some(isRunning));

  await box.ralph(0);
  const { loop_count, calls_made_this_hour, cost_usd } = await box.status();
  assert.deepEqual([loop_count, calls_made_this_hour, cost_usd], [3, 3, 0.75]);
});

scenario("of loops started together one runs, and the others name its pid", async (box) => {
  setUp(box);
  box.write({ ".git/ralph/root/run.lock": '{"pid": 1, "start": "long ago", "owner": 7}' });
  box.claude([waitFor("go"), tick()]);
  const runs = [box.start(), box.start(), box.start(), box.start()];
  const refused = () => runs.filter(({ seen }) => /Another ralph/.test(seen.stderr));
  await until(() => refused().length === 3);
  const winner = runs.find((run) => !refused().includes(run))!;
  assert.match((await box.ralph(1)).stderr, new RegExp(`pid ${winner.pid}\\b`));
  box.release("go");
  const codes = await Promise.all(runs.map(async ({ finished }) => (await finished).code));
  assert.deepEqual([codes.sort(), box.launches], [[0, 1, 1, 1], 1]);
});

scenario("under nohup a closing terminal does not end the run", async (box) => {
  setUp(box);
  box.link("nohup");
  box.claude([reach("ready"), waitFor("go"), tick()]);
  const run = box.spawn(["nohup", RALPH]);
  await box.reached("ready");
  run.kill("SIGHUP");
  box.release("go");
  assert.equal((await run.finished).code, 0);
});

scenario("a loop that began without git still holds the lock after `git init`", async (box) => {
  box.write({ "PROMPT.md": "Go." });
  box.claude(["git init -q", reach("ready"), hang]);
  const run = box.start();
  await box.reached("ready");
  assert.match((await box.ralph(1, ["once"])).stderr, new RegExp(`pid ${run.pid}`));
});
