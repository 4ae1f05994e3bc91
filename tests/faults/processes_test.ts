import assert from "node:assert/strict";
import fs from "node:fs";
import process from "node:process";
import { isRunning, RALPH, scenario, type TestProject } from "../support/project.ts";
import { change, hang, reach, replay, result, tick, waitFor } from "../support/scripted_agent.ts";
import { until } from "../support/until.ts";

/** Leaves a `sleep 600` in a session of its own, with no parent, and its pid in $AGENT/NAME. */
function stray(project: TestProject, name: string, { keepsEnvironment = true } = {}) {
  const options = `{ detached: true, stdio: "ignore"${keepsEnvironment ? "" : ", env: {}"} }`;
  const start =
    `const c = require("child_process").spawn("${project.bin}/sleep", ["600"], ${options}); c.unref(); c.pid`;
  return `node -p '${start}' > "${project.agentDir}/${name}"`;
}

function setUp(project: TestProject, check?: string) {
  project.link("node");
  project.task(check, "First thing");
}

for (const [signal, code] of [["SIGINT", 130], ["SIGTERM", 143], ["SIGHUP", 129]] as const) {
  scenario(`${signal} ends the agent and its stray child, and starts no new iteration`, async (project) => {
    setUp(project);
    project.claude([change, stray(project, "stray"), reach("ready"), hang]);
    const run = project.start();
    const pids = [await project.reached("ready"), await project.reached("stray")];
    run.kill(signal);
    assert.equal((await run.finished).code, code);
    assert.deepEqual(pids.filter(isRunning), []);
    const { status, exit_reason } = await project.status();
    assert.deepEqual([project.launches, status, exit_reason], [1, "stopped", "interrupted"]);
  });
}

scenario("what an agent and a check leave behind is ended when they exit by themselves", async (project) => {
  // Only Linux can find a process that has dropped its environment as well.
  const keepsEnvironment = process.platform !== "linux";
  setUp(project, stray(project, "of-check"));
  project.claude([stray(project, "of-agent", { keepsEnvironment }), "sleep 600 &", tick()]);
  await project.ralph(0);
  assert.deepEqual([await project.reached("of-agent"), await project.reached("of-check")].filter(isRunning), []);
});

scenario("a daemon that keeps moving to a new pid is ended too", async (project) => {
  setUp(project);
  project.link("mkfifo");
  const pipe = `${project.agentDir}/pipe`;
  await project.spawn(["mkfifo", pipe]).finished;
  // The reader sees the end of the pipe only when nothing of the daemon is left to hold it.
  const reader = project.spawn(["cat", pipe]);
  const hop = 'hop() { if [ "$1" = 0 ]; then exec sleep 120; else hop $(($1 - 1)) & fi; }';
  project.claude([tick(), result(), `exec 3> ${pipe} > /dev/null 2>&1`, hop, "hop 300"]);
  await project.ralph(0);
  await until(() => !isRunning(reader.pid), "the daemon to be gone");
});

scenario("a stray with many threads is asked to end only once", async (project) => {
  setUp(project);
  const counter = `process.on("SIGTERM", () => fs.appendFileSync("${project.agentDir}/signals", "x"));
    fs.writeFileSync("${project.agentDir}/up", ""); setInterval(() => {}, 1000)`;
  project.claude([`node -e '${counter}' > /dev/null 2>&1 &`, waitFor("up"), tick()]);
  await project.ralph(0, ["--kill-grace", "2s"]);
  assert.equal(project.read(`${project.agentDir}/signals`), "x");
});

scenario("the user's own processes are left alone", async (project) => {
  setUp(project);
  const chat = project.spawn(["sleep", "600"]);
  project.claude([tick()]);
  await project.ralph(0);
  assert.ok(isRunning(chat.pid));
  assert.equal(project.exists(".claude"), false);
  assert.ok(!project.args(1).some((arg) => /continue|resume/.test(arg)));
});

scenario("an agent that ignores signals is killed after --kill-grace", async (project) => {
  setUp(project);
  // The sleep is cut short, unless the default of 5s applies.
  project.claude(["trap '' INT TERM", reach("ready"), waitFor("asked"), "sleep 3", change, hang]);
  const run = project.start(["--kill-grace", "200ms"]);
  const pid = await project.reached("ready");
  run.kill("SIGTERM");
  project.release("asked");
  assert.equal((await run.finished).code, 143);
  assert.deepEqual([isRunning(pid), project.exists("work.txt")], [false, false]);
});

