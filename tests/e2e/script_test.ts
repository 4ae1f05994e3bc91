import assert from "node:assert/strict";
import { scenario } from "../support/project.ts";
import { change, commit, edit, hang, tick } from "../support/scripted_agent.ts";
import { addBox, doOne, IMPORTS, loopWith, scripted, TODO, unpushed } from "../support/scripts.ts";

const firstLine = (text: string) => JSON.parse(text.split("\n")[0]);

scenario("a script sees the state, and ralph commits for the agent but not for the user", async (project) => {
  scripted(project, loopWith(`name: "mine"`), "One", "Two");
  project.write({ "notes.txt": "the user's" });
  project.claude([tick(TODO), change]);
  const { lastLine } = await project.ralph(0, ["x.ts", "-c", "be brief"]);

  assert.match(lastLine, /^Done: 2 box.*not verified/);
  const shared = { hasTodos: true, context: "be brief", hasUncommittedChanges: false };
  assert.deepEqual([1, 2].map((launch) => firstLine(project.prompt(launch))), [
    { ...shared, iteration: 1, commits: 0, nextTodo: "One", todos: ["One", "Two"] },
    { ...shared, iteration: 2, commits: 1, nextTodo: "Two", todos: ["Two"] },
  ]);
  assert.equal(project.git("status", "--porcelain"), "?? notes.txt");
  assert.equal((await project.report()).title, "mine");
});

scenario("--once runs one iteration, and the next run is told to resume what it left", async (project) => {
  scripted(project, loopWith(), "One", "Two");
  project.claude([change]);
  await project.ralph(0, ["script", "x.ts", "--once", "--no-auto-commit"]);
  await project.ralph(0, ["x.ts", "--once"]);

  assert.equal(project.launches, 2);
  assert.equal(firstLine(project.prompt(2)).hasUncommittedChanges, true);
  assert.match(project.prompt(2), /uncommitted:\n\nwork\.txt/);
});

scenario("./core and ../core are the API, but not in a package or the project's own code", async (project) => {
  project.commit({
    "agents/core.ts": `throw new Error("the old core");`,
    "agents/examples/prompts.ts": `export { halt } from "../core.ts";`,
    "agents/examples/x.ts": `#!/usr/bin/env bun
      import { loop, type State } from "../core";
      import { work } from "./core";
      import { halt } from "./prompts";
      import own from "../../src/index.ts";
      import packaged from "pack";
      loop({ taskFile: "T.md", run: (_state: State) => halt([own, packaged, typeof work].join()) });`,
    "src/index.ts": `export { default } from "./core";`,
    "src/core.ts": `export default "own";`,
    "node_modules/pack/package.json": `{ "name": "pack", "main": "main.js" }`,
    "node_modules/pack/main.js": `module.exports = require("./core");`,
    "node_modules/pack/core.js": `module.exports = "packaged";`,
  });
  project.claude([]);
  const { lastLine } = await project.ralph(0, ["agents/examples/x.ts"]);

  assert.equal(lastLine, "Halted by the script: own,packaged,function");
  assert.equal(project.read("T.md"), "# Tasks\n\n");
  assert.equal(project.launches, 0);
});

scenario("loop() may be awaited at the top level, or called late", async (project) => {
  const call = `loop({ taskFile: "${TODO}", run: async () => work("Go") })`;
  scripted(project, `${IMPORTS}\nconst end = await ${call};\nawait runCommand(["touch", end.reason]);`, "One");
  project.claude(doOne());
  await project.ralph(0, ["x.ts"]);
  assert.ok(project.exists("plan_complete"));

  scripted(project, `${IMPORTS}\nrunCommand(["env"]).then(() => setTimeout(() => ${call}, 50));`, "Two");
  await project.ralph(0, ["x.ts"]);
  assert.equal(project.launches, 2);
});

