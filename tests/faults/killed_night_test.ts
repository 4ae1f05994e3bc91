// A night that is killed or interrupted at any point, and resumed, ends as the night that was not, with no file lost.
// For a longer run, or a part of one: KILLS=500 KILLS_FROM=500 scripts/test.sh tests/faults/killed_night_test.ts
import assert from "node:assert/strict";
import fs from "node:fs";
import process from "node:process";
import fc from "fast-check";
import type { Report } from "../../lib/core/record/report.ts";
import { typeCommand } from "../support/kept.ts";
import { type KillPoint, runCountingSteps } from "../support/kill_points.ts";
import { type Outcome, scenario, TestProject } from "../support/project.ts";
import {
  byBox,
  checkPasses,
  describeNight,
  differences,
  type Kind,
  type Night,
  ONE_JOB_AT_A_TIME,
  parkedIds,
  seededNight,
  setUpNight,
  TASK,
} from "../support/seeded_nights.ts";

const KILLS = Number(process.env.KILLS ?? 24);
const KILLS_FROM = Number(process.env.KILLS_FROM ?? 0);

/** The label of each kind in a night that is not killed. A box with none is parked. */
const LABELS = new Map<Kind, string | null>([
  ["held, then blocked", null],
  ["red midway", "proved"],
  ["proved", "proved"],
  ["held, then fixed", "checked"],
  ["already done", "unchanged"],
  ["only checked", "checked"],
  ["blocked on green", null],
]);
const KINDS = [...LABELS.keys()];

/** The kills go round one night for each kind, until each night has had this many. Then come new nights. */
const KILLS_A_NIGHT = 36;

/** Any stretch of its multiples is spread evenly between 0 and 1, once their whole parts are dropped. */
const GOLDEN_RATIO = (1 + Math.sqrt(5)) / 2;

/** The exit code after SIGINT. */
const INTERRUPTED = 130;

const COMMITTED = { ".gitignore": ".env\n", "README.md": "As committed.\n", "manual.txt": "As committed.\n" };
const SAVED_BEFORE = { "README.md": "Edited by the user.\n", "draft.txt": "Never added.\n", ".env": "COLOUR=blue\n" };
const SAVED_AFTER_KILL = { "manual.txt": "Edited after the kill.\n", "letter.txt": "Saved after the kill.\n" };

interface Plan {
  number: number;
  night: Night;
  args: string[];
}

function planOfKill(index: number): Plan {
  const round = Math.floor(index / (KINDS.length * KILLS_A_NIGHT));
  const number = round * KINDS.length + index % KINDS.length;
  return { number, night: seededNight(KINDS, number), args: number % 3 === 2 ? ONE_JOB_AT_A_TIME : [] };
}

function setUp(project: TestProject, night: Night) {
  setUpNight(project, night, COMMITTED);
  project.write(SAVED_BEFORE);
}

function workFiles(project: TestProject): Record<string, string> {
  const paths = ["src", "tests"].flatMap((dir) => fs.readdirSync(project.path(dir)).map((name) => `${dir}/${name}`));
  return Object.fromEntries(paths.map((path) => [path, project.read(path)]));
}

/** What the user finds in the morning. This brings back the work that was taken out, so it comes last. */
async function readMorning(project: TestProject, run: Outcome, usersPaths: string[]) {
  const report: Report = await project.report();
  // A box that a new run has tried again is taken out again, and its latest command counts.
  const restoreCommands = new Map(report.taken_out?.map(({ id, command }) => [id, command]));
  const committed = project.git("log", "--branches", "--name-only", "--format=", "--", "src", "tests");
  const found = {
    usersFiles: Object.fromEntries(usersPaths.map((path) => [path, project.peek(path)])),
    checkPasses: await checkPasses(project),
    ticks: byBox(report, "status"),
    labels: byBox(report, "proof"),
    reportedCheckPasses: report.check?.passed,
    parked: parkedIds(report),
    exitCode: run.code,
    plan: project.read(TASK),
    workFiles: workFiles(project),
    // The work of a parked job is only on its branch.
    filesOnBranches: [...new Set(committed.split("\n").filter(Boolean))].sort(),
    takenOut: [...restoreCommands.keys()].sort(),
  };
  for (const command of restoreCommands.values()) await typeCommand(project, command);
  return { ...found, restoredFiles: workFiles(project) };
}

