import assert from "node:assert/strict";
import { boxes, RALPH, scenario, taskText } from "../support/sandbox.ts";
import { change, claim, commit, edit, reportRead, reportShell, say, tick, tickAll } from "../support/scripted_agent.ts";

const TASK = "RALPH_TASK.md";

scenario("a claim with boxes open goes on, and the next prompt says why", async (box) => {
  box.task(undefined, "First thing", "Second thing");
  box.claude([change, claim], [tickAll()]);
  const { lastLine } = await box.ralph(0);
  assert.match(box.prompt(2), /claim to be complete was rejected: 2 of the boxes are still open/);
  assert.match(lastLine, /not verified/);
  assert.equal((await box.report()).verified, false);
});

scenario("two claims in a row with nothing ticked stop the run", async (box) => {
  box.task(undefined, "First thing");
  box.claude([change, claim]);
  await box.ralph(1);
  assert.equal(box.launches, 2);
  assert.equal((await box.status()).exit_reason, "completion_signals");
});

scenario("ticked boxes with a failing check are not done, and the next prompt has the output", async (box) => {
  box.task("echo 2 tests broke; exit 1", "First thing");
  box.claude([tickAll(), claim], [change]);
  await box.ralph(1, ["-n", "2"]);
  assert.match(box.prompt(2), /^ +2 tests broke$/m);
  assert.match(box.read(".ralph/errors.log"), /CHECK .* failed \(exit 1\)\n +2 tests broke/);
});

for (
  const [how, rewrite] of Object.entries({
    "rewrites": edit(TASK, "s/^test_command.*/test_command: true/"),
    "removes": edit(TASK, "/^test_command/d"),
  })
) {
  scenario(`the original check decides when the agent ${how} it, on a rerun too, until it is accepted`, async (box) => {
    box.task("exit 1", "First thing");
    box.claude([tickAll(), rewrite, commit], [change]);
    assert.match((await box.ralph(1, ["-n", "1"])).stdout, /not adopted: `exit 1` still decides/);
    assert.match((await box.ralph(1, ["-n", "1"])).lastLine, /`exit 1` fails/);
    assert.match((await box.ralph(0, ["task", "accept"])).stdout, /the check is now/);
    await box.ralph(0);
    assert.equal(box.launches, 2);
  });
}

scenario("a check in config.json is guarded too, and --check settles it for later runs", async (box) => {
  box.commit({ [TASK]: boxes("First thing"), ".ralph/config.json": '{"check": "exit 1"}' });
  box.claude([tickAll(), `echo '{"check": "true"}' > .ralph/config.json`], [change]);
  await box.ralph(1, ["-n", "1"]);
  await box.ralph(1, ["-n", "1", "--check", "exit 2"]);
  assert.match((await box.ralph(1, ["-n", "1"])).lastLine, /`exit 2` fails/);
});

scenario("a check that the user changes between runs is adopted", async (box) => {
  box.task("exit 1", "First thing");
  box.claude([tickAll(), edit(TASK, "s/exit 1/true/")]);
  await box.ralph(1, ["-n", "1"]);
  box.write({ [TASK]: box.read(TASK).replace("true", "echo mine") });
  assert.match((await box.ralph(0)).lastLine, /`echo mine` passed/);
});

scenario("the agent cannot accept its own changes", async (box) => {
  box.task(undefined, "Keep the parser", "Write the printer");
  box.program("ralph", `#!/bin/sh\nexec ${JSON.stringify(RALPH)} "$@"`);
  box.claude([tick(), edit(TASK, "/printer/d"), 'ralph task accept 2> "$AGENT/said"', 'ralph 2>> "$AGENT/said"']);
  await box.ralph(1);
  assert.match(box.read(`${box.agentDir}/said`), /Only the user can accept[^]*cannot start another loop/);
});

