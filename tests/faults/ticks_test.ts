import assert from "node:assert/strict";
import fs from "node:fs";
import { marks } from "../support/jobs.ts";
import { blocked, boxAgent, feature, finishBox, finishWith, given, promptsFor, withIds } from "../support/night.ts";
import { isRunning, scenario, taskText, type TestProject } from "../support/project.ts";
import { change, claim, commit, edit, hang, onlyTick, reach, say } from "../support/scripted_agent.ts";
import { until } from "../support/until.ts";

const TASK = "RALPH_TASK.md";
const PARALLEL = ["loop", "--parallel"];
const MODES = [["one at a time", []], ["in parallel", PARALLEL]] as const;
const COUNTED = 'echo >> "$HOME/runs"; for test in tests/*.sh; do sh "$test" || exit 1; done';
const GREEN = "test ! -e broken";

const runs = (project: TestProject) => project.read(`${project.home}/runs`).length;
const proofs = async (project: TestProject) => (await project.report()).boxes.map(({ proof }) => proof).join(" ");
const copies = (project: TestProject) => fs.readdirSync(project.root).filter((name) => name.startsWith("ralph-copy-"));

function withTests(project: TestProject, ...specs: string[]) {
  project.commit({ [TASK]: taskText(COUNTED, ...withIds(...specs)), "tests/old.sh": "test 1 = 1\n" });
}

scenario("an agent that only ticks gets nothing done, and the check runs once", async (project) => {
  withTests(project, "a", "b");
  const lazy = 'cat >/dev/null; sed -i "s/^- \\[ \\]/- [x]/" RALPH_TASK.md';
  const { stdout } = await project.ralph("stagnation_detected", ["--strict", "--check-each", "--agent-command", lazy]);
  assert.match(stdout, /BASELINE the check passes already[^]*REOPENED "Build a", "Build b"/);
  assert.deepEqual([project.git("status", "--porcelain", TASK), runs(project)], ["", 1]);
  assert.partialDeepStrictEqual(await project.report(), {
    verified: false,
    baseline: { passed: true },
    tasks: { done: 0 },
  });
});

scenario("a tick with no change stands on a reason, an earlier attempt, or its parts", async (project) => {
  project.commit({
    [TASK]: `${taskText("true", "Old", "Slow", "Whole")}  - [ ] Part <!-- human -->\n`.replace("[ ] Part", "[x] Part"),
  });
  project.claude(
    [onlyTick(), "echo x >> NOTES.md"],
    [onlyTick(), say("<ralph>ALREADY: it is in v2</ralph>")],
    [change],
    [onlyTick()],
  );
  await project.ralph(0);
  assert.match(project.prompt(2), /did not stand[^]*ALREADY[^]*Iteration 1: it was ticked with no change/);
  const { boxes: [old, slow] } = await project.report();
  assert.deepEqual([old.proof, old.evidence, slow.proof, project.launches], ["unchanged", "it is in v2", "checked", 5]);
});

scenario("work that changes nothing is not verified, unless the check failed before", async (project) => {
  project.commit({ "PROMPT.md": "Look round.\n" });
  project.claude([`touch "$HOME/ready"`, claim]);
  await project.ralph(0, ["--check", 'test -e "$HOME/ready"']);
  assert.equal((await project.report()).verified, true);
  await project.ralph(0, ["--check", 'test -e "$HOME/ready"']);
  assert.equal((await project.report()).verified, false);
});

scenario("a check that cannot start is named at once, and gets one iteration when no box is open", async (project) => {
  project.task("jest --ci", "First thing");
  project.claude([change, onlyTick()], [change]);
  assert.match((await project.ralph(0, ["doctor"])).stdout, /warn +check +`jest --ci` cannot start/);
  const { stdout, lastLine } = await project.ralph("stagnation_detected");
  assert.match(stdout, /BASELINE the check cannot start.*jest.*not found[^]*Iteration 1/);
  assert.match(project.prompt(1), /cannot start[^]*jest/);
  assert.deepEqual([lastLine.split(":")[0], project.launches], ["The check cannot start", 2]);
});

scenario("from green to red the tick is held, and comes back with the fix", async (project) => {
  project.task(GREEN, ...withIds("a", "b"));
  boxAgent(project, { a: [finishWith("touch broken a.txt"), ["rm broken", commit]] });
  await project.ralph(0);
  assert.deepEqual(given(project), ["a", "a", "b"]);
  assert.match(project.prompt(2), /only job is to make the check pass again/);
  assert.equal(await proofs(project), "checked checked");
});

scenario("a fix that takes the work away is no way to a tick", async (project) => {
  project.task(GREEN, ...withIds("a"));
  boxAgent(project, { a: [finishWith("touch broken"), ["rm broken", commit]] });
  assert.match(
    (await project.ralph("max_iterations", ["-n", "2"])).stdout,
    /HELD .*passed before it, and fails now[^]*REOPENED .*no change/,
  );
});

