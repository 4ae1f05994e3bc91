import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { blocked, boxAgent, finishBox, finishWith, PLACES, promptsFor, withIds } from "../support/night.ts";
import { boxes, scenario } from "../support/project.ts";
import { change, commit, context, say, tick } from "../support/scripted_agent.ts";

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
  assert.match(first, /not yours:\n\n```\n- \[ \] Take payment\n```/);
  assert.match(second, /check passed[^]*ralph: launch 1[^]*The merge is half done/);
  assert.doesNotMatch(third, /The merge is half done/);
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
  assert.doesNotMatch(lastPart(stdout), /Charlie/);
});

const count = (text: string, part: string) => text.split(part).length - 1;

for (const [place, args] of PLACES) {
  scenario(`a brief has the words and commits of the boxes that it needs, and no others, ${place}`, async (project) => {
    project.task("true", ...withIds("lexer", "logo needs: lexer", "parser needs: lexer"));
    const work = (words: string) => [[...finishBox, say(words)]];
    boxAgent(project, { lexer: work("Tokens have a line."), logo: work("The logo is blue.") });
    await project.ralph(0, [...args, ...args.includes("--parallel") ? ["--max-parallel", "1"] : []]);

    const [prompt] = promptsFor(project, "parser");
    const [, id] = /Build lexer\n +Commit: (\w+) /.exec(lastPart(prompt)) ?? assert.fail(prompt);
    assert.match(project.git("show", "--first-parent", "--name-only", id), /lexer\.txt/);
    assert.equal(project.git("merge-base", id, "main"), project.git("rev-parse", id));
    assert.match(lastPart(prompt), /It said: Tokens have a line\./);
    assert.match(prompt, /- \[.\] Build logo/);
    assert.doesNotMatch(prompt, /The logo is blue/);
  });

  scenario(`the brief of a box that is redone has its own commit, ${place}`, async (project) => {
    project.task("true", ...withIds("a"));
    boxAgent(project);
    await project.ralph(0, args);
    await project.ralph(0, ["redo", "a", "it misses empty input"]);
    await project.ralph(0, args);
    const [, id] = /these commits already:\n\n```\n(\w+) /.exec(promptsFor(project, "a")[1]) ??
      assert.fail("no commit");
    assert.match(project.git("show", "--first-parent", "--name-only", id), /a\.txt/);
  });
}

scenario(
  "a needed box is told of by the agent that built it, and not only by the one that fixed it",
  async (project) => {
    project.task("test ! -e broken", ...withIds("a", "b needs: a"));
    const builds = [...finishWith("touch a.txt broken"), say("Aliases are not covered.")];
    boxAgent(project, { a: [builds, ["git rm -q broken", commit, say("The lint passes.")]] });
    await project.ralph(0);
    assert.match(promptsFor(project, "b")[0], /It said: Aliases are not covered\. Later: The lint passes\./);
  },
);

scenario("what a box has asked reaches the boxes that need it, and the last look", async (project) => {
  project.task("true", ...withIds("a", "b needs: a", "c", "look final"));
  boxAgent(project, { a: [[...finishBox, say("Dates parse.\n<ralph>QUESTION: I assumed UTC. Right?</ralph>")]] });
  await project.ralph(0);
  const asked = /It said: Dates parse\. Asked, with no answer yet: I assumed UTC\. Right\?/;
  assert.match(promptsFor(project, "b")[0], asked);
  assert.match(promptsFor(project, "look")[0], asked);
  assert.doesNotMatch(promptsFor(project, "c")[0], /UTC/);
});

scenario("an agent that ran out of context is followed by one that carries on, with its note", async (project) => {
  project.commit({ ".ralph/progress.md": "An earlier task's note.\n" });
  project.task(undefined, ...withIds("a", "b"));
  const note = "echo 'The lexer is done; the parser is next.' >> .ralph/progress.md";
  boxAgent(project, { a: [[change, note, commit, context(1000), context(90_000), "sleep 30 & wait"], finishBox] });
  await project.ralph(0);

  const [, second] = promptsFor(project, "a");
  assert.match(lastPart(second), /Carry on from its work[^]*It noted: The lexer is done; the parser is next\./);
  assert.doesNotMatch(second, /not repeat|earlier task's note/);
  assert.doesNotMatch(promptsFor(project, "b")[0], /The lexer is done/);
});

scenario("long closing words come in whole sentences, and the reason for a block once", async (project) => {
  project.task(undefined, ...withIds("a"));
  const sentences = Array.from({ length: 90 }, (_, at) => `Step ${at} of the work is finished.`).join(" ");
  const stuck = [say(`${sentences}\n<ralph>BLOCKED: the vault is sealed</ralph>`)];
  boxAgent(project, { a: [stuck, [blocked("the vault is sealed")], finishBox] });
  await project.ralph("needs_person");
  await project.ralph("needs_person");
  await project.ralph(0, ["answer", "a", "It is open now."]);
  await project.ralph(0);

  const [, second, third] = promptsFor(project, "a");
  assert.match(second, /It said: (Step \d+ of the work is finished\. ?)+\n/);
  assert.equal(count(second, "Step 89 "), 1);
  assert.equal(count(second, "the vault is sealed"), 1);
  assert.equal(count(third, "the vault is sealed"), 1);
});

scenario("a prompt for a box asks for its tick alone, and one for no box asks for a claim", async (project) => {
  project.task(undefined, "Alpha");
  project.claude([]);
  assert.doesNotMatch((await project.ralph(0, ["--dry-run"])).stdout, /COMPLETE/);
  project.commit({ "RALPH_TASK.md": "Tidy the code.\n" });
  assert.match((await project.ralph(0, ["--dry-run"])).stdout, /notes are in `\.ralph\/progress\.md`.*COMPLETE/);
});

scenario("an agent that stages what its brief names leaves nothing of ralph's uncommitted", async (project) => {
  project.task(undefined, "Alpha");
  const named = `$(sed -n 's/.*stage only \\(.*\\), where.*/\\1/p' "$PROMPT" | tr '\`' '\\n' | grep '\\.')`;
  await project.ralph(0, project.plainAgent([change, tick(), `git add work.txt ${named} && git commit -qm work`]));
  assert.equal(project.git("status", "--porcelain"), "");
});

for (const passing of [20, 400]) {
  scenario(`a failed check is quoted without its ${passing} passing tests`, async (project) => {
    const passes = Array.from({ length: passing }, (_, at) => `✔ adds ${at} (1ms)\n`).join("");
    project.commit({ "output": `✖ divides\n  wanted a half\n${passes}1 failed\n` });
    project.task("cat output; test -e a.txt", ...withIds("a"));
    boxAgent(project, { a: [finishWith("touch a.txt")] });
    await project.ralph(0);
    assert.match(project.prompt(1), /✖ divides\n +wanted a half\n +1 failed/);
  });
}
