import assert from "node:assert/strict";
import { boxes, scenario, taskText, type TestProject } from "../support/project.ts";
import { already, change, claim, edit, reach, reportShell, usageLimit, waitFor } from "../support/scripted_agent.ts";

const TASK = ".ralph/api.md";
const START = ["start", "api", "--use-subagents"];

const tickBox = (word: string) => `${edit(TASK, `/${word}/s/\\[ \\]/[x]/`)} && ${already}`;
const assigned = (project: TestProject) =>
  Array.from({ length: project.launches }, (_, index) => /this one box.*: (\w+)/.exec(project.prompt(index + 1))?.[1]);

scenario("a box that fails twice stays open, the others finish, and the run names it", async (project) => {
  project.write({ [TASK]: boxes("Alpha", "Bravo", "Charlie") });
  project.claude([tickBox("Alpha")], [reportShell("make"), "exit 3"], [claim], [tickBox("Charlie")], [
    tickBox("Bravo"),
  ]);
  const { stdout, lastLine } = await project.ralph("jobs_failed", START);
  assert.deepEqual(assigned(project), ["Alpha", "Bravo", "Bravo", "Charlie"]);
  assert.match(lastLine, /2 of 3 done, 1 needs you. "Bravo": it is out of attempts/);
  assert.match(stdout, /\[box1\] JOB done[^]*1\/3[^]*\[box2\] JOB parked[^]*\[box3\] JOB done/);
  assert.deepEqual((await project.status()).tasks, { done: 2, open: 1, total: 3, parked: 1 });

  await project.ralph(0, ["resume", "api"]);
  assert.equal(assigned(project)[4], "Bravo");
});

scenario("jobs follow their boxes through edits, and the check has the last word", async (project) => {
  const check = 'echo ran >> "$HOME/checks"; test -e work.txt';
  project.commit({
    [TASK]: `${taskText(check, "Parent of one")}  - [ ] Child box\n${boxes("Bravo too", "Spare box")}`,
  });
  project.claude(
    [
      tickBox("Child"),
      tickBox("Spare"),
      edit(TASK, "s/Bravo too/& (see the notes)/; s/^# Task/&\\n\\n- [ ] Added box/"),
    ],
    [tickBox("Added")],
    [tickBox("Parent")],
    [tickBox("Bravo")],
    [change],
  );
  assert.match((await project.ralph(0, [...START, "--no-check-each"])).lastLine, /^Done: 5 box/);
  assert.deepEqual(assigned(project), ["Child", "Added", "Parent", "Bravo", undefined]);
  assert.match(project.prompt(5), /the check .* failed/);
  assert.equal(project.read(`${project.home}/checks`), "ran\n".repeat(5), "each failure is run twice");
});

scenario("a subagent that drops its box gets one chance to restore it", async (project) => {
  project.write({ [TASK]: boxes("Alpha first", "Bravo second", "Charlie third") });
  project.claude([edit(TASK, "/Alpha/d"), claim], [`echo '- [x] Alpha first' >> ${TASK}`], [
    edit(TASK, "/Bravo/d"),
    claim,
  ]);
  assert.match((await project.ralph("criteria_dropped", START)).lastLine, /dropped: "Bravo second"/);
  assert.equal(project.launches, 4);
});

scenario("the cap counts all subagents together, and --check-each checks after each box", async (project) => {
  project.write({ [TASK]: taskText('echo ran >> "$HOME/checks"', "Alpha", "Bravo", "Charlie") });
  project.claude([tickBox("Alpha")], [tickBox("Bravo")], [change], [tickBox("Charlie")]);
  assert.match(
    (await project.ralph("max_iterations", [...START, "-n", "2", "--check-each"])).lastLine,
    /^Out of iterations/,
  );
  assert.equal(project.read(`${project.home}/checks`), "ran\n".repeat(3));
  const cutShort = await project.ralph("max_iterations", ["resume", "api", "-n", "1"]);
  assert.match(cutShort.lastLine, /^Out of iterations/);
  assert.doesNotMatch(cutShort.stdout, /JOB parked/);
  await project.ralph(0, ["resume", "api"]);
  assert.equal(project.launches, 4);
});

