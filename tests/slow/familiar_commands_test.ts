// The command lines that users of ralph-claude-code and ralph-cursor know, typed into a shell as they stand.
// Each row has a line, and what it must lead to: its output, and then the arguments that the agent got.
import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { pdf, textPage } from "../support/documents.ts";
import { NAMES } from "../support/installer.ts";
import { recordingGh } from "../support/jobs.ts";
import { RALPH, scenario, type TestProject } from "../support/project.ts";
import { change, claim, commit, tickAll } from "../support/scripted_agent.ts";

type Row = [line: string, result: RegExp];

async function typeEach(project: TestProject, rows: Row[], beforeEach = () => {}) {
  for (const name of NAMES) {
    if (!project.exists(join(project.bin, name))) fs.symlinkSync(RALPH, join(project.bin, name));
  }
  for (const [line, result] of rows) {
    beforeEach();
    const before = project.launches;
    const { code, output } = await project.spawn([join(project.bin, "sh"), "-c", line]).finished;
    const seen = `${output}\nagent: ${project.launches > before ? project.args(project.launches).join(" ") : "none"}`;
    assert.equal(code, 0, `${line} exited ${code}:\n${seen}`);
    assert.match(seen, result, `${line} did not lead to ${result}:\n${seen}`);
  }
}

scenario("ralph-claude-code's lines make projects", async (project) => {
  project.write({
    "product-requirements.md": "# A till",
    "requirements.txt": "A till",
    "api-spec.json": '{"name": "A till"}',
    "design-doc.pdf": pdf([textPage("The till adds up what is in the basket.")]),
  });
  project.claude(["echo Build. > PROMPT.md; echo Adds. > specs/requirements.md; echo '- [ ] Add up' > @fix_plan.md"]);
  await typeEach(project, [
    ["ralph-setup my-awesome-project && ls my-awesome-project", /^@fix_plan.md\nPROMPT.md$/m],
    ["ralph-import product-requirements.md my-app && cat my-app/@fix_plan.md", /^- \[ \] Add up$/m],
    ["ralph-import requirements.txt webapp && cat webapp/PROMPT.md", /^Build\.$/m],
    ["ralph-import api-spec.json backend-service && cat backend-service/specs/requirements.md", /^Adds\.$/m],
    ["ralph-import design-doc.pdf && cat design-doc/specs/source.*", /^The till adds up/m],
  ]);
});

