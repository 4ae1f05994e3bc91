import assert from "node:assert/strict";
import { scenario } from "../support/sandbox.ts";
import { change, commit, edit, hang, tick } from "../support/scripted_agent.ts";
import { addBox, doOne, IMPORTS, loopWith, scripted, TODO, unpushed } from "../support/scripts.ts";

const firstLine = (text: string) => JSON.parse(text.split("\n")[0]);

scenario("a script sees the state, and ralph commits for the agent but not for the user", async (box) => {
  scripted(box, loopWith(`name: "mine"`), "One", "Two");
  box.write({ "notes.txt": "the user's" });
  box.claude([tick(TODO), change]);
  const { lastLine } = await box.ralph(0, ["x.ts", "-c", "be brief"]);

  assert.match(lastLine, /^Done: 2 of 2 boxes ticked; not verified/);
  const shared = { hasTodos: true, context: "be brief", hasUncommittedChanges: false };
  assert.deepEqual([1, 2].map((launch) => firstLine(box.prompt(launch))), [
    { ...shared, iteration: 1, commits: 0, nextTodo: "One", todos: ["One", "Two"] },
    { ...shared, iteration: 2, commits: 1, nextTodo: "Two", todos: ["Two"] },
  ]);
  assert.equal(box.git("status", "--porcelain"), "?? notes.txt");
  assert.equal((await box.report()).title, "mine");
});

scenario("--once runs one iteration, and the next run is told to resume what it left", async (box) => {
  scripted(box, loopWith(), "One", "Two");
  box.claude([change]);
  await box.ralph(0, ["script", "x.ts", "--once", "--no-auto-commit"]);
  await box.ralph(0, ["x.ts", "--once"]);

  assert.equal(box.launches, 2);
  assert.equal(firstLine(box.prompt(2)).hasUncommittedChanges, true);
  assert.match(box.prompt(2), /resume:\n\nwork\.txt/);
});

