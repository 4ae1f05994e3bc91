import assert from "node:assert/strict";
import { boxes, type Sandbox, scenario, taskText } from "../support/sandbox.ts";
import { change, claim, edit, reach, reportShell, usageLimit, waitFor } from "../support/scripted_agent.ts";

const TASK = ".ralph/api.md";
const START = ["start", "api", "--use-subagents"];

const tickBox = (word: string) => edit(TASK, `/${word}/s/\\[ \\]/[x]/`);
const assigned = (box: Sandbox) =>
  Array.from({ length: box.launches }, (_, index) => /this one box.*: (\w+)/.exec(box.prompt(index + 1))?.[1]);

scenario("a box that fails twice stays open, the others finish, and the run names it", async (box) => {
  box.write({ [TASK]: boxes("Alpha", "Bravo", "Charlie") });
  box.claude([tickBox("Alpha")], [reportShell("make"), "exit 3"], [claim], [tickBox("Charlie")], [tickBox("Bravo")]);
  const { stdout, lastLine } = await box.ralph(1, START);
  assert.deepEqual(assigned(box), ["Alpha", "Bravo", "Bravo", "Charlie"]);
  assert.match(lastLine, /1 box is still open: "Bravo"/);
  assert.match(stdout, /\[box1\] JOB done[^]*1\/3[^]*\[box2\] JOB failed[^]*\[box3\] JOB done/);
  assert.deepEqual((await box.status()).tasks, { done: 2, open: 1, total: 3 });

  await box.ralph(0, ["resume", "api"]);
  assert.equal(assigned(box)[4], "Bravo");
});

scenario("jobs follow their boxes through edits, and the check has the last word", async (box) => {
  const check = 'echo ran >> "$HOME/checks"; test -e work.txt';
  box.commit({ [TASK]: `${taskText(check, "Parent of one")}  - [ ] Child box\n${boxes("Bravo too", "Spare box")}` });
  box.claude(
    [
      tickBox("Child"),
      tickBox("Spare"),
      edit(TASK, "s/Bravo too/& (see the notes)/; s/^# Task/&\\n\\n- [ ] Added box/"),
    ],
    [tickBox("Parent")],
    [tickBox("Bravo")],
    [tickBox("Added")],
    [change],
  );
  assert.match((await box.ralph(0, START)).lastLine, /^Done: 5 of 5 boxes ticked; .* passed/);
  assert.deepEqual(assigned(box), ["Child", "Parent", "Bravo", "Added", undefined]);
  assert.match(box.prompt(5), /the check .* failed/);
  assert.equal(box.read(`${box.home}/checks`), "ran\nran\n");
});

scenario("a subagent that drops its box gets one chance to restore it", async (box) => {
  box.write({ [TASK]: boxes("Alpha first", "Bravo second", "Charlie third") });
  box.claude([edit(TASK, "/Alpha/d"), claim], [`echo '- [x] Alpha first' >> ${TASK}`], [edit(TASK, "/Bravo/d"), claim]);
  assert.match((await box.ralph(1, START)).lastLine, /dropped: "Bravo second"/);
  assert.equal(box.launches, 4);
});

scenario("the cap counts all subagents together, and --check-each checks after each box", async (box) => {
  box.write({ [TASK]: taskText('echo ran >> "$HOME/checks"', "Alpha", "Bravo", "Charlie") });
  box.claude([tickBox("Alpha")], [tickBox("Bravo")], [change], [tickBox("Charlie")]);
  assert.match((await box.ralph(1, [...START, "-n", "2", "--check-each"])).lastLine, /^Out of iterations/);
  assert.equal(box.read(`${box.home}/checks`), "ran\nran\n");
  const cutShort = await box.ralph(1, ["resume", "api", "-n", "1"]);
  assert.match(cutShort.lastLine, /^Out of iterations/);
  assert.doesNotMatch(cutShort.stdout, /JOB failed/);
  await box.ralph(0, ["resume", "api"]);
  assert.equal(box.launches, 4);
});

