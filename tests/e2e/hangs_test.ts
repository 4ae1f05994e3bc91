import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { isRunning, scenario } from "../support/sandbox.ts";
import { change, hang, reach, result, tick } from "../support/scripted_agent.ts";

scenario("silence after the first event is an idle timeout, and is logged", async (box) => {
  box.task(undefined, "First thing");
  box.claude([hang]);
  await box.ralph(1, ["once", "--idle-timeout", "500ms"]);
  assert.match(box.read(".ralph/errors.log"), /TIMEOUT the agent was idle for 0.5s/);
});

scenario("a timeout works with only git, sh and the agent on PATH, and earlier work counts", async (box) => {
  box.task(undefined, "First thing");
  for (const tool of "awk cat chmod cp env grep head ls mkdir mv rm sed sleep tail touch tr wc".split(" ")) {
    rmSync(`${box.bin}/${tool}`);
  }
  box.program("agent", `#!/bin/sh\necho '- [x] First thing' > RALPH_TASK.md\nexec /bin/sleep 600`);
  assert.match(
    (await box.ralph(0, ["--agent-command", "agent", "--timeout", "3s"])).stdout,
    /TIMEOUT the iteration ran for 3s/,
  );
});

scenario("an agent that stays alive after its result is ended, and has succeeded", async (box) => {
  box.task(undefined, "First thing");
  box.claude([change, result(), reach("answered"), hang]);
  assert.match((await box.ralph(0, ["once"])).stdout, /stayed alive after its result/);
  assert.equal(isRunning(await box.reached("answered")), false);
});

scenario("--exit-grace sets how long it may stay", async (box) => {
  box.task(undefined, "First thing");
  box.claude([result(), "sleep 2.5 & wait", change]);
  await box.ralph(0, ["once", "--exit-grace", "0"]);
  assert.equal(box.exists("work.txt"), false);
});

scenario("a commit with no message, the terminal and the end of input cause no hang", async (box) => {
  box.task(undefined, "First thing");
  box.program("editor", '#!/bin/sh\ntouch "$HOME/edited"; sleep 600');
  box.claude([change, "git add -A; git commit >&2", "cat /dev/tty", result(), "cat > /dev/null", tick()]);
  await box.ralph(0, ["-n", "1"], { env: { EDITOR: "editor", GIT_EDITOR: "editor" } });
  assert.equal(box.exists(`${box.home}/edited`), false);
});

scenario("a check that never exits is timed out, and has failed", async (box) => {
  box.task("trap 'exit 0' TERM; sleep 600 & wait", "First thing");
  box.claude([tick()]);
  assert.match((await box.ralph(1, ["-n", "1", "--check-timeout", "300ms"])).stdout, /timed out after 0.3s/);
});
