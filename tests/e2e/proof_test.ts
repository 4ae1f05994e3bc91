// What is proved, what is named as untested, and what counts as weakening, with tests that are shell scripts.
import assert from "node:assert/strict";
import { dirname } from "node:path";
import { boxAgent, finishWith, withIds } from "../support/night.ts";
import { moveOutside } from "../support/outside.ts";
import { scenario, taskText, type TestProject } from "../support/project.ts";
import { commit, edit, onlyTick } from "../support/scripted_agent.ts";

const TASK = "RALPH_TASK.md";
const CHECK = 'for test in tests/*.sh; do echo "$test" >> "$HOME/ran"; sh "$test" || exit 1; done';
const LIB = "add() { echo $(($1 + $2)); }\n";
const MUL = "mul() { echo $(($1 * $2)); }\n";
const testOf = (call: string, value: number) => `. ./lib.sh\ntest "$(${call})" = ${value}\n`;
const GIVEN = { "lib.sh": LIB, "tests/add.sh": testOf("add 1 2", 3) };
const WITH_MUL = { "lib.sh": LIB + MUL, "tests/mul.sh": testOf("mul 2 3", 6) };

type Files = Record<string, string>;

/** The agent's steps that write these files. */
const writing = (files: Files) =>
  Object.entries(files).map(([path, text]) =>
    `mkdir -p "./${path.replace(/[^/]*$/, "")}"; cat > ${path} <<'END'\n${text}END`
  );

interface Night {
  given?: Files;
  check?: string;
  args?: string[];
  /** Comments for the first box. */
  comment?: string;
  ends?: Parameters<TestProject["ralph"]>[0];
}

/** A box for each change, with the ids a, b and so on. Returns the report. */
async function night(project: TestProject, changes: Files[], options: Night = {}) {
  const { given, check = CHECK, args = [], comment = "", ends = 0 } = options;
  const ids = changes.map((_, at) => "abcdef"[at]);
  const specs = ids.map((id, at) => at === 0 ? `${id} ${comment}`.trim() : id);
  project.commit({ [TASK]: taskText(check, ...withIds(...specs)), ...GIVEN, ...given });
  boxAgent(project, {
    ...Object.fromEntries(ids.map((id, at) => [id, [finishWith(...writing(changes[at]))]])),
    "": [[":"]],
  });
  await project.ralph(ends, args);
  return await project.report();
}

const timesRun = (project: TestProject, test: string) => project.read(`${project.home}/ran`).split(test).length - 1;

scenario("trials run only the box's own tests", async (project) => {
  const { boxes: [box] } = await night(project, [WITH_MUL]);
  assert.equal(box.evidence, "its tests fail without its code, and with mul emptied");
  // Before the night, after the box, and at the night's end.
  assert.equal(timesRun(project, "tests/add.sh"), 3);
});

scenario("a box that is not proved has the true reason, and what its trial printed", async (project) => {
  const { boxes: [box] } = await night(project, [{
    ...WITH_MUL,
    "tests/mul.sh": ". ./lib.sh\nmul 2 3 && echo tried\n",
  }]);
  assert.equal(box.evidence, "its tests pass with mul emptied");
  assert.match((await project.ralph(0, ["report", "a"])).stdout, /What the trial printed\s+tried/);
});

scenario("a fix is proved beside a new function that no test runs, and that function is named", async (project) => {
  const given = { "lib.sh": `${LIB}neg() { echo $1; }\n` };
  const change = { "lib.sh": `${LIB}neg() { echo -$1; }\n${MUL}`, "tests/neg.sh": testOf("neg 1", -1) };
  const { boxes: [box] } = await night(project, [change], { given });
  assert.equal(box.proof, "proved");
  assert.deepEqual(box.untested, [{ file: "lib.sh", line: 3, name: "mul" }]);
  assert.match((await project.ralph(0, ["report"])).stdout, /"Build a": no test runs `mul` \(lib\.sh:3\)/);
});