async function runUnkilled({ night, args }: Plan) {
  const project = new TestProject();
  try {
    setUp(project, night);
    const run = await runCountingSteps(project, args);
    const morning = await readMorning(project, run, Object.keys(SAVED_BEFORE));
    const wrong = (what: string) => `With no kill, ${what}:\n${run.output}`;
    assert.deepEqual(Object.values(morning.labels), night.map((kind) => LABELS.get(kind)), wrong("a label is wrong"));
    assert.ok(morning.checkPasses, wrong("the check fails"));
    assert.deepEqual(morning.usersFiles, SAVED_BEFORE, wrong("a file of the user's is lost"));
    if (args.length === 0 && night.includes("held, then blocked")) {
      assert.notDeepEqual(morning.restoredFiles, morning.workFiles, wrong("no work can be brought back"));
    }
    return { morning, steps: run.steps };
  } finally {
    await project.close();
  }
}

const unkilledNights = new Map<number, ReturnType<typeof runUnkilled>>();

function unkilled(plan: Plan) {
  const result = unkilledNights.get(plan.number) ?? runUnkilled(plan);
  unkilledNights.set(plan.number, result);
  return result;
}

async function resume(project: TestProject, args: string[]): Promise<Outcome> {
  const resumed = await project.start(["resume"]).finished;
  const hadNotBegun = project.launches === 0 && /no run to carry on/.test(resumed.stderr);
  return hadNotBegun ? await project.start(args).finished : resumed;
}

const manner = fc.record({
  caller: fc.constantFrom<KillPoint["caller"]>("ralph", "child"),
  signal: fc.constantFrom<KillPoint["signal"]>("SIGKILL", "SIGKILL", "SIGINT"),
  when: fc.oneof(fc.constant("before" as const), fc.constant("after" as const), fc.integer({ min: 0, max: 12 })),
  userSaves: fc.boolean(),
});
const manners = fc.sample(fc.noBias(manner), { seed: 11, numRuns: KILLS_FROM + KILLS });

for (let index = KILLS_FROM; index < KILLS_FROM + KILLS; index++) {
  const plan = planOfKill(index);
  const { caller, signal, when, userSaves } = manners[index];
  const share = (index + 1) * GOLDEN_RATIO % 1;
  const moment = typeof when === "number" ? `${when} ms after` : when;
  const whose = caller === "ralph" ? "ralph's" : "the agents' and checks'";
  const name = [
    `kill ${index}: night ${plan.number} (${describeNight(plan.night)})${plan.args.length > 0 ? " in jobs" : ""}`,
    `${signal} ${moment} the step at ${(100 * share).toFixed(1)}% of ${whose}`,
    ...userSaves ? ["then the user saves files"] : [],
  ].join(", ");

  scenario(name, async (project) => {
    const reference = await unkilled(plan);
    const stepCount = reference.steps[caller].length;
    const step = 1 + Math.floor(share * stepCount);
    setUp(project, plan.night);
    const killed = await runCountingSteps(project, plan.args, { caller, step, signal, when });
    // One of the very last steps may never come, or leave the signal too little time to arrive.
    const wasCutShort = killed.code === null || killed.code === INTERRUPTED;
    assert.ok(wasCutShort || share > 0.9, `No signal at step ${step} of ${stepCount} ended the run:\n${killed.output}`);

    const savedAfterKill = userSaves ? SAVED_AFTER_KILL : {};
    project.write(savedAfterKill);
    const resumed = await resume(project, plan.args);

    const usersFiles = { ...SAVED_BEFORE, ...savedAfterKill };
    const morning = await readMorning(project, resumed, Object.keys(usersFiles));
    const found = differences(morning, { ...reference.morning, usersFiles });
    const story = [
      `Step ${step} of ${stepCount}: ${killed.steps[caller][step - 1]}`,
      `Until the signal:\n${killed.output}`,
      `Resumed:\n${resumed.output}`,
    ];
    assert.ok(found.length === 0, [...found, ...story].join("\n"));
  });
}