scenario("a red check after one box reaches the next box's agent", async (project) => {
  project.write({ [TASK]: taskText('test -e fixed || { echo "the parser is broken"; false; }', "Alpha", "Bravo") });
  project.claude([tickBox("Alpha")], [tickBox("Bravo"), "touch fixed"]);
  await project.ralph(0, [...START, "--check-each"]);
  assert.match(project.prompt(2), /end of its output:\s+the parser is broken[^]*this one box.*Bravo/);
});

scenario("what a check between two boxes deletes is put back", async (project) => {
  project.write({ [TASK]: taskText("rm -rf .ralph", "Alpha", "Bravo") });
  project.claude([tickBox("Alpha")], [tickBox("Bravo")]);
  assert.match((await project.ralph(0, [...START, "--check-each"])).stdout, /RESTORED/);
  assert.equal(project.read(TASK).match(/\[x\]/g)?.length, 2);
});

scenario("a pause between attempts is no failure of the box", async (project) => {
  project.write({ [TASK]: boxes("Alpha", "Bravo") });
  project.claude([reach("working"), waitFor("go")]);
  const run = project.start(START);
  await project.reached("working");
  await project.ralph(0, ["stop"]);
  project.release("go");
  const { code, stdout } = await run.finished;
  assert.deepEqual([code, project.launches], [0, 1]);
  assert.doesNotMatch(stdout, /failed/);
});

scenario("--subagent-agent picks a definition, and an unknown name is an error", async (project) => {
  project.write({ [TASK]: boxes("Alpha", "Bravo"), ".claude/agents/builder.md": "---\nname: builder\n---\nBuild.\n" });
  project.claude([tickBox("Alpha")], [tickBox("Bravo")]);
  const unknown = await project.ralph(2, [...START, "--subagent-agent", "bilder"]);
  assert.match(unknown.stderr, /claude has no subagent "bilder"\. Did you mean "builder"/);
  const plain = await project.ralph(2, [...START, "--subagent-agent", "builder", "--agent-command", "true"]);
  assert.match(plain.stderr, /Use one of: default\./);
  assert.match(
    (await project.ralph(2, ["start", "api", "--subagent-agent", "builder"])).stderr,
    /needs --use-subagents/,
  );
  project.program("codex", "#!/bin/sh\n");
  const fallback = await project.ralph(2, [...START, "--subagent-agent", "builder", "--fallback", "codex"]);
  assert.match(fallback.stderr, /codex has no subagent "builder"/);
  assert.match((await project.ralph(2, [...START, "--continue"])).stderr, /cannot go with --use-subagents/);

  await project.ralph("max_iterations", [...START, "--subagent-agent", "builder", "-n", "1"]);
  await project.ralph(0, ["resume", "api", "--subagent-agent", "default"]);
  assert.ok(project.args(1).includes("--agent=builder"));
  assert.ok(!project.args(2).some((arg) => arg.startsWith("--agent")));

  project.write({ ".ralph/prose.md": "Make it better.\n" });
  assert.match((await project.ralph(1, ["start", "prose", "--use-subagents"])).stderr, /has none/);
});

scenario("agents that change nothing stop the run after three boxes", async (project) => {
  project.commit({ [TASK]: `- [ ] Parent\n  ${boxes("Alpha", "Bravo", "Charlie", "Delta")}` });
  project.claude([]);
  assert.match(
    (await project.ralph("stagnation_detected", START)).lastLine,
    /^No progress: 3 boxes in a row were parked/,
  );
  assert.deepEqual([...new Set(assigned(project))], ["Alpha", "Bravo", "Charlie"]);
});

scenario("a box that its agent splits comes round again after its parts", async (project) => {
  project.commit({ [TASK]: boxes("Build the API") });
  const split = `printf '  - [ ] %s route\\n' users orders >> ${TASK}`;
  project.claude([split], [tickBox("users")], [tickBox("orders")], [tickBox("API")]);
  await project.ralph(0, START);
  assert.deepEqual((await project.report()).jobs.map(({ state }) => state), ["done", "done", "done"]);
});

scenario("a fallback runs as the same subagent", async (project) => {
  project.commit({ [TASK]: boxes("Alpha") });
  project.claude([usageLimit()], [tickBox("Alpha")]);
  await project.ralph(0, [...START, "--subagent-agent", "general-purpose", "--fallback", "claude:small"]);
  assert.match(project.args(2).join(" "), /--model=small --agent=general-purpose/);
});
