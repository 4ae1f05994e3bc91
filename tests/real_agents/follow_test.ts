import assert from "node:assert/strict";
import { boxAgent, finishWith, given, promptsFor, withIds } from "../support/night.ts";
import { scenario, type TestProject } from "../support/project.ts";
import { plans, runQueue } from "../support/queues.ts";
import type { Script } from "../support/scripted_agent.ts";
import { check, freshRunner, standInForGitHub, thread } from "./support/github.ts";
import { FOLLOW } from "./support/issues.ts";

const ON_BRANCH = ["--branch", "night", "--pr"];
const QUEUE = ["queue", "a.md", "--pr"];

async function oneBox(project: TestProject, scripts: Record<string, Script[]> = {}) {
  project.write(plans({ a: ["one"], b: ["two"] }));
  project.task("true", ...withIds("one"));
  boxAgent(project, scripts);
  const hub = await standInForGitHub(project);
  hub.checksOf = () => [check("test", "SUCCESS")];
  return hub;
}

for (const flags of [ON_BRANCH, ["--worktree", "--pr"]]) {
  scenario(
    `${
      flags.join(" ")
    } --follow fixes a failed check and a review, and is not done while a check fails on the base too`,
    async (project) => {
      const hub = await oneBox(project);
      const threads = [thread("one.txt", "maintainer", "Rename this."), thread("one.txt", "reader", "Add a miner.")];
      hub.checksOf = (branch) => {
        hub.pulls[0].threads = threads;
        const isClean = branch === "main" || hub.file(branch, "check1.txt");
        return [check("build", "SUCCESS"), check("lint", isClean ? "SUCCESS" : "FAILURE"), check("audit", "FAILURE")];
      };
      const { items: [item] } = await runQueue(project, 1, [...flags, ...FOLLOW]);
      assert.deepEqual(given(project), ["one", "review1", "check1"]);
      assert.equal(item.state, "stopped");
      assert.match(item.detail, /^Failing: "audit"\. No fix was tried, since each fails on main too/);
      assert.deepEqual(hub.pulls.map(({ state, isDraft }) => [state, isDraft]), [["OPEN", false]]);
    },
  );
}

scenario("it gives up after three rounds", async (project) => {
  const hub = await oneBox(project);
  hub.checksOf = (branch) => [check("test", branch === "main" ? "SUCCESS" : "FAILURE")];
  const { items: [item] } = await runQueue(project, 1, [...ON_BRANCH, ...FOLLOW]);
  assert.deepEqual(given(project), ["one", "check1", "check2", "check3"]);
  assert.match(item.detail, /after 3 rounds/);
});

scenario("checks that never start or finish end the wait, and so does the budget", async (project) => {
  const hub = await oneBox(project);
  const briefly = [...QUEUE, "--follow", "--follow-timeout", "1s"];
  hub.checksOf = () => [];
  assert.match((await runQueue(project, 1, briefly)).items[0].detail, /^No check started within 1s/);
  hub.checksOf = () => [check("slow")];
  assert.match((await runQueue(project, 1, briefly)).items[0].detail, /^Not finished within 1s: "slow"/);
  assert.match((await runQueue(project, 1, [...QUEUE, "--follow", "--max-time", "10s"])).queue.cause, /--max-time/);

  const waiting = project.start([...QUEUE, "--follow"]);
  await waiting.printed(/Waiting for the checks/);
  await project.ralph(0, ["stop"]);
  assert.match((await waiting.finished).stdout, /Paused on request/);
  assert.equal(project.launches, 1);
});

scenario("the next item does not wait for the checks, and a later night takes only new reviews", async (project) => {
  const hub = await oneBox(project);
  const args = ["queue", "a.md", "b.md", "--pr", ...FOLLOW];
  hub.checksOf = () => [check("test", hub.pulls.length === 2 ? "SUCCESS" : undefined)];
  await runQueue(project, 0, args);
  hub.pulls[0].threads = [thread("one.txt", "maintainer", "Rename this.")];
  for (const _ of ["once", "again"]) await runQueue(project, 0, args, freshRunner(project));
  assert.deepEqual(given(project), ["one", "two", "review1"]);
});

scenario(
  "a conflict is merged in and mended, with no forced push and no blame for the base's changes",
  async (project) => {
    project.write({
      "list.txt": "old\n",
      "gone.txt": "old\n",
      "tests/old_test.js": 'test("old", () => { assert(1); });\n',
    });
    const hub = await oneBox(project, {
      one: [finishWith("echo ours > list.txt; echo ours > gone.txt")],
      conflict1: [finishWith("echo ours >> list.txt")],
    });
    await runQueue(project, 0, QUEUE);
    hub.git("config", "receive.denyNonFastForwards", "true");
    project.git("rm", "-q", "gone.txt", "tests/old_test.js");
    project.commit({ "list.txt": "theirs\n" });
    project.git("push", "-q");

    await runQueue(project, 0, [...QUEUE, ...FOLLOW], freshRunner(project));
    const branch = hub.pulls[0].headRefName;
    assert.match(promptsFor(project, "conflict1")[0], /gone\.txt, list\.txt[^]*ours[^]*theirs/);
    assert.equal(hub.file(branch, "list.txt"), "theirs\nours");
    assert.equal(hub.file(branch, "gone.txt"), undefined);
    assert.equal(hub.git("merge-base", "main", branch), hub.git("rev-parse", "main"));
  },
);

scenario("a plan that gains boxes after its merge gets a new branch and pull request", async (project) => {
  const hub = await oneBox(project);
  await runQueue(project, 0, QUEUE);
  hub.merge(hub.pulls[0]);
  assert.equal((await runQueue(project, 0, QUEUE)).items[0].detail, "It is merged.");
  project.git("pull", "-q");
  await project.ralph(0, ["task", "add", "Build more <!-- id: more -->", "--task", "a.md"]);
  await runQueue(project, 0, QUEUE);
  assert.equal(hub.pulls[1].headRefName, `${hub.pulls[0].headRefName}-2`);
  assert.deepEqual(given(project), ["one", "more"]);
});
