import assert from "node:assert/strict";
import { scenario, type TestProject } from "../support/project.ts";
import { finishBox, realAgent } from "./support/in_project.ts";
import { unixTimeIn } from "./support/wire.ts";

const AT_80 = ["--max-usage", "80", "--on-limit", "exit"];

/** How each provider says that so many percent of the week are gone, and 10% of five hours. */
const HEADERS = {
  claude: (week: number) => ({
    "anthropic-ratelimit-unified-status": "allowed",
    "anthropic-ratelimit-unified-5h-utilization": "0.1",
    "anthropic-ratelimit-unified-5h-reset": String(unixTimeIn(3600)),
    "anthropic-ratelimit-unified-7d-utilization": String(week / 100),
    "anthropic-ratelimit-unified-7d-reset": String(unixTimeIn(86_400)),
  }),
  codex: (week: number) => ({
    "x-codex-primary-used-percent": "10",
    "x-codex-primary-window-minutes": "300",
    "x-codex-primary-reset-at": String(unixTimeIn(3600)),
    "x-codex-secondary-used-percent": String(week),
    "x-codex-secondary-window-minutes": "10080",
    "x-codex-secondary-reset-at": String(unixTimeIn(86_400)),
  }),
};

/** Each of the agent's iterations finishes a box, and leaves the week as full as the next of `weeks`. */
function subscriber(project: TestProject, name: keyof typeof HEADERS, ...weeks: number[]) {
  const conversations = weeks.map((week) =>
    finishBox(`${name}${week}`).map((turn) => ({ ...turn, headers: HEADERS[name](week) }))
  );
  return realAgent(project, name, { conversations }, { subscription: true });
}

for (const name of ["claude", "codex"] as const) {
  scenario(`${name} starts no iteration once its week is as full as --max-usage`, async (project) => {
    project.task(undefined, "Write one", "Write two", "Write three");
    await subscriber(project, name, 70, 82);
    const { stdout } = await project.ralph("api_5hour_limit", ["--agent", name, ...AT_80]);
    assert.match(stdout, new RegExp(`12% of ${name}'s weekly window`));

    const { iterations, allowances } = await project.report();
    assert.equal(iterations, 2);
    const used = Object.fromEntries(allowances.map(({ window, used }) => [window, used]));
    assert.deepEqual(used, { five_hour: 0.1, weekly: 0.82 });
  });

  scenario(`${name} with an API key reports no window, so --max-usage stops the run`, async (project) => {
    project.task(undefined, "Write one", "Write two");
    await realAgent(project, name, finishBox("one"));
    assert.match((await project.ralph("budget", ["--agent", name, ...AT_80])).lastLine, /reported no usage/);
    assert.equal((await project.report()).iterations, 1);
  });
}

scenario("Codex does the box that names it, and takes over when Claude Code's week is full", async (project) => {
  project.task(undefined, "Write one <!-- model: codex:gpt-5.6-luna -->", "Write two", "Write three");
  await subscriber(project, "claude", 85);
  const codex = await subscriber(project, "codex", 20, 30);
  await project.ralph(0, ["--agent", "claude", "--fallback", "codex", ...AT_80]);
  const { boxes } = await project.report();
  assert.deepEqual(boxes.map(({ attempted_by }) => attempted_by[0].agent), ["codex", "claude", "codex"]);
  assert.deepEqual([...new Set(codex.requests.map(({ model }) => model))], ["gpt-5.6-luna", "gpt-5.5"]);
});
