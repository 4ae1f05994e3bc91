import assert from "node:assert/strict";
import { scenario, type TestProject } from "../support/project.ts";
import { Terminal } from "../support/terminal.ts";
import { finishBox, realAgent } from "./support/in_project.ts";

/** Runs ralph on a terminal, with one iteration to spend, up to its question about a five-hour limit. */
async function meetLimit(project: TestProject, seconds: number) {
  project.task("cat one.txt", "Write one");
  const script = {
    conversations: [[{ usageLimit: seconds }], finishBox("one")],
  };
  const { requests } = await realAgent(project, "claude", script, {
    subscription: true,
  });
  const terminal = new Terminal(project);
  terminal.ralph("-n", "1");
  await terminal.shows(/1 {2}wait .*\n *2 {2}exit\nType 1 or 2/);
  return { terminal, requests };
}

scenario(
  "answering 1 waits for the reset, and the run finishes with no iteration used",
  async (project) => {
    const start = Date.now();
    const { terminal, requests } = await meetLimit(project, 20);
    terminal.type("1");
    assert.match(await terminal.shows(/exit=\d/), /Done: 1 box.*\nexit=0/);

    assert.ok(Date.now() - start >= 20_000, "It did not wait for the reset.");
    assert.equal(requests.at(-1)!.conversation, 1);
    const { loop_count, calls_made_this_hour } = await project.status();
    assert.deepEqual([loop_count, calls_made_this_hour], [1, 2]);
  },
);

scenario("with no flags and no terminal, ralph waits for the reset and finishes the task", async (project) => {
  project.task("cat one.txt", "Write one");
  const script = { conversations: [[{ usageLimit: 20 }], finishBox("one")] };
  await realAgent(project, "claude", script, { subscription: true });
  const start = Date.now();
  assert.match((await project.ralph(0)).stdout, /LIMIT[^]*WAIT[^]*Done: 1 box/);
  assert.ok(Date.now() - start >= 20_000, "It did not wait for the reset.");
  assert.equal((await project.status()).calls_made_this_hour, 2);
});

scenario("silence waits for a reset that is near", async (project) => {
  const { terminal } = await meetLimit(project, 3600);
  await terminal.shows(/\(1 after 30s\)[^]*WAIT 5\dm/);
});

const EXITS = [["answering 2", "2", 1], ["silence at a reset that is days away", undefined, 72]] as const;

for (const [what, answer, hours] of EXITS) {
  scenario(`${what} exits, and names --on-limit wait`, async (project) => {
    const { terminal } = await meetLimit(project, hours * 3600);
    if (answer) terminal.type(answer);
    assert.match(
      await terminal.shows(/exit=\d/),
      /--on-limit wait[^]*Usage limit reached[^]*exit=1/,
    );

    const { exit_reason, calls_made_this_hour } = await project.status();
    const { iterations, seconds } = await project.report();
    assert.deepEqual([exit_reason, calls_made_this_hour, iterations], [
      "api_5hour_limit",
      1,
      0,
    ]);
    if (!answer) assert.ok(seconds >= 30, `It gave up after ${seconds} s.`);
  });
}
