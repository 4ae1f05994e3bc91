import assert from "node:assert/strict";
import fs from "node:fs";
import { recordingGh } from "../support/jobs.ts";
import { scenario, type TestProject } from "../support/project.ts";
import { change, commit, context, reportShell, say, tick } from "../support/scripted_agent.ts";

const FROM_ENVIRONMENT = "env-Secret-0123456789";
const IN_CHECK = "check-Secret-9876";
const BY_SHAPE = `ghp_${"Secret0123".repeat(4)}`;
const env = { SERVICE_TOKEN: FROM_ENVIRONMENT };
/** Also the start of one, as a line that is cut short would have. */
const LEAK = /env-Sec|check-Sec|ghp_Sec/;

const written = (project: TestProject) =>
  fs.readdirSync(project.path(".ralph"), { recursive: true, encoding: "utf8" }).map((name) => `.ralph/${name}`)
    .filter((path) => fs.statSync(project.path(path)).isFile());

const modeOf = (project: TestProject, path: string) => fs.statSync(project.path(path)).mode & 0o777;

scenario("secrets are masked in all that ralph shows, keeps and sends, but for the raw stream", async (project) => {
  project.task(undefined, "First thing");
  project.remote();
  recordingGh(project);
  const failing = reportShell(`${"x".repeat(88)} ${FROM_ENVIRONMENT}`, 1, `denied: ${BY_SHAPE}`);
  project.claude(
    [failing, say(`${"y".repeat(188)} ${FROM_ENVIRONMENT}`), context(1000), context(75_000), tick(), commit],
    [change, commit],
  );
  const check =
    `export API_KEY=${IN_CHECK}; echo "$API_KEY $SERVICE_TOKEN"; awk 'BEGIN { while (i++ < 900) print i }'; ` +
    `echo "$API_KEY $SERVICE_TOKEN"; cat work.txt`;
  const flags = [
    "--check",
    check,
    "--branch",
    "feature",
    "--pr",
    "--notify",
    `cat > '${project.agentDir}/notified'`,
    "-v",
  ];
  const { output } = await project.ralph(0, flags, { env });

  const notes = project.prompt(2).split("## Notes from ralph")[1];
  const shown = {
    output,
    notes,
    body: project.read(`${project.agentDir}/body`),
    report: JSON.stringify(await project.report()),
  };
  for (const [name, text] of Object.entries(shown)) {
    assert.ok(text.includes("[masked]") && !LEAK.test(text), name + text);
  }
  assert.doesNotMatch(project.read(`${project.agentDir}/notified`), LEAK);
  assert.deepEqual(
    written(project).filter((path) => LEAK.test(project.read(path))).map((path) => path.split("/").at(-1)),
    [
      "stream.log",
    ],
  );
});

scenario("an agent's last words are masked in the status, and steering reaches it whole", async (project) => {
  project.task(undefined, "First thing");
  project.claude([say(`<ralph>BLOCKED: ${FROM_ENVIRONMENT} was refused</ralph>`)]);
  await project.ralph(0, ["steer", `Use ${BY_SHAPE}`]);
  const { lastLine } = await project.ralph("needs_person", [], { env });
  assert.equal(lastLine, 'The agent needs you: 0 of 1 done, 1 needs you. "First thing": [masked] was refused');
  assert.ok(project.prompt(1).includes(BY_SHAPE));
  assert.doesNotMatch(project.read(".ralph/status.json") + project.read(".ralph/activity.log"), LEAK);
});

scenario("logs, status and runs are for the owner alone, also where they were there before", async (project) => {
  project.task("awk 'BEGIN { while (i++ < 2000) print i; exit 1 }'", "First thing");
  project.write({ ".ralph/activity.log": "old\n", ".ralph/errors.log": "old\n" });
  project.claude([tick()]);
  await project.ralph("max_iterations", ["-n", "1"]);
  const records = written(project).filter((path) => /\.log$|runs\/|status\.json/.test(path));
  assert.deepEqual(records.map((path) => modeOf(project, path)), Array(7).fill(0o600));
  assert.equal(modeOf(project, ".ralph/runs"), 0o700);
});
