import assert from "node:assert/strict";
import { isRunning, scenario } from "../support/sandbox.ts";
import { loopWith, scripted, STUBBORN, stubbornPid } from "../support/scripts.ts";
import { Terminal } from "../support/terminal.ts";
import { until } from "../support/until.ts";

scenario("Ctrl-C again ends a script that spins, with what it started", async (box) => {
  // It blocks as a busy loop does, without using the processor.
  const block = `Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0)`;
  scripted(box, loopWith(`run() { runCommand(${STUBBORN}); while (true) ${block}; }`), "One");
  box.claude([]);
  const terminal = new Terminal(box, { env: { RALPH_KILL_GRACE: "100ms" } });
  terminal.ralph("x.ts");
  const pid = await until(() => stubbornPid(box));
  await until(() => {
    terminal.press("C-c");
    return /exit=137/.test(terminal.screen());
  }, terminal.screen);
  await until(() => !isRunning(pid), "the command to end");

  box.write({ "x.ts": loopWith(`run: () => halt("enough")`) });
  assert.match((await box.ralph(0, ["x.ts"])).stdout, /The last run crashed/);
});

scenario("one Ctrl-C ends a script that waits, in good order", async (box) => {
  scripted(box, loopWith(`run: () => runCommand(${STUBBORN})`), "One");
  box.claude([]);
  const terminal = new Terminal(box, { env: { RALPH_KILL_GRACE: "100ms" } });
  terminal.ralph("x.ts");
  const pid = await until(() => stubbornPid(box));
  terminal.press("C-c");
  await terminal.shows(/exit=130/);
  assert.ok(!isRunning(pid));
});