scenario("./core and ../core are the API, but not in a package or the project's own code", async (box) => {
  box.commit({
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
  box.claude([]);
  const { lastLine } = await box.ralph(0, ["agents/examples/x.ts"]);

  assert.equal(lastLine, "Halted by the script: own,packaged,function");
  assert.equal(box.read("T.md"), "# Tasks\n\n");
  assert.equal(box.launches, 0);
});

scenario("loop() may be awaited at the top level, or called late", async (box) => {
  const call = `loop({ taskFile: "${TODO}", run: async () => work("Go") })`;
  scripted(box, `${IMPORTS}\nconst end = await ${call};\nawait runCommand(["touch", end.reason]);`, "One");
  box.claude(doOne());
  await box.ralph(0, ["x.ts"]);
  assert.ok(box.exists("plan_complete"));

  scripted(box, `${IMPORTS}\nrunCommand(["env"]).then(() => setTimeout(() => ${call}, 50));`, "Two");
  await box.ralph(0, ["x.ts"]);
  assert.equal(box.launches, 2);
});

scenario("an empty list is the script's cue: generate stops for review, or fails with no box", async (box) => {
  scripted(box, loopWith(`run: () => generate("Plan")`));
  box.claude([], [addBox("New")]);
  assert.match((await box.ralph(1, ["x.ts"])).lastLine, /^No work was found/);
  assert.match((await box.ralph(0, ["x.ts"])).lastLine, /^Waiting for your review: 1 box is open/);
});

scenario("options reach the agent, a bare timeout is seconds, and flags outrank the loop", async (box) => {
  const options = `{ model: "big", thinking: "high", tools: "read", timeout: 0.3 }`;
  scripted(box, loopWith(`maxIterations: 1, timeout: 90, run: () => work("Go", ${options})`), "One");
  box.claude([hang]);
  const { stdout } = await box.ralph(1, ["x.ts"]);

  assert.match(stdout, /1 iteration, 1m 30s each[^]*TIMEOUT the iteration ran for 0\.3s[^]*Out of iterations/);
  assert.match((await box.ralph(0, ["x.ts", "--dry-run", "-n", "7", "-t", "2"])).stdout, /7 iterations, 2m each/);
  box.claude(doOne());
  box.commit({ "x.ts": box.read("x.ts").replace("0.3", `"5m"`) });
  await box.ralph(0, ["x.ts"]);
  assert.match(box.args(box.launches).join(" "), /^(?=.*--model=big)(?=.*--effort=high)(?=.*Read)/);
});

scenario("a failing check or a dropped last box is mended before the script can halt", async (box) => {
  scripted(box, loopWith(`run: ({ hasTodos }) => hasTodos ? work("Go") : halt("all done")`), "One");
  box.claude(doOne(), ["touch mended"], [edit(TODO, "d"), commit]);
  assert.match((await box.ralph(0, ["x.ts", "--check", "ls mended"])).lastLine, /^Done: .*`ls mended` passed/);
  assert.match(box.prompt(2), /the check `ls mended` failed/);

  scripted(box, box.read("x.ts"), "Write the parser");
  assert.match((await box.ralph(1, ["x.ts"])).lastLine, /^Boxes were dropped: "Write the parser"/);
});

scenario("a dropped box is only reported while others are open", async (box) => {
  scripted(box, loopWith(), "Write the parser", "Ship it");
  box.claude([edit(TODO, "1d"), change], doOne());
  await box.ralph(0, ["x.ts"]);
  assert.deepEqual((await box.report()).dropped, ["Write the parser"]);
});

scenario("a failed push is a warning, nothing is forced, and --no-push holds", async (box) => {
  scripted(box, loopWith("pushEvery: 1"), "One", "Two", "Three");
  box.remote();
  box.claude(doOne());
  await box.ralph(0, ["x.ts", "--once", "--no-push"]);
  assert.equal(unpushed(box), 1);
  await box.ralph(0, ["x.ts", "--once"]);
  assert.equal(unpushed(box), 0);

  const pushed = box.git("rev-parse", "HEAD");
  box.git("commit", "--amend", "-qm", "rewritten");
  assert.match((await box.ralph(0, ["x.ts"])).stdout, /PUSH failed/);
  assert.match(box.git("ls-remote", "origin", "main"), new RegExp(`^${pushed}`));
});

scenario("what a script changes is committed as its own, and is not the agent's progress", async (box) => {
  const run = `async run() { await runCommand(["sh", "-c", "echo x >> stamp"]); return work("Go"); }`;
  scripted(box, loopWith(run), "One");
  box.claude([]);
  assert.match((await box.ralph(1, ["x.ts", "--no-push"])).lastLine, /^No progress: 3 iterations/);
  assert.equal(box.git("log", "-1", "--format=%s", "stamp"), "ralph: changes by the script");
  assert.doesNotMatch(box.prompt(2), /uncommitted/);
});

scenario("a script may archive a finished list, but not lose one with open boxes", async (box) => {
  const archive = `async run() { await runCommand(["mv", "${TODO}", "old.md"]); return generate("Plan"); }`;
  box.commit({ "x.ts": loopWith(archive), [TODO]: "- [x] Old\n" });
  box.claude([addBox("New")]);
  await box.ralph(0, ["x.ts"]);
  assert.deepEqual([box.read(TODO), box.git("show", "HEAD:old.md")], ["# Tasks\n\n- [ ] New\n", "- [x] Old"]);

  assert.match((await box.ralph(1, ["x.ts"])).lastLine, /TODO.md had open boxes, and is gone after the script's turn/);
  assert.equal(box.launches, 1);
});

scenario("a script is the main module, and has arguments of its own after --", async (box) => {
  const run = `run: () => halt(process.argv.includes("--pro") ? "pro" : "plain")`;
  scripted(box, `${IMPORTS}\nif (import.meta.main) loop({ taskFile: "${TODO}", ${run} });`);
  box.claude([]);
  assert.match((await box.ralph(0, ["x.ts", "--", "--pro"])).lastLine, /: pro/);
  assert.match((await box.ralph(2, ["x.ts", "a goal", "--", "--pro"])).stderr, /"a goal" is not an option.*--context/);
});

scenario("a push that falls due just before a halt is made", async (box) => {
  const run = `async run() { await runCommand(["touch", "last"]); return halt("enough"); }`;
  scripted(box, loopWith(`pushEvery: 1, ${run}`));
  box.remote();
  box.claude([]);
  await box.ralph(0, ["x.ts"]);
  assert.equal(box.git("ls-tree", "--name-only", "origin/main", "last"), "last");
});

scenario("a dry run shows the defaults and the prompt, prefers pi, and starts and writes nothing", async (box) => {
  const run = `async run() { await runPi("Look"); await runCommand(["touch", "b"]); return work("The prompt"); }`;
  box.commit({ "x.ts": `await runCommand(["touch", "a"]);${loopWith(run)}` });
  box.claude([]);
  box.program("pi", "#!/bin/sh\ntouch launched\n");
  const { stdout } = await box.ralph(0, ["x.ts", "--dry-run"]);

  assert.match(
    stdout,
    /Agent +pi[^]*400 iterations, 5m each[^]*nothing is pushed[^]*would run touch b\n\nThe prompt\n$/,
  );
  assert.equal(box.git("status", "--porcelain", "--ignored"), "");
  assert.ok(!box.exists(".ralph") && !box.exists(".git/ralph"));
});

scenario("a script needs git, and works on the branch that is named", async (box) => {
  box.write({ "x.ts": loopWith() });
  box.claude(doOne());
  assert.match((await box.ralph(1, ["x.ts"])).stderr, /not in a git repository/);
  scripted(box, loopWith(), "One");
  await box.ralph(0, ["x.ts", "--branch", "side"]);
  assert.equal(box.git("rev-list", "--count", "main..side"), "1");
});

scenario("script init writes a starter that runs, and keeps the user's files", async (box) => {
  box.commit();
  box.claude([addBox("New")]);
  await box.ralph(0, ["script", "init"]);
  assert.match((await box.ralph(0, [".ralph/loop.ts"])).lastLine, /^Waiting for your review/);

  box.write({ ".ralph/loop.ts": "mine" });
  await box.ralph(0, ["script", "init"]);
  assert.equal(box.read(".ralph/loop.ts"), "mine");
  box.write({ "ralph.d.ts": "mine" });
  assert.match((await box.ralph(1, ["script", "init", "y.ts"])).stderr, /was not written by ralph/);
  await box.ralph(2, ["script", "init", "y.txt"]);
  await box.ralph(2, ["script", "--dry-run", "init"]);
});