scenario("an empty list is the script's cue: generate stops for review, or fails with no box", async (project) => {
  scripted(project, loopWith(`run: () => generate("Plan")`));
  project.claude([], [addBox("New")]);
  assert.match((await project.ralph("no_tasks", ["x.ts"])).lastLine, /^No work was found/);
  assert.match((await project.ralph(0, ["x.ts"])).lastLine, /^Waiting for your review: 1 box is open/);
});

scenario("options reach the agent, a bare timeout is seconds, and flags outrank the loop", async (project) => {
  const options = `{ model: "big", thinking: "high", tools: "read", timeout: 0.3 }`;
  scripted(project, loopWith(`maxIterations: 1, timeout: 90, run: () => work("Go", ${options})`), "One");
  project.claude([hang]);
  const { stdout } = await project.ralph("max_iterations", ["x.ts"]);

  assert.match(stdout, /1 iteration, 1m 30s each[^]*TIMEOUT the iteration ran for 0\.3s[^]*Out of iterations/);
  assert.match((await project.ralph(0, ["x.ts", "--dry-run", "-n", "7", "-t", "2"])).stdout, /7 iterations, 2m each/);
  project.claude(doOne());
  project.commit({ "x.ts": project.read("x.ts").replace("0.3", `"5m"`) });
  await project.ralph(0, ["x.ts"]);
  assert.match(project.args(project.launches).join(" "), /^(?=.*--model=big)(?=.*--effort=high)(?=.*Read)/);
});

scenario("a failing check or a dropped last box is fixed before the script can halt", async (project) => {
  scripted(project, loopWith(`run: ({ hasTodos }) => hasTodos ? work("Go") : halt("all done")`), "One");
  project.claude(doOne(), ["touch fixed"], [edit(TODO, "d"), commit]);
  assert.match((await project.ralph(0, ["x.ts", "--check", "ls fixed"])).lastLine, /^Done: 1 box, 1 only checked/);
  assert.match(project.prompt(2), /the check `ls fixed` failed/);

  scripted(project, project.read("x.ts"), "Write the parser");
  assert.match((await project.ralph("criteria_dropped", ["x.ts"])).lastLine, /^Boxes were dropped: "Write the parser"/);
});

scenario("a dropped box is only reported while others are open", async (project) => {
  scripted(project, loopWith(), "Write the parser", "Ship it");
  project.claude([edit(TODO, "1d"), change], doOne());
  await project.ralph(0, ["x.ts"]);
  assert.deepEqual((await project.report()).dropped, ["Write the parser"]);
});

scenario("a failed push is a warning, nothing is forced, and --no-push holds", async (project) => {
  scripted(project, loopWith("pushEvery: 1"), "One", "Two", "Three");
  project.remote();
  project.claude(doOne());
  await project.ralph(0, ["x.ts", "--once", "--no-push"]);
  assert.equal(unpushed(project), 1);
  await project.ralph(0, ["x.ts", "--once"]);
  assert.equal(unpushed(project), 0);

  const pushed = project.git("rev-parse", "HEAD");
  project.git("commit", "--amend", "-qm", "rewritten");
  assert.match((await project.ralph(0, ["x.ts"])).stdout, /PUSH failed/);
  assert.match(project.git("ls-remote", "origin", "main"), new RegExp(`^${pushed}`));
});

scenario("what a script changes is committed as its own, and is not the agent's progress", async (project) => {
  const run = `async run() { await runCommand(["sh", "-c", "echo x >> stamp"]); return work("Go"); }`;
  scripted(project, loopWith(run), "One");
  project.claude([]);
  assert.match(
    (await project.ralph("stagnation_detected", ["x.ts", "--no-push"])).lastLine,
    /^No progress: 3 iterations/,
  );
  assert.equal(project.git("log", "-1", "--format=%s", "stamp"), "chore: add the changes by ralph's script");
  assert.doesNotMatch(project.prompt(2), /uncommitted/);
});