scenario("ralph-claude-code's lines run a project", async (project) => {
  project.commit({ "PROMPT.md": "Build it.", "my_custom_instructions.md": "Build it my way." });
  // One box is left open, so that each run ends at its cap with a session to resume.
  project.claude([change]);
  project.write({ "@fix_plan.md": "- [ ] Add up\n" });
  project.env.MAX_ITERATIONS = "1";
  const run = (flags: string, result: RegExp): Row => [`ralph ${flags}; [ $? = 1 ]`, result];
  await typeEach(project, [
    run("--no-sandbox", /15m each, 100 calls an hour[^]*agent: (?!.*--resume).*Write,Edit,Bash\(git \*\),Read/),
    run("--calls 50", /50 calls an hour[^]*agent: .*--resume=session-1/),
    ["ralph --status", /"calls_made_this_hour": 2,\s+"max_calls_per_hour": 50,/],
    ["cat status.json", /"loop_count": 2,/],
    ["cat .ralph_session", /session-1/],
    ["tail logs/ralph.log", /ITERATION/],
    ["ralph-monitor", /Calls .* 2 of 50/],
    run("--verbose --timeout 5", /5m each[^]*\[ralph\] \{"type"[^]*agent: .*--resume/),
    run("--no-continue", /agent: -(?!.*--resume)/),
    ["ralph --reset-session && cat .ralph_session_history", /"to_state": "reset"/],
    run("--timeout 5", /Prompt +PROMPT\.md[^]*agent: -(?!.*--resume)/),
    run("--prompt my_custom_instructions.md", /Prompt +my_custom_instructions.md[^]*agent: (?!.*--resume)/),
    run("--output-format text --allowed-tools 'Write,Read'", /only Write, Read[^]*agent: -(?!.*stream-json)/),
    run("-m -v -c 50 -t 60 -p my_custom_instructions.md", /my_custom_instructions.md[^]*1h each, 50 calls/),
    ["ralph --circuit-status", /CLOSED/],
    ["ralph --reset-circuit", /closed/i],
    ["ralph -s", /"exit_reason": "max_iterations"/],
    ["ralph -h && ralph help limits", /--calls[^]*--timeout/],
  ]);
});

/** A `cursor-agent` that finishes its task, or its job, at once. */
function cursor(project: TestProject) {
  const tickUnlessJob = `case $PWD in *.ralph-worktrees*) ;; *) ${tickAll()} ;; esac`;
  project.claude(["cat > /dev/null", tickUnlessJob, change, commit, claim]);
  fs.renameSync(join(project.bin, "claude"), join(project.bin, "cursor-agent"));
}

const TASK = '---\ntask: Build a REST API\ntest_command: "test -f work.txt"\n---\n1. [ ] GET /health returns 200\n';

scenario("ralph-cursor's lines look after a project", async (project) => {
  project.commit();
  cursor(project);
  await typeEach(project, [["ralph-cursor init", /guardrails.md[^]*RALPH_TASK.md/]]);
  project.write({ "RALPH_TASK.md": TASK });
  await typeEach(project, [
    ["ralph-cursor doctor", /agent +cursor /],
    ["ralph-cursor task list", /line_5 .*GET \/health/],
    ["ralph-cursor task next", /^line_5\|pending\|GET \/health returns 200$/m],
    ["ralph-cursor task complete line_5 && ralph-cursor task export", /status: completed/],
    ["ralph-cursor task incomplete line_5 && ralph-cursor task parse && cat .ralph/tasks.yaml", /status: pending/],
    ["ralph-cursor once", /agent: (?!.*--model).*stream-json/],
    ["ralph-cursor status", /1\/1/],
    ["ralph-cursor logs -n 1 --no-follow", /^\[.{8}\] .*END/],
    ["ralph-cursor logs --errors --no-follow", /^.*CHECK .* failed.*\n+agent: none/],
    ["ralph-cursor -V", /^\d+\.\d+\.\d+\n/],
    ["ralph-cursor loop --pr; [ $? = 2 ]", /--branch[^]*agent: none/],
  ]);
});

scenario("ralph-cursor's lines run a project", async (project) => {
  project.commit({ "RALPH_TASK.md": TASK });
  project.remote();
  cursor(project);
  recordingGh(project);
  const onBranch = (branch: string) => `git grep -F '[x]' ${branch} -- RALPH_TASK.md`;
  const fromTheStart = () => {
    project.git("checkout", "-qfB", "main", "origin/main");
    fs.rmSync(`${project.agentDir}/gh`, { force: true });
  };
  const gh = `cat '${project.agentDir}/gh'`;
  await typeEach(project, [
    ["ralph-cursor run", /21 iterations[^]*\nDone/],
    ["ralph-cursor -v loop -n 50 -m gpt-5.2-high", /50 iterations[^]*\[ralph\] \{[^]*agent: .*--model.gpt-5.2-high/],
    ["RALPH_MODEL=gpt-5.2-high MAX_ITERATIONS=50 ralph-cursor loop", /50 iterations[^]*agent: .*--model.gpt-5.2-high/],
    [`ralph-cursor loop --branch feature/api --pr -y && ${gh}`, /^pr create .*--head.feature\/api/m],
    [`ralph-cursor loop --parallel && ${onBranch("main")}`, /at most 3 at once/],
    [`ralph-cursor loop --parallel --max-parallel 10 && ${onBranch("main")}`, /at most 10 at once/],
    [
      `ralph-cursor loop --parallel --max-parallel 5 --branch feature/multi-task --pr && ${gh}`,
      /^pr create .*--head.feature\/multi-task/m,
    ],
    [`ralph-cursor loop --parallel --max-parallel 5 --pr && ${gh}`, /^pr create .*--head.ralph\/parallel-/m],
    [`ralph-cursor loop --parallel --no-merge && ! ${onBranch("main")} && git branch`, /^. ralph\/get-health/m],
  ], fromTheStart);
});
