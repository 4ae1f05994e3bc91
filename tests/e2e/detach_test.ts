import assert from "node:assert/strict";
import { which } from "../../lib/system/which.ts";
import { isRunning, scenario, taskText } from "../support/sandbox.ts";
import { reach, tick, waitFor } from "../support/scripted_agent.ts";
import { until } from "../support/until.ts";

scenario("Ctrl-C ends the wait for a detached loop that is slow to start", async (box) => {
  box.commit({ ".ralph/alpha.md": taskText(undefined, "a") });
  box.claude([tick(".ralph/alpha.md")]);
  // The log is there once the loop has been sent to the background.
  const hold = `if [ -e .ralph/detached.log ]; then ${reach("ready")}; ${waitFor("go")}; fi`;
  box.program("git", `#!/bin/sh\nAGENT='${box.agentDir}'\n${hold}\nexec '${which("git")}' "$@"\n`);
  box.defer(() => box.release("go"));
  const run = box.start(["start", "alpha", "--detach"]);
  await box.reached("ready");
  run.kill("SIGINT");
  const [, pid] = /goes on in the background \(pid (\d+)\)/.exec(
    await until(() => /goes on in.*\n/.test(run.seen.stdout) && run.seen.stdout),
  )!;
  assert.equal((await run.finished).code, 130);
  box.release("go");
  await until(() => !isRunning(Number(pid)));
  assert.equal(box.launches, 1);
});