scenario("SIGTERM during a countdown exits at once", async (project) => {
  setUp(project);
  project.claude([replay("http-529", 1)]);
  const run = project.start(["--backoff-base", "1h", "--backoff-max", "1h"]);
  await run.printed(/WAIT 1h/);
  assert.equal((await project.status()).status, "paused");
  run.kill("SIGTERM");
  assert.equal((await run.finished).code, 143);
});

scenario("SIGINT during the check ends it, and is no success", async (project) => {
  setUp(project, `trap 'exit 0' TERM; echo $$ > ${project.agentDir}/check; sleep 600 & wait`);
  project.claude([tick()]);
  const run = project.start();
  const pid = await project.reached("check");
  run.kill("SIGINT");
  assert.equal((await run.finished).code, 130);
  assert.equal(isRunning(pid), false);
});

scenario("after SIGKILL the agent is gone, the status says crashed, and a restart carries on", async (project) => {
  setUp(project);
  project.claude([change, result(0.25)], ["trap '' TERM", stray(project, "stray"), reach("ready"), hang], [
    tick(),
    result(0.5),
  ]);
  const run = project.start();
  const pids = [await project.reached("ready"), await project.reached("stray")];
  run.kill("SIGKILL");
  await run.finished;
  assert.equal((await project.status()).status, "crashed");
  assert.equal((await project.report()).status, "crashed");
  await until(() => !pids.some(isRunning));

  await project.ralph(0);
  const { loop_count, calls_made_this_hour, cost_usd } = await project.status();
  assert.deepEqual([loop_count, calls_made_this_hour, cost_usd], [3, 3, 0.75]);
});

scenario("of loops started together one runs, and the others name its pid", async (project) => {
  setUp(project);
  project.write({ ".git/ralph/root/run.lock": '{"pid": 1, "start": "long ago", "owner": 7}' });
  project.claude([waitFor("go"), tick()]);
  const runs = [project.start(), project.start(), project.start(), project.start()];
  const refused = () => runs.filter(({ seen }) => /Another ralph/.test(seen.stderr));
  await until(() => refused().length === 3);
  const winner = runs.find((run) => !refused().includes(run))!;
  assert.match((await project.ralph(1)).stderr, new RegExp(`pid ${winner.pid}\\b`));
  project.release("go");
  const codes = await Promise.all(runs.map(async ({ finished }) => (await finished).code));
  assert.deepEqual([codes.sort(), project.launches], [[0, 1, 1, 1], 1]);
});

scenario("under nohup a closing terminal does not end the run", async (project) => {
  setUp(project);
  project.link("nohup");
  project.claude([reach("ready"), waitFor("go"), tick()]);
  const run = project.spawn(["nohup", RALPH]);
  await project.reached("ready");
  run.kill("SIGHUP");
  project.release("go");
  assert.equal((await run.finished).code, 0);
});

scenario("a loop that began without git still holds the lock after `git init`", async (project) => {
  project.write({ "PROMPT.md": "Go." });
  project.claude(["git init -q", reach("ready"), hang]);
  const run = project.start();
  await project.reached("ready");
  assert.match((await project.ralph(1, ["once"])).stderr, new RegExp(`pid ${run.pid}`));
});

for (const [signal, code] of [["INT", 130], ["HUP", 129]] as const) {
  scenario(`a terminal's SIG${signal} that also hits a git which is starting is no failure of git`, async (project) => {
    setUp(project);
    const [git, armed] = [fs.realpathSync(`${project.bin}/git`), `${project.agentDir}/armed`];
    const hit = `case "$*" in *update-index*) rm ${armed} 2>/dev/null && kill -${signal} $PPID $$;; esac`;
    project.program("git", `#!/bin/sh\n${hit}\nexec ${git} "$@"\n`);
    project.claude([change, `: > ${armed}`], [hang]);
    assert.equal((await project.start().finished).code, code);
    assert.equal((await project.status()).exit_reason, "interrupted");
  });
}

scenario("after SIGKILL, an agent whose mark cannot be seen is ended by its process group", async (project) => {
  project.task(undefined, "One");
  const unmarked = `ulimit -S -w unlimited || ulimit -S -x unlimited; unset RALPH_PROCESS_MARK; export AGENT`;
  project.claude([unmarked, `exec sh -c '${reach("ready")}; exec sleep 600'`]);
  await project.cutShort("SIGKILL");
  await until(() => !isRunning(project.agentPid(1)), "the agent to end");
});
