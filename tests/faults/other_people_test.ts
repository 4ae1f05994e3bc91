// ralph takes back, commits and reports as a box's only what its agent did.
import assert from "node:assert/strict";
import { marks } from "../support/jobs.ts";
import { typeCommand } from "../support/kept.ts";
import { blocked, boxAgent, feature, finishWith, given, promptsFor, withIds } from "../support/night.ts";
import {
  commitOnly,
  handInOnly,
  meanwhile,
  pause,
  teammatePushes,
  toolWrites,
  userCommits,
} from "../support/others.ts";
import { scenario, taskText, type TestProject } from "../support/project.ts";
import { edit, hang, reach, tickBox } from "../support/scripted_agent.ts";

const TASK = "RALPH_TASK.md";
const GREEN = "test ! -e broken";
const LIB = "1\n2\n3\n4\n5\n6\n7\n8\n9\n";
const GIVE_UP = [blocked("no idea")];
const B = [["echo b > b.txt", handInOnly("b.txt")]];
const CHANGE_LIB = edit("lib.txt", "s/1/agent/");

function setUp(project: TestProject, check = GREEN) {
  project.commit({ [TASK]: taskText(check, ...withIds("a", "b")), "lib.txt": LIB, "doc.txt": "old\n" });
}

const inHead = (project: TestProject, path: string) => `${project.git("show", `HEAD:${path}`)}\n`;
const isCommitted = (project: TestProject, path: string) => project.git("ls-tree", "HEAD", path) !== "";

/** Both ways in which the work on "a" goes, in which it writes `file`. */
const ENDINGS = [
  { how: "taken out", file: "broken", ends: "needs_person", args: [] },
  { how: "undone", file: "a.txt", ends: 0, args: ["undo", "a"] },
] as const;

for (const { how, file, ends, args } of ENDINGS) {
  const work = [`touch ${file}`, CHANGE_LIB];
  const handIn = handInOnly(file, "lib.txt");

  const night = async (project: TestProject, steps: string[], act: () => unknown, flags: string[] = []) => {
    boxAgent(project, { a: [steps, GIVE_UP], b: B });
    await Promise.all([project.ralph(ends, flags), meanwhile(project, act)]);
    const [box] = (await project.report()).boxes;
    const shown = (await project.ralph(0, ["report", "a"])).stdout;
    const undo = args.length > 0 ? await project.ralph(0, [...args]) : undefined;
    return { box, shown, undo };
  };

  scenario(`what the user saves meanwhile stays when the box is ${how}`, async (project) => {
    setUp(project);
    const saves = { "design.py": "mine\n", "doc.txt": "mine\n" };
    const { box, shown, undo } = await night(project, [...work, pause(), handIn], () => project.write(saves));
    assert.equal(project.read("design.py"), "mine\n");
    assert.equal(project.read("doc.txt"), "mine\n");
    assert.equal(project.exists(file), false);
    assert.equal(project.read("lib.txt"), LIB);
    assert.deepEqual(box.files, [file, "lib.txt"]);
    assert.doesNotMatch(shown, /mine/);
    assert.deepEqual((await project.report()).unclear, ["design.py", "doc.txt"]);
    assert.match(promptsFor(project, "b")[0], /Do not stage them.*\n\ndoc\.txt, design\.py/);
    if (undo) assert.match(undo.stdout, /Left +design\.py, doc\.txt/);
  });

  scenario(`the user's commit to the same file stays when the box is ${how}`, async (project) => {
    setUp(project);
    const hotfix = LIB.replace("9", "hotfix");
    let commit = "";
    const { box, shown } = await night(project, [pause(), ...work, handIn], () => {
      userCommits(project, { "lib.txt": hotfix, "fix.txt": "hotfix\n" });
      commit = project.git("rev-parse", "HEAD");
    });
    assert.equal(project.read("lib.txt"), hotfix);
    assert.equal(inHead(project, "lib.txt"), hotfix);
    assert.equal(inHead(project, "fix.txt"), "hotfix\n");
    assert.equal(isCommitted(project, file), false);
    assert.equal(box.commits.includes(commit), false);
    assert.doesNotMatch(shown, /\+hotfix/);
  });

  for (const pull of ["--no-rebase --no-edit", "--rebase"]) {
    scenario(`a commit that the agent pulls with ${pull} stays when the box is ${how}`, async (project) => {
      setUp(project);
      const remote = project.remote();
      const theirs = LIB.replace("9", "teammate");
      const steps = [...work, handIn, pause(), `git pull -q ${pull}`];
      await night(project, steps, () => teammatePushes(project, { "lib.txt": theirs, "t.txt": "t\n" }), ["--push"]);
      assert.equal(project.read("lib.txt"), theirs);
      assert.equal(inHead(project, "lib.txt"), theirs);
      assert.equal(isCommitted(project, file), false);
      assert.equal(project.git("-C", remote, "show", "main:t.txt"), "t");
      assert.match(project.git("-C", remote, "show", "main:lib.txt"), /teammate/);
    });
  }

  scenario(`a branch that the user switches to keeps its commits when the box is ${how}`, async (project) => {
    setUp(project);
    project.git("switch", "-qc", "other");
    userCommits(project, { "older.txt": "older\n" });
    project.git("switch", "-q", "main");
    await night(project, [pause(), ...work, handIn], () => project.git("switch", "-q", "other"));
    assert.equal(inHead(project, "older.txt"), "older\n");
    assert.equal(project.exists("older.txt"), true);
    assert.deepEqual((await project.report()).taken_out, []);
  });
}

