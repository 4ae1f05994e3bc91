// What no checkpoint holds is not lost either: files named like output, large ones, databases, repositories and tags.
import assert from "node:assert/strict";
import fs from "node:fs";
import { basename } from "node:path";
import { restoreKept, typeCommand } from "../support/kept.ts";
import { scenario, taskText, type TestProject } from "../support/project.ts";
import { change, hang, reach, reportWrite, tick, waitFor } from "../support/scripted_agent.ts";

/** The first one may stumble on ralph's own files. */
const CLEAN = "git clean -qffdx || git clean -qffdx";
const LARGE = 30e6;

function setUp(project: TestProject, files: Record<string, string>, check?: string) {
  const rules = "out/\nbuild/\ndist/\nvendor/\ndeps/\ndata/\npg/\ninner/\nnode_modules/\n*.log\n.env\n";
  project.commit({ "RALPH_TASK.md": taskText(check, "First thing"), ".gitignore": rules, "app.txt": "committed\n" });
  project.write(files);
}

function makeLarge(project: TestProject, path: string) {
  project.write({ [path]: "mine" });
  fs.truncateSync(project.path(path), LARGE);
}

const many = (folder: string) => Object.fromEntries(Array.from({ length: 1100 }, (_, n) => [`${folder}/${n}`, `${n}`]));

async function restoreAlsoKept(project: TestProject, stdout: string) {
  const commands = [...stdout.matchAll(/If you want that back:\n {4}(.+)/g)].map(([, command]) => command);
  assert.notEqual(commands.length, 0, stdout);
  for (const command of commands) await typeCommand(project, command);
}

async function assertNothingTold(project: TestProject) {
  const { kept, also_kept, put_back } = await project.report();
  assert.deepEqual({ kept, also_kept, put_back }, { kept: [], also_kept: [], put_back: [] });
}

const recentFiles = (project: TestProject) =>
  fs.globSync("*/**/*.*", { cwd: project.path(".git/ralph/recent") }).map((path) => `.git/ralph/recent/${path}`);

for (const step of [CLEAN, "rm -rf out build vendor deps train.log"]) {
  scenario(`files that are only named like output can be restored after \`${step}\``, async (project) => {
    const paths = ["out/results.csv", "build/notes.txt", "vendor/contract.pdf", "deps/patched.c", "train.log"];
    setUp(project, { ...Object.fromEntries(paths.map((path) => [path, path])), ...many("build/runs") });
    project.claude([step, change, tick()]);
    const { stdout } = await project.ralph(0);
    assert.deepEqual((await project.report()).kept, []);
    await restoreAlsoKept(project, stdout);
    for (const path of paths) assert.equal(project.read(path), path);
    assert.equal(project.read("build/runs/1099"), "1099");
  });
}

scenario("a build that rewrites and cleans its own output raises no alarm", async (project) => {
  const build = 'rm -rf dist; mkdir dist; echo $$ > "dist/main.$$.js"; echo $$ > dist/index.html';
  setUp(project, { "dist/main.0.js": "old", "dist/index.html": "old", "out/app.js": "old" }, build);
  project.claude([build, "echo new > out/app.js", change], ["rm -rf dist", change, tick()]);
  await project.ralph(0);
  await assertNothingTold(project);
});

scenario("output that was overwritten is still there for a week, whatever runs follow", async (project) => {
  setUp(project, { "out/results.csv": "mine\n" });
  project.claude(["echo other > out/results.csv", change, tick()]);
  await project.ralph(0);
  project.task(undefined, "Second thing");
  await project.ralph(0);
  const [kept] = recentFiles(project);
  assert.equal(project.read(kept), "mine\n");

  const longAgo = new Date(Date.now() - 8 * 24 * 3600_000);
  fs.utimesSync(project.path(kept.replace("/out/results.csv", "")), longAgo, longAgo);
  project.task(undefined, "Third thing");
  await project.ralph(0);
  assert.deepEqual(recentFiles(project), []);
});

