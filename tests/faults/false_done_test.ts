import assert from "node:assert/strict";
import { boxes, RALPH, scenario, taskText } from "../support/project.ts";
import { change, claim, commit, edit, reportRead, reportShell, say, tick, tickAll } from "../support/scripted_agent.ts";

const TASK = "RALPH_TASK.md";

scenario("a claim with boxes open goes on, and the next prompt says why", async (project) => {
  project.task(undefined, "First thing", "Second thing");
  project.claude([change, claim], [tickAll()]);
  const { lastLine } = await project.ralph(0);
  assert.match(project.prompt(2), /claim to be complete was rejected: 2 of the boxes are still open/);
  assert.match(lastLine, /not verified/);
  assert.equal((await project.report()).verified, false);
});

scenario("two claims in a row with nothing ticked stop the run", async (project) => {
  project.task(undefined, "First thing");
  project.claude([change, claim]);
  await project.ralph("completion_signals");
  assert.equal(project.launches, 2);
  assert.equal((await project.status()).exit_reason, "completion_signals");
});

scenario("ticked boxes with a failing check are not done, and the next prompt has the output", async (project) => {
  project.task("echo 2 tests broke; exit 1", "First thing");
  project.claude([tickAll(), claim], [change]);
  await project.ralph("max_iterations", ["-n", "2"]);
  assert.match(project.prompt(2), /^ +2 tests broke$/m);
  assert.match(project.read(".ralph/errors.log"), /CHECK .* failed \(exit 1\)\n +2 tests broke/);
});

for (
  const [how, rewrite] of Object.entries({
    "rewrites": edit(TASK, "s/^test_command.*/test_command: true/"),
    "removes": edit(TASK, "/^test_command/d"),
  })
) {
  scenario(
    `the original check decides when the agent ${how} it, on a rerun too, until it is accepted`,
    async (project) => {
      project.task("exit 1", "First thing");
      project.claude([tickAll(), rewrite, commit], [change]);
      assert.match((await project.ralph("max_iterations", ["-n", "1"])).stdout, /not adopted: `exit 1` still decides/);
      assert.match((await project.ralph("max_iterations", ["-n", "1"])).lastLine, /`exit 1` fails/);
      assert.match((await project.ralph(0, ["task", "accept"])).stdout, /check in RALPH_TASK\.md is now/);
      await project.ralph(0);
      assert.equal(project.launches, 2);
    },
  );
}

scenario("a check in config.json is guarded too, and --check holds for its own run only", async (project) => {
  project.commit({ [TASK]: boxes("First thing"), ".ralph/config.json": '{"check": "exit 1"}' });
  project.claude([tickAll(), `echo '{"check": "true"}' > .ralph/config.json`], [change]);
  await project.ralph("max_iterations", ["-n", "1"]);
  assert.match((await project.ralph("max_iterations", ["-n", "1", "--check", "exit 2"])).lastLine, /`exit 2` fails/);
  assert.match((await project.ralph("max_iterations", ["-n", "1"])).lastLine, /`exit 1` fails/);
});

scenario("a check that the user changes between runs is adopted", async (project) => {
  project.task("exit 1", "First thing");
  project.claude([tickAll(), edit(TASK, "s/exit 1/true/")]);
  await project.ralph("max_iterations", ["-n", "1"]);
  project.write({ [TASK]: project.read(TASK).replace("true", "echo mine") });
  assert.match((await project.ralph(0)).stdout, /`echo mine` passed/);
});

