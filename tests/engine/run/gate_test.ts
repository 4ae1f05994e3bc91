import assert from "node:assert/strict";
import { stop } from "../../../lib/core/loop/stop.ts";
import { HOUR, MINUTE } from "../../../lib/core/text/duration.ts";
import { AgentPool } from "../../../lib/engine/run/agent_pool.ts";
import { Budget } from "../../../lib/engine/run/budget.ts";
import { Gate } from "../../../lib/engine/run/gate.ts";
import type { InstalledAgent } from "../../../lib/store/agent_choice.ts";
import { Counters } from "../../../lib/store/counters.ts";
import { scenario, type TestProject } from "../../support/project.ts";

const NO_LIMIT = () => undefined;
const quiet = () => {};

/** A gate on a fake clock. `timerMs` is the time that its timers saw, which leaves out a sleep of the machine. */
function gateFor(project: TestProject, callsPerHour = 100) {
  const time = { wall: 0, timerMs: 0, napMs: 0 };
  const sleep = (ms: number) => {
    time.wall += ms + time.napMs;
    time.timerMs += ms;
    time.napMs = 0;
    return Promise.resolve();
  };
  const pool = new AgentPool([{} as InstalledAgent]);
  const parts = { counters: new Counters(project.dir), budget: new Budget(undefined, NO_LIMIT), pool, callsPerHour };
  return {
    time,
    pool,
    gate: new Gate({ ...parts, waitsFor: () => Promise.resolve(true), clock: { now: () => time.wall, sleep } }),
  };
}

scenario("a reset in two minutes is waited for two minutes", async (project) => {
  const { time, pool, gate } = gateFor(project);
  pool.suspend(pool.agents[0], { until: 2 * MINUTE, why: "a limit" });
  assert.equal(await gate.pass(quiet), undefined);
  assert.equal(time.wall, 2 * MINUTE);
});

scenario("a wait ends by the wall clock when the laptop has slept through most of it", async (project) => {
  const { time, pool, gate } = gateFor(project);
  pool.suspend(pool.agents[0], { until: 5 * HOUR, why: "a limit" });
  time.napMs = 5 * HOUR - MINUTE;
  await gate.pass(quiet);
  assert.deepEqual([time.wall, time.timerMs], [5 * HOUR, MINUTE]);
});

scenario("loops that arrive together do not overrun the hourly limit", async (project) => {
  const { time, gate } = gateFor(project, 2);
  const passedAt: number[] = [];
  const pass = () => gate.pass(({ type }) => type === "calls" && passedAt.push(Math.floor(time.wall / HOUR)));
  await Promise.all([pass(), pass(), pass(), pass(), pass()]);
  assert.deepEqual(passedAt, [0, 0, 1, 1, 2]);
});

scenario("a closed gate gives its first reason", async (project) => {
  const { gate } = gateFor(project);
  gate.close(stop("paused"));
  gate.close(stop("budget"));
  assert.equal((await gate.pass(quiet))?.reason, "paused");
});

Deno.test("agents side by side are never promised more than is left", async () => {
  const budget = new Budget(10, NO_LIMIT);
  budget.charge({ usd: 1 });
  budget.width = 3;
  const shares = await Promise.all([1, 2, 3].map(() => budget.withShare((usd) => Promise.resolve(usd))));
  assert.deepEqual(shares, [3, 3, 3]);
});