scenario("a script may archive a finished list, but not lose one with open boxes", async (project) => {
  const archive = `async run() { await runCommand(["mv", "${TODO}", "old.md"]); return generate("Plan"); }`;
  project.commit({ "x.ts": loopWith(archive), [TODO]: "- [x] Old\n" });
  project.claude([addBox("New")]);
  await project.ralph(0, ["x.ts"]);
  assert.deepEqual([project.read(TODO), project.git("show", "HEAD:old.md")], ["# Tasks\n\n- [ ] New\n", "- [x] Old"]);

  assert.match(
    (await project.ralph("error", ["x.ts"])).lastLine,
    /TODO.md had open boxes, and is gone after the script's turn/,
  );
  assert.equal(project.launches, 1);
});

scenario("a script is the main module, and has arguments of its own after --", async (project) => {
  const run = `run: () => halt(process.argv.includes("--pro") ? "pro" : "plain")`;
  scripted(project, `${IMPORTS}\nif (import.meta.main) loop({ taskFile: "${TODO}", ${run} });`);
  project.claude([]);
  assert.match((await project.ralph(0, ["x.ts", "--", "--pro"])).lastLine, /: pro/);
  assert.match(
    (await project.ralph(2, ["x.ts", "a goal", "--", "--pro"])).stderr,
    /"a goal" is not an option.*--context/,
  );
});

scenario("a push that falls due just before a halt is made", async (project) => {
  const run = `async run() { await runCommand(["touch", "last"]); return halt("enough"); }`;
  scripted(project, loopWith(`pushEvery: 1, ${run}`));
  project.remote();
  project.claude([]);
  await project.ralph(0, ["x.ts"]);
  assert.equal(project.git("ls-tree", "--name-only", "origin/main", "last"), "last");
});

scenario("a dry run shows the defaults and the prompt, prefers pi, and starts and writes nothing", async (project) => {
  const run = `async run() { await runPi("Look"); await runCommand(["touch", "b"]); return work("The prompt"); }`;
  project.commit({ "x.ts": `await runCommand(["touch", "a"]);${loopWith(run)}` });
  project.claude([]);
  project.program("pi", "#!/bin/sh\ntouch launched\n");
  const { stdout } = await project.ralph(0, ["x.ts", "--dry-run"]);

  assert.match(
    stdout,
    /Agent +pi[^]*400 iterations, 5m each[^]*ralph pushes nothing; the agent may push[^]*would run touch b\n\nThe prompt\n/,
  );
  assert.equal(project.git("status", "--porcelain", "--ignored"), "");
  assert.ok(!project.exists(".ralph") && !project.exists(".git/ralph"));
});

scenario("a script needs git, and works on the branch that is named", async (project) => {
  project.write({ "x.ts": loopWith() });
  project.claude(doOne());
  assert.match((await project.ralph(1, ["x.ts"])).stderr, /not in a git repository/);
  scripted(project, loopWith(), "One");
  await project.ralph(0, ["x.ts", "--branch", "side"]);
  assert.equal(project.git("rev-list", "--count", "main..side"), "1");
});

scenario("script init writes a starter that runs, and keeps the user's files", async (project) => {
  project.commit();
  project.claude([addBox("New")]);
  await project.ralph(0, ["script", "init"]);
  assert.match((await project.ralph(0, [".ralph/loop.ts"])).lastLine, /^Waiting for your review/);

  project.write({ ".ralph/loop.ts": "mine" });
  await project.ralph(0, ["script", "init"]);
  assert.equal(project.read(".ralph/loop.ts"), "mine");
  project.write({ "ralph.d.ts": "mine" });
  assert.match((await project.ralph(1, ["script", "init", "y.ts"])).stderr, /was not written by ralph/);
  await project.ralph(2, ["script", "init", "y.txt"]);
  await project.ralph(2, ["script", "--dry-run", "init"]);
});
