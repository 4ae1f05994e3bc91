import assert from "node:assert/strict";
import { scenario } from "../support/sandbox.ts";
import { finishBox, realAgent, tickFirst } from "./support/in_sandbox.ts";

const REPORTS_COST = ["claude", "pi", "opencode"];

for (const name of ["claude", "codex", "pi", "opencode", "gemini"] as const) {
  scenario(`${name} finishes a two-box task with commits`, async (box) => {
    box.task("cat one.txt two.txt", "Write one", "Write two");
    await realAgent(box, name, { conversations: [finishBox("one"), finishBox("two")] });
    const { lastLine } = await box.ralph(0, ["--agent", name]);

    assert.equal(lastLine, "Done: 2 of 2 boxes ticked; `cat one.txt two.txt` passed.");
    assert.equal(box.git("log", "--format=%s"), "ralph: two\nralph: one\nby the user");
    const log = box.read(".ralph/activity.log");
    assert.match(log, /WRITE one\.txt[^]*TOKENS: 3,4\d\d /);
    assert.ok(log.includes(`SHELL ${tickFirst()} && `), log);
    const { iterations, tokens, cost_usd } = await box.report();
    assert.deepEqual([iterations, tokens, cost_usd !== null], [2, 13_860, REPORTS_COST.includes(name)]);
  });

  scenario(`${name} stops after one launch on a bad key`, async (box) => {
    box.task(undefined, "Write one");
    await realAgent(box, name, [{ badKey: true }]);
    await box.ralph(1, ["--agent", name]);
    const { exit_reason, calls_made_this_hour } = await box.status();
    assert.deepEqual([exit_reason, calls_made_this_hour], ["agent_error", 1]);
    assert.match((await box.report()).next_step, /log ?in|API.key/i);
  });

  scenario(`${name} resumes its session, and is charged only for the new turns`, async (box) => {
    box.task(undefined, "Write one", "Write two");
    const { requests } = await realAgent(box, name, [...finishBox("one"), ...finishBox("two")]);
    await box.ralph(0, ["--agent", name, "--continue"]);
    assert.deepEqual(requests.map(({ conversation }) => conversation), [0, 0, 0, 0, 0, 0]);
    assert.equal((await box.report()).tokens, 13_860);
  });
}
