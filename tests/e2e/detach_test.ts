import assert from "node:assert/strict";
import { which } from "../../lib/system/which.ts";
import { isRunning, scenario, taskText } from "../support/project.ts";
import { reach, tick, waitFor } from "../support/scripted_agent.ts";
import { until } from "../support/until.ts";

scenario("Ctrl-C ends the wait for a detached loop that is slow to start", async (project) => {
  project.commit({ ".ralph/alpha.md": taskText(undefined, "a") });
  project.claude([tick(".ralph/alpha.md")]);
  // The log is there once the loop has been sent to the background.
  const hold = `if [ -e .ralph/detached.log ]; then ${reach("ready")}; ${waitFor("go")}; fi`;
  project.program("git", `#!/bin/sh\nAGENT='${project.agentDir}'\n${hold}\nexec '${which("git")}' "$@"\n`);
  project.defer(() => project.release("go"));
  const run = project.start(["start", "alpha", "--detach"]);
  await project.reached("ready");
  run.kill("SIGINT");
  const [, pid] = /goes on in the background \(pid (\d+)\)/.exec(
    await until(() => /goes on in.*\n/.test(run.seen.stdout) && run.seen.stdout),
  )!;
  assert.equal((await run.finished).code, 130);
  project.release("go");
  await until(() => !isRunning(Number(pid)));
  assert.equal(project.launches, 1);
});
