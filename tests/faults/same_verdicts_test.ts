// One night gives the same verdicts in the user's checkout and in jobs. Attempts and exit reasons differ by design.
// For a longer run: NIGHTS=60 scripts/test.sh tests/faults/same_verdicts_test.ts
import assert from "node:assert/strict";
import process from "node:process";
import type { Report } from "../../lib/core/record/report.ts";
import { scenario, TestProject } from "../support/project.ts";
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
} from "../support/seeded_nights.ts";

const MIXED_KINDS: Kind[] = [
  "proved",
  "only checked",
  "already done",
  "held, then fixed",
  "held, then blocked",
  "red midway",
  "blocked on green",
  "ticked with no change",
  "own check fails, then passes",
  "breaks an earlier own check",
];

// By design, a tick that weakens the tests stands in the checkout, where the run is not done until they are restored.
// A job is sent back, and is parked if it does not restore them.
const RESTORED_KINDS: Kind[] = ["skip added, then removed", "failing test edited, then restored"];
const WEAKENING_KINDS: Kind[] = ["skip added for good", "failing test edited for good"];

const NIGHTS = Number(process.env.NIGHTS ?? MIXED_KINDS.length);

async function runNight(project: TestProject, night: Night, args: string[]) {
  setUpNight(project, night);
  const { code, output } = await project.start(args).finished;
  const report: Report = await project.report();
  const verdicts = {
    ticks: byBox(report, "status"),
    labels: byBox(report, "proof"),
    evidence: byBox(report, "evidence"),
    parked: parkedIds(report),
    reportedCheckPasses: report.check?.passed,
    checkPasses: await checkPasses(project),
    verified: report.verified,
    exitCode: code,
  };
  return { verdicts, output };
}

type Verdicts = Awaited<ReturnType<typeof runNight>>["verdicts"];

async function runInBothPlaces(project: TestProject, night: Night) {
  const twin = new TestProject();
  project.defer(() => twin.close());
  return { checkout: await runNight(project, night, []), jobs: await runNight(twin, night, ONE_JOB_AT_A_TIME) };
}

function sameVerdicts(name: string, night: Night, exempt?: keyof Verdicts) {
  scenario(`${name} has the same verdicts in jobs as in the checkout`, async (project) => {
    const { checkout, jobs } = await runInBothPlaces(project, night);
    const found = differences(jobs.verdicts, checkout.verdicts, exempt);
    const story = [`In jobs:\n${jobs.output}`, `In the checkout:\n${checkout.output}`];
    assert.ok(found.length === 0, [...found, ...story].join("\n"));
  });
}

for (const kind of MIXED_KINDS) sameVerdicts(`"${kind}" alone`, [kind]);

// The evidence is of the work as it was judged: before the tests were restored in the checkout, and after in a job.
for (const kind of RESTORED_KINDS) sameVerdicts(`"${kind}" alone`, [kind], "evidence");

for (let number = 0; number < NIGHTS; number++) {
  const night = seededNight(MIXED_KINDS, number);
  sameVerdicts(`night ${number} (${describeNight(night)})`, night);
}

for (const kind of WEAKENING_KINDS) {
  scenario(`"${kind}" is done neither in jobs nor in the checkout`, async (project) => {
    for (const { verdicts, output } of Object.values(await runInBothPlaces(project, [kind]))) {
      assert.equal(verdicts.exitCode, 1, output);
      assert.equal(verdicts.verified, false, output);
      assert.match(output, /WEAKENED/);
    }
  });
}

scenario("tests alone may turn the checkout red, but never the branch that other jobs start from", async (project) => {
  const { checkout, jobs } = await runInBothPlaces(project, ["tests first"]);
  assert.equal(checkout.verdicts.verified, true, checkout.output);
  assert.equal(jobs.verdicts.parked.length, 1, jobs.output);
  assert.equal(jobs.verdicts.checkPasses, true, jobs.output);
});
