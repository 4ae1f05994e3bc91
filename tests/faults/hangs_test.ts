import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { isRunning, scenario } from "../support/project.ts";
import { change, hang, reach, result, tick } from "../support/scripted_agent.ts";

scenario("silence after the first event is an idle timeout, and is logged", async (project) => {
  project.task(undefined, "First thing");
  project.claude([hang]);
  await project.ralph("iteration_failed", ["once", "--idle-timeout", "500ms"]);
  assert.match(project.read(".ralph/errors.log"), /TIMEOUT the agent was idle for 0.5s/);
});

scenario("a timeout works with only git, sh and the agent on PATH, and earlier work counts", async (project) => {
  project.task(undefined, "First thing");
  for (const tool of "awk cat chmod cp env grep head ls mkdir mv rm sed sleep tail touch tr wc".split(" ")) {
    rmSync(`${project.bin}/${tool}`);
  }
  project.program("agent", `#!/bin/sh\necho '- [x] First thing' > RALPH_TASK.md\necho x > work\nexec /bin/sleep 600`);
  assert.match(
    (await project.ralph(0, ["--agent-command", "agent", "--timeout", "3s"])).stdout,
    /TIMEOUT the iteration ran for 3s/,
  );
});

scenario("an agent that stays alive after its result is ended, and has succeeded", async (project) => {
  project.task(undefined, "First thing");
  project.claude([change, result(), reach("answered"), hang]);
  assert.match((await project.ralph(0, ["once"])).stdout, /stayed alive after its result/);
  assert.equal(isRunning(await project.reached("answered")), false);
});

scenario("--exit-grace sets how long it may stay", async (project) => {
  project.task(undefined, "First thing");
  // The sleep is cut short, unless the default of 3s applies.
  project.claude([result(), "sleep 2.5 & wait", change]);
  await project.ralph(0, ["once", "--exit-grace", "0"]);
  assert.equal(project.exists("work.txt"), false);
});

scenario("a commit with no message, the terminal and the end of input cause no hang", async (project) => {
  project.task(undefined, "First thing");
  project.program("editor", '#!/bin/sh\ntouch "$HOME/edited"; sleep 600');
  project.claude([change, "git add -A; git commit >&2", "cat /dev/tty", result(), "cat > /dev/null", tick()]);
  await project.ralph(0, ["-n", "1"], { env: { EDITOR: "editor", GIT_EDITOR: "editor" } });
  assert.equal(project.exists(`${project.home}/edited`), false);
});

scenario("a check that never exits is timed out, and has failed", async (project) => {
  project.task("trap 'exit 0' TERM; sleep 600 & wait", "First thing");
  project.claude([tick()]);
  assert.match(
    (await project.ralph("max_iterations", ["-n", "1", "--check-timeout", "300ms"])).stdout,
    /timed out after 0.3s/,
  );
});