scenario("what a tool has made, by the evidence, is not kept", async (project) => {
  setUp(project, { "node_modules/a/i.js": "", "vendor/autoload.php": "", "build/CMakeCache.txt": "", "deps/a.ex": "" });
  project.commit({ "mix.exs": "" });
  project.claude([CLEAN, change, tick()]);
  await project.ralph(0);
  await assertNothingTold(project);
});

scenario("a check that an agent has made delete an ignored file is reported", async (project) => {
  setUp(project, { "data/rows.csv": "mine\n" }, "test ! -e work.txt || rm -rf data");
  project.claude([change, tick()]);
  await restoreKept(project, (await project.ralph(0)).stdout);
  assert.equal(project.read("data/rows.csv"), "mine\n");
});

function withLargeThings(project: TestProject) {
  setUp(project, many("data/images"));
  fs.symlinkSync("images/7", project.path("data/latest"));
  makeLarge(project, "film.mov");
  makeLarge(project, "data/big.db");
}

function assertLargeThings(project: TestProject) {
  for (const path of ["film.mov", "data/big.db"]) assert.equal(fs.statSync(project.path(path)).size, LARGE);
  assert.equal(fs.readdirSync(project.path("data/images")).length, 1100);
  assert.equal(fs.readlinkSync(project.path("data/latest")), "images/7");
}

scenario("large files and folders are put back each time, and no link outlives the run", async (project) => {
  withLargeThings(project);
  project.claude([CLEAN, "echo 1 >> app.txt"], [CLEAN, "echo 2 >> app.txt", tick()]);
  await project.ralph(0);
  assertLargeThings(project);
  assert.equal(fs.statSync(project.path("film.mov")).nlink, 1);
});

scenario("large files and folders that `rm` has deleted are kept", async (project) => {
  withLargeThings(project);
  project.claude([change], ["rm -r data film.mov", change, tick()]);
  await project.ralph(0);
  for (const { command } of (await project.report()).kept) await typeCommand(project, command);
  assertLargeThings(project);
});

scenario("large files that were swept away just before a crash are put back by the next run", async (project) => {
  withLargeThings(project);
  project.claude([CLEAN, reach("ready"), hang], [change, tick()]);
  await project.cutShort("SIGKILL");
  await project.ralph(0);
  assertLargeThings(project);
});

const DATABASE = { "pg/PG_VERSION": "16", "pg/base/1/PG_VERSION": "16", "pg/pg_wal/1.log": "one" };

scenario("a deleted database is kept whole, as the last iteration left it", async (project) => {
  setUp(project, DATABASE);
  fs.mkdirSync(project.path("pg/pg_twophase"));
  project.claude(["rm pg/pg_wal/1.log; echo two > pg/pg_wal/2.log", change], ["rm -r pg", change, tick()]);
  await restoreKept(project, (await project.ralph(0)).stdout);
  assert.deepEqual(fs.readdirSync(project.path("pg/pg_wal")), ["2.log"]);
  assert.ok(project.exists("pg/pg_twophase"));
  assert.equal(fs.statSync(project.path("pg")).mode & 0o777, 0o700);
});

scenario("a kept database is never mixed with a newer one", async (project) => {
  setUp(project, DATABASE);
  project.claude(["rm -r pg; mkdir pg; echo 17 > pg/PG_VERSION", change, tick()]);
  await project.ralph(0);
  const [{ command }] = (await project.report()).kept;
  await assert.rejects(typeCommand(project, command), /exists/);
  assert.deepEqual(fs.readdirSync(project.path("pg")), ["PG_VERSION"]);
});

scenario("a deleted nested repository is kept with its commits and its uncommitted files", async (project) => {
  setUp(project, { "inner/draft.txt": "mine\n" });
  project.git("init", "-q", "inner");
  project.git("-C", "inner", "-c", "user.name=u", "-c", "user.email=u@u", "commit", "-qm", "unpushed", "--allow-empty");
  project.claude(["git -C inner gc -q", change], [CLEAN, change, tick()]);
  await restoreKept(project, (await project.ralph(0)).stdout);
  assert.equal(project.git("-C", "inner", "log", "--format=%s"), "unpushed");
  assert.equal(project.read("inner/draft.txt"), "mine\n");
});