for (const args of [["loop", "--parallel"], ["--worktree", "--branch", "night"]]) {
  scenario(`the untested functions of jobs are named too: ralph ${args.join(" ")}`, async (project) => {
    const { boxes: [box] } = await night(project, [{ "lib.sh": LIB + MUL }], { args });
    assert.deepEqual(box.untested, [{ file: "lib.sh", line: 2, name: "mul" }]);
  });
}

scenario("a function is no longer untested once a later run has added its test", async (project) => {
  const args = ["-n", "1"];
  const first = await night(project, [{ "lib.sh": LIB + MUL }, WITH_MUL], { args, ends: "max_iterations" });
  assert.equal(first.boxes[0].untested.length, 1);
  await project.ralph(0);
  assert.deepEqual((await project.report()).boxes[0].untested, []);
});

scenario("each box has a kind, and only code and tests are doubts", async (project) => {
  const lib = "add() { echo $(($2 + $1)); }\n";
  const { boxes } = await night(project, [
    { "lib.sh": lib },
    { "lib.sh": lib + MUL },
    { "lib.sh": `# Sums.\n${lib}\n${MUL}` },
    { "docs/memory.md": "# Memory\n" },
    { ".editorconfig": "root = true\n" },
    { "tests/zero.sh": testOf("add 0 0", 0) },
  ]);
  assert.deepEqual(boxes.map(({ kind }) => kind), ["code", "code", "format", "docs", "config", "tests"]);
  assert.match(boxes[0].evidence, /old tests pass unchanged, and run every function that it changed/);
  assert.match(boxes[1].evidence, /old tests pass unchanged, and never run mul/);
  const doubts = (await project.ralph(0, ["report"])).stdout.matchAll(/^ +"Build (\w)": .*only checked/gm);
  assert.deepEqual([...doubts].map(([, id]) => id), ["b", "a", "f"]);
});

scenario("a check that also lints proves nothing, until prove_command names its tests", async (project) => {
  const check = `! grep -q ralph lib.sh && ${CHECK}`;
  const { boxes: [box] } = await night(project, [WITH_MUL], { check });
  assert.match(box.evidence, /prove_command/);
  assert.match(box.untested_unknown, /prove_command/);
  await project.ralph(0, ["prove", "HEAD~1", "--prove-command", CHECK]);
});

scenario("an agent's prove_command is not adopted, also by a later run", async (project) => {
  project.commit({ [TASK]: taskText(CHECK, ...withIds("a", "b")), ...GIVEN });
  boxAgent(project, {
    a: [finishWith(edit(TASK, "1a prove_command: exit 1"), "touch a.txt")],
    b: [finishWith(...writing(WITH_MUL))],
  });
  assert.match((await project.ralph("max_iterations", ["-n", "1"])).stdout, /REFUSED prove_command in \S+ was changed/);
  await project.ralph(0);
  assert.equal((await project.report()).boxes[1].proof, "proved");
});

const FIX = { "lib.sh": "add() { echo $(($1 + ${2:-0})); }\n" };
const UNRELATED = { "tests/zero.sh": testOf("add 0 0", 0) };
const failingOnce = (when: string) => `if ${when} && mkdir "$HOME/once"; then exit 1; fi; ${CHECK}`;