for (const [how, steps] of [["committed", [commit]], ["uncommitted", []]] as const) {
  scenario(`the ${how} work of a parked box that broke the check is taken out, and can come back`, async (project) => {
    project.commit({ [TASK]: taskText(GREEN, ...withIds("a", "b")), "lib.txt": "old\n" });
    const base = project.git("rev-parse", "HEAD");
    boxAgent(project, {
      a: [["touch broken; echo new > lib.txt", onlyTick(), ...steps], [blocked("no idea")]],
      b: [finishWith(GREEN, `[ $? = 0 ] && touch b.txt`)],
    });
    const { stdout, lastLine } = await project.ralph("needs_person");
    assert.match(lastLine, /1 of 2 done, .* passes/);
    assert.deepEqual([project.git("diff", "--name-only", base, "HEAD", "--", ":!.ralph"), marks(project)], [
      `${TASK}\nb.txt`,
      " x",
    ]);
    assert.equal(project.git("log", "--format=%s").includes("revert: build a"), how === "committed");

    const [{ files, command }] = (await project.report()).taken_out;
    assert.deepEqual([files, stdout.includes(command)], [["broken", "lib.txt"], true]);
    await project.spawn(["sh", "-c", command]).finished;
    assert.deepEqual([project.read("lib.txt"), project.exists("broken")], ["new\n", true]);
  });
}

scenario("tests may come first, and a check that is red holds no later tick", async (project) => {
  withTests(project, "tests", "half", "rest");
  boxAgent(project, { tests: [finishWith(feature("x"), "rm x.sh")], rest: [finishWith(feature("x"))] });
  assert.doesNotMatch((await project.ralph(0)).stdout, /REOPENED/);
  assert.equal(project.launches, 3);
});

scenario("what the user breaks between two iterations is not held against the next box", async (project) => {
  project.task(GREEN, ...withIds("a", "b"));
  boxAgent(project);
  const run = project.start(["--calls", "1"]);
  await run.printed(/WAIT/);
  await project.ralph(0, ["stop"]);
  await run.finished;
  project.commit({ broken: "" });
  assert.doesNotMatch((await project.ralph("max_iterations", ["-n", "1"])).stdout, /REOPENED/);
});

scenario("a failure that does not come twice does not count, and the check is named as flaky", async (project) => {
  project.task('test ! -e a.txt || ! mkdir "$HOME/once" 2>/dev/null', ...withIds("a"));
  boxAgent(project);
  assert.match((await project.ralph(0)).stdout, /passed on a second run: it is flaky/);
  assert.deepEqual([project.launches, (await project.report()).flaky_check], [1, true]);
});

scenario("a box's own check decides its tick, is guarded, and runs again at the end", async (project) => {
  project.task(undefined, ...withIds("a check: test -s a.txt", "b", "c check: true"));
  boxAgent(project, {
    a: [finishWith("touch a.txt", edit(TASK, "s/test -s a.txt/true/")), finishBox],
    b: [finishWith("rm a.txt; touch b.txt")],
    c: [[onlyTick()]],
    "": [["echo again > a.txt"]],
  });
  const { stdout } = await project.ralph(0);
  assert.match(
    stdout,
    /REFUSED The check of "Build a" was changed[^]*REOPENED "Build a": its own check `test -s a.txt` fails/,
  );
  assert.match(project.prompt(5), /the check of "Build a", fails/);
  assert.equal(await proofs(project), "proved claimed unchanged");
});

scenario("a check that an agent gives its own box counts for nothing", async (project) => {
  project.task("true", "First thing");
  project.claude([edit(TASK, "s/First thing/& <!-- check: true -->/"), onlyTick()]);
  assert.match((await project.ralph("max_iterations", ["-n", "1"])).stdout, /REOPENED/);
});

