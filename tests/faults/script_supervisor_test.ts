import assert from "node:assert/strict";
import { isRunning, scenario } from "../support/project.ts";
import { change, commit, reach, replay, result, say, usageLimit, waitFor } from "../support/scripted_agent.ts";
import { addBox, doOne, loopWith, scripted, STUBBORN, stubbornPid, unpushed } from "../support/scripts.ts";

const REVIEW = `supervisor: supervisor("Review", { every: 1 })`;
const REVIEW_THEN_TOUCH =
  `supervisor: { every: 1, async run() { await runPi("Review"); await runCommand(["touch", "on"]); } }`;

scenario(
  "two commits in an iteration skip neither push nor supervisor, nor does the last iteration",
  async (project) => {
    const supervisor = `supervisor: { every: 3, run: ({ commits }) => console.log("seen", commits) }`;
    scripted(project, loopWith(`pushEvery: 3, ${supervisor}`), "One", "Two", "Three", "Four");
    project.remote();
    project.claude([change, commit, ...doOne()]);
    const { stdout } = await project.ralph(0, ["x.ts"]);

    assert.deepEqual(stdout.match(/seen \d+|PUSH.*/g), ["seen 4", "PUSH 4 commits", "seen 8", "PUSH 4 commits"]);
    assert.equal(unpushed(project), 0);
    assert.match(project.read(".ralph/activity.log"), /SCRIPT seen 8/);
  },
);

scenario("commits gather from run to run, and a supervisor that was cut short is still due", async (project) => {
  const fields = `pushEvery: 2, supervisor: supervisor("Review", { every: 2 })`;
  scripted(project, loopWith(fields), "One", "Two", "Three", "Four", "Five");
  project.remote();
  project.claude(doOne(), doOne(), [usageLimit()], doOne(), [], doOne());
  const seen = [];
  for (const code of [0, 0, 0, 0]) {
    const { stdout } = await project.ralph(code, ["x.ts", "--once", "--on-limit", "exit"]);
    seen.push(stdout.match(/(SUPERVISOR|PUSH).*/g)?.join());
  }
  assert.deepEqual(seen, [
    undefined,
    "SUPERVISOR after 2 commits,PUSH 2 commits",
    "SUPERVISOR after 3 commits",
    "PUSH 2 commits",
  ]);
});

scenario("a box that the last supervisor adds is done before the run is, and its cost counts", async (project) => {
  scripted(project, loopWith(`supervisor: supervisor("Review", { every: 1, model: "big" })`), "One");
  project.claude(doOne(), [addBox("Found in review")], doOne(), []);
  assert.match((await project.ralph(0, ["x.ts"])).lastLine, /^Done: 2 box/);

  assert.equal(project.launches, 4);
  assert.match(project.prompt(2), /^Review/);
  assert.ok(project.args(2).includes("--model=big"));
  assert.equal((await project.report()).cost_usd, 0.04);
});

scenario("a supervisor is not shown as working on the next box, and is left out after a pause", async (project) => {
  scripted(project, loopWith(REVIEW), "One", "Two", "Three");
  project.claude(doOne(), [], [reach("second"), waitFor("paused"), ...doOne()]);
  const ralph = project.start(["x.ts"]);
  await project.reached("second");
  await project.ralph(0, ["stop"]);
  await ralph.printed(/PAUSE requested/);
  project.release("paused");
  const { stdout, lastLine } = await ralph.finished;

  assert.match(stdout, /^\[supervisor\] Iteration 2$/m);
  assert.match(lastLine, /^Paused on request/);
  assert.equal(project.launches, 3);
});

scenario("the check sees what the last supervisor did", async (project) => {
  scripted(project, loopWith(`supervisor: { every: 1, run: () => runCommand(["rm", "work.txt"]) }`), "One");
  project.claude(doOne());
  const { lastLine } = await project.ralph("max_iterations", ["x.ts", "-n", "1", "--check", "ls work.txt"]);
  assert.match(lastLine, /`ls work.txt` fails/);
  assert.equal(project.git("log", "-1", "--format=%s"), "chore: add the changes by ralph's supervisor");
});

for (
  const [what, steps, flags, reason, lastLine] of [
    [
      "a login that stays bad",
      [replay("not-logged-in", 1)],
      ["--retry-for", "100ms"],
      "agent_error",
      /^The agent cannot work/,
    ],
    [
      "a usage limit",
      [replay("limit-five-hour", 1)],
      ["--on-limit", "exit"],
      "api_5hour_limit",
      /^Usage limit reached/,
    ],
    ["a spent budget", [result(2)], ["--max-cost", "1"], "budget", /^Out of budget/],
    [
      "an agent that is blocked",
      [say("<ralph>BLOCKED: no key</ralph>")],
      [],
      "needs_person",
      /^The agent needs you: no key/,
    ],
  ] as const
) {
  scenario(`${what} in runPi ends the script`, async (project) => {
    scripted(project, loopWith(REVIEW_THEN_TOUCH), "One", "Two");
    project.claude(doOne(), [...steps]);
    assert.match((await project.ralph(reason, ["x.ts", ...flags])).lastLine, lastLine);
    assert.equal(project.launches > 2, flags[0] === "--retry-for");
    assert.ok(!project.exists("on"));
  });
}

scenario("a stop inside run() is not taken for a halt", async (project) => {
  scripted(project, loopWith(`async run() { await runPi("Look"); return halt("fine"); }`), "One");
  project.claude([replay("not-logged-in", 1)]);
  assert.match((await project.ralph("agent_error", ["x.ts"])).lastLine, /^The agent cannot work/);
});

scenario("finished work stays done when its supervisor meets a limit", async (project) => {
  scripted(project, loopWith(REVIEW), "One");
  project.claude(doOne(), [replay("limit-five-hour", 1)]);
  assert.match((await project.ralph(0, ["x.ts", "--on-limit", "exit"])).lastLine, /^Done/);
  assert.equal(project.launches, 2);
});

scenario("runPi tells of a failed agent, and runs one agent at a time", async (project) => {
  const run = `run: async () => halt(JSON.stringify(await Promise.all([runPi("A"), runPi("B")])))`;
  scripted(project, loopWith(run));
  project.claude([`sleep 0.2; touch "$AGENT/first"; exit 3`], [`ls "$AGENT/first" > /dev/null || exit 4`]);
  assert.match((await project.ralph(0, ["x.ts"])).lastLine, /\[\{"ok":false\},\{"ok":true\}\]$/);
});

scenario("runCommand takes its words as they are, and its timeout kills all that it started", async (project) => {
  const run = `async run() {
    const failed = await runCommand(["sh", "-c", 'echo "$0"; exit 3', "$(touch x)"]);
    return halt(JSON.stringify([failed, await runCommand(${STUBBORN}, { timeout: "2s" })]));
  }`;
  scripted(project, loopWith(run));
  project.claude([]);
  const { lastLine } = await project.ralph(0, ["x.ts", "--kill-grace", "0.1"]);

  assert.deepEqual(JSON.parse(lastLine.replace("Halted by the script: ", "")), [
    { exitCode: 3, timedOut: false, output: "$(touch x)\n" },
    { exitCode: null, timedOut: true, output: "" },
  ]);
  assert.ok(stubbornPid(project) > 0 && !isRunning(stubbornPid(project)));
});
