import assert from "node:assert/strict";
import { boxes, scenario } from "../support/project.ts";
import { finishBox, realAgent, tickFirst, toldIn } from "./support/in_project.ts";

/** What 13,800 tokens of input and 60 of output cost with each one's model. */
const COST = { codex: "0.07", pi: "0.04", opencode: "0.04", gemini: "0.02" };

for (const name of ["claude", "codex", "pi", "opencode", "gemini"] as const) {
  scenario(`${name} finishes a two-box task with commits`, async (project) => {
    project.task("cat one.txt two.txt", "Write one", "Write two");
    await realAgent(project, name, {
      conversations: [finishBox("one"), finishBox("two")],
    });
    const { lastLine } = await project.ralph(0, ["--agent", name]);

    assert.equal(lastLine, "Done: 2 boxes, 2 only checked.");
    assert.equal(
      project.git("log", "--format=%s"),
      "ralph: two\nralph: one\nby the user",
    );
    const log = project.read(".ralph/activity.log");
    assert.match(log, /WRITE one\.txt[^]*TOKENS: 3,4\d\d /);
    assert.ok(log.includes(`SHELL ${tickFirst()} && `), log);
    const { iterations, tokens, cost_usd } = await project.report();
    assert.deepEqual([iterations, tokens, cost_usd > 0], [2, 13_860, true]);
  });

  scenario(`${name} is refused a push, and its model reads why`, async (project) => {
    project.task(undefined, "Write one");
    const remote = project.remote();
    const push = { tools: [{ shell: "git push origin HEAD:agents" }] };
    const agent = await realAgent(project, name, [push, ...finishBox("one")]);
    await project.ralph(0, ["--agent", name]);
    assert.match(toldIn(agent, 0), /ralph-refuses-pushes/);
    assert.equal(project.git("ls-remote", remote, "agents"), "");
  });

  scenario(`${name} stops after one launch on a bad key`, async (project) => {
    project.task(undefined, "Write one");
    await realAgent(project, name, [{ badKey: true }]);
    await project.ralph("agent_error", ["--agent", name]);
    const { exit_reason, calls_made_this_hour } = await project.status();
    assert.deepEqual([exit_reason, calls_made_this_hour], ["agent_error", 1]);
    assert.match((await project.report()).next_step, /log ?in|API.key/i);
  });

  scenario(
    `${name} resumes its session, and is charged only for the new turns`,
    async (project) => {
      project.task(undefined, "Write one", "Write two");
      const { requests } = await realAgent(project, name, [
        ...finishBox("one"),
        ...finishBox("two"),
      ]);
      await project.ralph(0, ["--agent", name, "--continue"]);
      assert.deepEqual(requests.map(({ conversation }) => conversation), [
        0,
        0,
        0,
        0,
        0,
        0,
      ]);
      const { tokens, cost_usd } = await project.report();
      assert.equal(tokens, 13_860);
      if (name !== "claude") assert.equal(cost_usd.toFixed(2), COST[name]);
    },
  );

  scenario(
    `${name} may use all its tools in a prompt project with ALLOWED_TOOLS="*"`,
    async (project) => {
      project.commit({
        "PROMPT.md": "Work.",
        "@fix_plan.md": boxes("One"),
        ".ralphrc": 'ALLOWED_TOOLS="*"\n',
      });
      await realAgent(project, name, [{
        tools: [{ shell: `touch made.txt && ${tickFirst("@fix_plan.md")}` }],
      }]);
      await project.ralph(0, ["--agent", name]);
      assert.ok(project.exists("made.txt"));
    },
  );
}
