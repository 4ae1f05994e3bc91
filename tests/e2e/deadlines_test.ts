import assert from "node:assert/strict";
import { finishJob, jobAgent, marks, recordingGh } from "../support/jobs.ts";
import { isRunning, type Sandbox, scenario } from "../support/sandbox.ts";
import { change, commit, hang, reach, tick } from "../support/scripted_agent.ts";

const waiting = (box: Sandbox) => `AGENT=${box.agentDir}; ${reach("ready")}; ${hang}`;

/** Has git run a program that waits for ever. Returns the command that sets that up. */
function waitingProgram(box: Sandbox, ...settings: string[]) {
  box.program("waits", `#!/bin/sh\n${waiting(box)}\n`);
  return settings.map((setting) => `git config ${setting}`).join("; ");
}

const PLACES: Record<string, (box: Sandbox) => string[]> = {
  "an fsmonitor hook, before the run": (box) => {
    waitingProgram(box);
    box.git("config", "core.fsmonitor", "waits");
    box.claude([tick()]);
    return [];
  },
  "an fsmonitor hook, after an iteration": (box) => {
    box.claude([change, waitingProgram(box, "core.fsmonitor waits")]);
    return [];
  },
  "the signer of ralph's commit": (box) => {
    box.claude([change, waitingProgram(box, "gpg.program waits", "commit.gpgsign true")]);
    return ["--auto-commit"];
  },
  "the signer of a job's last commit": (box) => {
    jobAgent(box, { one: [[...finishJob, waitingProgram(box, "gpg.program waits", "commit.gpgsign true")]] });
    return ["--parallel"];
  },
  "the check": (box) => {
    box.claude([tick()]);
    return ["--check", waiting(box)];
  },
};

for (const [place, setUp] of Object.entries(PLACES)) {
  for (const [way, flags, code] of [["SIGINT", [], 130], ["--max-time", ["--max-time", "1s"], 1]] as const) {
    scenario(`${way} ends ${place}`, async (box) => {
      box.task(undefined, "one");
      // On a slow machine the time may be up before the program has started. Then there is none to look for.
      const run = box.start([...setUp(box), ...flags]);
      if (way === "SIGINT") await box.reached("ready").then(() => run.kill("SIGINT"));
      const outcome = await run.finished;
      assert.equal(outcome.code, code, outcome.output);
      assert.match(outcome.output, way === "SIGINT" ? /Interrupted/ : /Out of budget/);
      const pid = Number(box.peek(`${box.agentDir}/ready`));
      assert.ok(!(pid && isRunning(pid)) && !box.exists(".git/index.lock"));
    });
  }
}

scenario("a merge whose check is ended by --max-time does not land", async (box) => {
  box.task(waiting(box), "one");
  jobAgent(box);
  assert.match((await box.ralph(1, ["--parallel", "--max-time", "3s"])).lastLine, /^Out of budget/);
  assert.equal(marks(box), " ");
});

for (
  const [name, hook, code, calls] of [["outlasts --max-time", "sleep 5", 0, /^pr create/], [
    "but not by long",
    hang,
    1,
    /^$/,
  ]] as const
) {
  scenario(`the closing push ${name}`, async (box) => {
    box.task(undefined, "First thing");
    box.remote();
    recordingGh(box);
    box.hook("pre-push", hook);
    box.claude([tick(), commit, hang]);
    await box.ralph(code, ["--branch", "feature", "--pr", "--max-time", "4s"]);
    assert.match(box.peek(`${box.agentDir}/gh`), calls);
  });
}
