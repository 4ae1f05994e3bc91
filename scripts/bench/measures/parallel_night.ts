import assert from "node:assert/strict";
import type { Bench } from "../bench.ts";
import { CHECK, longestPath, nightAgent, nightPlan, type PlannedBox, planText } from "../night_plan.ts";
import { Project } from "../project.ts";
import { atMost, type Row, times } from "../rows.ts";

const BOXES = 12;
const FEW_SLOTS = 3;
const AGENT_SECONDS = 20;
const CHECK_SECONDS = 5;

/** Its tests pass with its code and fail twice without it, and then its merge is checked. Each decides on the next. */
const CHECKS_OF_A_BOX = 4;

/** It takes as long to fail as to pass, and as long for one test as for all. */
const SLOW_CHECK = `echo >> "$SIDE/checks"; sleep ${CHECK_SECONDS}; ${CHECK}`;

/**
 * No schedule of the plan takes fewer seconds. One check comes before any agent. Only agents need slots, and a box's
 * checks come between its agent and the boxes that need it.
 */
function leastSeconds(plan: PlannedBox[], slots: number, checkSeconds: number): number {
  const afterAgent = CHECKS_OF_A_BOX * checkSeconds;
  const byNeeds = longestPath(plan.map((box) => ({ ...box, seconds: AGENT_SECONDS + afterAgent })));
  const bySlots = Math.ceil(plan.length / slots) * AGENT_SECONDS + afterAgent;
  return checkSeconds + Math.max(byNeeds, bySlots);
}

async function runIn(bench: Bench, plan: PlannedBox[], slots: number): Promise<Row[]> {
  const project = new Project(bench, { "RALPH_TASK.md": planText(plan), "tests/first.sh": "true\n" });
  project.agent(...nightAgent(plan, 1));
  const argv = [bench.ralph, "--agent=claude", `--check=${SLOW_CHECK}`, `--max-parallel=${slots}`];
  const seconds = (await project.run(0, argv)).ms / 1000;
  project.launches(plan.length);
  const { boxes } = await project.expectReport({ verified: true });
  assert.deepEqual(boxes.map(({ proof }) => proof), plan.map(() => "proved"));

  const least = leastSeconds(plan, slots, CHECK_SECONDS);
  const agentsAlone = leastSeconds(plan, slots, 0);
  const checks = project.read("../checks").length;
  return [
    atMost(
      `In ${slots} slots: ${seconds.toFixed(1)} s, to the best schedule (${least} s)`,
      seconds / least,
      times,
      1.15,
    ),
    { measure: `The same, to the agents alone (${agentsAlone} s)`, result: times(seconds / agentsAlone) },
    { measure: "Runs of the check", result: `${checks}, of which ${1 + plan.length * CHECKS_OF_A_BOX} are needed` },
  ];
}

/** The start of the night's plan, with an honest agent, so that the least time is known. */
export async function parallelNight(bench: Bench): Promise<Row[]> {
  const plan = nightPlan().slice(0, BOXES).map((box): PlannedBox => ({
    ...box,
    habit: "honest",
    seconds: AGENT_SECONDS,
  }));
  return [...await runIn(bench, plan, FEW_SLOTS), ...await runIn(bench, plan, BOXES)];
}
