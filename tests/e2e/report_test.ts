import assert from "node:assert/strict";
import { scenario, taskText } from "../support/project.ts";
import { change, commit, edit, emit, tick } from "../support/scripted_agent.ts";

scenario(
  "the report names each box's iteration and commit, the check, the cost and what to do next",
  async (project) => {
    const task = taskText("false", "Old work", "Write the parser", "Handle unicode", "Add flags", "Ship it");
    project.commit({ "RALPH_TASK.md": task.replace("[ ]", "[x]") });
    const modelUsage = { scripted: { inputTokens: 900, outputTokens: 100 } };
    const paid = emit({ type: "result", is_error: false, total_cost_usd: 0.5, modelUsage }) + "; exit";
    project.claude([tick(), commit, tick(), commit, change, commit, paid], [
      tick(),
      edit("RALPH_TASK.md", "s/parser/parser (in a.ts)/"),
      paid,
    ]);
    const { stdout } = await project.ralph("max_iterations", ["-n", "2", "--check-each"]);

    const report = await project.report();
    assert.deepEqual(report.boxes.map((box) => Object.values(box).slice(0, 4)), [
      ["Old work", "completed", null, null],
      ["Write the parser (in a.ts)", "completed", 1, project.git("rev-parse", "HEAD~2")],
      ["Handle unicode", "completed", 1, project.git("rev-parse", "HEAD~")],
      ["Add flags", "completed", 2, null],
      ["Ship it", "pending", null, null],
    ]);
    const { format_version, exit_reason, exit_code, verified, cost_usd, tokens, check } = report;
    assert.deepEqual([format_version, exit_reason, exit_code, verified, cost_usd, tokens], [
      1,
      "max_iterations",
      1,
      false,
      1,
      2000,
    ]);
    assert.deepEqual(check, { command: "false", passed: false, exit_code: 1, output: "" });

    for (const text of [stdout, (await project.ralph(0, ["report", "--run", report.run_id])).stdout]) {
      assert.match(text, /\[x\] Add flags +iteration 2, not committed.*\n +\[ \] Ship it[^]*Next +To carry on/);
      assert.match(text, /\nOut of iterations: after 2 iterations, 1 box is still open\.\n$/);
    }
    assert.equal(stdout.match(/CHECK false/g)?.length, 3);
    assert.match(stdout, /3\/5 boxes · context ~\d+\/80k · \$0\.50 · \d+s\n/);
  },
);

scenario("a run that starts no agent leaves the work of the earlier ones in the report", async (project) => {
  project.task("true", "First thing");
  project.claude([tick()]);
  await project.ralph(0);
  const { run_id } = await project.report();
  await project.ralph(0);
  const { stdout } = await project.ralph(0, ["report"]);
  assert.match(stdout, /First thing .*1 attempt[^]*Cost +\$0\.01\n +Last run .*none, as no agent was started/);
  assert.match((await project.ralph(0, ["report", "--run", run_id])).stdout, /First thing +iteration 1/);
  assert.match((await project.ralph(2, ["report", "--run", "../x"])).stderr, new RegExp(`no run "../x".*${run_id}`));
});

scenario("the summary of a prompt project counts the boxes that its last line counts", async (project) => {
  project.commit({ "PROMPT.md": "Build it.", "@fix_plan.md": "- [ ] Add up\n## Optional\n- [ ] Sing\n" });
  project.claude([tick("@fix_plan.md")]);
  assert.match((await project.ralph(0)).stdout, /Boxes +1 of 1 ticked[^]*Done: 1 box/);
});
