import assert from "node:assert/strict";
import { isRunning, scenario } from "../support/project.ts";
import { hang, reach } from "../support/scripted_agent.ts";
import { IMPORTS, loopWith, scripted, STUBBORN, stubbornPid } from "../support/scripts.ts";
import { until } from "../support/until.ts";

const FAULTS: [script: string, message: RegExp][] = [
  [`\nconst x = {;`, /x\.ts:2: Expected/],
  [`\nconst x = 1 1;`, /x\.ts:2: Expected ";"/],
  [`\nimport { nope } from "ralph";\nvoid 0, globalThis.x = nope;`, /x\.ts: Export named 'nope' not found/],
  [`\nimport "missing";`, /x\.ts:2: Cannot find package 'missing'/],
  [`interface A {\n  a: 1;\n}\nthrow new Error("boom");`, /x\.ts:4: boom/],
  [`throw "words";`, /x\.ts: It threw "words"/],
  [IMPORTS, /x\.ts: It never called loop\(\)/],
  [`${IMPORTS}\nawait runCommand(["env"]);`, /x\.ts: It never called loop\(\)/],
  [`${IMPORTS}\nawait runPi("Go");`, /x\.ts:2: runPi\(\) works only inside/],
  [`${IMPORTS}\nloop();`, /x\.ts:2: The options of loop\(\) must be an object, not undefined/],
  [`${IMPORTS}\nloop({ run() {} });`, /x\.ts:2: "taskFile" is missing from loop\(\)/],
  [`${loopWith()}throw new Error("later");`, /x\.ts:5: later/],
  [`${loopWith()}loop({ taskFile: "B.md", run() {} });`, /x\.ts:5: loop\(\) was called twice/],
  [loopWith(`timeout: "5 minuts"`), /x\.ts:3: "timeout" of loop\(\) must be seconds, .* not "5 minuts"/],
  [`${IMPORTS}\nloop({ taskFile: ".", run() {} });`, /x\.ts:2: "taskFile" of loop\(\) must be a file/],
  [
    `${IMPORTS}\nawait loop({ taskFile: "T.md", run: () => halt("fine") });\nthrow new Error("after");`,
    /x\.ts:3: after/,
  ],
  [loopWith(`timeout: -1`), /x\.ts:3: "timeout" of loop\(\) must be/],
  [loopWith(`pushEvry: 2`), /x\.ts:3: "pushEvry" is not an option of loop\(\)\. Did you mean "pushEvery"\?/],
  [loopWith(`supervisor: { every: 0, run() {} }`), /x\.ts:3: "every" of the supervisor must be a whole number/],
  [loopWith(`supervisor: supervisor("Look")`), /x\.ts:3: "every" is missing from supervisor\(\)/],
  [loopWith(`supervisor: supervisor("Look", { every: 9, provider: "acme" })`), /x\.ts:3: claude cannot choose a prov/],
  [loopWith(`run() { return work("Go", { modle: "x" }); }`), /x\.ts:3: "modle" is not an option of work\(\)/],
  [loopWith(`run() { return work("Go", { thinking: "hihg" }); }`), /x\.ts:3: claude has no thinking level "hihg"/],
  [loopWith(`run() { return generate(); }`), /x\.ts:3: The prompt of generate\(\) must be text, not undefined/],
  [loopWith(`async run() { await runCommand("make all"); }`), /x\.ts:3: The command of runCommand\(\) must be a list/],
  [loopWith(`run() { work("Go"); }`), /x\.ts:2: run\(\) must return work\(\), .* not undefined/],
  [loopWith(`run: () => ({ kind: "halt" })`), /x\.ts:2: run\(\) must return/],
  [loopWith(`async run(state) { await 0; state.no.such; }`), /x\.ts:3: undefined is not an object/],
  [loopWith(`run() { Promise.reject(new Error("stray")); return halt("fine"); }`), /x\.ts:3: stray/],
  [loopWith(`run() { process.exit(3); }`), /x\.ts:3: It called process\.exit\(3\)/],
];