scenario("deleted tags are put back, a moved one is kept, and an agent's own are not guarded", async (project) => {
  setUp(project, {});
  project.git("tag", "light");
  project.git("tag", "-am", "The first release", "v1");
  project.git("tag", "-am", "The second release", "v2");
  const tags = () => project.git("show-ref", "--tags");
  const before = tags();
  project.claude(["git tag own", change], ["git tag -d light v1 own; git tag -f v2", change, tick()]);
  const { stdout } = await project.ralph(0);
  assert.deepEqual((await project.report()).put_back.flatMap(({ names }) => names), ["light", "v1"]);
  project.git("gc", "-q", "--prune=now");
  await restoreKept(project, stdout);
  assert.equal(tags(), before);
});

/** The user saves files during the first iteration, and the second agent does `step`. */
async function saveMeanwhile(project: TestProject, files: Record<string, string>, step: string, first = "true") {
  project.claude([reach("ready"), waitFor("go"), first], [step, change, tick()]);
  const run = project.start();
  await project.reached("ready");
  project.write(files);
  project.release("go");
  await restoreAlsoKept(project, (await run.finished).stdout);
  for (const [path, text] of Object.entries(files)) assert.equal(project.read(path), text);
}

scenario("what the user saves during one iteration can be restored when a later agent discards it", async (project) => {
  setUp(project, { "notes.md": "first\n", ".env": "A=1\n", "data/old.csv": "" });
  const files = {
    "app.txt": "edited\n",
    "new.txt": "new\n",
    "notes.md": "first\nsecond\n",
    ".env": "A=1\nB=2\n",
    ".env.local": "C=3\n",
    "data/new.csv": "rows\n",
  };
  await saveMeanwhile(project, files, `git reset -q --hard; ${CLEAN}`);
});

scenario("so can a new ignored file, which ralph finds once five seconds have passed", async (project) => {
  setUp(project, {});
  await saveMeanwhile(project, { ".env": "A=1\n" }, "rm .env", "sleep 5.1");
});

scenario("an agent may discard what its own tools wrote", async (project) => {
  setUp(project, {});
  project.claude(["echo draft > draft.txt", reportWrite("draft.txt")], ["rm draft.txt", change, tick()]);
  await project.ralph(0);
  await assertNothingTold(project);
});

scenario("files that a night makes and deletes again do not fill the disk", async (project) => {
  project.link("truncate");
  setUp(project, { "data/readme.txt": "mine\n" });
  const { bavail, bsize } = fs.statfsSync(project.dir);
  // Two such files are too much. They are sparse, so they take no room.
  const size = Math.round(0.07 * bavail * bsize);
  const rotate = [`rm -f data/step-*.bin; truncate -s ${size} "data/step-$N.bin"`, change];
  project.claude(rotate, rotate, rotate, [...rotate, tick()]);
  await project.ralph(0);
  assert.deepEqual(recentFiles(project).map((path) => basename(path)), ["step-3.bin"]);
});

scenario("the report has no command for a version that is no longer kept", async (project) => {
  setUp(project, { "out/results.csv": "mine\n" });
  project.claude(["rm -r out", change, tick()]);
  await project.ralph(0);
  assert.equal((await project.report()).also_kept.length, 1);
  fs.rmSync(project.path(".git/ralph/recent"), { recursive: true });
  await assertNothingTold(project);
});

scenario("a large file leaves the report only once it is restored to its last byte", async (project) => {
  setUp(project, {});
  makeLarge(project, "data/model.bin");
  project.claude(["rm data/model.bin", change, tick()]);
  const { stdout } = await project.ralph(0);
  makeLarge(project, "data/model.bin");
  fs.truncateSync(project.path("data/model.bin"), LARGE - 1);
  fs.appendFileSync(project.path("data/model.bin"), "x");
  assert.equal((await project.report()).kept.length, 1);
  await restoreKept(project, stdout);
  await assertNothingTold(project);
});
