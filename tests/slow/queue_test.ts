import assert from "node:assert/strict";
import { marks } from "../support/jobs.ts";
import { blocked, boxAgent, finishBox, finishWith, given, promptsFor } from "../support/night.ts";
import { scenario } from "../support/project.ts";
import { plans, runQueue } from "../support/queues.ts";
import { hang, reach, result, usageLimit, waitFor } from "../support/scripted_agent.ts";

const BOTH = ["queue", "a.md", "b.md"];

scenario("each plan gets a branch from the same base, and one that stops holds up no other", async (project) => {
  project.commit(plans({ a: ["one"], b: ["two"] }));
  project.write(plans({ c: ["three"] }));
  boxAgent(project, { one: [[blocked("Which colour?")], finishBox] });
  const first = await runQueue(project, 1, [...BOTH, "c.md"]);
  assert.deepEqual(first.states, ["needs_you", "done", "done"]);
  const [a, b, c] = first.items.map(({ branch }: { branch: string }) => branch);
  assert.equal(
    project.git("diff", "--name-only", "main", b),
    `.ralph/queued/${b.slice(6)}.notes.md\nb.md\ntwo.txt`,
  );
  assert.equal(marks(project, c, "c.md"), "x");
  assert.equal(project.git("status", "--porcelain"), "?? c.md");

  for (const command of ["status", "report", "monitor"]) {
    const { stdout } = await project.ralph(0, [command]);
    assert.match(
      stdout,
      /needs you +a\.md[^]*ralph answer one "\.\.\." --task a\.md[^]*done +b\.md[^]*report --run \d/,
      command,
    );
  }
  assert.match((await project.ralph(0, ["report", "--run", first.items[1].run_id])).stdout, /Build two/);

  await project.ralph(0, ["answer", "one", "Blue.", "--task", "a.md"]);
  assert.equal((await project.status()).queue.items[0].state, "waiting");
  const second = await runQueue(project, 0, ["resume"]);
  assert.deepEqual(given(project), ["one", "two", "three", "one"]);
  assert.match(promptsFor(project, "one")[1], /Blue\./);
  assert.equal(marks(project, a, "a.md"), "x");
  assert.equal(second.items[1].run_id, null);
});

scenario("agents of one plan share notes that no other plan's branch has", async (project) => {
  project.commit(plans({ a: ["one", "two"] }));
  const note = `echo "### Sign: from one" >> "$(grep -o '.ralph/queued/[a-z0-9-]*.notes.md' "$PROMPT" | head -1)"`;
  boxAgent(project, {
    one: [finishWith(note, "echo 1 > one.txt", "echo stray > .ralph/progress.md")],
  });
  const { items: [{ branch }] } = await runQueue(project, 0, ["queue", "a.md"]);
  assert.match(promptsFor(project, "two")[0], /Sign: from one/);
  assert.doesNotMatch(project.git("ls-tree", "-r", "--name-only", branch), /progress\.md|guardrails\.md/);
});

scenario("--max-cost is for the whole queue", async (project) => {
  project.commit(plans({ a: ["one"], b: ["two", "three"], c: ["four"] }));
  const dear = [[...finishBox, result(0.6)]];
  boxAgent(project, { one: dear, two: dear });
  const { states, queue } = await runQueue(project, 1, [...BOTH, "c.md", "--max-cost", "1"]);
  assert.deepEqual(states, ["done", "stopped", "waiting"]);
  assert.deepEqual(given(project), ["one", "two"]);
  assert.match(queue.cause, /\$1\.20 spent, and --max-cost is \$1\.00/);
  assert.equal(project.args(2).join(" ").match(/--max-budget-usd[ =](\S+)/)?.[1], "0.4");
});

scenario("a plan's own budget, or a fault in its file, stops that plan alone", async (project) => {
  project.commit({ ...plans({ a: ["one", "two"] }, "max_cost: 0.5"), ...plans({ b: ["x needs: y"], c: ["three"] }) });
  boxAgent(project, { one: [[...finishBox, result(0.6)]] });
  const { states } = await runQueue(project, 1, [...BOTH, "c.md"]);
  assert.deepEqual(states, ["stopped", "stopped", "done"]);
});

scenario("a usage limit stops the whole queue", async (project) => {
  project.commit(plans({ a: ["one"], b: ["two"] }));
  boxAgent(project, { one: [[usageLimit()]] });
  const { states } = await runQueue(project, 1, [...BOTH, "--on-limit", "exit"]);
  assert.deepEqual(states, ["stopped", "waiting"]);
});

scenario("an interrupt stops the whole queue, and meanwhile no other plan can be answered or run", async (project) => {
  project.commit(plans({ a: ["one"], b: ["two"], c: ["three"] }));
  boxAgent(project, { one: [[blocked("Why?")]], two: [[reach("ready"), hang]] });
  const run = project.start([...BOTH, "c.md"]);
  await project.reached("ready");
  const refusal = await project.ralph(1, ["task", "skip", "one", "--task", "a.md"]);
  assert.match(refusal.stderr, /at work on another plan/);
  assert.match((await project.ralph(1, ["queue", "c.md"])).stderr, /is running here/);
  run.kill("SIGINT");
  assert.equal((await run.finished).code, 130);
  assert.deepEqual(given(project), ["one", "two"]);
});

scenario(
  "`ralph stop` ends the queue after the box at hand, and a later run replaces it in the status",
  async (project) => {
    project.commit(plans({ a: ["one"], b: ["two"] }));
    boxAgent(project, { one: [[reach("ready"), waitFor("go"), ...finishBox]] });
    const run = project.start(BOTH);
    await project.reached("ready");
    await project.ralph(0, ["stop"]);
    project.release("go");
    assert.equal((await run.finished).code, 1);
    assert.deepEqual(given(project), ["one"]);
    await project.ralph(0, ["b.md", "--worktree"]);
    assert.equal((await project.status()).queue, undefined);
  },
);

scenario("a plan whose check fails at the end is not done the next time either", async (project) => {
  project.commit(plans({ a: ["one"] }, "test_command: test -e never"));
  boxAgent(project);
  for (const _ of ["once", "again"]) {
    assert.deepEqual((await runQueue(project, 1, ["queue", "a.md"])).states, ["stopped"]);
  }
});

scenario("a queue that cannot be right is refused before it starts", async (project) => {
  project.commit({ ...plans({ a: ["one"] }), "prd.json": "{}" });
  boxAgent(project);
  const refusals: [string[], RegExp][] = [
    [["queue"], /Give plans or a label/],
    [["queue", "a.md", "--label", "x"], /Give plans or a label/],
    [["queue", "--label", " "], /one name/],
    [["queue", "a.md", "nope.md"], /no file "nope\.md"/],
    [["queue", "a.md", "--follow"], /--follow needs --pr/],
    [["a.md", "--follow"], /--follow needs --pr/],
    [["queue", "a.md", "--branch", "x"], /unknown option/],
  ];
  for (const [args, message] of refusals) assert.match((await project.ralph(2, args)).stderr, message);
  assert.match((await project.ralph(1, ["queue", "--label", "x"])).stderr, /--label needs GitHub's gh/);
  assert.match((await project.ralph(0, ["queue", "a.md", "--dry-run"])).stdout, /ralph\/a-\w{4} +a\.md/);
  assert.equal(project.git("branch", "--format=%(refname:short)"), "main");
  assert.equal(project.launches, 0);
});
