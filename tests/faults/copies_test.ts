// What can go wrong in a copy of the project. tests/slow/toolchains_test.ts has the cases that need real tools.
import assert from "node:assert/strict";
import fs from "node:fs";
import { dirname, join } from "node:path";
import { assertTidy, marks } from "../support/jobs.ts";
import { restoreKept } from "../support/kept.ts";
import { blocked, boxAgent, feature, finishBox, finishWith, withIds } from "../support/night.ts";
import { moveOutside } from "../support/outside.ts";
import { scenario, taskText, type TestProject } from "../support/project.ts";
import { claim, reach, reportShell, reportWrite, say, waitFor } from "../support/scripted_agent.ts";

const PARALLEL = ["loop", "--parallel"];
const ONE_JOB = ["loop", "--max-parallel", "1"];
const TESTS = 'for test in tests/*.sh; do sh "$test" || exit 1; done';

function withTask(project: TestProject, check: string, ids: string[], files: Record<string, string> = {}) {
  project.commit({ "RALPH_TASK.md": taskText(check, ...withIds(...ids)), "tests/old.sh": "test 1 = 1\n", ...files });
  boxAgent(project, Object.fromEntries(ids.map((id) => [id, [finishWith(feature(id))]])));
}

const proofs = async (project: TestProject) => (await project.report()).boxes.map(({ proof }) => proof).join(" ");

/** It takes no room on the disk. */
function hugeFile(project: TestProject, path: string) {
  project.write({ [path]: "" });
  fs.truncateSync(project.path(path), 2250 * 2 ** 20);
}

scenario("a job has the ignored files that the check needs, so broken work does not land", async (project) => {
  withTask(project, "sh node_modules/runner", ["a", "b"], { ".gitignore": "node_modules\n" });
  project.write({ "node_modules/runner": "test ! -e broken\n" });
  boxAgent(project, {
    a: [finishWith("cp node_modules/runner seen")],
    b: [finishWith("touch broken"), [blocked("no")]],
  });
  await project.ralph("needs_person", PARALLEL);
  assert.equal(marks(project), "x ");
  assert.equal(project.read("seen"), "test ! -e broken\n");
});

