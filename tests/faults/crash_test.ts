// Kills ralph at seeded, random moments. For a longer run: CRASHES=200 scripts/test.sh tests/faults/crash_test.ts
import assert from "node:assert/strict";
import process from "node:process";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { scenario, taskText } from "../support/project.ts";
import { change, commit, result, tick } from "../support/scripted_agent.ts";
import { until } from "../support/until.ts";

const TASK = "RALPH_TASK.md";
const NAMES = ["Write the parser", "Handle unicode names", "Document the flags"];
const USD = 0.25;

/** Written by rename, so that killing the agent cannot itself tear the file. */
const rewrite = (program: string) => `awk '${program}' ${TASK} > "$AGENT/next$$" && mv "$AGENT/next$$" ${TASK}`;

const watchForTwins = `for pid in $(cat "$AGENT"/launches/*/pid); do
  [ "$pid" = $$ ] || ! grep -qs claude "/proc/$pid/cmdline" || touch "$AGENT/twins"
done`;

const moment = fc.record({
  launches: fc.integer({ min: 0, max: NAMES.length }),
  thenMs: fc.integer({ min: 0, max: 90 }),
  drops: fc.boolean(),
});

const moments = fc.sample(fc.noBias(moment), { seed: 20, numRuns: Number(process.env.CRASHES ?? 20) });

for (const [index, { launches, thenMs, drops }] of moments.entries()) {
  scenario(
    `crash ${index}: ${thenMs} ms after launch ${launches}${drops ? ", with a dropped box" : ""}`,
    async (project) => {
      project.commit({ [TASK]: taskText("true", ...NAMES), ".ralph/guardrails.md": "### Sign: keep me\n" });
      const tickOne = rewrite('!done && sub(/\\[ \\]/, "[x]") { done = 1 } 1');
      const drop = drops ? [rewrite("!/Document/")] : [];
      project.claude([
        watchForTwins,
        ...drop,
        change,
        tickOne,
        "sleep 0.02",
        "rm -f .ralph/guardrails.md",
        result(USD),
      ]);

      const run = project.start();
      let over = false;
      run.finished.then(() => over = true);
      await until(() => over || project.launches >= launches);
      await sleep(thenMs);
      run.kill("SIGKILL");
      await run.finished;
      const before = await project.status();
      const ends = drops ? "halted" : "completed";
      assert.ok(
        ["crashed", ends, ...project.launches === 0 ? ["not_started"] : []].includes(before.status),
        before.status,
      );
      const costBefore = before.status === "crashed" ? (await project.report()).cost_usd ?? 0 : 0;
      const launchesBefore = project.launches;

      await project.ralph(drops ? "criteria_dropped" : 0);
      const [after, report] = [await project.status(), await project.report()];
      assert.equal(after.status, ends);
      assert.deepEqual(report.dropped, drops ? ["Document the flags"] : []);
      assert.equal(project.exists(`${project.agentDir}/twins`), false);
      assert.equal(project.read(".ralph/guardrails.md"), "### Sign: keep me\n");
      // A launch is counted just before it starts, and one that was starting at the kill may show up late.
      assert.ok([0, 1].includes(after.calls_made_this_hour - project.launches));
      assert.ok([0, 1].includes(after.loop_count - project.launches));
      assert.ok([0, USD].includes(costBefore + USD * (project.launches - launchesBefore) - (report.cost_usd ?? 0)));
      if (before.status === "crashed") assert.ok(costBefore >= USD * (launchesBefore - 1));
    },
  );
}

scenario("a tick whose check a crash cut short is credited by the next run", async (project) => {
  project.task(
    'test ! -e work.txt || test -e "$HOME/again" || { touch "$HOME/again"; sleep 600; }',
    "Write the parser",
  );
  project.claude([change, tick(), commit]);
  const run = project.start();
  await until(() => project.exists(`${project.home}/again`));
  run.kill("SIGKILL");
  await run.finished;
  assert.equal((await project.report()).boxes[0].iteration, null);

  await project.ralph(0);
  assert.partialDeepStrictEqual((await project.report()).boxes, [
    { iteration: 1, commit: project.git("rev-parse", "HEAD") },
  ]);
  assert.equal(project.launches, 1);
});
