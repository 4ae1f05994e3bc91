// Checkpoints leak no secret, stay small, and raise no alarm over what tools write.
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import fs from "node:fs";
import { restoreCommands, restoreKept, typeCommand } from "../support/kept.ts";
import { scenario, taskText, type TestProject } from "../support/project.ts";
import { change, claim, hang, onlyTick, reach, say, tick } from "../support/scripted_agent.ts";

const MB = 1024 * 1024;
const SECRETS = { ".env.local": "HOST=plain-but-private\n", "id_rsa": "plain-but-private\n", "tls.pem": "private\n" };
const COMMIT_ALL = "git add -A; git commit -qm work";

const boxNames = (count: number) => Array.from({ length: count }, (_, n) => `Thing ${n} <!-- id: b${n} -->`);
const rewrite = (path: string) => `head -c 1100000 /dev/urandom > ${path}`;
const checkpointRefs = (project: TestProject) =>
  project.git("for-each-ref", "--format=%(refname)", "refs/ralph/checkpoints").split("\n").filter(Boolean);
const versionsOf = (project: TestProject, path: string) =>
  project.git("rev-list", "--objects", "--all").split("\n").filter((row) => row.endsWith(` ${path}`)).length;
const isInGit = (project: TestProject, path: string) =>
  project.git("cat-file", "--batch-all-objects", "--batch-check").includes(project.git("hash-object", path));

scenario("untracked secrets come back after a sweep, and are in no git object", async (project) => {
  project.task(undefined, "First thing");
  project.write({ ...SECRETS, ".env.example": "HOST=\n" });
  fs.chmodSync(project.path("id_rsa"), 0o600);
  project.claude(["git clean -qfd"], [change, tick()]);
  const { stdout } = await project.ralph(0, ["--auto-commit"]);
  assert.deepEqual(Object.keys(SECRETS).map(project.read), Object.values(SECRETS));
  assert.equal(fs.statSync(project.path("id_rsa")).mode & 0o777, 0o600);
  assert.match(stdout, /Put back .*\.env\.local/);
  assert.deepEqual(Object.keys(SECRETS).filter((path) => isInGit(project, path)), []);
  assert.ok(isInGit(project, ".env.example"));
});

scenario("an overwritten secret is kept outside git's objects", async (project) => {
  project.task(undefined, "First thing");
  project.write(SECRETS);
  project.claude(["echo other > .env.local", tick()]);
  await restoreKept(project, (await project.ralph(0)).stdout);
  assert.equal(project.read(".env.local"), SECRETS[".env.local"]);
  assert.ok(!isInGit(project, ".env.local"));
});

scenario("a staged secret is on none of ralph's refs, and comes back after a reset", async (project) => {
  project.task(undefined, "First thing");
  project.write(SECRETS);
  project.git("add", "id_rsa");
  project.claude(["git reset -q --hard", tick()]);
  await project.ralph(0);
  assert.equal(project.read("id_rsa"), SECRETS.id_rsa);
  assert.equal(versionsOf(project, "id_rsa"), 0);
});

for (const [name, step] of [["appends to", ":"], ["appends to and commits", COMMIT_ALL]]) {
  scenario(`a secret that an agent ${name} is never shown, and undo leaves it`, async (project) => {
    project.task(undefined, ...boxNames(1));
    project.write(SECRETS);
    project.claude(["echo MORE=1 >> .env.local", change, tick(), step], [say("<ralph>APPROVE</ralph>")]);
    await project.ralph(0, ["--review"]);
    assert.match(project.prompt(2), /\+\+\+ b\/work\.txt/);
    assert.doesNotMatch(project.prompt(2), /plain-but-private/);
    assert.deepEqual((await project.report()).boxes[0].files, ["work.txt"]);
    await project.ralph(0, ["undo", "b0"]);
    assert.equal(project.read(".env.local"), `${SECRETS[".env.local"]}MORE=1\n`);
  });
}

scenario("a secret that an agent committed just before a crash does not become its work", async (project) => {
  project.task(undefined, ...boxNames(1));
  project.write(SECRETS);
  project.claude([change, COMMIT_ALL, reach("ready"), hang], [tick()]);
  await project.cutShort("SIGKILL");
  await project.ralph(0);
  assert.deepEqual((await project.report()).boxes[0].files, ["work.txt"]);
});

scenario("an agent's own secret counts as work but is not copied, and its design tokens are", async (project) => {
  project.task(undefined, ...boxNames(2));
  project.claude(["echo API_KEY=made-up > .env.staging", onlyTick()], [`echo '{"red": 1}' > tokens.json`, onlyTick()]);
  await project.ralph(0);
  assert.equal(project.launches, 2);
  assert.ok(!isInGit(project, ".env.staging"));
  assert.deepEqual((await project.report()).boxes[1].files, ["tokens.json"]);
});

scenario("a large file that the check rewrites is copied three times in a task, and named", async (project) => {
  project.task(rewrite("out.bin"), ...boxNames(6));
  project.claude([change, tick()]);
  await project.ralph("max_iterations", ["-n", "4"]);
  const { stdout } = await project.ralph(0);
  assert.equal(versionsOf(project, "out.bin"), 3);
  assert.match(stdout, /No copy +out\.bin \(large and often rewritten\)/);
  assert.equal((await project.report()).checkpoints, null);
});

