import assert from "node:assert/strict";
import { symlinkSync } from "node:fs";
import { RALPH, scenario } from "../support/project.ts";
import { change, commit, emit, reportShell, reportWrite, say, tick, tickAll } from "../support/scripted_agent.ts";

const times = (count: number, step: string) => Array(count).fill(step);
const failThrice = times(3, reportShell("npm test", 1, "TypeError: x is undefined"));

scenario("an agent that only waits is stopped after three launches, with no cap", async (project) => {
  project.task(undefined, "First thing");
  project.claude([say("waiting")]);
  await project.ralph("stagnation_detected", ["-n", "0"]);
  const { status, exit_reason, circuit } = await project.status();
  assert.deepEqual([project.launches, status, exit_reason, circuit], [3, "halted", "stagnation_detected", "OPEN"]);
  assert.match((await project.ralph(0, ["--circuit-status"])).stdout, /CLOSED → HALF_OPEN[^]*HALF_OPEN → OPEN/);

  await project.ralph("stagnation_detected", ["-n", "0"]);
  assert.equal(project.launches, 6, "a new run starts with the circuit closed");
});

scenario("the same check failure five times stops the run, though files change", async (project) => {
  project.task('echo "FAIL in $$ms at src/a.ts:$$"; exit 1', "First thing");
  project.claude([tickAll(), change], [change]);
  assert.match((await project.ralph("stagnation_detected")).lastLine, /5 iterations in a row ended on the same error/);
  assert.equal(project.launches, 6, "the first ticked a box, which does not count");
});

for (
  const [what, steps] of Object.entries({
    "progress.md": ['echo "$N" >> .ralph/progress.md'],
    "a commit of progress.md": ['echo "$N" >> .ralph/progress.md', commit],
    "a note in the task file": ['echo "note $N" >> RALPH_TASK.md'],
    "a file written again as it was": ["echo same > mine.txt"],
  })
) {
  scenario(`${what} is no progress`, async (project) => {
    project.task(undefined, "First thing");
    project.write({ "mine.txt": "same\n" });
    if (steps.includes(commit)) project.commit();
    project.claude(steps);
    await project.ralph("stagnation_detected");
    assert.equal(project.launches, 3);
  });
}

scenario("eight boxes, one an iteration, take eight iterations", async (project) => {
  project.task("true", ..."abcdefgh".split("").map((letter) => `Write part ${letter}`));
  project.claude([tick(), commit]);
  await project.ralph(0);
  assert.deepEqual([project.launches, project.read(".ralph/.iteration")], [8, "8\n"]);
});

scenario("progress closes a half-open circuit", async (project) => {
  project.task(undefined, "First thing");
  project.claude([":"], [":"], [change], [":"], [":"], [tick()]);
  await project.ralph(0);
});

scenario("a test that fails three times and then passes, with a commit, goes on", async (project) => {
  project.task(undefined, "First thing");
  project.claude([...failThrice, reportShell("npm test"), change, commit], [tick()]);
  await project.ralph(0);
  assert.match(project.read(".ralph/errors.log"), /STUCK `npm test` failed 3 times/);
});

for (
  const [what, steps, launches] of [
    ["a repeated failure without progress", failThrice, 1],
    ["a repeated failure twice in a row with only edits", [...failThrice, change], 2],
    ["one file rewritten five times", times(5, reportWrite("a.ts")), 1],
    ["the agent's own marker", [change, commit, say("<ralph>GUTTER</ralph>")], 1],
  ] as const
) {
  scenario(`${what} is the gutter, and a plain rerun works`, async (project) => {
    project.task(undefined, "First thing");
    project.claude([...steps]);
    await project.ralph("gutter");
    assert.deepEqual([project.launches, (await project.status()).exit_reason], [launches, "gutter"]);
    assert.match(project.read(".ralph/errors.log"), /STUCK/);
    project.claude([tickAll()]);
    await project.ralph(0);
  });
}

