import assert from "node:assert/strict";
import fs from "node:fs";
import { recordingGh } from "../support/jobs.ts";
import { type Sandbox, scenario } from "../support/sandbox.ts";
import { change, commit, context, reportShell, say, tick } from "../support/scripted_agent.ts";

const FROM_ENVIRONMENT = "env-Secret-0123456789";
const IN_CHECK = "check-Secret-9876";
const BY_SHAPE = `ghp_${"Secret0123".repeat(4)}`;
const env = { SERVICE_TOKEN: FROM_ENVIRONMENT };
/** Also the start of one, as a line that is cut short would have. */
const LEAK = /env-Sec|check-Sec|ghp_Sec/;

const written = (box: Sandbox) =>
  fs.readdirSync(box.path(".ralph"), { recursive: true, encoding: "utf8" }).map((name) => `.ralph/${name}`)
    .filter((path) => fs.statSync(box.path(path)).isFile());

const modeOf = (box: Sandbox, path: string) => fs.statSync(box.path(path)).mode & 0o777;

scenario("secrets are masked in all that ralph shows, keeps and sends, but for the raw stream", async (box) => {
  box.task(undefined, "First thing");
  box.remote();
  recordingGh(box);
  const failing = reportShell(`${"x".repeat(88)} ${FROM_ENVIRONMENT}`, 1, `denied: ${BY_SHAPE}`);
  box.claude(
    [failing, say(`${"y".repeat(188)} ${FROM_ENVIRONMENT}`), context(1000), context(75_000), tick(), commit],
    [change, commit],
  );
  const check =
    `export API_KEY=${IN_CHECK}; echo "$API_KEY $SERVICE_TOKEN"; awk 'BEGIN { while (i++ < 900) print i }'; ` +
    `echo "$API_KEY $SERVICE_TOKEN"; cat work.txt`;
  const flags = ["--check", check, "--branch", "feature", "--pr", "--notify", `cat > '${box.agentDir}/notified'`, "-v"];
  const { output } = await box.ralph(0, flags, { env });

  const notes = box.prompt(2).split("## Notes from ralph")[1];
  const shown = { output, notes, body: box.read(`${box.agentDir}/body`), report: JSON.stringify(await box.report()) };
  for (const [name, text] of Object.entries(shown)) {
    assert.ok(text.includes("[masked]") && !LEAK.test(text), name + text);
  }
  assert.doesNotMatch(box.read(`${box.agentDir}/notified`), LEAK);
  assert.deepEqual(written(box).filter((path) => LEAK.test(box.read(path))).map((path) => path.split("/").at(-1)), [
    "stream.log",
  ]);
});

scenario("an agent's last words are masked in the status, and steering reaches it whole", async (box) => {
  box.task(undefined, "First thing");
  box.claude([say(`<ralph>BLOCKED: ${FROM_ENVIRONMENT} was refused</ralph>`)]);
  await box.ralph(0, ["steer", `Use ${BY_SHAPE}`]);
  const { lastLine } = await box.ralph(1, [], { env });
  assert.equal(lastLine, "The agent needs you: [masked] was refused");
  assert.ok(box.prompt(1).includes(BY_SHAPE));
  assert.doesNotMatch(box.read(".ralph/status.json") + box.read(".ralph/activity.log"), LEAK);
});

scenario("logs, status and runs are for the owner alone, also where they were there before", async (box) => {
  box.task("awk 'BEGIN { while (i++ < 2000) print i; exit 1 }'", "First thing");
  box.write({ ".ralph/activity.log": "old\n", ".ralph/errors.log": "old\n" });
  box.claude([tick()]);
  await box.ralph(1, ["-n", "1"]);
  const records = written(box).filter((path) => /\.log$|runs\/|status\.json/.test(path));
  assert.deepEqual(records.map((path) => modeOf(box, path)), Array(7).fill(0o600));
  assert.equal(modeOf(box, ".ralph/runs"), 0o700);
});
