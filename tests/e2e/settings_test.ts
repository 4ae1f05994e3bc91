import assert from "node:assert/strict";
import { scenario } from "../support/sandbox.ts";
import { change, say, type Script, tick, tickAll } from "../support/scripted_agent.ts";

scenario("a flag, the environment, front matter, config.json and .ralphrc win in that order", async (box) => {
  const cap = async (args: string[] = [], env = {}) =>
    /Caps +(\d+)/.exec((await box.ralph(0, ["--dry-run", ...args], { env })).stdout)![1];
  box.claude([":"]);
  box.task(undefined, "First thing");
  assert.equal(await cap(), "20");
  box.write({ ".ralphrc": "# Mine\r\nexport MAX_ITERATIONS='6' # six\r\n" });
  assert.equal(await cap(), "6");
  box.write({ ".ralph/config.json": '\ufeff{\n  // five\n  "max_iterations": 5,\n}' });
  assert.equal(await cap(), "5");
  box.write({ "RALPH_TASK.md": "---\nmax_iterations: 4\n---\n- [ ] First thing\n" });
  assert.equal(await cap(), "4");
  assert.equal(await cap([], { MAX_ITERATIONS: "3" }), "3");
  assert.equal(await cap([], { MAX_ITERATIONS: "3", RALPH_MAX_ITERATIONS: "2" }), "2");
  assert.equal(await cap(["--iterations", "1"], { RALPH_MAX_ITERATIONS: "2" }), "1");
});

scenario(".ralphrc's own names are read", async (box) => {
  box.commit({
    "PROMPT.md": "Build it.",
    ".ralphrc":
      'MAX_CALLS_PER_HOUR="${MAX_CALLS_PER_HOUR:-7}"\nCLAUDE_TIMEOUT_MINUTES=9\nCLAUDE_MODEL=haiku\nCLAUDE_OUTPUT_FORMAT="json"\n' +
      'ALLOWED_TOOLS="Read,Bash(npm *)"\nSESSION_CONTINUITY=false\nSESSION_EXPIRY_HOURS=2\n',
  });
  box.claude([change]);
  const { stdout, stderr } = await box.ralph(1, ["-n", "2"]);
  assert.match(stdout, /Model +haiku[^]*9m each, 7 calls an hour\n +Permissions +only Read, Bash\(npm \*\)/);
  assert.deepEqual([stderr, box.args(2).some((arg) => arg.includes("resume"))], ["", false]);
});

scenario("a model changed in config takes effect at the next iteration, but a cap does not", async (box) => {
  box.commit({ "RALPH_TASK.md": "- [ ] First thing\n", ".ralph/config.json": '{"model": "one", "max_iterations": 2}' });
  box.claude([change, `echo '{"model": "two", "max_iterations": 9}' > .ralph/config.json`]);
  await box.ralph(1, ["--thinking", "high"]);
  assert.equal(box.launches, 2);
  assert.ok(
    box.args(1).includes("--model=one") && box.args(2).includes("--model=two") && box.args(2).includes("--effort=high"),
  );
});

scenario("--no-check finishes unverified, and a near-miss variable gets a hint", async (box) => {
  box.task("false", "First thing");
  box.claude([tick()]);
  const { lastLine, stderr } = await box.ralph(0, ["--no-check"], { env: { RALPH_MODLE: "x" } });
  assert.match(lastLine, /not verified/);
  assert.match(stderr, /RALPH_MODLE is not a setting\. Did you mean "RALPH_MODEL"/);
});

scenario("--provider reaches an agent that has providers, and is refused by one that has none", async (box) => {
  box.task(undefined, "First thing");
  box.claude([tick()]);
  assert.match((await box.ralph(1, ["--provider", "mock"])).stderr, /claude cannot choose a provider/);
  box.program("pi", `#!/bin/sh\necho "$*" > "$HOME/args"\n${tickAll().replaceAll("$AGENT", "$HOME")}`);
  await box.ralph(0, ["--prefer-agent", "pi", "--provider", "mock", "--model", "m"]);
  assert.match(box.read(`${box.home}/args`), /--provider.mock/);
});

const testOnly = say("---RALPH_STATUS---\nWORK_TYPE: TESTING\n---END_RALPH_STATUS---");

const THRESHOLDS: [Record<string, string>, Script[], number, RegExp][] = [
  [{ CB_NO_PROGRESS_THRESHOLD: "1" }, [[":"]], 1, /changed nothing/],
  [{ CB_SAME_ERROR_THRESHOLD: "2" }, [[change, "exit 1"]], 2, /same error/],
  [{ CB_OUTPUT_DECLINE_THRESHOLD: "50" }, [[change, say("word ".repeat(200))], [":"]], 2, /output fell/],
  [{ MAX_CONSECUTIVE_TEST_LOOPS: "2" }, [[change, testOnly]], 2, /test-only iterations in a row/],
  [{ TEST_PERCENTAGE_THRESHOLD: "100", MAX_ITERATIONS: "1" }, [[change, testOnly]], 1, /^(?![^]*test-only)/],
];

for (const [env, scripts, launches, said] of THRESHOLDS) {
  scenario(`${Object.keys(env)[0]} moves its threshold`, async (box) => {
    box.task(undefined, "First thing");
    box.claude(...scripts);
    assert.match((await box.ralph(1, [], { env })).stdout, said);
    assert.equal(box.launches, launches);
  });
}

scenario("a slip in the config keeps the model, and changed settings are named", async (box) => {
  box.commit({ "RALPH_TASK.md": "- [ ] First thing\n", ".ralph/config.json": '{"model": "haiku", "strict": true}' });
  box.claude([change, "echo '{' > .ralph/config.json"], [tick()]);
  assert.match((await box.ralph(0)).stdout, /for later runs: strict\n.*config\.json, line/);
  assert.ok(box.args(2).includes("--model=haiku"));
});

scenario("a prompt's own front matter counts, and boxes in it get a warning", async (box) => {
  box.commit({ "PROMPT.md": "---\ntest_command: exit 7\n---\n- [ ] First thing\n", ".ralphrc": "CLAUDE_MODEL=haiku" });
  const { stdout, stderr } = await box.ralph(0, ["--dry-run", "--agent-command", "true"]);
  assert.match(stdout, /Model +the agent's default[^]*Check +exit 7/);
  assert.match(stderr, /add --task PROMPT\.md/);
});