scenario("an amended commit, one that is merged in and one with no reflog are all the agent's", async (project) => {
  setUp(project);
  const amends = ["touch one", commitOnly("one"), "touch two; git add two; git commit -q --amend --no-edit"];
  const merges = ["git switch -qc side; touch three", commitOnly("three"), "git switch -q main; git merge -q side"];
  const noReflog = "git config core.logAllRefUpdates false; rm -r .git/logs; touch four";
  boxAgent(project, { a: [[...amends, ...merges, handInOnly()]], b: [[noReflog, handInOnly("four")]] });
  await project.ralph(0);
  assert.deepEqual((await project.report()).boxes.map(({ files }) => files), [["one", "three", "two"], ["four"]]);
});

scenario("a save that may be the agent's stays, if the check passes with it", async (project) => {
  setUp(project);
  boxAgent(project, { a: [["touch broken"], [pause(), ...GIVE_UP]], b: B });
  await Promise.all([project.ralph("needs_person"), meanwhile(project, () => project.write({ "mine.txt": "mine\n" }))]);
  assert.equal(project.exists("broken"), false);
  assert.equal(project.read("mine.txt"), "mine\n");
  assert.deepEqual((await project.report()).left_in_place, [{ id: "a", files: ["mine.txt"] }]);
});

scenario("an ignored file that the agent has committed is not deleted with its work", async (project) => {
  project.write({ ".gitignore": "local.db\n" });
  setUp(project);
  project.write({ "local.db": "rows\n" });
  boxAgent(project, {
    a: [["touch broken; git add -f local.db", handInOnly("broken"), "git commit -qm db"], GIVE_UP],
    b: B,
  });
  await project.ralph("needs_person");
  assert.equal(project.exists("broken"), false);
  assert.equal(project.read("local.db"), "rows\n");
});

scenario(
  "--auto-commit leaves out what may be the user's, but not a lock file or what the check needs",
  async (project) => {
    setUp(project, "test ! -e main.sh || sh main.sh");
    const remote = project.remote();
    const commits = ["echo '. ./util.sh' > main.sh; echo {} > package.json", handInOnly("main.sh", "package.json")];
    boxAgent(project, { a: [[...commits, "echo true > util.sh; echo {} > package-lock.json", pause()]], b: B });
    const saves = () => project.write({ "private.csv": "mine\n" });
    await Promise.all([project.ralph(0, ["--auto-commit", "--push"]), meanwhile(project, saves)]);
    const pushed = project.git(
      "-C",
      remote,
      "ls-tree",
      "--name-only",
      "main",
      "package-lock.json",
      "private.csv",
      "util.sh",
    );
    assert.equal(pushed, "package-lock.json\nutil.sh");
    assert.deepEqual((await project.report()).left_out, [{ path: "private.csv", reason: "unclear" }]);
  },
);

scenario(
  "what the user saved during one iteration is put back when the next agent cleans the tree",
  async (project) => {
    setUp(project);
    boxAgent(project, { a: [["touch a.txt", pause(), handInOnly("a.txt")]], b: [["git clean -fdq", ...B[0]]] });
    await Promise.all([project.ralph(0), meanwhile(project, () => project.write({ "mine.txt": "mine\n" }))]);
    assert.equal(project.read("mine.txt"), "mine\n");
  },
);

scenario("what the user saved during one box stays when the next commits it and is undone", async (project) => {
  setUp(project);
  boxAgent(project, { a: [["touch a.txt", pause(), handInOnly("a.txt")]], b: [finishWith(CHANGE_LIB)] });
  const saves = { "lib.txt": LIB.replace("9", "mine"), "design.py": "mine\n" };
  await Promise.all([project.ralph(0), meanwhile(project, () => project.write(saves))]);
  await project.ralph(0, ["undo", "b"]);
  assert.equal(project.read("lib.txt"), saves["lib.txt"]);
  assert.equal(project.read("design.py"), "mine\n");
});