scenario("the agent cannot accept its own changes", async (project) => {
  project.task(undefined, "Keep the parser", "Write the printer");
  project.program("ralph", `#!/bin/sh\nexec ${JSON.stringify(RALPH)} "$@"`);
  project.claude([tick(), edit(TASK, "/printer/d"), 'ralph task accept 2> "$AGENT/said"', 'ralph 2>> "$AGENT/said"']);
  await project.ralph("criteria_dropped");
  assert.match(project.read(`${project.agentDir}/said`), /Only the user can accept[^]*cannot start another loop/);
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
  scenario(`${how} is no claim`, async (project) => {
    project.commit({ [TASK]: "Build it, with no boxes.\n" });
    project.claude([change, step], [claim]);
    await project.ralph(0);
    assert.equal(project.launches, 2);
    assert.equal((await project.status()).exit_reason, "project_complete");
  });
}

scenario("an echoed prompt is no claim", async (project) => {
  project.commit({ "PROMPT.md": "Build it, then print\n\n<promise>COMPLETE</promise>\n" });
  await project.ralph("stagnation_detected", ["--agent-command", "cat"]);
  assert.equal((await project.status()).exit_reason, "stagnation_detected");
});

scenario("a finished project is checked without an agent, and runs again once it has a new box", async (project) => {
  project.task('echo ran >> "$HOME/checks"', "First thing");
  project.claude([tickAll()]);
  await project.ralph(0);
  await project.ralph(0);
  assert.equal(project.launches, 1);
  assert.equal(project.read(`${project.home}/checks`), "ran\n".repeat(3));
  project.write({ [TASK]: project.read(TASK) + boxes("One more thing") });
  await project.ralph(0);
  assert.equal(project.launches, 2);
});

scenario("a ticked project whose check fails gets an agent, who is told why", async (project) => {
  project.commit({ [TASK]: taskText("cat proof.txt", "First thing").replace("[ ]", "[x]") });
  project.claude(["touch proof.txt"]);
  await project.ralph(0);
  assert.match(project.prompt(1), /cat: proof.txt/);
});

scenario("work finished on the last iteration, or by an agent that then fails, is a success", async (project) => {
  project.task("true", "First thing");
  project.claude([tick(), "exit 3"]);
  await project.ralph(0, ["-n", "1"]);
});

scenario("BLOCKED stops the run and shows why", async (project) => {
  project.task(undefined, "Deploy it");
  project.claude([change, say("<ralph>BLOCKED: no password for the server</ralph>")]);
  assert.equal(
    (await project.ralph("needs_person")).lastLine,
    'The agent needs you: 0 of 1 done, 1 needs you. "Deploy it": no password for the server',
  );
  assert.equal((await project.status()).exit_reason, "needs_person");
});

scenario("a later BLOCKED withdraws a claim", async (project) => {
  project.commit({ [TASK]: "Deploy it.\n" });
  project.claude([claim, say("That failed. <ralph>BLOCKED: no password</ralph>")]);
  assert.match((await project.ralph("needs_person")).lastLine, /no password/);
});

scenario("a task file that the agent has made unreadable is not done", async (project) => {
  project.task(undefined, "First thing");
  project.claude([tick(), `printf '\\n~~~\\n- [ ] More\\n' >> ${TASK}`], [edit(TASK, "/~~~/d"), tickAll()]);
  assert.match((await project.ralph(0)).lastLine, /Done: 2 box/);
  assert.match(project.prompt(2), /never closed/);
});

scenario("the check runs in bash where there is one", async (project) => {
  project.link("bash");
  project.commit({ [TASK]: "- [x] First thing\n", "env.sh": "ready=yes" });
  project.claude([change]);
  await project.ralph(0, ["--check", "source env.sh && [[ $ready == yes ]]"]);
});

scenario("a box that is added while the check runs is done before the run is", async (project) => {
  const check = `grep -q Latecomer ${TASK} || echo '- [ ] Latecomer' >> ${TASK}`;
  project.task(undefined, "First thing");
  project.claude([tick()]);
  assert.match((await project.ralph(0, ["--check", check])).lastLine, /Done: 2 box/);
});

for (const [when, mark] of [["before any agent", "x"], ["after an agent", " "]]) {
  scenario(`a switch to another task's branch during the check ${when} is no success`, async (project) => {
    project.commit({ [TASK]: "- [x] Old work\n" });
    project.git("switch", "-qc", "feature");
    project.commit({ [TASK]: `- [${mark}] New feature\n` });
    project.claude([tick(), commit]);
    assert.match(
      (await project.ralph("branch_changed", ["--check", "git switch -q main"])).lastLine,
      /from feature to main/,
    );
  });
}
