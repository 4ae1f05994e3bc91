import assert from "node:assert/strict";
import { scenario } from "../support/project.ts";
import { tick } from "../support/scripted_agent.ts";

scenario("a value that is left out or given twice is a usage error, and nothing runs", async (project) => {
  project.task(undefined, "a");
  project.claude([tick()]);
  const slips: [string, RegExp][] = [
    ["loop -m --dry-run", /-m \(--model\) needs a value, but is followed by the option --dry-run/],
    ["--model --no-push", /followed by the option --no-push/],
    ["loop --check -n5", /followed by the option -n5/],
    ["loop -ym --max-cost=1", /followed by the option --max-cost=1/],
    ["loop --branch --help", /followed by the option --help/],
    ["todo --context --once", /followed by the option --once/],
    ["job run job1 --setup -v", /followed by the option -v/],
    ["--task a --task b", /--task is given twice, as "a" and "b".*RALPH_TASK_FILE/],
    ["loop -n 1 --iterations=2", /is given twice, as "1" and "2"/],
    ["todo -c a --context b", /--context is given twice/],
  ];
  for (const [line, message] of slips) assert.match((await project.ralph(2, line.split(" "))).stderr, message);
  assert.equal(project.launches, 0);
});

scenario("a value may look like an option, or be repeated, and a later switch wins", async (project) => {
  project.task(undefined, "a");
  project.claude([tick()]);
  const { stdout } = await project.ralph(0, ["todo", "--dry-run", "--context", "--dry-run is broken"]);
  assert.match(stdout, /--dry-run is broken/);
  await project.ralph(0, [
    "loop",
    "--model=--dry-run",
    "-n",
    "2",
    "-n2",
    "--push",
    "--no-push",
    "--check=false",
    "--no-check",
  ]);
  assert.ok(project.args(1).includes("--model=--dry-run"));
});