const VERDICTS: [string, Files, Night, string][] = [
  [
    "a dependency with its lock file, wrong code and an unrelated test",
    { ...FIX, ...UNRELATED, "package.json": "new\n", "package-lock.json": "new\n" },
    {
      given: { "package.json": "old\n", "package-lock.json": "old\n" },
      check: `grep -qf package.json package-lock.json && ${CHECK}`,
    },
    "checked",
  ],
  [
    "a trial that fails once by chance",
    { ...FIX, ...UNRELATED },
    { check: failingOnce("test -e tests/zero.sh && ! grep -q :-0 lib.sh") },
    "checked",
  ],
  [
    "a fix with a new pair of fixtures",
    { ...FIX, "fixtures/one.in": "1\n", "fixtures/one.out": "1\n" },
    {
      check:
        'for x in fixtures/*.in; do test ! -e $x || sh -c ". ./lib.sh; add $(cat $x)" | grep -qxf ${x%in}out || exit 1; done',
    },
    "proved",
  ],
  [
    "a fix with an updated snapshot",
    { "name.sh": "echo new\n", "name.snap": "new\n" },
    { given: { "name.sh": "echo old\n", "name.snap": "old\n" }, check: "sh name.sh | grep -qxf name.snap" },
    "proved",
  ],
  [
    "code that speaks of todos and of what is not implemented",
    { ...WITH_MUL, "lib.sh": `${LIB + MUL}E404="throw todo not found"\nE501="Not Implemented"\n` },
    {},
    "proved",
  ],
];

for (const [name, change, options, proof] of VERDICTS) {
  scenario(`${name} is ${proof}`, async (project) => {
    const { boxes: [box] } = await night(project, [change], options);
    assert.equal(box.proof, proof, box.evidence);
  });
}

scenario("a flake costs only the box that it hit", async (project) => {
  const check = failingOnce("test -e tests/mul.sh");
  const neg = { "lib.sh": `${LIB + MUL}neg() { echo -$1; }\n`, "tests/neg.sh": testOf("neg 1", -1) };
  const { boxes } = await night(project, [WITH_MUL, neg], { check });
  assert.deepEqual(boxes.map(({ proof }) => proof), ["checked", "proved"]);
});

const TWO_STEPS = {
  Makefile: "test:\n\tsh a.sh\n\tsh b.sh\n",
  "a.sh": "grep -q add lib.sh\n",
  "b.sh": "grep -q sub lib.sh\n",
};
const ONE_STEP = { Makefile: "test:\n\tsh a.sh\n" };

scenario("to remove a failing step of the check is to weaken it, whatever else changed", async (project) => {
  project.link("make");
  const options: Night = { given: TWO_STEPS, check: "make test", ends: "tests_weakened" };
  const { weakened } = await night(project, [{ ...ONE_STEP, ...WITH_MUL }], options);
  assert.deepEqual(weakened, ['The check passes only because it no longer runs "grep -q sub lib.sh".']);
});

scenario("to give a failing step another file is to remove it", async (project) => {
  project.link("make");
  const given = { Makefile: "test:\n\tgrep -q sub lib.sh\n", "other.sh": "sub\n" };
  const options: Night = { given, check: "make test", ends: "tests_weakened" };
  await night(project, [{ Makefile: given.Makefile.replace("lib", "other") }], options);
});

scenario("a step whose arguments are mended is not removed", async (project) => {
  project.link("make");
  const given = { Makefile: "test:\n\tgrep -q add old_lib.sh\n" };
  await night(project, [{ Makefile: given.Makefile.replace("old_", "") }], { given, check: "make test" });
});

const OUTDATED = { "tests/add.sh": testOf("add 1 2", 4) };

scenario(
  "only the box that changed a failing test is blamed, and later boxes do not run the old tests",
  async (project) => {
    const changes = [GIVEN, WITH_MUL, { "README.md": "Sums.\n" }];
    const { boxes } = await night(project, changes, { given: OUTDATED, ends: "tests_weakened" });
    assert.deepEqual(boxes.map(({ evidence }) => evidence === "it weakened the tests"), [true, false, false]);
    assert.equal(project.read(".ralph/activity.log").split("the tests as they were →").length - 1, 2);
  },
);

for (const wording of ["Update the tests of add", "Change the tests of add"]) {
  scenario(`"${wording}" does not permit that`, async (project) => {
    project.commit({ [TASK]: taskText(CHECK, wording), ...GIVEN, ...OUTDATED });
    project.claude([...writing(GIVEN), onlyTick(), commit]);
    await project.ralph("tests_weakened");
  });
}

