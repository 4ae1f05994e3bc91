import assert from "node:assert/strict";
import { postRequest } from "../../lib/store/inbox.ts";
import { openProject } from "../../lib/store/project.ts";
import { isRunning, scenario } from "../support/sandbox.ts";
import { change, commit, reach, replay, result, say, usageLimit, waitFor } from "../support/scripted_agent.ts";
import { addBox, doOne, loopWith, scripted, STUBBORN, stubbornPid, unpushed } from "../support/scripts.ts";

const REVIEW = `supervisor: supervisor("Review", { every: 1 })`;
const REVIEW_THEN_TOUCH =
  `supervisor: { every: 1, async run() { await runPi("Review"); await runCommand(["touch", "on"]); } }`;

scenario("two commits in an iteration skip neither push nor supervisor, nor does the last iteration", async (box) => {
  const supervisor = `supervisor: { every: 3, run: ({ commits }) => console.log("seen", commits) }`;
  scripted(box, loopWith(`pushEvery: 3, ${supervisor}`), "One", "Two", "Three", "Four");
  box.remote();
  box.claude([change, commit, ...doOne()]);
  const { stdout } = await box.ralph(0, ["x.ts"]);

  assert.deepEqual(stdout.match(/seen \d+|PUSH.*/g), ["seen 4", "PUSH 4 commits", "seen 8", "PUSH 4 commits"]);
  assert.equal(unpushed(box), 0);
  assert.match(box.read(".ralph/activity.log"), /SCRIPT seen 8/);
});

scenario("commits gather from run to run, and a supervisor that was cut short is still due", async (box) => {
  const fields = `pushEvery: 2, supervisor: supervisor("Review", { every: 2 })`;
  scripted(box, loopWith(fields), "One", "Two", "Three", "Four", "Five");
  box.remote();
  box.claude(doOne(), doOne(), [usageLimit()], doOne(), [], doOne());
  const seen = [];
  for (const code of [0, 0, 0, 0]) {
    const { stdout } = await box.ralph(code, ["x.ts", "--once"]);
    seen.push(stdout.match(/(SUPERVISOR|PUSH).*/g)?.join());
  }
  assert.deepEqual(seen, [
    undefined,
    "SUPERVISOR after 2 commits,PUSH 2 commits",
    "SUPERVISOR after 3 commits",
    "PUSH 2 commits",
  ]);
});

scenario("a box that the last supervisor adds is done before the run is, and its cost counts", async (box) => {
  scripted(box, loopWith(`supervisor: supervisor("Review", { every: 1, model: "big" })`), "One");
  box.claude(doOne(), [addBox("Found in review")], doOne(), []);
  assert.match((await box.ralph(0, ["x.ts"])).lastLine, /^Done: 2 of 2/);

  assert.equal(box.launches, 4);
  assert.match(box.prompt(2), /^Review/);
  assert.ok(box.args(2).includes("--model=big"));
  assert.equal((await box.report()).cost_usd, 0.04);
});

scenario("a supervisor is not shown as working on the next box, and is left out after a pause", async (box) => {
  scripted(box, loopWith(REVIEW), "One", "Two", "Three");
  box.claude(doOne(), [], [reach("second"), waitFor("paused"), ...doOne()]);
  const ralph = box.start(["x.ts"]);
  await box.reached("second");
  postRequest(await openProject(box.dir), "pause");
  await ralph.printed(/PAUSE requested/);
  box.release("paused");
  const { stdout, lastLine } = await ralph.finished;

  assert.match(stdout, /^\[supervisor\] Iteration 2$/m);
  assert.match(lastLine, /^Paused on request/);
  assert.equal(box.launches, 3);
});

scenario("the check sees what the last supervisor did", async (box) => {
  scripted(box, loopWith(`supervisor: { every: 1, run: () => runCommand(["rm", "work.txt"]) }`), "One");
  box.claude(doOne());
  const { lastLine } = await box.ralph(1, ["x.ts", "-n", "1", "--check", "ls work.txt"]);
  assert.match(lastLine, /`ls work.txt` fails/);
  assert.equal(box.git("log", "-1", "--format=%s"), "ralph: changes by the supervisor");
});

for (
  const [what, steps, flags, lastLine] of [
    ["a login that stays bad", [replay("not-logged-in", 1)], ["--retry-for", "100ms"], /^The agent cannot work/],
    ["a usage limit", [replay("limit-five-hour", 1)], ["--on-limit", "exit"], /^Usage limit reached/],
    ["a spent budget", [result(2)], ["--max-cost", "1"], /^Out of budget/],
    ["an agent that is blocked", [say("<ralph>BLOCKED: no key</ralph>")], [], /^The agent needs you: no key/],
  ] as const
) {
  scenario(`${what} in runPi ends the script`, async (box) => {
    scripted(box, loopWith(REVIEW_THEN_TOUCH), "One", "Two");
    box.claude(doOne(), [...steps]);
    assert.match((await box.ralph(1, ["x.ts", ...flags])).lastLine, lastLine);
    assert.equal(box.launches > 2, flags[0] === "--retry-for");
    assert.ok(!box.exists("on"));
  });
}

scenario("a stop inside run() is not taken for a halt", async (box) => {
  scripted(box, loopWith(`async run() { await runPi("Look"); return halt("fine"); }`), "One");
  box.claude([replay("not-logged-in", 1)]);
  assert.match((await box.ralph(1, ["x.ts"])).lastLine, /^The agent cannot work/);
});

scenario("finished work stays done when its supervisor meets a limit", async (box) => {
  scripted(box, loopWith(REVIEW), "One");
  box.claude(doOne(), [replay("limit-five-hour", 1)]);
  assert.match((await box.ralph(0, ["x.ts", "--on-limit", "exit"])).lastLine, /^Done/);
  assert.equal(box.launches, 2);
});

scenario("runPi tells of a failed agent, and runs one agent at a time", async (box) => {
  const run = `run: async () => halt(JSON.stringify(await Promise.all([runPi("A"), runPi("B")])))`;
  scripted(box, loopWith(run));
  box.claude([`sleep 0.2; touch "$AGENT/first"; exit 3`], [`ls "$AGENT/first" > /dev/null || exit 4`]);
  assert.match((await box.ralph(0, ["x.ts"])).lastLine, /\[\{"ok":false\},\{"ok":true\}\]$/);
});

scenario("runCommand takes its words as they are, and its timeout kills all that it started", async (box) => {
  const run = `async run() {
    const failed = await runCommand(["sh", "-c", 'echo "$0"; exit 3', "$(touch x)"]);
    return halt(JSON.stringify([failed, await runCommand(${STUBBORN}, { timeout: "2s" })]));
  }`;
  scripted(box, loopWith(run));
  box.claude([]);
  const { lastLine } = await box.ralph(0, ["x.ts", "--kill-grace", "0.1"]);

  assert.deepEqual(JSON.parse(lastLine.replace("Halted by the script: ", "")), [
    { exitCode: 3, timedOut: false, output: "$(touch x)\n" },
    { exitCode: null, timedOut: true, output: "" },
  ]);
  assert.ok(stubbornPid(box) > 0 && !isRunning(stubbornPid(box)));
});
