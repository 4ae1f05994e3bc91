import assert from "node:assert/strict";
import { isRunning, scenario } from "../support/project.ts";
import { loopWith, scripted, STUBBORN, stubbornPid } from "../support/scripts.ts";
import { Terminal } from "../support/terminal.ts";
import { until } from "../support/until.ts";

scenario("Ctrl-C again ends a script that spins, with what it started", async (project) => {
  // It blocks as a busy loop does, without using the processor.
  const block = `Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0)`;
  scripted(project, loopWith(`run() { runCommand(${STUBBORN}); while (true) ${block}; }`), "One");
  project.claude([]);
  const terminal = new Terminal(project, { env: { RALPH_KILL_GRACE: "100ms" } });
  terminal.ralph("x.ts");
  const pid = await until(() => stubbornPid(project));
  await until(() => {
    terminal.press("C-c");
    return /exit=137/.test(terminal.screen());
  }, terminal.screen);
  await until(() => !isRunning(pid), "the command to end");

  project.write({ "x.ts": loopWith(`run: () => halt("enough")`) });
  assert.match((await project.ralph(0, ["x.ts"])).stdout, /The last run crashed/);
});

scenario("one Ctrl-C ends a script that waits, in good order", async (project) => {
  scripted(project, loopWith(`run: () => runCommand(${STUBBORN})`), "One");
  project.claude([]);
  const terminal = new Terminal(project, { env: { RALPH_KILL_GRACE: "100ms" } });
  terminal.ralph("x.ts");
  const pid = await until(() => stubbornPid(project));
  terminal.press("C-c");
  await terminal.shows(/exit=130/);
  assert.ok(!isRunning(pid));
});
