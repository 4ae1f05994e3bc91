import assert from "node:assert/strict";
import { scenario } from "../support/project.ts";
import { tick } from "../support/scripted_agent.ts";
import { until } from "../support/until.ts";

scenario("--notify runs at a limit and at the stop, with the status on stdin", async (project) => {
  project.task("true", "One", "Two");
  project.claude([tick()]);
  const loop = project.start(["--calls", "1", "--notify", `{ tr -d '\\n'; echo; } >> "$HOME/told"`]);
  await until(() => project.peek(`${project.home}/told`).endsWith("\n"));
  await project.ralph(0, ["stop"]);
  await loop.finished;
  const [limit, end, ...more] = project.read(`${project.home}/told`).trimEnd().split("\n").map((line) =>
    JSON.parse(line)
  );
  assert.deepEqual([limit.last_action, limit.exit_reason], ["waiting: hourly call limit", null]);
  assert.deepEqual([end.exit_reason, end.tasks.done, more], ["paused", 1, []]);
});

scenario("a notifier that fails is a warning", async (project) => {
  project.task("true", "One");
  project.claude([tick()]);
  const { stdout, lastLine } = await project.ralph(0, ["--notify", "echo no signal; exit 3"]);
  assert.match(stdout, /NOTIFY .* failed: no signal/);
  assert.match(lastLine, /^Done/);
});

for (const notifier of ["notify-send", "osascript"]) {
  scenario(`--notify desktop gives ${notifier} the last line, and is refused with no notifier`, async (project) => {
    project.task("true", "One");
    project.claude([tick()]);
    assert.match((await project.ralph(1, ["--notify", "desktop"])).stderr, /needs notify-send or osascript/);
    project.program(notifier, `#!/bin/sh\nprintf '%s\\n' "$@" > "$HOME/told"\n`);
    const { lastLine } = await project.ralph(0, ["--notify", "desktop"]);
    assert.equal(project.read(`${project.home}/told`).trimEnd().split("\n").at(-1), lastLine);
  });
}
