import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { appendFileSync, readFileSync, symlinkSync } from "node:fs";
import { parse as parseYaml } from "yaml";
import { RALPH, scenario } from "../support/project.ts";
import { change, tick } from "../support/scripted_agent.ts";

const TASK = '# Task\n\n- [x] Done already\n- [ ] Say "a|b": now <!-- group: 2 -->\n- [-] Never mind\n';

scenario("task lists, finds, ticks and exports boxes", async (project) => {
  project.write({ "RALPH_TASK.md": TASK });
  const task = async (...args: string[]) =>
    (await project.ralph(0, ["task", ...args], { env: { DEFAULT_GROUP: "7" } })).stdout;
  const rows = [
    { id: "line_3", line: 3, status: "completed", description: "Done already", group: 7 },
    { id: "line_4", line: 4, status: "pending", description: 'Say "a|b": now', group: 2 },
    { id: "line_5", line: 5, status: "skipped", description: "Never mind", group: 7 },
  ];
  assert.deepEqual(JSON.parse(await task("list", "--json")), rows);
  assert.match(await task("list"), /^line_3 +completed +Done already$/m);
  assert.equal(await task("next"), 'line_4|pending|Say "a|b": now\n');
  await task("parse");
  assert.deepEqual(parseYaml(project.read(".ralph/tasks.yaml")).tasks, rows);
  assert.match(project.read(".ralph/tasks.mtime"), /^\d+\n$/);

  await task("complete", "line_4");
  assert.equal(await task("next"), "");
  assert.equal(await task("export"), project.read(".ralph/tasks.yaml"));
  await task("incomplete", "line_4");
  assert.equal(project.read("RALPH_TASK.md"), TASK);
  assert.match((await project.ralph(1, ["task", "complete", "line_1"])).stderr, /no box "line_1"/);
});

scenario("a list of 10,000 boxes comes through a pipe whole", async (project) => {
  project.write({ "RALPH_TASK.md": Array.from({ length: 10_000 }, (_, index) => `- [ ] Box ${index}\n`).join("") });
  assert.equal(JSON.parse((await project.ralph(0, ["task", "list", "--json"])).stdout).length, 10_000);
});

scenario("ticking a UTF-16 file with CRLF changes only the mark", async (project) => {
  const encode = (mark: string) => Buffer.from(`\ufeff# Tâche\r\n- [${mark}] Café\r\n`, "utf16le");
  project.write({ "RALPH_TASK.md": encode(" ") });
  await project.ralph(0, ["task", "complete", "line_2"]);
  assert.deepEqual(readFileSync(project.path("RALPH_TASK.md")), encode("x"));
});

scenario("a run keeps tasks.yaml up to date", async (project) => {
  project.task(undefined, "First thing");
  project.claude([tick()]);
  await project.ralph(0);
  assert.equal(parseYaml(project.read(".ralph/tasks.yaml")).tasks[0].status, "completed");
});

scenario("with nothing set up, the commands that look exit 2, and --status exits 0", async (project) => {
  for (const args of [["task", "list"], ["status"], ["logs"], ["report"], ["doctor"]]) await project.ralph(2, args);
  assert.equal((await project.status()).status, "not_started");
});

scenario("status tells how the work stands, and --json equals --status", async (project) => {
  project.task(undefined, "First thing", "Second thing");
  project.claude([tick()]);
  assert.match((await project.ralph(0, ["once"])).lastLine, /One iteration ran: 1 box is still open/);
  assert.match(
    (await project.ralph(0, ["status"])).stdout,
    /1\/2 done\n +Next +Second thing\n +Iteration +1\n +State +stopped/,
  );
  assert.equal((await project.ralph(0, ["status", "--json"])).stdout, (await project.ralph(0, ["-s"])).stdout);
});

scenario("once exits 1 when the iteration failed", async (project) => {
  project.task(undefined, "First thing");
  project.claude([change, "exit 4"]);
  await project.ralph("iteration_failed", ["once"]);
  assert.equal(project.launches, 1);
});

scenario("logs prints the end, follows, and outlasts a rotation", async (project) => {
  project.write({ ".ralph/activity.log": "one\ntwo\nthree\n", ".ralph/errors.log": "oops\n" });
  assert.equal((await project.ralph(0, ["logs", "-n", "2", "--no-follow"])).stdout, "two\nthree\n");
  assert.equal((await project.ralph(0, ["logs", "--errors", "--no-follow"])).stdout, "oops\n");
  await project.ralph(2, ["logs", "-n", "x"]);
  const logs = project.start(["logs", "-n", "1"]);
  await logs.printed(/three/);
  appendFileSync(project.path(".ralph/activity.log"), "four\n");
  await logs.printed(/four/);
  project.write({ ".ralph/activity.log": "five\n" });
  await logs.printed(/five/);
  logs.kill("SIGINT");
  assert.deepEqual([(await logs.finished).code, logs.seen.stdout], [130, "three\nfour\nfive\n"]);
});

const AT_A_LIMIT: [string[], Record<string, string>, RegExp][] = [
  [[], {}, /limit +at a usage limit ralph waits for a reset within 6h/],
  [[], { CI: "true" }, /limit +at a usage limit ralph stops .*CI is set/],
  [["--on-limit", "exit", "--fallback", "claude:small"], {}, /limit +.*a fallback takes over.*ralph stops\n/],
];