for (
  const [how, step] of Object.entries({
    "prose about the marker": say("Later I must print `<promise>COMPLETE</promise>`."),
    "a marker in a file that was read": reportRead("notes.md", "<ralph>COMPLETE</ralph>"),
    "a marker in a command's output": reportShell("cat x", 0, "<promise>COMPLETE</promise>"),
    "STATUS: COMPLETE with EXIT_SIGNAL: false": say(
      "---RALPH_STATUS---\nSTATUS: COMPLETE\nEXIT_SIGNAL: false\n---END_RALPH_STATUS---",
    ),
  })
) {
  scenario(`${how} is no claim`, async (box) => {
    box.commit({ [TASK]: "Build it, with no boxes.\n" });
    box.claude([change, step], [claim]);
    await box.ralph(0);
    assert.equal(box.launches, 2);
    assert.equal((await box.status()).exit_reason, "project_complete");
  });
}

scenario("an echoed prompt is no claim", async (box) => {
  box.commit({ "PROMPT.md": "Build it, then print\n\n<promise>COMPLETE</promise>\n" });
  await box.ralph(1, ["--agent-command", "cat"]);
  assert.equal((await box.status()).exit_reason, "stagnation_detected");
});

scenario("a finished project is checked without an agent, and runs again once it has a new box", async (box) => {
  box.task('echo ran >> "$HOME/checks"', "First thing");
  box.claude([tickAll()]);
  await box.ralph(0);
  await box.ralph(0);
  assert.equal(box.launches, 1);
  assert.equal(box.read(`${box.home}/checks`), "ran\nran\n");
  box.write({ [TASK]: box.read(TASK) + boxes("One more thing") });
  await box.ralph(0);
  assert.equal(box.launches, 2);
});

scenario("a ticked project whose check fails gets an agent, who is told why", async (box) => {
  box.commit({ [TASK]: taskText("cat proof.txt", "First thing").replace("[ ]", "[x]") });
  box.claude(["touch proof.txt"]);
  await box.ralph(0);
  assert.match(box.prompt(1), /cat: proof.txt/);
});

scenario("work finished on the last iteration, or by an agent that then fails, is a success", async (box) => {
  box.task("true", "First thing");
  box.claude([tick(), "exit 3"]);
  await box.ralph(0, ["-n", "1"]);
});

scenario("BLOCKED stops the run and shows why", async (box) => {
  box.task(undefined, "Deploy it");
  box.claude([change, say("<ralph>BLOCKED: no password for the server</ralph>")]);
  assert.equal((await box.ralph(1)).lastLine, "The agent needs you: no password for the server");
  assert.equal((await box.status()).exit_reason, "needs_person");
});

scenario("a later BLOCKED withdraws a claim", async (box) => {
  box.commit({ [TASK]: "Deploy it.\n" });
  box.claude([claim, say("That failed. <ralph>BLOCKED: no password</ralph>")]);
  assert.match((await box.ralph(1)).lastLine, /no password/);
});

scenario("a task file that the agent has made unreadable is not done", async (box) => {
  box.task(undefined, "First thing");
  box.claude([tick(), `printf '\\n~~~\\n- [ ] More\\n' >> ${TASK}`], [edit(TASK, "/~~~/d"), tickAll()]);
  assert.match((await box.ralph(0)).lastLine, /2 of 2/);
  assert.match(box.prompt(2), /never closed/);
});

scenario("the check runs in bash where there is one", async (box) => {
  box.link("bash");
  box.commit({ [TASK]: "- [x] First thing\n", "env.sh": "ready=yes" });
  box.claude([change]);
  await box.ralph(0, ["--check", "source env.sh && [[ $ready == yes ]]"]);
});

scenario("a box that is added while the check runs is done before the run is", async (box) => {
  const check = `grep -q Latecomer ${TASK} || echo '- [ ] Latecomer' >> ${TASK}`;
  box.task(undefined, "First thing");
  box.claude([tick()]);
  assert.match((await box.ralph(0, ["--check", check])).lastLine, /2 of 2 boxes/);
});

for (const [when, mark] of [["before any agent", "x"], ["after an agent", " "]]) {
  scenario(`a switch to another task's branch during the check ${when} is no success`, async (box) => {
    box.commit({ [TASK]: "- [x] Old work\n" });
    box.git("switch", "-qc", "feature");
    box.commit({ [TASK]: `- [${mark}] New feature\n` });
    box.claude([tick(), commit]);
    assert.match((await box.ralph(1, ["--check", "git switch -q main"])).lastLine, /from feature to main/);
  });
}