scenario("what the check writes to a file with no copy is no progress", async (project) => {
  project.task(`${rewrite("out.bin")}; wc out.bin > .env; cat work.txt >> .env; true`, ...boxNames(5));
  project.claude(...Array(4).fill([change, tick()]), [onlyTick()], [tick()]);
  assert.match((await project.ralph(0)).stdout, /ticked with no change/);
});

scenario("a file that is no longer copied is in no diff, and undo does not overwrite it", async (project) => {
  project.task(undefined, ...boxNames(4));
  project.claude([rewrite("out.bin"), 'echo "$N" > "file$N"', tick()]);
  await project.ralph(0);
  const latest = project.git("hash-object", "out.bin");
  assert.deepEqual((await project.report()).boxes[3].files, ["file4"]);
  assert.match((await project.ralph(1, ["undo", "b2"])).stderr, /Nothing was undone: out\.bin/);
  assert.equal(project.git("hash-object", "out.bin"), latest);
});

scenario("the user's version of a large file is copied at the start of every run", async (project) => {
  project.task(undefined, ...boxNames(5));
  project.claude([rewrite("out.bin"), tick()]);
  await project.ralph("max_iterations", ["-n", "4"]);
  const mine = randomBytes(2 * MB);
  project.write({ "out.bin": mine });
  await restoreKept(project, (await project.ralph(0)).stdout);
  assert.ok(fs.readFileSync(project.path("out.bin")).equals(mine));
});

scenario(
  "the report gives the size of large checkpoints, and its command frees all but what is kept",
  async (project) => {
    project.task(undefined, ...boxNames(1));
    project.write({ "mine.txt": "the only copy\n" });
    for (const name of ["a", "b", "c"]) project.write({ [`${name}.bin`]: randomBytes(17 * MB) });
    project.claude(["rm mine.txt", change], [change, tick()]);
    const { stdout } = await project.ralph("max_iterations", ["-n", "1"]);
    const { command } = (await project.report()).checkpoints;
    assert.match(stdout, /checkpoints take 51 MB/);
    assert.ok(stdout.includes(command));

    await typeCommand(project, command);
    assert.ok(!isInGit(project, "a.bin"));
    await restoreKept(project, stdout);
    assert.equal(project.read("mine.txt"), "the only copy\n");
    for (const name of ["a", "b", "c"]) fs.rmSync(project.path(`${name}.bin`));
    await project.ralph(0);
  },
);

scenario("a worktree's checkpoints stay while it does, and go once it is removed", async (project) => {
  project.task(undefined, ...boxNames(3));
  project.git("worktree", "add", "-q", "../other");
  project.claude([change, tick()]);
  await project.ralph(0, [], { cwd: "../other" });
  const [others] = checkpointRefs(project);
  await project.ralph("max_iterations", ["-n", "1"]);
  assert.ok(checkpointRefs(project).includes(others));
  project.git("worktree", "remove", "--force", "../other");
  await project.ralph(0);
  assert.ok(!checkpointRefs(project).includes(others));
  assert.equal(checkpointRefs(project).length, 1);
});

scenario("a landed job's checkpoints go, and it can still be undone", async (project) => {
  project.task(undefined, ...boxNames(1));
  project.claude([change, COMMIT_ALL, claim]);
  await project.ralph(0, ["--parallel"]);
  assert.deepEqual(checkpointRefs(project).filter((ref) => !/\/(main|checkout)$/.test(ref)), []);
  project.git("gc", "-q", "--prune=now");
  await project.ralph(0, ["undo", "b0"]);
  assert.ok(!project.exists("work.txt"));
});

function withIgnored(project: TestProject, check: string | undefined, rules: string, paths: string[]) {
  project.commit({ "RALPH_TASK.md": taskText(check, "First thing"), ".gitignore": rules });
  project.write(Object.fromEntries(paths.map((path) => [path, "old\n"])));
}

scenario("no alarm is raised for what the check writes or tools rebuild, but one is for the rest", async (project) => {
  const paths = [".pnp.cjs", ".nx/workspace-data/graph.json", "dev.db", "notes.db"];
  withIgnored(project, "echo $$ > dev.db", ".pnp.*\n.nx/\n*.db\n", paths);
  project.claude([...paths.map((path) => `echo new > ${path}`), change, tick()]);
  await project.ralph(0);
  assert.deepEqual((await project.report()).kept.map(({ names }) => names), [["notes.db"]]);
});

scenario("a check that overwrites an ignored .env is still reported", async (project) => {
  withIgnored(project, "echo other > .env", ".env\n", [".env"]);
  project.claude([change, tick()]);
  await restoreKept(project, (await project.ralph(0)).stdout);
  assert.equal(project.read(".env"), "old\n");
});

for (const rule of ["pg/", "pg/*"]) {
  scenario(`a database's folder that \`${rule}\` ignores is named, and never partly restored`, async (project) => {
    withIgnored(project, undefined, rule, ["pg/PG_VERSION", "pg/base/1/PG_VERSION", "pg/global/pg_control"]);
    project.claude(["echo new > pg/global/pg_control", change, tick()]);
    assert.deepEqual(restoreCommands((await project.ralph(0)).stdout), []);
    assert.deepEqual((await project.report()).not_kept, [{ path: "pg", reason: "a database", linked: true }]);
  });
}
