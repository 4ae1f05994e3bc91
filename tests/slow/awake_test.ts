// The real systemd-inhibit, on a private bus with a stand-in for logind.
import assert from "node:assert/strict";
import { join } from "node:path";
import { asOrdinaryUser } from "../support/ordinary_user.ts";
import { scenario, type TestProject } from "../support/project.ts";
import { change, reach, tick, usageLimit, waitFor } from "../support/scripted_agent.ts";
import { until } from "../support/until.ts";

/** Returns what tells whether ralph holds the machine awake. */
async function startLogind(project: TestProject) {
  const { spawn } = asOrdinaryUser(project);
  const address = project.env.DBUS_SYSTEM_BUS_ADDRESS = `unix:path=${join(project.root, "bus")}`;
  project.link("systemd-inhibit", "dbus-daemon");
  project.task(undefined, "One");
  await spawn(["dbus-daemon", "--session", "--nofork", "--print-address", `--address=${address}`]).printed(/guid=/);
  spawn(["/usr/bin/python3", "-m", "dbusmock", "--system", "--template", "logind"]);
  const list = () => spawn(["systemd-inhibit", "--list", "--no-pager"]).finished;
  await until(async () => (await list()).code === 0, "logind");
  return async () => {
    const { code, stdout, output } = await list();
    assert.equal(code, 0, output);
    return /^ralph .* sleep .* block/m.test(stdout);
  };
}

scenario("the machine is held awake until the run is done, and doctor says that it will be", async (project) => {
  const isHeld = await startLogind(project);
  project.claude([reach("ready"), waitFor("go"), change, tick()]);
  assert.match((await project.ralph(0, ["doctor"])).stdout, /ok +awake +systemd-inhibit keeps/);
  const run = project.start();
  await project.reached("ready");
  await until(isHeld, "the hold");
  project.release("go");
  assert.equal((await run.finished).code, 0);
  await until(async () => !await isHeld(), "the release");
});

for (const signal of ["SIGINT", "SIGKILL"] as const) {
  scenario(`the hold lasts through a wait, and ${signal} releases it`, async (project) => {
    const isHeld = await startLogind(project);
    project.claude([usageLimit()]);
    const run = project.start();
    await run.printed(/WAIT/);
    await until(isHeld, "the hold");
    run.kill(signal);
    await until(async () => !await isHeld(), "the release");
  });
}

scenario("where the hold fails, the run goes on, and doctor gives the reason", async (project) => {
  asOrdinaryUser(project);
  project.env.DBUS_SYSTEM_BUS_ADDRESS = `unix:path=${join(project.root, "no-bus")}`;
  project.link("systemd-inhibit");
  project.task(undefined, "One");
  project.claude([change, tick()]);
  assert.match((await project.ralph(0, ["doctor"])).stdout, /warn +awake .*systemd-inhibit failed \(.*bus/);
  await project.ralph(0);
});