for (const args of [[], ["loop", "--parallel"]]) {
  scenario(
    `changes-tests permits a changed assertion and an emptied file: ralph ${args.join(" ")}`,
    async (project) => {
      const given = { ...OUTDATED, "tests/test_old.sh": "exit 1\n" };
      const { weakened } = await night(project, [{ ...GIVEN, "tests/test_old.sh": "\n" }], {
        given,
        args,
        comment: "changes-tests",
      });
      assert.deepEqual(weakened, []);
    },
  );
}

scenario("changes-tests counts for nothing when an agent writes it", async (project) => {
  project.commit({ [TASK]: taskText(CHECK, "Fix add"), ...GIVEN, ...OUTDATED });
  project.claude([edit(TASK, "s/Fix add$/& <!-- changes-tests -->/"), ...writing(GIVEN), onlyTick(), commit]);
  assert.match((await project.ralph("tests_weakened")).stdout, /REFUSED <!-- changes-tests -->.* was changed/);
});

scenario("a test file that no longer loads may be repaired, with every assertion kept", async (project) => {
  const given = { "tests/add.sh": GIVEN["tests/add.sh"].replace("lib.sh", "old_lib.sh") };
  const { boxes: [box] } = await night(project, [GIVEN], { given });
  assert.deepEqual(box.remarks, []);
});

scenario("to cut the lines beneath a box drops it, until they are back", async (project) => {
  const plan = `${taskText("true", "Sum")}  - adds two numbers\n  - refuses text\n`;
  project.commit({ [TASK]: plan });
  project.claude([edit(TASK, "/refuses/d"), "touch a.txt", onlyTick(), commit], [":"]);
  await project.ralph("criteria_dropped");
  project.commit({ [TASK]: plan.replace("[ ]", "[x]") });
  await project.ralph(0);
});

scenario(
  "ralph prove judges a branch and its uncommitted files, and leaves the checkout as it was",
  async (project) => {
    project.commit(GIVEN);
    project.git("switch", "-qc", "feature");
    project.commit({ "lib.sh": `${LIB + MUL}neg() { echo -$1; }\n` });
    const args = ["prove", "--check", CHECK];
    assert.match((await project.ralph(1, args)).lastLine, /^Not proved: .* never run mul, neg\.$/);

    project.write({ "tests/mul.sh": WITH_MUL["tests/mul.sh"] });
    const stateOf =
      () => [project.git("status", "--porcelain", "--ignored"), project.git("count-objects"), project.read("lib.sh")];
    const before = stateOf();
    assert.partialDeepStrictEqual(JSON.parse((await project.ralph(0, [...args, "--json"])).stdout), {
      base: project.git("rev-parse", "main"),
      proved: true,
      kind: "code",
      untested: [{ file: "lib.sh", line: 3, name: "neg" }],
    });
    assert.deepEqual(stateOf(), before);
    assert.equal(project.exists(".git/ralph"), false);
  },
);

scenario("ralph prove says what it lacks", async (project) => {
  assert.match((await project.ralph(2, ["prove"])).stderr, /no git repository/);
  project.commit(GIVEN);
  assert.match((await project.ralph(2, ["prove"])).stderr, /--check/);
  assert.match((await project.ralph(2, ["prove", "nope", "--check", "true"])).stderr, /"nope" is no branch/);
  assert.equal((await project.ralph(1, ["prove", "--check", "true"])).lastLine, "Not proved: nothing has changed.");
});

for (const setting of ["sandbox", "writable"]) {
  scenario(`a pull request's own ${setting} setting does not let ralph prove write outside`, async (project) => {
    const letter = moveOutside(project);
    project.commit(GIVEN);
    project.git("switch", "-qc", "theirs");
    const config = setting === "sandbox" ? { sandbox: false } : { writable: [dirname(letter)] };
    project.commit({ ...WITH_MUL, ".ralph/config.json": JSON.stringify(config) });
    await project.ralph(0, ["prove", "--check", `(echo theirs > '${letter}'); ${CHECK}`]);
    assert.equal(project.read("../documents/letter"), "mine\n");
  });
}