scenario("what a check between two boxes deletes is put back", async (box) => {
  box.write({ [TASK]: taskText("rm -rf .ralph", "Alpha", "Bravo") });
  box.claude([tickBox("Alpha")], [tickBox("Bravo")]);
  assert.match((await box.ralph(0, [...START, "--check-each"])).stdout, /RESTORED/);
  assert.equal(box.read(TASK).match(/\[x\]/g)?.length, 2);
});

scenario("a pause between attempts is no failure of the box", async (box) => {
  box.write({ [TASK]: boxes("Alpha", "Bravo") });
  box.claude([reach("working"), waitFor("go")]);
  const run = box.start(START);
  await box.reached("working");
  await box.ralph(0, ["stop"]);
  box.release("go");
  const { code, stdout } = await run.finished;
  assert.deepEqual([code, box.launches], [0, 1]);
  assert.doesNotMatch(stdout, /failed/);
});

scenario("--subagent-agent picks a definition, and an unknown name is an error", async (box) => {
  box.write({ [TASK]: boxes("Alpha", "Bravo"), ".claude/agents/builder.md": "---\nname: builder\n---\nBuild.\n" });
  box.claude([tickBox("Alpha")], [tickBox("Bravo")]);
  const unknown = await box.ralph(2, [...START, "--subagent-agent", "bilder"]);
  assert.match(unknown.stderr, /claude has no subagent "bilder"\. Did you mean "builder"/);
  const plain = await box.ralph(2, [...START, "--subagent-agent", "builder", "--agent-command", "true"]);
  assert.match(plain.stderr, /Use one of: default\./);
  assert.match((await box.ralph(2, ["start", "api", "--subagent-agent", "builder"])).stderr, /needs --use-subagents/);
  box.program("codex", "#!/bin/sh\n");
  const fallback = await box.ralph(2, [...START, "--subagent-agent", "builder", "--fallback", "codex"]);
  assert.match(fallback.stderr, /codex has no subagent "builder"/);
  assert.match((await box.ralph(2, [...START, "--continue"])).stderr, /cannot go with --use-subagents/);

  await box.ralph(1, [...START, "--subagent-agent", "builder", "-n", "1"]);
  await box.ralph(0, ["resume", "api", "--subagent-agent", "default"]);
  assert.ok(box.args(1).includes("--agent=builder"));
  assert.ok(!box.args(2).some((arg) => arg.startsWith("--agent")));

  box.write({ ".ralph/prose.md": "Make it better.\n" });
  assert.match((await box.ralph(1, ["start", "prose", "--use-subagents"])).stderr, /has none/);
});

scenario("agents that change nothing stop the run after three boxes, not counting a parent", async (box) => {
  box.commit({ [TASK]: `- [ ] Parent\n  ${boxes("Alpha", "Bravo", "Charlie", "Delta")}` });
  box.claude([]);
  assert.match((await box.ralph(1, START)).lastLine, /^No progress: the agents of 3 boxes/);
  assert.deepEqual([...new Set(assigned(box))], ["Alpha", "Parent", "Bravo", "Charlie"]);
});

scenario("a box that its agent splits comes round again after its parts", async (box) => {
  box.commit({ [TASK]: boxes("Build the API") });
  const split = `printf '  - [ ] %s route\\n' users orders >> ${TASK}`;
  box.claude([split], [tickBox("users")], [tickBox("orders")], [tickBox("API")]);
  await box.ralph(0, START);
  assert.deepEqual((await box.report()).jobs.map(({ state }) => state), ["done", "done"]);
});

scenario("a fallback runs as the same subagent", async (box) => {
  box.commit({ [TASK]: boxes("Alpha") });
  box.claude([usageLimit()], [tickBox("Alpha")]);
  await box.ralph(0, [...START, "--subagent-agent", "general-purpose", "--fallback", "claude:small"]);
  assert.match(box.args(2).join(" "), /--model=small --agent=general-purpose/);
});
