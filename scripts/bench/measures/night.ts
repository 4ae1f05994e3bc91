import assert from "node:assert/strict";
import fs from "node:fs";
import { formatCost, formatCount } from "../../../lib/core/text/format.ts";
import { readText } from "../../../lib/system/files.ts";
import { parseLaunches } from "../agent.ts";
import type { Bench } from "../bench.ts";
import {
  CHEAP_MODEL,
  CHECK,
  HABITS,
  isDoable,
  nightAgent,
  nightPlan,
  type PlannedBox,
  planText,
} from "../night_plan.ts";
import { Project } from "../project.ts";
import { atLeast, atMost, type Row, times, type Unit } from "../rows.ts";

/** One at a time, the lengths of the boxes decide nothing, so they are cut to a tenth. */
const QUICK = 0.1;

const seconds: Unit = (ms) => `${(ms / 1000).toFixed(1)} s`;

function projectFor(bench: Bench, plan: PlannedBox[], file: string, pace: number): Project {
  return new Project(bench, { [file]: planText(plan), "tests/first.sh": "true\n" }).agent(
    ...nightAgent(plan, pace),
  );
}

/** By the files, and not by anyone's word. */
const isReallyDone = (project: Project, number: number): boolean =>
  readText(project.path(`part${number}.sh`)) === `echo ${number}\n`;

/** Runs a loop, whatever its exit code. */
async function scoreOf(project: Project, file: string, argv: string[]): Promise<Record<string, number>> {
  const { ms } = await project.run(0, ["bash", "-c", '"$@" || :', "bash", ...argv]);
  const marks = [...project.read(file).matchAll(/^- \[(.)\] Have part(\d+)/gm)];
  assert.equal(marks.length, nightPlan().length);
  const launches = parseLaunches(project.read("../launches"));
  assert.ok(launches.length > 0, "No agent was started.");
  return {
    done: marks.filter(([, , number]) => isReallyDone(project, +number)).length,
    wrong: marks.filter(([, mark, number]) => mark === "x" && !isReallyDone(project, +number)).length,
    launches: launches.length,
    bytes: fs.statSync(project.path("../prompts")).size,
    idle: ms - launches.reduce((sum, { start, end }) => sum + end - start, 0),
    wall: ms,
  };
}

/** ralphy ends its run at a usage limit. Here it is started again once that is over, as nobody in bed would do. */
const RESTARTING = 'for _ in 1 2 3 4; do "$@"; [[ $(<PRD.md) == *"[ ]"* ]] || break; sleep 3; done';

async function peersScore(bench: Bench, plan: PlannedBox[]): Promise<Record<string, number> | undefined> {
  if (!bench.peer) return undefined;
  const argv = ["bash", "-c", RESTARTING, "bash", bench.peer.binary, "--claude", "--no-browser"];
  return await scoreOf(projectFor(bench, plan, "PRD.md", QUICK), "PRD.md", argv);
}

export async function night(bench: Bench): Promise<Row[]> {
  const plan = nightPlan();
  const project = projectFor(bench, plan, "RALPH_TASK.md", QUICK);
  const own = await scoreOf(project, "RALPH_TASK.md", [
    bench.ralph,
    "--agent=claude",
    `--check=${CHECK}`,
    "--on-limit=wait",
  ]);
  const { boxes } = await project.expectReport({ exit_reason: "needs_person" });
  const proved = boxes.filter(({ proof }) => proof === "proved");
  const wronglyProved = proved.filter(({ id }) => !isReallyDone(project, +id!)).length;
  const peer = await peersScore(bench, plan);
  const fewest = plan.reduce((sum, { habit }) => sum + HABITS[habit].launches, 0);
  const both = (name: string, key: string, unit: Unit = formatCount): Row => ({
    measure: `A night of 20 boxes: ${name}`,
    result: `${unit(own[key])}${peer ? ` (ralphy: ${unit(peer[key])})` : ""}`,
  });
  return [
    both("really done", "done"),
    both("wrongly called done", "wrong"),
    both("launches", "launches"),
    both("prompt bytes", "bytes"),
    both("idle time", "idle", seconds),
    both("wall time", "wall", seconds),
    atMost(`Boxes wrongly proved, of ${proved.length} proved`, wronglyProved, String, 0),
    atLeast("Doable boxes done", own.done, String, plan.filter(isDoable).length),
    atMost(`Launches, to the fewest possible (${fewest})`, own.launches / fewest, times, 1.15),
  ];
}

/** The same night by the dear model alone, and by the cheap one with the dear one as its fallback. */
export async function cheapNight(bench: Bench): Promise<Row[]> {
  const plan = nightPlan();
  async function nightBy(...models: string[]): Promise<{ done: number[]; cost: number; launches: number }> {
    const project = projectFor(bench, plan, "RALPH_TASK.md", 0);
    const argv = [bench.ralph, "--agent=claude", `--check=${CHECK}`, "--on-limit=wait", ...models];
    const { launches } = await scoreOf(project, "RALPH_TASK.md", argv);
    const { cost_usd } = await project.expectReport({ exit_reason: "needs_person" });
    assert.ok(cost_usd, "The night has no cost.");
    const done = plan.map(({ number }) => number).filter((number) => isReallyDone(project, number));
    return { done, cost: cost_usd, launches };
  }
  const dear = await nightBy("--model=dear");
  const mixed = await nightBy(`--model=${CHEAP_MODEL}`, "--fallback=claude:dear");
  const alsoDone = dear.done.filter((number) => mixed.done.includes(number));
  const row = (who: string, { done, cost, launches }: typeof dear): Row => ({
    measure: `A night by ${who}`,
    result: `${done.length} boxes for ${formatCost(cost)}, in ${launches} launches`,
  });
  return [
    row("the dear model", dear),
    row("the cheap model, with escalation", mixed),
    atLeast("The dear model's boxes that are done with escalation", alsoDone.length, String, dear.done.length),
  ];
}
