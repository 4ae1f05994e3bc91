import assert from "node:assert/strict";
import { boxAgent, feature, finishWith, withIds } from "../support/night.ts";
import { scenario } from "../support/project.ts";
import { runQueue } from "../support/queues.ts";
import { check, freshRunner, standInForGitHub } from "./support/github.ts";
import type { GitHub, Reply, Request } from "./support/github_state.ts";
import { ISSUES, withIssues } from "./support/issues.ts";

const OUTAGE = { status: 502, body: { message: "Bad Gateway" } };

const createsPull = ({ what }: Request) => what.includes("createPullRequest");
const createsComment = ({ method, what }: Request) => method === "POST" && what.endsWith("/comments");

function assertOneOfEach(hub: GitHub) {
  assert.deepEqual(hub.branches(), ["main", "ralph/issue-1"]);
  assert.deepEqual(hub.pulls.map(({ isDraft }) => isDraft), [false]);
  assert.equal(hub.ownComments(1).length, 1);
}

for (const machine of ["the same machine", "a fresh runner"]) {
  scenario(`a kill after each step, and a new start on ${machine}, makes nothing twice`, async (project) => {
    const hub = await withIssues(project, ["a"]);
    const hasBranch = (cwd: string) => project.git("-C", cwd, "branch", "--list", "ralph/issue-1") !== "";
    const steps: ((cwd: string) => boolean)[] = [
      () => project.launches > 0,
      hasBranch,
      () => project.exists(`${project.agentDir}/box-a`),
      () => hub.branches().length > 1,
      () => hub.pulls.length > 0,
      () => hub.ownComments(1).length > 0,
    ];
    const place = () => machine === "a fresh runner" ? freshRunner(project) : { cwd: project.dir };
    for (const isReached of steps) {
      const { cwd } = place();
      const run = project.start(ISSUES, { cwd });
      const killIfReached = () => isReached(cwd) && run.kill("SIGKILL");
      // GitHub has acted on the request, and ralph never hears of that.
      hub.intercept = (_request, proceed) => {
        const reply = proceed();
        killIfReached();
        return reply;
      };
      const watch = setInterval(killIfReached, 50);
      const { code, output } = await run.finished.finally(() => clearInterval(watch));
      assert.notEqual(code, 1, output);
    }
    hub.intercept = undefined;
    await runQueue(project, 0, ISSUES, place());
    assertOneOfEach(hub);
  });
}

scenario("a 5xx is tried again, and what it had made all the same is not made twice", async (project) => {
  const hub = await withIssues(project, ["a"]);
  const failing = [createsPull, createsComment, ({ what }: Request) => what.includes("/events")];
  hub.intercept = (request, proceed) => {
    const at = failing.findIndex((matches) => matches(request));
    if (at < 0) return undefined;
    failing.splice(at, 1);
    proceed();
    return OUTAGE;
  };
  await runQueue(project, 0, ISSUES);
  assert.equal(failing.length, 0);
  assertOneOfEach(hub);
});

scenario("no request is repeated before a rate limit's time", async (project) => {
  const hub = await withIssues(project, ["a"]);
  const message = "API rate limit exceeded";
  let until = 0;
  const reset = () => `${(until = Math.ceil(Date.now() / 1000) * 1000 + 2000) / 1000}`;
  const limits = new Map<string, () => Reply>([
    ["issues?labels", () => {
      until = Date.now() + 2000;
      return { status: 429, body: { message: "a secondary rate limit" }, headers: { "retry-after": "2" } };
    }],
    [
      "/events",
      () => ({
        status: 403,
        body: { message },
        headers: { "x-ratelimit-remaining": "0", "x-ratelimit-reset": reset() },
      }),
    ],
    ["createPullRequest", () => ({ status: 200, body: { errors: [{ type: "RATE_LIMITED", message }] } })],
    [
      "/rate_limit",
      () => ({ status: 200, body: { resources: { graphql: { remaining: 0, reset: Number(reset()) } } } }),
    ],
  ]);
  const early: Request[] = [];
  hub.intercept = (request) => {
    if (request.at < until) early.push(request);
    const [name, reply] = [...limits].find(([name]) => request.what.includes(name)) ?? [];
    limits.delete(name!);
    return reply?.();
  };
  await runQueue(project, 0, ISSUES);
  assert.equal(limits.size, 0);
  assert.deepEqual(early, []);
  assertOneOfEach(hub);
});

scenario("a gh that is too old for --allow-escape-sequences is never given it", async (project) => {
  project.task(undefined, "Old work");
  project.program(
    "gh",
    `#!/bin/sh
case "$*" in
*--allow-escape-sequences*) echo 'unknown flag: --allow-escape-sequences' >&2; exit 1 ;;
"pr view"*) echo '${JSON.stringify({ state: "OPEN", statusCheckRollup: [check("lint", "FAILURE")] })}' ;;
*graphql*) echo '{"data":{"repository":{"pullRequest":{"reviewThreads":{"pageInfo":{},"nodes":[]}}}}}' ;;
*logs*) printf '\\033[31merror\\033[0m: unused\\n' ;;
esac\n`,
  );
  await project.ralph(0, ["plan", "--pr", "7"]);
  assert.match(project.read("RALPH_TASK.md"), /\| error: unused\n/);
});

scenario("--pr from a fork names the branch with its owner, and finds that pull request again", async (project) => {
  project.task(undefined, ...withIds("a", "b"));
  boxAgent(project);
  const hub = await standInForGitHub(project);
  project.git("remote", "add", "upstream", "git@github.com:team/app.git");
  project.git("remote", "set-url", "origin", "git@github.com:me/app.git");
  await project.ralph("max_iterations", ["--branch", "feat", "--pr", "-n", "1"]);
  await project.ralph(0, ["--branch", "feat", "--pr"]);
  assert.deepEqual(hub.pulls.map(({ owner, headRefName, isDraft }) => [owner, headRefName, isDraft]), [[
    "me",
    "feat",
    false,
  ]]);
});

scenario("without push access, `plan --issue` leaves the comments out and says so", async (project) => {
  const hub = await withIssues(project, ["a"]);
  hub.comment(1, "maintainer", "In English.");
  const refusal = { status: 403, body: { message: "Must have push access to view collaborator permission." } };
  hub.intercept = ({ what }) => what.includes("/permission") ? refusal : undefined;
  assert.match((await project.ralph(0, ["plan", "--issue", "1"])).stderr, /Left out.*can push.*what maintainer wrote/);
  assert.doesNotMatch(project.prompt(1), /In English/);
  assert.match((await runQueue(project, 1, ISSUES)).items[0].detail, /only to an account that can push/);
});

scenario("a fresh runner that carries on a draft keeps the labels of earlier nights", async (project) => {
  project.write({ "tests/old.sh": "true\n" });
  project.task(`for test in tests/*.sh; do sh "$test" || exit 1; done`, ...withIds("a", "b"));
  boxAgent(project, { a: [finishWith(feature("a"))] });
  const hub = await standInForGitHub(project);
  const flags = ["--branch", "nightly", "--pr"];
  await project.ralph("max_iterations", [...flags, "-n", "1"]);
  assert.equal((await project.report()).boxes[0].proof, "proved");
  const runner = freshRunner(project);
  await project.ralph(0, flags, runner);
  assert.equal((await project.report(runner)).boxes[0].proof, "proved");
  assert.match(hub.pulls[0].body, /Build a.*proved/);
});