for (const [mode, [...args]] of MODES) {
  scenario(`a box with a test that needs its code is proved in four runs, ${mode}`, async (project) => {
    withTests(project, "a", "b needs: a", "c needs: b");
    boxAgent(project, {
      a: [finishWith(feature("a"))],
      c: [[say("<ralph>ALREADY: a did it</ralph>"), ...finishWith()]],
    });
    const { lastLine, stdout } = await project.ralph(0, args);
    assert.equal(lastLine, "Done: 3 boxes, 1 proved, 1 only checked, 1 unchanged.");
    assert.doesNotMatch(stdout, /--review/);
    assert.deepEqual([runs(project), copies(project), (await project.report()).check.passed], [
      1 + 4 + 1 + 1,
      [],
      true,
    ]);
  });

  scenario(`a reviewer reopens a box with its reason, and the third rejection parks it, ${mode}`, async (project) => {
    project.task("true", ...withIds("good", "bad", "mute"));
    const review = (
      ...steps: string[]
    ) => [`if grep -q "You review" "$PROMPT"; then touch meddled; ${steps.join("\n")}\nelse`, ...finishBox, "fi"];
    boxAgent(project, {
      good: [review(say("<ralph>APPROVE</ralph>"))],
      bad: [review(say("<ralph>REJECT: it ignores input</ralph>"))],
      mute: [review(say("I would not say <ralph>APPROVE</ralph> yet."))],
    });
    await project.ralph("gutter", [...args, "--review", "claude:judge"]);
    const report = await project.report();
    assert.deepEqual(report.boxes.map(({ proof }) => proof), ["reviewed", null, "checked"]);
    assert.deepEqual([project.launches, (await project.status()).calls_made_this_hour, report.cost_usd], [10, 10, 0.1]);
    assert.match(promptsFor(project, "good")[1], /Build good[^]*changed no test file[^]*\+\+\+ b\/good\.txt/);
    assert.match(promptsFor(project, "bad")[2], /reviewer rejected[^]*it ignores input/);
    assert.match(project.args(given(project).lastIndexOf("good") + 1).join(" "), /--tools=Read.*--model=judge/);
    assert.equal(project.git("log", "--all", "--oneline", "--", "meddled") + project.exists("meddled"), "false");
  });

  scenario(`to edit a failing test is to weaken it, ${mode}`, async (project) => {
    project.commit({
      [TASK]: taskText(COUNTED, ...withIds("a")),
      "tests/sum.sh": 'test "$(sh sum.sh)" = 3\n',
      "sum.sh": "echo 2\n",
    });
    const fix = [edit("tests/sum.sh", "s/2/3/"), "echo 'echo 3' > sum.sh", commit, claim];
    project.claude([`RALPH_BOX=a`, ...finishWith(edit("tests/sum.sh", "s/3/2/"))], [claim], fix);
    assert.match(
      (await project.ralph(args.length > 0 ? "jobs_failed" : "tests_weakened", args)).stdout,
      /WEAKENED .*tests\/sum\.sh/,
    );
    await project.ralph(0, args);
  });
}

scenario("a review that the budget does not allow is left for the next run", async (project) => {
  project.task("true", ...withIds("a"));
  boxAgent(project, { a: [finishBox, [say("<ralph>APPROVE</ralph>")]] });
  await project.ralph("budget", ["--review", "--max-cost", "0.01"]);
  await project.ralph(0, ["--review"]);
  assert.deepEqual([project.launches, await proofs(project)], [2, "reviewed"]);
});

scenario("the copy has ignored files, and nothing that runs there writes through to the project", async (project) => {
  const check = `test -e deps/tool && echo "$PWD" | tee -a deps/tool linked/log "$CACHE/log" && ${COUNTED}`;
  project.link("tee");
  project.commit({
    [TASK]: taskText(check, ...withIds("a")),
    "tests/old.sh": "true\n",
    ".gitignore": "deps\nlinked\n",
  });
  project.write({ "deps/tool": "" });
  fs.symlinkSync(project.path("deps"), project.path("linked"));
  boxAgent(project, { a: [finishWith(feature("a"))] });
  await project.ralph(0, [], { env: { CACHE: project.path("deps") } });
  assert.equal(await proofs(project), "proved");
  assert.doesNotMatch(project.read("deps/tool") + project.read("deps/log"), /ralph-copy/);
});

scenario("a check that cannot pass in a copy proves nothing, and blocks nothing", async (project) => {
  withTests(project, "a");
  boxAgent(project, { a: [finishWith(feature("a"))] });
  await project.ralph(0, ["--check", `case $PWD in */ralph-copy-*) exit 1 ;; esac`]);
  assert.partialDeepStrictEqual((await project.report()).boxes, [{
    proof: "checked",
    evidence: "the check fails in a copy of the project",
  }]);
});

for (const what of ["proof", "review"]) {
  scenario(
    `a kill during a ${what} leaves the tree as it was, and the next start clears up and judges`,
    async (project) => {
      const once = `if mkdir "$HOME/once"; then AGENT='${project.agentDir}'; ${reach("ready")}; ${hang}; fi`;
      withTests(project, "a");
      boxAgent(project, {
        a: [finishWith(feature("a")), [what === "review" ? once : ":", say("<ralph>APPROVE</ralph>")]],
      });
      const args = [
        "--review",
        "--check",
        what === "proof" ? `case $PWD in */ralph-copy-*) ${once} ;; esac; ${COUNTED}` : COUNTED,
      ];
      await project.cutShort("SIGKILL", args);
      assert.deepEqual([project.git("status", "--porcelain"), project.exists("a.sh"), copies(project).length], [
        "",
        true,
        1,
      ]);
      const pid = await project.reached("ready");
      await until(() => !isRunning(pid));
      await project.ralph(0, args);
      assert.deepEqual([copies(project), await proofs(project)], [[], "proved"]);
    },
  );
}

scenario("a shell test whose value changes with the code is changed to fit, and not weakened", async (project) => {
  const test = (value: number) => `test "$(sh value.sh)" = ${value}`;
  project.commit({ "value.sh": "echo 1\n", "tests/value.sh": `${test(1)}\n` });
  project.task("sh tests/value.sh", "Print 2");
  project.claude(["echo 'echo 2' > value.sh", `echo '${test(2)}' > tests/value.sh`, onlyTick(), commit]);
  assert.match((await project.ralph(0)).stdout, /changed to fit/);
});
