import assert from "node:assert/strict";
import type { StopReason } from "../../lib/core/loop/stop.ts";
import { scenario, taskText } from "../support/project.ts";
import { change, say, type Script, tick, tickAll } from "../support/scripted_agent.ts";

scenario("a flag, the environment, front matter, config.json and .ralphrc win in that order", async (project) => {
  const cap = async (args: string[] = [], env = {}) =>
    /Caps +(\d+)/.exec((await project.ralph(0, ["--dry-run", ...args], { env })).stdout)![1];
  project.claude([":"]);
  project.task(undefined, "First thing");
  assert.equal(await cap(), "21");
  project.write({ ".ralphrc": "# Mine\r\nexport MAX_ITERATIONS='6' # six\r\n" });
  assert.equal(await cap(), "6");
  project.write({ ".ralph/config.json": '\ufeff{\n  // five\n  "max_iterations": 5,\n}' });
  assert.equal(await cap(), "5");
  project.write({ "RALPH_TASK.md": "---\nmax_iterations: 4\n---\n- [ ] First thing\n" });
  assert.equal(await cap(), "4");
  assert.equal(await cap([], { MAX_ITERATIONS: "3" }), "3");
  assert.equal(await cap([], { MAX_ITERATIONS: "3", RALPH_MAX_ITERATIONS: "2" }), "2");
  assert.equal(await cap(["--iterations", "1"], { RALPH_MAX_ITERATIONS: "2" }), "1");
});

scenario(".ralphrc's own names are read", async (project) => {
  project.commit({
    "PROMPT.md": "Build it.",
    ".ralphrc":
      'MAX_CALLS_PER_HOUR="${MAX_CALLS_PER_HOUR:-7}"\nCLAUDE_TIMEOUT_MINUTES=9\nCLAUDE_MODEL=haiku\nCLAUDE_OUTPUT_FORMAT="json"\n' +
      'ALLOWED_TOOLS="Read,Bash(npm *)"\nSESSION_CONTINUITY=false\nSESSION_EXPIRY_HOURS=2\n',
  });
  project.claude([change]);
  const { stdout, stderr } = await project.ralph("max_iterations", ["-n", "2"]);
  assert.match(stdout, /Model +haiku[^]*9m each, 7 calls an hour\n +Permissions +only Read, Bash\(npm \*\)/);
  assert.deepEqual([stderr, project.args(2).some((arg) => arg.includes("resume"))], ["", false]);
});

scenario("the user's new model takes effect at the next iteration, but a cap does not", async (project) => {
  // An edit while the check runs is between two iterations.
  project.commit({
    "RALPH_TASK.md": taskText(`[ ! -e work.txt ] || cp next.json .ralph/config.json`, "First thing"),
    ".ralph/config.json": '{"model": "one", "max_iterations": 2}',
    "next.json": '{"model": "two", "max_iterations": 9}',
  });
  project.claude([change]);
  await project.ralph("max_iterations", ["--thinking", "high"]);
  assert.equal(project.launches, 2);
  assert.ok(
    project.args(1).includes("--model=one") && project.args(2).includes("--model=two") &&
      project.args(2).includes("--effort=high"),
  );
});

scenario("--no-check finishes unverified, and a near-miss variable gets a hint", async (project) => {
  project.task("false", "First thing");
  project.claude([tick()]);
  const { lastLine, stderr } = await project.ralph(0, ["--no-check"], { env: { RALPH_MODLE: "x" } });
  assert.match(lastLine, /not verified/);
  assert.match(stderr, /RALPH_MODLE is not a setting\. Did you mean "RALPH_MODEL"/);
});

scenario("--provider reaches an agent that has providers, and is refused by one that has none", async (project) => {
  project.task(undefined, "First thing");
  project.claude([tick()]);
  assert.match((await project.ralph(1, ["--provider", "mock"])).stderr, /claude cannot choose a provider/);
  project.program("pi", `#!/bin/sh\necho "$*" > "$HOME/args"\ntouch work\n${tickAll().replaceAll("$AGENT", "$HOME")}`);
  await project.ralph(0, ["--prefer-agent", "pi", "--provider", "mock", "--model", "m"]);
  assert.match(project.read(`${project.home}/args`), /--provider.mock/);
});

const testOnly = say("---RALPH_STATUS---\nWORK_TYPE: TESTING\n---END_RALPH_STATUS---");

const THRESHOLDS: [Record<string, string>, Script[], number, RegExp, StopReason?][] = [
  [{ CB_NO_PROGRESS_THRESHOLD: "1" }, [[":"]], 1, /changed nothing/],
  [{ CB_SAME_ERROR_THRESHOLD: "2" }, [[change, "exit 1"]], 2, /same error/],
  [{ CB_OUTPUT_DECLINE_THRESHOLD: "50" }, [[change, say("word ".repeat(200))], [":"]], 2, /output fell/],
  [{ MAX_CONSECUTIVE_TEST_LOOPS: "2" }, [[change, testOnly]], 2, /test-only iterations in a row/, "test_saturation"],
  [
    { TEST_PERCENTAGE_THRESHOLD: "100", MAX_ITERATIONS: "1" },
    [[change, testOnly]],
    1,
    /^(?![^]*test-only)/,
    "max_iterations",
  ],
];

for (const [env, scripts, launches, said, reason = "stagnation_detected"] of THRESHOLDS) {
  scenario(`${Object.keys(env)[0]} moves its threshold`, async (project) => {
    project.task(undefined, "First thing");
    project.claude(...scripts);
    assert.match((await project.ralph(reason, [], { env })).stdout, said);
    assert.equal(project.launches, launches);
  });
}

scenario("a slip in the config keeps the model, and changed settings are named", async (project) => {
  project.commit({
    "RALPH_TASK.md": "- [ ] First thing\n",
    ".ralph/config.json": '{"model": "haiku", "strict": false}',
  });
  project.claude([change, "echo '{' > .ralph/config.json"], [tick()]);
  assert.match((await project.ralph(0)).stdout, /strict in \S+ was removed[^]*config\.json, line/);
  assert.ok(project.args(2).includes("--model=haiku"));
});

scenario("a prompt's own front matter counts, and boxes in it get a warning", async (project) => {
  project.commit({
    "PROMPT.md": "---\ntest_command: exit 7\n---\n- [ ] First thing\n",
    ".ralphrc": "CLAUDE_MODEL=haiku",
  });
  const { stdout, stderr } = await project.ralph(0, ["--dry-run", "--agent-command", "true"]);
  assert.match(stdout, /Model +the agent's default[^]*Check +exit 7/);
  assert.match(stderr, /add --task PROMPT\.md/);
});
