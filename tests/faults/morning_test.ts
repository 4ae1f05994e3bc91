import assert from "node:assert/strict";
import fs from "node:fs";
import { blocked, boxAgent, finishBox, finishWith, withIds } from "../support/night.ts";
import { scenario } from "../support/project.ts";
import { commit, hang, reach, result, say } from "../support/scripted_agent.ts";

scenario("after three runs and a crash, each box has its own commits and cost, and they add up", async (project) => {
  project.task("true", ...withIds("a", "b", "c"));
  const paid = (usd: number, ...steps: string[]) => [...steps, result(usd)];
  boxAgent(project, {
    a: [paid(0.5, "touch half.txt", commit), paid(0.25, ...finishBox, say("Done.\n\nThe parser is only a stub."))],
    b: [["touch early.txt", commit, reach("ready"), hang], paid(1, ...finishBox)],
    c: [paid(2, ...finishBox)],
  });
  await project.ralph("max_iterations", ["-n", "1"]);
  await project.cutShort("SIGKILL");
  await project.ralph("max_iterations", ["-n", "1"]);
  await project.ralph(0);

  const launch = (number: number) => project.git("log", "--format=%H", `--grep=launch ${number}$`);
  const report = await project.report();
  assert.partialDeepStrictEqual(report, {
    iterations: 1,
    cost_usd: 2,
    task: { runs: 3, iterations: 4, cost_usd: 3.75 },
    boxes: [
      { id: "a", attempts: 2, cost_usd: 0.75, commits: [launch(1), launch(2)], files: ["a.txt", "half.txt"] },
      { id: "b", attempts: 2, cost_usd: 1, commits: [launch(3), launch(4)], files: ["b.txt", "early.txt"] },
      { id: "c", attempts: 1, cost_usd: 2, commits: [launch(5)], files: ["c.txt"], proof: "checked" },
    ],
  });
  assert.match(
    project.git(...report.task.diff.split(" ").slice(1), "--name-only"),
    /a\.txt\nb\.txt\nc\.txt\nearly\.txt\nhalf/,
  );
  assert.match(
    (await project.ralph(0, ["report"])).stdout,
    /Build a .*2 attempts.*\$0\.75.*\n.*only a stub[^]*over 3 runs/,
  );
  const one = (await project.ralph(0, ["report", "a"])).stdout;
  assert.match(one, /Iteration 1: [^]*Iteration 2: [^]*only a stub[^]*\+\+\+ b\/a\.txt\n@@.*\n\+2/);
  assert.doesNotMatch(one, /b\.txt/);
  assert.match((await project.ralph(2, ["report", "nope"])).stderr, /no box or folder "nope"/);

  fs.rmSync(project.path(".ralph/runs"), { recursive: true });
  assert.deepEqual((await project.report()).boxes, report.boxes, "the record outlives the runs' folders");
  const runs = JSON.parse((await project.ralph(0, ["runs", "--json"])).stdout);
  assert.deepEqual(runs.map(({ cost_usd }) => cost_usd), [0.5, 1.25, 2]);
});

for (const args of [[], ["loop", "--parallel"]]) {
  scenario(`the report opens with what needs the user, and what to look at ${args.at(-1) ?? ""}`, async (project) => {
    project.task("true", "Parse it, with tests <!-- id: parse -->", ...withIds("token", "sign human"));
    boxAgent(project, { parse: [finishWith("echo '// TODO: dates' > parse.js")], token: [[blocked("no token")]] });
    await project.ralph("needs_person", args);
    const { stdout } = await project.ralph(0, ["report"]);
    assert.match(
      stdout,
      /^Needs you\n +"Build token" is parked: no token\n +ralph answer token.*\n +"Build sign" is yours.*\n +ralph task complete sign\n\nLook at these/,
    );
    assert.match(
      stdout,
      /"Parse it, with tests": it asks for tests, and changed none; it added a TODO.*parse\.js; only checked[^]*Diff +git diff/,
    );
    assert.deepEqual((await project.report()).boxes.map(({ cost_usd, files }) => [cost_usd, files]), [
      [0.01, ["parse.js"]],
      [0.01, []],
      [null, []],
    ]);

    await project.ralph(0, ["answer", "token", "here"]);
    assert.doesNotMatch((await project.ralph(0, ["report"])).stdout, /is parked/);
  });
}

scenario("in GitHub Actions the report is the job's summary, and only ralph gives commands", async (project) => {
  project.task("echo '::error::failed'; false", ...withIds("a"));
  boxAgent(project, { a: [[say("<img src=x> @admin closes #1"), blocked("100% sure, no token")]] });
  const env = { GITHUB_ACTIONS: "true", GITHUB_STEP_SUMMARY: `${project.home}/summary` };
  const { stdout } = await project.ralph("needs_person", [], { env });
  assert.deepEqual(stdout.match(/^\s*::.*/gm), [
    '::warning file=RALPH_TASK.md,line=6,title="Build a" is parked::100%25 sure, no token',
  ]);
  const summary = project.read(env.GITHUB_STEP_SUMMARY);
  assert.match(summary, /### Needs you\n\n- "Build a" is parked[^]*\\<img/);
  assert.doesNotMatch(summary, /@admin|#1\b/);
});

scenario(
  "the console shows the agent's closing paragraph, and the line that tells why the check failed",
  async (project) => {
    project.task(
      "echo 'FAIL sum: 2 is not 3'; for n in 1 2 3 4 5 6 7 8 9; do echo ok $n; done; false",
      ...withIds("a"),
    );
    const flags = project.plainAgent(["printf 'Thinking.\\n\\nIt is a stub:\\ndates are missing.\\n'"]);
    const { stdout } = await project.ralph("max_iterations", [...flags, "-n", "1"]);
    assert.match(stdout, /failed \(exit 1\)\n +FAIL sum: 2 is not 3\n/);
    assert.match(stdout, /SAY It is a stub: dates are missing\./);
  },
);