scenario("an unclear file is a box's once its own next agent commits it", async (project) => {
  setUp(project);
  boxAgent(project, { a: [["touch one two", commitOnly("one")], [handInOnly("two")]], b: B });
  await project.ralph(0);
  assert.deepEqual((await project.report()).boxes[0].files.toSorted(), ["one", "two"]);
});

scenario("with a new plan, all that is uncommitted is the user's", async (project) => {
  setUp(project);
  boxAgent(project, { a: [[pause()]] });
  const saves = () => project.write({ "mine.txt": "mine\n" });
  await Promise.all([project.ralph("max_iterations", ["-n", "1"]), meanwhile(project, saves)]);
  project.write({ [TASK]: taskText(GREEN, "Something else <!-- id: z -->") });
  await project.ralph(0);
  assert.match(project.prompt(2), /the user's own.*\n\nmine\.txt/);
  assert.doesNotMatch(project.prompt(2), /earlier iteration left/);
});

scenario("the report says when the agent's commit holds a line of the user's", async (project) => {
  setUp(project);
  project.write({ "lib.txt": LIB.replace("9", "mine") });
  boxAgent(project, { a: [[CHANGE_LIB, handInOnly("lib.txt")]], b: B });
  const { stdout } = await project.ralph(0);
  const commit = project.git("rev-parse", "HEAD~1");
  assert.deepEqual((await project.report()).yours_committed, [{ commit, files: ["lib.txt"] }]);
  assert.match(stdout, new RegExp(`Committed +${commit.slice(0, 7)} holds your uncommitted changes to lib\\.txt`));
  assert.match(project.prompt(1), /Stage your files by name/);
});

const STUB = [toolWrites("doc.txt", "stub\\n"), toolWrites("new.txt", "new\\n"), blocked("no key")];

scenario("a parked box's uncommitted work is set aside on a green check, and comes back with it", async (project) => {
  setUp(project);
  const first = [toolWrites("lib.txt", "kept\\n"), commitOnly("lib.txt"), toolWrites("lib.txt", "kept\\nmore\\n")];
  const again = ['cat doc.txt new.txt lib.txt > "$AGENT/found"', ...finishWith()];
  boxAgent(project, { a: [[...first, ...STUB], again] });
  await project.ralph("needs_person");
  assert.equal(inHead(project, "doc.txt"), "old\n");
  assert.equal(inHead(project, "lib.txt"), "kept\n");
  assert.equal(isCommitted(project, "new.txt"), false);
  const [{ reason, files }] = (await project.report()).taken_out;
  assert.equal(reason, "parked");
  assert.deepEqual(files, ["doc.txt", "lib.txt", "new.txt"]);

  await project.ralph(0);
  assert.equal(project.read(`${project.agentDir}/found`), "stub\nnew\nkept\nmore\n");
  assert.match(project.prompt(3), /An earlier attempt at your box left uncommitted work.*doc\.txt, lib\.txt, new\.txt/);
  const report = await project.report();
  assert.deepEqual(report.taken_out, []);
  assert.deepEqual(report.boxes[0].files.toSorted(), ["doc.txt", "lib.txt", "new.txt"]);
});

scenario("what was set aside comes back only where it still applies", async (project) => {
  setUp(project);
  boxAgent(project, { a: [STUB, [tickBox("id: a")]], b: [finishWith("echo b > doc.txt")] });
  await project.ralph("needs_person");
  await project.ralph(0);
  assert.equal(project.read("doc.txt"), "b\n");
  assert.equal(project.read("new.txt"), "new\n");
  assert.match(project.prompt(3), /changes to doc\.txt no longer apply/);
});

scenario("on a green check, what has no evidence stays, is named and is not committed", async (project) => {
  setUp(project);
  boxAgent(project, { a: [["echo stub > doc.txt", ...GIVE_UP], [tickBox("id: a")]], b: B });
  const { stdout } = await project.ralph("needs_person", ["--auto-commit"]);
  assert.equal(project.read("doc.txt"), "stub\n");
  assert.equal(inHead(project, "doc.txt"), "old\n");
  assert.match(stdout, /Left in +doc\.txt, uncommitted and probably from "Build a"/);
  assert.match(project.prompt(2), /Do not stage them.*\n\ndoc\.txt/);

  await project.ralph(0, ["--auto-commit"]);
  assert.equal(inHead(project, "doc.txt"), "stub\n");
});

scenario("commits that pass the check only with the work that is set aside go too", async (project) => {
  setUp(project, "test ! -e main.sh || sh main.sh");
  const steps = ["echo '. ./util.sh' > main.sh", commitOnly("main.sh"), toolWrites("util.sh", "true"), ...GIVE_UP];
  boxAgent(project, { a: [steps], b: B });
  await project.ralph("needs_person");
  assert.equal(isCommitted(project, "main.sh"), false);
  assert.equal((await project.report()).check.passed, true);
  assert.equal(marks(project), " x");
});

scenario("each file that was taken out can be restored alone", async (project) => {
  setUp(project);
  const breaks = finishWith("touch broken; echo a > doc.txt; echo a > 'a [1].txt'");
  boxAgent(project, { a: [breaks, GIVE_UP], b: [finishWith("echo b > doc.txt")] });
  const { stdout } = await project.ralph("needs_person");
  const [{ restore }] = (await project.report()).taken_out;
  assert.deepEqual(restore.map(({ path }) => path), ["a [1].txt", "broken", "doc.txt"]);
  assert.ok(stdout.includes(restore[0].command));
  await typeCommand(project, restore[0].command);
  assert.equal(project.git("status", "--porcelain", "--", ".", ":!.ralph"), '?? "a [1].txt"');
});

scenario("a stale index.lock does not keep broken work in, or end the night", async (project) => {
  setUp(project);
  boxAgent(project, {
    a: [["touch broken; git add broken; touch .git/index.lock", ...GIVE_UP]],
    b: [["touch b", tickBox("id: b")]],
  });
  await project.ralph("needs_person");
  assert.equal(project.exists("broken"), false);
  assert.deepEqual((await project.report()).boxes.map(({ status }) => status), ["pending", "completed"]);
});

scenario("a file that is partly committed goes from the branch too", async (project) => {
  setUp(project);
  const steps = ["touch broken; echo one > doc.txt", commitOnly("broken", "doc.txt"), toolWrites("doc.txt", "two")];
  boxAgent(project, { a: [[...steps, ...GIVE_UP]], b: B });
  await project.ralph("needs_person");
  assert.equal(project.read("doc.txt"), "old\n");
  assert.equal(inHead(project, "doc.txt"), "old\n");
});

const ALL_TESTS = "for test in tests/*.sh; do sh $test || exit 1; done";
const featureOf = (id: string) => [feature(id), handInOnly(`${id}.sh`, `tests/${id}.sh`)];

function setUpWithTests(project: TestProject, ...ids: string[]) {
  project.commit({ [TASK]: taskText(ALL_TESTS, ...withIds(...ids)), "tests/base.sh": "test ! -e broken\n" });
}

scenario("a failing test that the user saves holds no tick, and later boxes are judged without it", async (project) => {
  setUpWithTests(project, "a", "b", "c");
  boxAgent(project, {
    a: [[pause(), ...featureOf("a")]],
    b: [["touch broken", handInOnly("broken")], GIVE_UP],
    c: [featureOf("c")],
  });
  const saves = () => project.write({ "tests/mine.sh": "false\n" });
  const [{ stdout }] = await Promise.all([project.ralph("needs_person"), meanwhile(project, saves)]);
  assert.deepEqual(given(project), ["a", "b", "b", "c"]);
  assert.equal(project.read("tests/mine.sh"), "false\n");
  assert.equal(project.exists("broken"), false);
  const report = await project.report();
  assert.deepEqual(report.boxes.map(({ proof }) => proof), ["proved", null, "proved"]);
  assert.deepEqual(report.check.without, ["tests/mine.sh"]);
  assert.match(stdout, /Check +.*passed.* without tests\/mine\.sh/);
});

scenario("what the user breaks after an interrupt is not blamed on the box, and verifies nothing", async (project) => {
  setUpWithTests(project, "a");
  boxAgent(project, { a: [[feature("a"), commitOnly("a.sh", "tests/a.sh"), reach("ready"), hang], [handInOnly()]] });
  await project.cutShort("SIGINT");
  userCommits(project, { broken: "" });
  const { lastLine } = await project.ralph(0, ["resume"]);
  assert.equal(project.exists("a.sh"), true);
  assert.match(lastLine, /without broken/);
  assert.equal((await project.report()).verified, false);
});

scenario("a failing test of the user's is no reason to take out more than the box's own work", async (project) => {
  setUpWithTests(project, "a");
  boxAgent(project, { a: [["touch broken", pause("first"), handInOnly("broken")], [pause("second"), ...GIVE_UP]] });
  await Promise.all([
    project.ralph("needs_person"),
    meanwhile(project, () => project.write({ "tests/mine.sh": "false\n" }), "first"),
    meanwhile(project, () => project.write({ "design.py": "mine\n" }), "second"),
  ]);
  assert.equal(project.exists("broken"), false);
  assert.equal(project.read("design.py"), "mine\n");
});

scenario("what the user saves after a kill is no work for a tick that changed nothing", async (project) => {
  setUp(project);
  boxAgent(project, { a: [[tickBox("id: a"), reach("ready"), hang], GIVE_UP], b: B });
  await project.cutShort("SIGKILL");
  project.write({ "letter.txt": "mine\n" });
  await project.ralph("needs_person", ["resume"]);
  assert.equal((await project.report()).boxes[0].status, "pending");
});
