import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { boxes, scenario } from "../support/project.ts";
import { change, commit, say, tick } from "../support/scripted_agent.ts";

const PLAN = `---
test_command: test -e work.txt
---
# Shop

Use no new dependencies.

## Cart

- [ ] Add items <!-- id: add -->
  Quantities are whole numbers.
  - [ ] Merge equal lines

## Checkout

- [ ] Take payment
`;

const lastPart = (prompt: string) => prompt.split("## Your work")[1];

scenario("a brief has one box whole, and all that an agent would read first", async (project) => {
  project.commit({ "RALPH_TASK.md": PLAN, ".ralph/guardrails.md": "### Sign: money\nCount in cents.\n" });
  const note = `echo "$RALPH_BOX" >> "$AGENT/ids"`;
  project.claude([note, change, commit, say("The merge is half done.")], [note, tick(), tick(), change], [
    note,
    tick(),
    change,
  ]);
  await project.ralph(0);
  const [first, second, third] = [1, 2, 3].map((launch) => project.prompt(launch));

  assert.equal(project.read(`${project.agentDir}/ids`), "add\nadd\nline_16\n");
  assert.match(first, /Use no new dependencies[^]*Count in cents[^]*by the user/);
  assert.match(lastPart(first), /Under: Cart\n- \[ \] Add items.*\n.*whole numbers\.\n.*Merge equal lines/);
  assert.doesNotMatch(first, /Take payment/);
  assert.match(second, /check passed[^]*ralph: launch 1[^]*The merge is half done/);
  assert.match(lastPart(second), /Iteration 1: it left the box open/);
  assert.doesNotMatch(lastPart(third), /Add items|Earlier attempts/);
  assert.equal(third.split("## How things stand")[0], first.split("## How things stand")[0], "the start is stable");
});

scenario("a brief stays under 16 KB, whatever the size of the plan and the notes", async (project) => {
  const long = (word: string) => `${word} 漢字 `.repeat(5000);
  const many = boxes(...Array.from({ length: 1000 }, (_, index) => `Write part ${index} of the whole`));
  project.commit({
    "RALPH_TASK.md": `# Task\n\n${long("prose")}\n\n- [ ] First\n  ${long("detail")}\n${many}`,
    ".ralph/progress.md": "Did something.\n".repeat(350_000),
    ".ralph/guardrails.md": long("sign"),
  });
  project.claude([change, say(long("word").slice(0, 9000))]);
  await project.ralph(0, ["steer", "x".repeat(2000)]);
  await project.ralph("max_iterations", ["-n", "4", "--check", `cat .ralph/guardrails.md; false`]);
  for (const launch of [1, 4]) assert.ok(Buffer.byteLength(project.prompt(launch)) < 16_000);
  assert.match(project.prompt(4), /RALPH_TASK\.md[^]*progress\.md[^]*cut: read the file/);
});

scenario("--items-per-iteration briefs that many boxes, and the cap grows with the open ones", async (project) => {
  project.task(undefined, "Alpha", "Bravo", "Charlie");
  project.claude([]);
  const { stdout } = await project.ralph(0, ["--dry-run", "--items-per-iteration", "2"]);
  assert.match(stdout, /Caps +23 iterations/);
  assert.match(lastPart(stdout), /these 2 boxes[^]*Alpha[^]*Bravo/);
  assert.doesNotMatch(stdout, /Charlie/);
});