scenario("a package that a job has moved is not found in the checkout above its worktree", async (project) => {
  project.link("node");
  const files = {
    ".gitignore": "node_modules\n",
    "packages/one/index.js": "",
    "test/app.test.js": 'require("@shop/one");\n',
  };
  withTask(project, "node test/app.test.js", ["a"], files);
  fs.mkdirSync(project.path("node_modules/@shop"), { recursive: true });
  fs.symlinkSync("../../packages/one", project.path("node_modules/@shop/one"));
  boxAgent(project, {
    a: [finishWith("git mv packages/one packages/uno"), finishWith("git mv packages/uno packages/one; touch a")],
  });
  await project.ralph(0, PARALLEL);
  assert.match(project.prompt(2), /## Repair[^]*Cannot find module/);
  assertTidy(project);
});

scenario("the next job gets the same worktree, with nothing of the last job's in it", async (project) => {
  // The first three may be under way at once.
  const ids = ["a", "b", "c", "d"];
  withTask(project, TESTS, ids, { ".gitignore": "deps\nbuilt\n" });
  project.write({ "deps/tool": "yours\n" });
  const look = 'echo "$PWD" >> "$AGENT/places"; cat deps/* built > "$RALPH_BOX.txt"';
  const spoil = "echo spoiled | tee deps/tool deps/new built";
  project.link("tee");
  boxAgent(project, Object.fromEntries(ids.map((id) => [id, [finishWith(look, `${spoil} > /dev/null`)]])));
  await project.ralph(0, ONE_JOB);
  const places = project.read(`${project.agentDir}/places`).trim().split("\n");
  assert.ok(new Set(places).size < places.length, places.join("\n"));
  for (const file of [...ids.map((id) => `${id}.txt`), "deps/tool"]) assert.equal(project.read(file), "yours\n");
  assertTidy(project);
});

for (const list of ["deps.lock", "pyproject.toml"]) {
  scenario(
    `what a job installs for ${list} reaches its merge and the next job, but not the checkout`,
    async (project) => {
      const check = `for name in $(cat ${list}); do test -e "deps/$name" || exit 1; done`;
      withTask(project, check, ["a", "b needs: a", "c needs: b"], { ".gitignore": "deps\n", [list]: "old\n" });
      project.write({ "deps/old": "" });
      boxAgent(project, { a: [finishWith(`touch deps/new; echo new >> ${list}`)], c: [finishWith("ls deps > seen")] });
      await project.ralph(0, PARALLEL);
      assert.equal(project.read("seen"), "new\nold\n");
      assert.equal(project.exists("deps/new"), false);
      assertTidy(project);
    },
  );
}

const UNIGNORE = "echo dist > .gitignore";

function withIgnoredData(project: TestProject) {
  withTask(project, TESTS, ["a"], { ".gitignore": "data\n" });
  project.write({ "data/customers.csv": "private rows\n" });
}

scenario("an ignored file that a job has committed is not pushed, by this run or the next", async (project) => {
  withIgnoredData(project);
  const remote = project.remote();
  boxAgent(project, { a: [finishWith(UNIGNORE)] });
  const { stdout } = await project.ralph(0, ["--worktree", "--branch", "night", "--push"]);
  assert.match(stdout, /the commits hold data\/customers\.csv/);
  await project.ralph(0, ["--worktree", "--branch", "night", "--push"]);
  assert.doesNotMatch(project.git("-C", remote, "rev-list", "--all", "--objects"), /customers/);
});

scenario("a file that a job has ceased to ignore does not reach its reviewer", async (project) => {
  withIgnoredData(project);
  boxAgent(project, { a: [[UNIGNORE, "git commit -qam rules", claim], [say("<ralph>APPROVE</ralph>")]] });
  await project.ralph(0, ["--worktree", "--review"]);
  assert.match(project.prompt(2), /\+dist/);
  assert.doesNotMatch(project.prompt(2), /private rows/);
});

scenario("a file that only an uncommitted rule ignores does not reach a job's commit", async (project) => {
  withTask(project, TESTS, ["a"]);
  project.write({ ".gitignore": "private\n", private: "mine\n" });
  await project.ralph(0, PARALLEL);
  assert.equal(project.git("ls-files", "private"), "");
});

for (const mechanism of ["Landlock", "bubblewrap", "no sandbox"]) {
  scenario(`with ${mechanism}, a job cannot lose an uncommitted edit in the checkout`, async (project) => {
    moveOutside(project);
    if (mechanism === "bubblewrap") project.link("bwrap");
    withTask(project, TESTS, ["a"], { "one.txt": "old\n", "two.txt": "old\n" });
    project.write({ "one.txt": "mine\n", "two.txt": "mine too\n" });
    const command = `cd ${project.dir} && echo job > two.txt`;
    boxAgent(project, {
      a: [[
        `(echo job > ${project.path("one.txt")}) && { ${reportWrite(project.path("one.txt"))}; }`,
        `(${command}) && { ${reportShell(command)}; }`,
        ...finishBox,
      ]],
    });
    const { stdout } = await project.ralph(0, [...PARALLEL, ...mechanism === "no sandbox" ? ["--no-sandbox"] : []]);
    const report = await project.report();
    if (mechanism === "no sandbox") {
      assert.deepEqual(report.changed_in_checkout, ["one.txt", "two.txt"]);
      assert.match(stdout, /Checkout +a job changed your one.txt, two.txt/);
      assert.equal(project.read("one.txt"), "job\n");
      await project.spawn(["sh", "-c", report.kept[0].command]).finished;
    } else assert.deepEqual(report.changed_in_checkout, []);
    assert.equal(project.read("one.txt"), "mine\n");
    assert.equal(project.read("two.txt"), "mine too\n");
  });
}

scenario("with no sandbox, a secret that a job overwrites in the checkout is kept outside git", async (project) => {
  withTask(project, TESTS, ["a"], { ".gitignore": ".env\n" });
  project.write({ ".env": "KEY=ignored\n", ".env.local": "KEY=untracked\n" });
  const overwrite = (path: string) => [`echo job > '${project.path(path)}'`, reportWrite(project.path(path))];
  boxAgent(project, { a: [[...overwrite(".env"), ...overwrite(".env.local"), ...finishBox]] });
  await restoreKept(project, (await project.ralph(0, [...PARALLEL, "--no-sandbox"])).stdout);
  assert.equal(project.read(".env"), "KEY=ignored\n");
  assert.equal(project.read(".env.local"), "KEY=untracked\n");
  assert.doesNotMatch(project.git("rev-list", "--all", "--objects"), /\.env/);
});

scenario("what the user edits while a job works is not held against the job", async (project) => {
  withTask(project, TESTS, ["a"], { "one.txt": "old\n" });
  boxAgent(project, {
    a: [[reach("ready"), waitFor("go"), reportWrite("one.txt"), reportShell("ls ../.."), ...finishBox]],
  });
  const run = project.start([...PARALLEL, "--no-sandbox"]);
  await project.reached("ready");
  project.write({ "one.txt": "mine\n" });
  project.release("go");
  assert.equal((await run.finished).code, 0);
  assert.deepEqual((await project.report()).changed_in_checkout, []);
});

scenario("checks that need one port give jobs the labels that they would get one at a time", async (project) => {
  // The first trial holds the port until another has been refused it.
  const hold = 'case $PWD in */ralph-copy-*) until [ -e "$TMPDIR/refused" ]; do sleep 0.05; done ;; esac';
  const bind = 'mkdir "$TMPDIR/port" || { touch "$TMPDIR/refused"; exit 1; }; trap \'rm -r "$TMPDIR/port"\' EXIT';
  withTask(project, `${bind}; ${hold}; ${TESTS}`, ["a", "b", "c"]);
  const idle = "echo 'echo b' > b.sh; echo 'test 2 = 2' > tests/b.sh";
  boxAgent(project, { a: [finishWith(feature("a"))], b: [finishWith(idle)], c: [finishWith(feature("c"))] });
  await project.ralph(0, PARALLEL);
  assert.ok(project.exists(join(project.root, "refused")));
  assert.equal(await proofs(project), "proved checked proved");
  assert.equal((await project.report()).flaky_check, false);
});

for (const [state, files] of [["a clean checkout", {}], ["one with edits", { "notes.txt": "mine\n" }]] as const) {
  scenario(`a check that passes in ${state} and fails in a copy stops the run before any launch`, async (project) => {
    withTask(project, "cat .turbo/tool", ["a"], { ".gitignore": ".turbo\n" });
    project.write({ ".turbo/tool": "", ...files });
    assert.match((await project.ralph(0, ["doctor"])).stdout, /warn +copies .*fails in one: .*No such file[^]*--setup/);
    const { stdout } = await project.ralph("check_fails_in_copy", PARALLEL);
    assert.match(stdout, /COPY the check fails there:\s+cat: .turbo\/tool: No such file[^]*--setup/);
    assert.equal(project.launches, 0);
    await project.ralph(0, [...PARALLEL, "--setup", "mkdir -p .turbo && touch .turbo/tool"]);
  });
}

scenario("a check that an uncommitted fix makes pass does not stop the jobs", async (project) => {
  withTask(project, "test -e fix -o -e a.sh", ["a"]);
  project.write({ fix: "" });
  await project.ralph(0, PARALLEL);
});

scenario("a proof that fails for the copy's sake shows the output", async (project) => {
  withTask(project, `cat .turbo/tool && ${TESTS}`, ["a"], { ".gitignore": ".turbo\n" });
  project.write({ ".turbo/tool": "" });
  assert.match((await project.ralph(0)).stdout, /cat: .turbo\/tool: No such file/);
  assert.equal(await proofs(project), "checked");
});

const CODE = { "src/app.js": "exports.one = 1;\n", "test/app.test.js": 'require("../src/app.js");\n' };

scenario("jobs are not verified by a check that runs the checkout's code wherever it starts", async (project) => {
  project.link("node");
  // As a container does, this knows the project by a path that no copy can change.
  project.program("in-container", `#!/bin/sh\ncd "${project.dir}" && exec "$@"`);
  withTask(project, "in-container node test/app.test.js", ["a"], CODE);
  assert.match((await project.ralph(0, ["doctor"])).stdout, /warn +copies .*still passes in a copy/);
  const { stdout, lastLine } = await project.ralph(0, PARALLEL);
  assert.match(stdout, /COPY the check still passes in a copy[^]*Iteration 1/);
  assert.match(lastLine, /not verified/);
  assert.equal((await project.report()).verified, false);
  assert.equal(project.read("src/app.js"), CODE["src/app.js"]);
});

scenario("jobs are verified once they have brought the test that runs the code", async (project) => {
  project.link("node");
  withTask(project, "test ! -e test/app.test.js || node test/app.test.js", ["a"], { "src/app.js": CODE["src/app.js"] });
  boxAgent(project, { a: [finishWith(`mkdir test; echo '${CODE["test/app.test.js"]}' > test/app.test.js`)] });
  await project.ralph(0, PARALLEL);
  assert.equal((await project.report()).verified, true);
  assert.match(
    (await project.ralph(0, ["doctor"])).stdout,
    /ok +copies +each has \d+ files and takes 1 MB; .*runs the copy's code/,
  );
});

scenario("a data folder of mode 0700 keeps its mode in a copy", async (project) => {
  withTask(project, `ls -ld data | grep '^drwx------' && ${TESTS}`, ["a"], { ".gitignore": "data\n" });
  fs.mkdirSync(project.path("data"), { mode: 0o700 });
  project.write({ "data/base": "" });
  await project.ralph(0);
  assert.equal(await proofs(project), "proved");
});

for (const [mode, args] of [["trial", []], ["job", PARALLEL]] as const) {
  for (const allowed of [["--no-sandbox"], ["--writable", "../documents"]]) {
    scenario(`with ${allowed[0]}, no ${mode} writes to the user's data through a link or a path`, async (project) => {
      const documents = dirname(moveOutside(project));
      const logs = ["tracked/log", "ignored/log", "$OUTSIDE", "$INSIDE", "../documents/beside/log"];
      const write = logs.map((log) => `echo "$PWD" >> ${log}`).join(" && ");
      project.write({ "../documents/tracked/log": "", "../documents/ignored/log": "", "../documents/beside/log": "" });
      fs.symlinkSync(join(documents, "tracked"), project.path("tracked"));
      fs.symlinkSync("../documents/ignored", project.path("ignored"));
      withTask(project, `. ./.env && ${write} && ${TESTS}`, ["a"], { ".gitignore": ".env\nignored\ndb\n" });
      project.write({
        ".env": `OUTSIDE=${documents}/db\nINSIDE=${project.path("db")}\n`,
        db: "",
        "../documents/db": "",
      });
      await project.ralph(0, [...args, ...allowed]);
      assert.equal(await proofs(project), "proved");
      for (const log of ["tracked/log", "ignored/log", "../documents/db", "db", "../documents/beside/log"]) {
        assert.deepEqual(project.read(log).split("\n").filter((line) => line && line !== project.dir), [], log);
      }
      assert.equal(fs.readlinkSync(project.path("tracked")), join(documents, "tracked"));
      assertTidy(project);
    });
  }
}

scenario("a worktree that lies deeper for a neighbour's sake is found again by the next run", async (project) => {
  project.write({ "../shared/value": "1\n" });
  withTask(project, "sh check.sh", ["a"], { "check.sh": "grep 1 ../shared/value\n" });
  boxAgent(project, { a: [["touch draft.txt", blocked("no key")], finishBox] });
  await project.ralph("needs_person", PARALLEL);
  await project.ralph(0, PARALLEL);
  assert.ok(project.exists("draft.txt"));
  assertTidy(project);
});

scenario("a huge cache stays out of the copy", async (project) => {
  withTask(project, `test -e .next/manifest && ${TESTS}`, ["a"], { ".gitignore": ".next\n" });
  project.write({ ".next/manifest": "" });
  hugeFile(project, ".next/cache/pack");
  assert.match((await project.ralph(0, ["doctor"])).stdout, /ok +copies +each has \d+ files and takes 1 MB/);
  await project.ralph(0);
  assert.equal(await proofs(project), "proved");
});

scenario("past 2 GB the folder is named, nothing is reviewed, and jobs need --setup", async (project) => {
  withTask(project, TESTS, ["a", "b"], { ".gitignore": "models\n" });
  hugeFile(project, "models/large/weights");
  boxAgent(project, { a: [finishWith(feature("a")), [say("<ralph>APPROVE</ralph>")]] });
  assert.match((await project.ralph(0, ["once", "--review"])).stdout, /my café\/models has 2.2 GB/);
  assert.equal((await project.report()).boxes[0].proof, "checked");
  assert.match((await project.ralph("error", PARALLEL)).lastLine, /models has 2.2 GB.*--setup/);
  assert.equal(project.launches, 1);
  assert.match((await project.ralph(0, [...PARALLEL, "--setup", "true"])).stdout, /jobs get no ignored files/);
  assertTidy(project);
});

scenario(
  "the planner has the dependencies and no secrets, and does without ignored files past 2 GB",
  async (project) => {
    project.commit({ ".gitignore": "deps\n.env\n" });
    project.write({ "deps/library": "", "deps/server.key": "", ".env": "KEY=1\n" });
    project.claude(['ls -A . deps > "$AGENT/seen-$N"', "echo '- [ ] One <!-- id: one -->' > RALPH_TASK.md"]);
    await project.ralph(0, ["plan", "an idea"]);
    assert.match(project.read(`${project.agentDir}/seen-1`), /library/);
    assert.doesNotMatch(project.read(`${project.agentDir}/seen-1`), /\.env|server\.key/);

    hugeFile(project, "deps/weights");
    assert.match((await project.ralph(0, ["plan", "an idea", "--task", "other.md"])).stderr, /deps has 2.2 GB/);
    assert.doesNotMatch(project.read(`${project.agentDir}/seen-2`), /library/);
  },
);

scenario("a later run stops until what an earlier one's job installed is there again", async (project) => {
  const check = 'for name in $(cat deps.lock); do test -e "deps/$name" || exit 1; done';
  withTask(project, check, ["a", "b needs: a"], { ".gitignore": "deps\n", "deps.lock": "old\n" });
  project.write({ "deps/old": "" });
  boxAgent(project, {
    a: [finishWith("touch deps/new; echo new >> deps.lock")],
    b: [[blocked("no")], finishWith("touch b")],
  });
  await project.ralph("needs_person", ["--worktree"]);
  await project.ralph("check_fails_in_copy", ["resume"]);
  assert.equal(project.launches, 2);
  project.write({ "deps/new": "" });
  await project.ralph(0, ["resume"]);
});

/** The check is a tracked script that goes to the project by its absolute path. */
function withAbsolutePath(project: TestProject, ids: string[]) {
  withTask(project, "sh ci.sh", ids, { "ci.sh": `cd "${project.path(".")}" && test ! -e broken && ${TESTS}\n` });
}

scenario("trials test the copy, although a tracked file names the project's path", async (project) => {
  withAbsolutePath(project, ["a"]);
  await project.ralph(0);
  assert.equal(await proofs(project), "proved");
});

scenario("a broken job does not land, although a tracked file names the project's path", async (project) => {
  withAbsolutePath(project, ["a", "b"]);
  const script = project.read("ci.sh");
  boxAgent(project, { b: [finishWith("touch broken"), [blocked("no")]] });
  await project.ralph("needs_person", ONE_JOB);
  assert.ok(project.exists("a.txt"));
  assert.ok(!project.exists("broken"));
  assert.equal(project.read("ci.sh"), script);
});

scenario("a box's new tests never run with the database settings that it has replaced", async (project) => {
  withTask(project, TESTS, ["a"], { ".env.test": "DATABASE=real\n" });
  const test = `echo '. ./.env.test; echo $DATABASE >> "${project.agentDir}/emptied"' > tests/0_database.sh`;
  boxAgent(project, { a: [finishWith("echo DATABASE=scratch > .env.test", test, feature("a"))] });
  await project.ralph(0);
  assert.doesNotMatch(project.read(`${project.agentDir}/emptied`), /real/);
  assert.equal(await proofs(project), "proved");
});

scenario("a check that wants a clean tree passes in a merge whose tracked paths were redirected", async (project) => {
  const files = { "tool.json": `{"root": "${project.path(".")}"}\n` };
  withTask(project, `git diff --exit-code -- tool.json && ${TESTS}`, ["a", "b"], files);
  await project.ralph(0, ONE_JOB);
  assert.ok(project.exists("b.sh"));
  assert.equal(project.read("tool.json"), files["tool.json"]);
});
