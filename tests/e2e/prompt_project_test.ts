import assert from "node:assert/strict";
import { scenario, type TestProject } from "../support/project.ts";
import { change, claim, commit, edit, reportWrite, say, tick } from "../support/scripted_agent.ts";

const PLAN = "@fix_plan.md";
const block = (fields: string) => say(`---RALPH_STATUS---\n${fields}\n---END_RALPH_STATUS---`);
const testOnly = block("STATUS: IN_PROGRESS\nWORK_TYPE: TESTING\nEXIT_SIGNAL: false");

function setUp(project: TestProject, plan?: string) {
  project.commit({ "PROMPT.md": "Build it.\n", ...plan && { [PLAN]: plan } });
}

scenario(
  "the prompt is reread each time and closed with the rules, and the files are where they were",
  async (project) => {
    setUp(project, "- [ ] First thing\n\n## Nice to Have\n\n- [ ] A pony\n");
    project.claude(["echo 'And hurry.' >> PROMPT.md"], [tick(PLAN), commit]);
    await project.ralph(0);
    assert.match(project.prompt(1), /^Build it\.\n\n## How this loop ends[^]*@fix_plan\.md[^]*BLOCKED[^]*GUTTER/);
    assert.match(project.prompt(2), /^Build it\.\nAnd hurry\./);
    assert.deepEqual(project.json("status.json"), await project.status());
    assert.match(project.read("logs/ralph.log"), /ITERATION 2[^]*END plan_complete/);
    assert.deepEqual([project.git("ls-files"), project.git("status", "--short")], [`${PLAN}\nPROMPT.md`, ""]);
  },
);

scenario("moving the last open box under Optional is no way to finish", async (project) => {
  setUp(project, "- [x] First thing\n- [ ] The hard part\n");
  project.claude([`printf -- '- [x] First thing\\n\\n## Optional\\n\\n- [ ] The hard part\\n' > ${PLAN}`]);
  assert.match((await project.ralph("criteria_dropped")).lastLine, /dropped: "The hard part"/);
});

scenario("a dropped box is only reported", async (project) => {
  setUp(project, "- [ ] Write the parser\n- [ ] Handle unicode names\n");
  project.claude([edit(PLAN, "/unicode/d")], [tick(PLAN)]);
  assert.match((await project.ralph(0)).stdout, /Dropped +Handle unicode names/);
});

scenario("the .ralph/ layout keeps the root clean, and needs no git", async (project) => {
  project.write({ ".ralph/PROMPT.md": "Build it.", ".ralph/fix_plan.md": "- [ ] First thing\n" });
  project.write({ ".ralph/status.json": '{"loop_count": 4, "calls_made_this_hour": 4}' });
  project.claude([reportWrite("a")], [reportWrite("b")], [reportWrite("c")], [tick(".ralph/fix_plan.md")]);
  assert.doesNotMatch((await project.ralph(0)).output, /set aside/);
  assert.deepEqual(["status.json", "logs", ".ralph_session_history"].filter(project.exists), []);
});

scenario("a status.json that is not ours is neither overwritten nor ignored by git", async (project) => {
  setUp(project, "- [ ] First thing\n");
  project.write({ "status.json": '{"healthy": true}' });
  project.claude([tick(PLAN)]);
  await project.ralph(0);
  assert.equal(project.read("status.json"), '{"healthy": true}');
  assert.match(project.git("status", "--short"), /\?\? status\.json/);
});

scenario("with no boxes it takes two claims in a row, or as many as set", async (project) => {
  setUp(project);
  project.claude([change, claim], [change], [change, block("STATUS: COMPLETE")], [block("EXIT_SIGNAL: true")], [
    change,
    claim,
  ]);
  await project.ralph(0);
  assert.deepEqual([project.launches, (await project.status()).exit_reason], [4, "project_complete"]);
  await project.ralph(0, [], { env: { MAX_CONSECUTIVE_DONE_SIGNALS: "3" } });
  assert.equal(project.launches, 7);
});

scenario("STATUS: BLOCKED stops with the recommendation", async (project) => {
  setUp(project);
  project.claude([block("STATUS: BLOCKED\nEXIT_SIGNAL: false\nRECOMMENDATION: Add an API key")]);
  assert.equal((await project.ralph("needs_person")).lastLine, "The agent needs you: Add an API key");
});

for (
  const [plan, flags, code] of [
    [undefined, ["--check", "true"], 0],
    [undefined, ["--check", "false"], 1],
    [undefined, [], 1],
    ["- [ ] First thing\n", ["--check", "true"], 1],
  ] as const
) {
  scenario(
    `three test-only loops with ${plan ? "an open box" : "no boxes"} and [${flags}] exit ${code}`,
    async (project) => {
      setUp(project, plan);
      project.claude([change, testOnly]);
      assert.match(
        (await project.ralph(code && "test_saturation", [...flags])).stdout,
        /100% of the iterations were test-only/,
      );
      assert.deepEqual([project.launches, (await project.status()).exit_reason], [3, "test_saturation"]);
    },
  );
}

scenario("an open circuit lasts until --reset-circuit", async (project) => {
  setUp(project, "- [ ] First thing\n");
  project.claude([":"], [":"], [":"], [tick(PLAN)]);
  await project.ralph("stagnation_detected");
  assert.match((await project.ralph("stagnation_detected")).stdout, /--reset-circuit/);
  assert.equal(project.launches, 3);
  assert.match((await project.ralph(0, ["--circuit-status"])).stdout, /Circuit breaker: OPEN/);
  await project.ralph(0, ["--reset-circuit"]);
  assert.equal((await project.status()).circuit, "CLOSED");
  await project.ralph(0);
});

scenario("output that collapses without progress opens the circuit", async (project) => {
  setUp(project);
  project.claude([change, say("word ".repeat(2000))], [":"]);
  assert.match((await project.ralph("stagnation_detected")).lastLine, /output fell by 9\d%/);
  assert.equal(project.launches, 2);
});

scenario("without a sandbox Claude gets few tools and the check, or those that the user names", async (project) => {
  setUp(project);
  project.claude([change]);
  await project.ralph(0, ["once", "--check", "npm test", "--no-sandbox"]);
  assert.ok(project.args(1).includes("--allowedTools=Write,Edit,Bash(git *),Read,Bash(npm test),Bash(npm test *)"));
  await project.ralph(0, ["once", "--allowed-tools", "Read,Bash(make *)"]);
  assert.ok(project.args(2).includes("--allowedTools=Read,Bash(make *)"));
  assert.match(
    (await project.ralph(1, ["--agent-command", "true", "--allowed-tools", "Read"])).stderr,
    /cannot enforce/,
  );
});

const OLD_CLAUDE = `#!/bin/sh
case "$*" in *stream-json*) echo json >> "$HOME/modes"; echo "error: unknown option '--input-format'" >&2; exit 1 ;; esac
echo text >> "$HOME/modes"; cat > /dev/null; echo '<ralph>COMPLETE</ralph>'`;

scenario("text output can be chosen, and is fallen back on when JSON is refused", async (project) => {
  setUp(project);
  project.program("claude", OLD_CLAUDE);
  await project.ralph(0, ["--output-format", "text"]);
  await project.ralph(0, ["-n", "2"]);
  assert.equal(project.read(`${project.home}/modes`), "text\ntext\njson\ntext\ntext\n");
});

scenario("-p names another prompt, and -v prints the raw stream", async (project) => {
  setUp(project);
  project.write({ "other.md": "Do the other thing." });
  project.claude([claim]);
  const { stderr, stdout } = await project.ralph(0, ["-p", "other.md", "-v", "-t", "5", "-c", "50"]);
  assert.match(project.prompt(1), /^Do the other thing/);
  assert.match(stderr, /^\[ralph\] \{"type":"system"/m);
  assert.match(stdout, /5m each, 50 calls an hour[^]*TOKENS/);
});

scenario("confirming a claim is no stall, and done leaves the circuit closed", async (project) => {
  setUp(project);
  project.claude([":"], [":"], [claim]);
  await project.ralph(0);
  assert.equal((await project.status()).circuit, "CLOSED");
});