scenario("doctor says whether the machine will stay awake, and what happens at a usage limit", async (project) => {
  project.task(undefined, "One");
  project.claude([":"]);
  assert.match((await project.ralph(0, ["doctor"])).stdout, /warn +awake +The machine may sleep.*was not found/);
  for (const [flags, env, line] of AT_A_LIMIT) {
    assert.match((await project.ralph(0, ["doctor", ...flags], { env })).stdout, line);
  }
});

scenario("doctor says how to fix what fails, and passes when it is fixed", async (project) => {
  project.write({ ".ralph/config.json": '{"cals": 3}' });
  const { stdout } = await project.ralph(2, ["doctor"]);
  for (
    const line of [
      /FAIL +agent .*Install/,
      /FAIL +git .*git init/,
      /FAIL +task/,
      /FAIL +config .*"calls"/,
      /warn +tmux/,
      /warn +gh/,
    ]
  ) {
    assert.match(stdout, line);
  }
  project.write({ ".ralph/config.json": "{}" });
  project.task("no-such-runner --all", "First thing");
  project.claude([":"]);
  assert.match(
    (await project.ralph(0, ["doctor"])).stdout,
    /ok +agent +claude 0\.0\.0[^]*warn +check .*no-such-runner/,
  );
});

const CURSOR = `#!/bin/sh
printf '%s\\n' "$@" > "$HOME/cursor-args"; cat > /dev/null
echo '- [x] First thing' > RALPH_TASK.md
echo '{"type":"result","subtype":"success","is_error":false,"result":"Done."}'`;

scenario("the wrappers prefer Cursor, name no model, and ralph-cursor insists on it", async (project) => {
  project.task(undefined, "First thing");
  project.claude([change]);
  await project.ralph(0, ["init"]);
  assert.equal(project.exists(".ralph/config.json"), false);
  const run = (program: string, ...args: string[]) => project.spawn([program, ...args]).finished;
  const wrapper = (name: string) => project.path(`.cursor/ralph-scripts/${name}`);
  assert.match((await run(wrapper("ralph-once.sh"))).stdout, /Agent +claude/);
  assert.ok(!project.args(1).some((arg) => arg.includes("--model")));
  assert.match((await run(wrapper("init-ralph.sh"))).stdout, /in place already/);
  symlinkSync(RALPH, `${project.bin}/ralph-cursor`);
  assert.match((await run(`${project.bin}/ralph-cursor`, "loop")).stderr, /cursor was not found/);

  project.program("cursor-agent", CURSOR);
  assert.match(
    (await run(wrapper("ralph-setup.sh"), "--dry-run", "--default-model", "auto")).stdout,
    /cursor.*\n +Model +auto/,
  );
  assert.equal((await run(wrapper("ralph-loop.sh"), "-y")).code, 0);
  assert.match(project.read(`${project.home}/cursor-args`), /^(?![^]*--model)[^]*--force/);
});

scenario("help and version print, and start nothing", async (project) => {
  project.write({ "package.json": "{ broken" });
  assert.match((await project.ralph(0, ["-V"])).output, /^\d+\.\d+\.\d+\n$/);
  assert.match((await project.ralph(0, ["help", "all"])).stdout, /--rotate-threshold[^]*loop \[dir\]/);
  assert.equal((await project.ralph(0, ["--help"])).stdout, (await project.ralph(0, ["-v", "--help"])).stdout);
  assert.match((await project.ralph(0, ["help", "loop"])).stdout, /-m, --model[^]*--rotate-threshold/);
  assert.match((await project.ralph(0, ["todo", "--help"])).stdout, /\(default:\s+400\)[^]*--no-auto-commit/);
});

scenario("--status counts the boxes as they are now, before and after a run", async (project) => {
  project.task(undefined, "First thing");
  assert.deepEqual((await project.status()).tasks, { done: 0, open: 1, total: 1, parked: 0 });
  project.claude([tick()]);
  await project.ralph(0);
  appendFileSync(project.path("RALPH_TASK.md"), "- [ ] One more\n");
  assert.deepEqual((await project.status()).tasks, { done: 1, open: 1, total: 2, parked: 0 });
});

scenario("the help fits one screen, and all that it names exists", async (project) => {
  const help = async (...args: string[]) => (await project.ralph(0, args)).stdout;
  const [short, all] = [await help("--help"), await help("help", "all")];
  const lines = short.trimEnd().split("\n");
  assert.ok(lines.length <= 40 && lines.every((line) => line.length <= 80));
  assert.equal(await help("help"), short);
  for (const [flag] of short.matchAll(/(?<=[ :] )--[\w-]+/g)) assert.ok(all.includes(`${flag} `), flag);
  for (const [, command] of short.matchAll(/^ {2}ralph (\w+)/gm)) assert.ok(all.includes(`\n  ${command} `), command);
  for (const topic of lines.at(-1)!.trim().split(" ")) assert.match(await help("help", topic), /^ {2}(--?\w|0)/m);
  assert.match((await project.ralph(2, ["help", "limit"])).stderr, /Did you mean "limits"/);
});
