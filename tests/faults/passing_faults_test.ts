import assert from "node:assert/strict";
import { scenario } from "../support/project.ts";
import { change, emit, hang, replay, say, tick, toolCall } from "../support/scripted_agent.ts";

const FAULTS = {
  "a 401": replay("http-401", 1),
  "a 404": replay("http-404-model", 1),
  "a billing error": replay("low-credit", 1),
  "words that nobody has seen": "echo 'flux capacitor misaligned' >&2; exit 3",
  "half an answer": `${say("I will now")}; exit 1`,
  "a missing interpreter": "exit 127",
};

for (const [name, fault] of Object.entries(FAULTS)) {
  scenario(`after an agent has worked, ${name} is retried and uses no iteration`, async (project) => {
    project.task(undefined, "First thing", "Second thing");
    project.claude([tick()], [fault], [fault], [fault], [fault], [tick()]);
    await project.ralph(0, ["-n", "2"]);
    assert.equal(project.read(".ralph/errors.log").match(/DEFER/g)?.length, 4);
  });
}

scenario("so it is with any command as the agent, whatever it prints", async (project) => {
  project.task(undefined, "First thing", "Second thing");
  const agent = project.plainAgent([tick()], ["echo 'Error: gateway'; exit 1"], [tick()]);
  await project.ralph(0, [...agent, "-n", "2"]);
  assert.equal(project.launches, 3);
});

scenario("a failure that follows work of its own uses the iteration", async (project) => {
  project.task(undefined, "First thing");
  await project.ralph("max_iterations", [...project.plainAgent([change, "no-such-program; exit"]), "-n", "2"]);
  assert.deepEqual([project.launches, (await project.status()).exit_reason], [2, "max_iterations"]);
});

scenario("a refusal that comes after work in every launch is free only three times", async (project) => {
  project.task(undefined, "First thing");
  project.claude([change, replay("http-401", 1)]);
  await project.ralph("max_iterations", ["-n", "2"]);
  assert.equal(project.launches, 5);
});

scenario("a fault that lasts goes to the fallback", async (project) => {
  project.task(undefined, "First thing", "Second thing");
  project.claude([tick()], [`case "$*" in *--model=other*) ${tick()} ;; *) ${replay("http-401", 1)} ;; esac`]);
  const { stdout } = await project.ralph(0, ["-n", "2", "--retry-for", "200ms", "--fallback", "claude:other"]);
  assert.match(stdout, /DEFER[^]*DEFER[^]*claude:other takes over/);
});

scenario("with no fallback, it ends the run with its cause and its fix", async (project) => {
  project.task(undefined, "First thing", "Second thing");
  project.claude([tick()], [replay("not-logged-in", 1)]);
  await project.ralph("agent_error", ["--retry-for", "200ms"]);
  const { exit_reason, last_line, next_step, iterations } = await project.report();
  assert.deepEqual([exit_reason, iterations], ["agent_error", 1]);
  assert.match(`${last_line} ${next_step}`, /of retries: Not logged in.*log in/);
});

for (const line of ["#!/no/such/node", "#!/usr/bin/env no-such-node"]) {
  scenario(`a shim that begins ${line} stops the run after one launch, and names its interpreter`, async (project) => {
    project.task(undefined, "First thing");
    project.program("claude", `${line}\n`);
    assert.match((await project.ralph("agent_error")).lastLine, /cannot start.*is run by .*no.such.node/);
    const { exit_reason, calls_made_this_hour } = await project.status();
    assert.deepEqual([exit_reason, calls_made_this_hour], ["agent_error", 1]);
  });
}

scenario("a CLI that is missing while it updates is retried", async (project) => {
  project.task(undefined, "First thing");
  project.claude([`rm '${project.bin}/claude'`, replay("http-529", 1)]);
  const run = project.start(["-n", "1", "--backoff-base", "1s"]);
  await run.printed(/DEFER its program cannot start/);
  project.claude([tick()]);
  assert.equal((await run.finished).code, 0);
});

scenario("a check that outlasts its timeout gets one agent, and the stop names the flag", async (project) => {
  project.task(hang, "First thing");
  project.claude([change, tick()]);
  assert.match((await project.ralph("check_timed_out", ["--check-timeout", "200ms"])).lastLine, /--check-timeout/);
  assert.deepEqual([project.launches, (await project.status()).exit_reason], [2, "check_timed_out"]);
});

scenario("a stall names the tool that was denied each time", async (project) => {
  project.task(undefined, "First thing");
  const [call, result] = toolCall("Bash", { command: "npm install" }, "Denied", true);
  const id = /call_\d+/.exec(call)![0];
  project.claude([call, emit({ type: "system", subtype: "permission_denied", tool_use_id: id }), result]);
  const { lastLine, stdout } = await project.ralph("stagnation_detected");
  assert.match(lastLine, /^No progress.*Bash was denied in the last 3 iterations: Bash npm install/);
  assert.match(stdout, /Next +To allow it, add '\+Bash\(npm \*\)' to --allowed-tools/);
});
