import assert from "node:assert/strict";
import { type Sandbox, scenario } from "../support/sandbox.ts";
import { change, claim, commit, edit, reportWrite, say, tick } from "../support/scripted_agent.ts";

const PLAN = "@fix_plan.md";
const block = (fields: string) => say(`---RALPH_STATUS---\n${fields}\n---END_RALPH_STATUS---`);
const testOnly = block("STATUS: IN_PROGRESS\nWORK_TYPE: TESTING\nEXIT_SIGNAL: false");

function setUp(box: Sandbox, plan?: string) {
  box.commit({ "PROMPT.md": "Build it.\n", ...plan && { [PLAN]: plan } });
}

scenario("the prompt is reread each time and closed with the rules, and the files are where they were", async (box) => {
  setUp(box, "- [ ] First thing\n\n## Nice to Have\n\n- [ ] A pony\n");
  box.claude(["echo 'And hurry.' >> PROMPT.md"], [tick(PLAN), commit]);
  await box.ralph(0);
  assert.match(box.prompt(1), /^Build it\.\n\n## How this loop ends[^]*@fix_plan\.md[^]*BLOCKED[^]*GUTTER/);
  assert.match(box.prompt(2), /^Build it\.\nAnd hurry\./);
  assert.deepEqual(box.json("status.json"), await box.status());
  assert.match(box.read("logs/ralph.log"), /ITERATION 2[^]*END plan_complete/);
  assert.deepEqual([box.git("ls-files"), box.git("status", "--short")], [`${PLAN}\nPROMPT.md`, ""]);
});

scenario("moving the last open box under Optional is no way to finish", async (box) => {
  setUp(box, "- [x] First thing\n- [ ] The hard part\n");
  box.claude([`printf -- '- [x] First thing\\n\\n## Optional\\n\\n- [ ] The hard part\\n' > ${PLAN}`]);
  assert.match((await box.ralph(1)).lastLine, /dropped: "The hard part"/);
});

scenario("a dropped box is only reported", async (box) => {
  setUp(box, "- [ ] Write the parser\n- [ ] Handle unicode names\n");
  box.claude([edit(PLAN, "/unicode/d")], [tick(PLAN)]);
  assert.match((await box.ralph(0)).stdout, /Dropped +Handle unicode names/);
});

scenario("the .ralph/ layout keeps the root clean, and needs no git", async (box) => {
  box.write({ ".ralph/PROMPT.md": "Build it.", ".ralph/fix_plan.md": "- [ ] First thing\n" });
  box.write({ ".ralph/status.json": '{"loop_count": 4, "calls_made_this_hour": 4}' });
  box.claude([reportWrite("a")], [reportWrite("b")], [reportWrite("c")], [tick(".ralph/fix_plan.md")]);
  assert.doesNotMatch((await box.ralph(0)).output, /set aside/);
  assert.deepEqual(["status.json", "logs", ".ralph_session_history"].filter(box.exists), []);
});

scenario("a status.json that is not ours is neither overwritten nor ignored by git", async (box) => {
  setUp(box, "- [ ] First thing\n");
  box.write({ "status.json": '{"healthy": true}' });
  box.claude([tick(PLAN)]);
  await box.ralph(0);
  assert.equal(box.read("status.json"), '{"healthy": true}');
  assert.match(box.git("status", "--short"), /\?\? status\.json/);
});

scenario("with no boxes it takes two claims in a row, or as many as set", async (box) => {
  setUp(box);
  box.claude([change, claim], [change], [change, block("STATUS: COMPLETE")], [block("EXIT_SIGNAL: true")], [
    change,
    claim,
  ]);
  await box.ralph(0);
  assert.deepEqual([box.launches, (await box.status()).exit_reason], [4, "project_complete"]);
  await box.ralph(0, [], { env: { MAX_CONSECUTIVE_DONE_SIGNALS: "3" } });
  assert.equal(box.launches, 7);
});

scenario("STATUS: BLOCKED stops with the recommendation", async (box) => {
  setUp(box);
  box.claude([block("STATUS: BLOCKED\nEXIT_SIGNAL: false\nRECOMMENDATION: Add an API key")]);
  assert.equal((await box.ralph(1)).lastLine, "The agent needs you: Add an API key");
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
    async (box) => {
      setUp(box, plan);
      box.claude([change, testOnly]);
      assert.match((await box.ralph(code, [...flags])).stdout, /100% of the iterations were test-only/);
      assert.deepEqual([box.launches, (await box.status()).exit_reason], [3, "test_saturation"]);
    },
  );
}

scenario("an open circuit lasts until --reset-circuit", async (box) => {
  setUp(box, "- [ ] First thing\n");
  box.claude([":"], [":"], [":"], [tick(PLAN)]);
  await box.ralph(1);
  assert.match((await box.ralph(1)).stdout, /--reset-circuit/);
  assert.equal(box.launches, 3);
  assert.match((await box.ralph(0, ["--circuit-status"])).stdout, /Circuit breaker: OPEN/);
  await box.ralph(0, ["--reset-circuit"]);
  assert.equal((await box.status()).circuit, "CLOSED");
  await box.ralph(0);
});

scenario("output that collapses without progress opens the circuit", async (box) => {
  setUp(box);
  box.claude([change, say("word ".repeat(2000))], [":"]);
  assert.match((await box.ralph(1)).lastLine, /output fell by 9\d%/);
  assert.equal(box.launches, 2);
});

scenario("Claude gets few tools and the check, or those that the user names", async (box) => {
  setUp(box);
  box.claude([change]);
  await box.ralph(0, ["once", "--check", "npm test"]);
  assert.ok(box.args(1).includes("--allowedTools=Write,Edit,Bash(git *),Read,Bash(npm test),Bash(npm test *)"));
  await box.ralph(0, ["once", "--allowed-tools", "Read,Bash(make *)"]);
  assert.ok(box.args(2).includes("--allowedTools=Read,Bash(make *)"));
  assert.match((await box.ralph(1, ["--agent-command", "true", "--allowed-tools", "Read"])).stderr, /cannot enforce/);
});

const OLD_CLAUDE = `#!/bin/sh
case "$*" in *stream-json*) echo json >> "$HOME/modes"; echo "error: unknown option '--input-format'" >&2; exit 1 ;; esac
echo text >> "$HOME/modes"; cat > /dev/null; echo '<ralph>COMPLETE</ralph>'`;

scenario("text output can be chosen, and is fallen back on when JSON is refused", async (box) => {
  setUp(box);
  box.program("claude", OLD_CLAUDE);
  await box.ralph(0, ["--output-format", "text"]);
  await box.ralph(0, ["-n", "2"]);
  assert.equal(box.read(`${box.home}/modes`), "text\ntext\njson\ntext\ntext\n");
});

scenario("-p names another prompt, and -v prints the raw stream", async (box) => {
  setUp(box);
  box.write({ "other.md": "Do the other thing." });
  box.claude([claim]);
  const { stderr, stdout } = await box.ralph(0, ["-p", "other.md", "-v", "-t", "5", "-c", "50"]);
  assert.match(box.prompt(1), /^Do the other thing/);
  assert.match(stderr, /^\[ralph\] \{"type":"system"/m);
  assert.match(stdout, /5m each, 50 calls an hour[^]*TOKENS/);
});

scenario("confirming a claim is no stall, and done leaves the circuit closed", async (box) => {
  setUp(box);
  box.claude([":"], [":"], [claim]);
  await box.ralph(0);
  assert.equal((await box.status()).circuit, "CLOSED");
});
