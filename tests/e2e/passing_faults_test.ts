import assert from "node:assert/strict";
import { scenario } from "../support/sandbox.ts";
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
  scenario(`after an agent has worked, ${name} is retried and uses no iteration`, async (box) => {
    box.task(undefined, "First thing", "Second thing");
    box.claude([tick()], [fault], [fault], [fault], [fault], [tick()]);
    await box.ralph(0, ["-n", "2"]);
    assert.equal(box.read(".ralph/errors.log").match(/DEFER/g)?.length, 4);
  });
}

scenario("so it is with any command as the agent, whatever it prints", async (box) => {
  box.task(undefined, "First thing", "Second thing");
  const agent = box.plainAgent([tick()], ["echo 'Error: gateway'; exit 1"], [tick()]);
  await box.ralph(0, [...agent, "-n", "2"]);
  assert.equal(box.launches, 3);
});

scenario("a failure that follows work of its own uses the iteration", async (box) => {
  box.task(undefined, "First thing");
  await box.ralph(1, [...box.plainAgent([change, "no-such-program; exit"]), "-n", "2"]);
  assert.deepEqual([box.launches, (await box.status()).exit_reason], [2, "max_iterations"]);
});

scenario("a fault that lasts goes to the fallback", async (box) => {
  box.task(undefined, "First thing", "Second thing");
  box.claude([tick()], [`case "$*" in *--model=other*) ${tick()} ;; *) ${replay("http-401", 1)} ;; esac`]);
  const { stdout } = await box.ralph(0, ["-n", "2", "--retry-for", "200ms", "--fallback", "claude:other"]);
  assert.match(stdout, /DEFER[^]*DEFER[^]*claude:other takes over/);
});

scenario("with no fallback, it ends the run with its cause and its fix", async (box) => {
  box.task(undefined, "First thing", "Second thing");
  box.claude([tick()], [replay("not-logged-in", 1)]);
  await box.ralph(1, ["--retry-for", "200ms"]);
  const { exit_reason, last_line, next_step, iterations } = await box.report();
  assert.deepEqual([exit_reason, iterations], ["agent_error", 1]);
  assert.match(`${last_line} ${next_step}`, /of retries: Not logged in.*log in/);
});

for (const line of ["#!/no/such/node", "#!/usr/bin/env no-such-node"]) {
  scenario(`a shim that begins ${line} stops the run after one launch, and names its interpreter`, async (box) => {
    box.task(undefined, "First thing");
    box.program("claude", `${line}\n`);
    assert.match((await box.ralph(1)).lastLine, /cannot start.*is run by .*no.such.node/);
    const { exit_reason, calls_made_this_hour } = await box.status();
    assert.deepEqual([exit_reason, calls_made_this_hour], ["agent_error", 1]);
  });
}

scenario("a CLI that is missing while it updates is retried", async (box) => {
  box.task(undefined, "First thing");
  box.claude([`rm '${box.bin}/claude'`, replay("http-529", 1)]);
  const run = box.start(["-n", "1", "--backoff-max", "200ms", "--calls", "1000"]);
  await run.printed(/DEFER its program cannot start/);
  box.claude([tick()]);
  assert.equal((await run.finished).code, 0);
});

scenario("a check that outlasts its timeout gets one agent, and the stop names the flag", async (box) => {
  box.task(hang, "First thing");
  box.claude([change, tick()]);
  assert.match((await box.ralph(1, ["--check-timeout", "200ms"])).lastLine, /--check-timeout/);
  assert.deepEqual([box.launches, (await box.status()).exit_reason], [2, "check_timed_out"]);
});

scenario("a stall names the tool that was denied each time", async (box) => {
  box.task(undefined, "First thing");
  const [call, result] = toolCall("Bash", { command: "npm install" }, "Denied", true);
  const id = /call_\d+/.exec(call)![0];
  box.claude([call, emit({ type: "system", subtype: "permission_denied", tool_use_id: id }), result]);
  const { lastLine, stdout } = await box.ralph(1);
  assert.match(lastLine, /^No progress.*Bash was denied in the last 3 iterations: Bash npm install/);
  assert.match(stdout, /Next +To allow it, add 'Bash\(npm \*\)' to --allowed-tools/);
});