scenario("a denied command is reported with the flag that allows it, and the run goes on", async (project) => {
  project.task(undefined, "First thing", "Second thing");
  const call = { type: "tool_use", id: "d1", name: "Bash", input: { command: "npm install" } };
  project.claude([
    emit({ type: "assistant", message: { content: [call] } }),
    emit({ type: "system", subtype: "permission_denied", tool_name: "Bash", tool_use_id: "d1" }),
    tick(),
  ]);
  assert.match((await project.ralph(0)).stdout, /DENIED Bash npm install.*'\+Bash\(npm.*--allowed-tools/);
});

for (const code of [0, 1]) {
  scenario(`plain text and exit ${code} is shown, and stops within three`, async (project) => {
    project.task(undefined, "First thing");
    project.program("claude", `#!/bin/sh\necho x >> "$HOME/launches"; echo "no such model"; exit ${code}`);
    assert.match((await project.ralph("stagnation_detected")).stdout, /no such model/);
    assert.equal(project.read(`${project.home}/launches`), "x\nx\nx\n");
  });
}

for (const redirect of ["> nohup.out", "| cat > run.txt"]) {
  scenario(`ralph's own output ${redirect} in the project is no progress`, async (project) => {
    project.task(undefined, "First thing");
    project.claude(['until grep -qs "Iteration $N" nohup.out run.txt; do sleep 0.05; done']);
    await project.spawn(["sh", "-c", `"$0" --auto-commit ${redirect}`, RALPH]).finished;
    assert.equal(project.launches, 3);
    assert.equal(project.git("ls-files", "nohup.out", "run.txt"), "");
  });
}

scenario("a status.json and a log that git tracks are no progress", async (project) => {
  project.commit({
    "PROMPT.md": "Go.",
    "logs/ralph.log": "",
    "status.json": '{"loop_count": 1, "calls_made_this_hour": 1}',
  });
  project.claude([say("waiting")]);
  await project.ralph("stagnation_detected", ["-n", "8"]);
  assert.equal(project.launches, 3);
});

scenario("in a folder that git ignores, reported writes are progress", async (project) => {
  project.commit({ ".gitignore": "scratch/" });
  project.write({ "scratch/PROMPT.md": "Go." });
  project.claude([reportWrite("a.ts")]);
  assert.match((await project.ralph("max_iterations", ["-n", "4"], { cwd: "scratch" })).lastLine, /Out of iterations/);
});

scenario("a box that is born ticked is no progress, and a new open one is", async (project) => {
  project.task(undefined, "First thing");
  project.claude([":"], [":"], ["echo '- [ ] Another thing to do' >> RALPH_TASK.md"], [
    'echo "- [x] Loop $N: all quiet" >> RALPH_TASK.md',
  ]);
  await project.ralph("stagnation_detected");
  assert.equal(project.launches, 9, "three for the new box too");
});

scenario("a note in a task file that is a link is no progress", async (project) => {
  project.write({ "docs/plan.md": "- [ ] First thing\n" });
  symlinkSync("docs/plan.md", project.path("RALPH_TASK.md"));
  project.commit();
  project.claude(['echo "note $N" >> RALPH_TASK.md']);
  await project.ralph("stagnation_detected");
  assert.equal(project.launches, 3);
});

/** Like many test runners, it prints a failure first, and ends with what passed and a count. */
const LONG_CHECK =
  `echo "not ok 1 - $(cat missing)"; awk 'BEGIN { for (n = 2; n < 400; n++) print "ok " n " - no error" }'
echo '# fail 1'; test "$(cat missing)" = "feature h"`;

scenario("failures that differ only far from the end of the output are different, and are shown", async (project) => {
  project.write({ "check.sh": LONG_CHECK });
  project.task("sh check.sh", "First thing");
  project.claude([tickAll(), 'echo "feature $(echo $N | tr 1-8 a-h)" > missing']);
  const { stdout } = await project.ralph(0);
  assert.equal(project.launches, 8);
  for (const text of [stdout, project.prompt(2), project.read(".ralph/errors.log")]) {
    assert.match(text, /not ok 1 - feature a/);
  }
  assert.match(project.read(/More is in (.*)/.exec(project.prompt(2))![1]), /^not ok 1 - feature g\nok 2 /);
});

scenario("a long failure that stays the same stops the run, and its last line names the failure", async (project) => {
  project.write({ "check.sh": LONG_CHECK, "missing": "login" });
  project.task("sh check.sh", "First thing");
  project.claude([tickAll(), change]);
  const { stdout, lastLine } = await project.ralph("stagnation_detected", ["--same-error-threshold", "2"]);
  assert.equal(lastLine, "No progress: 2 iterations in a row ended on the same error: not ok 1 - login.");
  assert.match(stdout, /Next +See `ralph logs --errors`/);
});
