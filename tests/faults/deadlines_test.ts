import assert from "node:assert/strict";
import { finishJob, jobAgent, marks, recordingGh } from "../support/jobs.ts";
import { isRunning, scenario, type TestProject } from "../support/project.ts";
import { change, commit, hang, reach, tick } from "../support/scripted_agent.ts";

const waiting = (project: TestProject) => `AGENT=${project.agentDir}; ${reach("ready")}; ${hang}`;

/** Has git run a program that waits for ever. Returns the command that sets that up. */
function waitingProgram(project: TestProject, ...settings: string[]) {
  project.program("waits", `#!/bin/sh\n${waiting(project)}\n`);
  return settings.map((setting) => `git config ${setting}`).join("; ");
}

/** Git has to filter a file to tell whether it has changed, as long as its size has not. */
const FILTERED = { ".gitattributes": "filtered filter=slow\n", filtered: "old\n" };

const PLACES: Record<string, (project: TestProject) => string[]> = {
  "a filter, before the run": (project) => {
    waitingProgram(project);
    project.commit(FILTERED);
    project.git("config", "filter.slow.clean", "waits");
    project.write({ filtered: "new\n" });
    project.claude([tick()]);
    return [];
  },
  "a filter, after an iteration": (project) => {
    project.commit(FILTERED);
    project.claude(["echo new > filtered", waitingProgram(project, "filter.slow.clean waits")]);
    return [];
  },
  "the signer of ralph's commit": (project) => {
    project.claude([change, waitingProgram(project, "gpg.program waits", "commit.gpgsign true")]);
    return ["--auto-commit"];
  },
  "the signer of a job's last commit": (project) => {
    jobAgent(project, { one: [[...finishJob, waitingProgram(project, "gpg.program waits", "commit.gpgsign true")]] });
    return ["--parallel"];
  },
  "the check": (project) => {
    project.claude([tick()]);
    return ["--check", waiting(project)];
  },
};

for (const [place, setUp] of Object.entries(PLACES)) {
  for (const [way, flags, code] of [["SIGINT", [], 130], ["--max-time", ["--max-time", "1s"], 1]] as const) {
    scenario(`${way} ends ${place}`, async (project) => {
      project.task(undefined, "one");
      // On a slow machine the time may be up before the program has started. Then there is none to look for.
      const run = project.start([...setUp(project), ...flags]);
      if (way === "SIGINT") await project.reached("ready").then(() => run.kill("SIGINT"));
      const outcome = await run.finished;
      assert.equal(outcome.code, code, outcome.output);
      assert.match(outcome.output, way === "SIGINT" ? /Interrupted/ : /Out of budget/);
      const pid = Number(project.peek(`${project.agentDir}/ready`));
      assert.ok(!(pid && isRunning(pid)) && !project.exists(".git/index.lock"));
    });
  }
}

scenario("a merge whose check is ended by --max-time does not land", async (project) => {
  project.task(waiting(project), "one");
  jobAgent(project);
  assert.match((await project.ralph("budget", ["--parallel", "--max-time", "3s"])).lastLine, /^Out of budget/);
  assert.equal(marks(project), " ");
});

for (
  const [name, hook, code, calls] of [["outlasts --max-time", "sleep 5", 0, /^pr create/], [
    "but not by long",
    hang,
    "error",
    /^$/,
  ]] as const
) {
  scenario(`the closing push ${name}`, async (project) => {
    project.task(undefined, "First thing");
    project.remote();
    recordingGh(project);
    project.hook("pre-push", hook);
    project.claude([tick(), commit, hang]);
    await project.ralph(code, ["--branch", "feature", "--pr", "--max-time", "4s"]);
    assert.match(project.peek(`${project.agentDir}/gh`), calls);
  });
}