scenario("a faulty script gets its file and line, exit 1, no stack and no agent", async (project) => {
  project.commit();
  project.claude([]);
  for (const [script, message] of FAULTS) {
    project.write({ "x.ts": script });
    // Some fail before the run, some in it and some after it.
    const { code, output } = await project.start(["x.ts"]).finished;
    assert.equal(code, 1, output);
    assert.match(output, new RegExp(`The script failed: ${message.source}`), script);
    assert.doesNotMatch(output, /^\s+at /m);
  }
  assert.equal(project.launches, 0);
  assert.equal((await project.status()).status, "error");
  assert.match((await project.ralph(1, ["x.ts", "--dry-run"])).stderr, /The script failed: x\.ts:3/);
  project.write({ "x.ts": loopWith("run: () => new Promise(() => {})") });
  assert.match((await project.ralph(1, ["x.ts", "--dry-run"])).stderr, /x\.ts: It awaits a promise that nothing can/);
  assert.match((await project.ralph(1, ["y.ts"])).stderr, /There is no script "y.ts"/);
});

scenario("a stray error ends the agent and the script's commands", async (project) => {
  const stray =
    `import fs from "node:fs"; setInterval(() => { if (fs.existsSync("now")) throw new Error("stray"); }, 20);`;
  scripted(
    project,
    `${loopWith()}${stray}\nsetTimeout(() => runCommand(${STUBBORN.replace("trap '' TERM; ", "")}));`,
    "One",
  );
  project.claude([reach("working"), hang]);
  const ralph = project.start(["x.ts"]);
  const pids = [await project.reached("working"), await until(() => stubbornPid(project))];
  project.write({ now: "" });
  const { code, lastLine } = await ralph.finished;

  assert.deepEqual([code, lastLine], [1, "The script failed: x.ts:5: stray"]);
  assert.deepEqual(pids.filter(isRunning), []);
});

const WAIT = `console.log("waiting"); await new Promise(() => setInterval(() => {}, 1000));`;

for (
  const [where, script] of Object.entries({
    "before its loop": WAIT,
    "in run()": loopWith(`async run() { ${WAIT} }`),
    "after its loop": `${IMPORTS}\nawait loop({ taskFile: "T.md", run: () => halt("fine") });\n${WAIT}`,
  })
) {
  scenario(`Ctrl-C ends a script that waits for ever ${where}`, async (project) => {
    scripted(project, script);
    project.claude([]);
    const ralph = project.start(["x.ts"]);
    await ralph.printed(/waiting/);
    ralph.kill("SIGINT");
    const { code, output } = await ralph.finished;
    assert.equal(code, 130, output);
    assert.match(output, /Interrupted: by Ctrl-C/);
  });
}

scenario("Ctrl-C ends a script's command, and the script goes no further", async (project) => {
  scripted(project, loopWith(`async run() { await runCommand(${STUBBORN}); console.log("went on"); }`));
  project.claude([]);
  const ralph = project.start(["x.ts", "--kill-grace", "0.1"]);
  const pid = await until(() => stubbornPid(project));
  ralph.kill("SIGINT");
  const { code, output } = await ralph.finished;
  assert.deepEqual([code, isRunning(pid), output.includes("went on")], [130, false, false]);
});

scenario("--max-time ends a script that waits for ever", async (project) => {
  scripted(project, loopWith(`async run() { ${WAIT} }`));
  project.claude([]);
  assert.match((await project.ralph("budget", ["x.ts", "--max-time", "1s"])).lastLine, /^Out of budget/);
});

scenario("process.exit(0) is a halt, with its record", async (project) => {
  scripted(project, loopWith("run: () => process.exit(0)"));
  project.claude([]);
  await project.ralph(0, ["x.ts"]);
  assert.equal((await project.status()).exit_reason, "script_halted");
});
