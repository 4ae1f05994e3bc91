// What the page holds. tests/slow/page_test.ts has what only a browser can tell.
import assert from "node:assert/strict";
import { blocked, boxAgent, feature, finishBox, finishWith, withIds } from "../support/night.ts";
import { scenario, type TestProject } from "../support/project.ts";
import { commit, hang, reach, result, waitFor } from "../support/scripted_agent.ts";

async function page(project: TestProject) {
  const markup = project.read((await project.ralph(0, ["report", "--html"])).lastLine);
  return markup.slice(markup.indexOf("<main>"));
}

const tagsOf = (markup: string, path: string) =>
  markup.split(`<span class="path">${path}</span>`)[1].split('<span class="counts">')[0].match(/(?<=>)[^<]+/g);

scenario("a diff says all that git would of each file, and a private key is masked", async (project) => {
  project.link("ln");
  project.write({
    "gone.txt": "a\n",
    "run.sh": "true\n",
    "ends.txt": "one\n",
    "old.txt": "the same\n",
    "blank.txt": "a\n\n",
  });
  project.task("true", ...withIds("a"));
  const key =
    "-----BEGIN PRIVATE KEY-----\\nYour key goes on these lines, and it is long\\n-----END PRIVATE KEY-----\\n";
  boxAgent(project, {
    a: [finishWith(
      "rm gone.txt; chmod +x run.sh; ln -s run.sh link; mv old.txt moved.txt; printf '\\0' > blob; touch empty",
      `printf 'one\\r\\n' > ends.txt; printf 'b\\n\\n' > blank.txt; printf -- '${key}' > setup.md`,
      `echo quoted > 'a"b.txt'`,
    )],
  });
  await project.ralph(0);
  const markup = await page(project);
  const expected = {
    "gone.txt": ["deleted"],
    "run.sh": ["now executable"],
    "link": ["new", "symbolic link"],
    "moved.txt": ["renamed from old.txt"],
    "blob": ["new", "binary or over 1 MB"],
    "empty": ["new", "empty"],
    "setup.md": ["new"],
    "a&#34;b.txt": ["new"],
  };
  for (const [path, tags] of Object.entries(expected)) assert.deepEqual(tagsOf(markup, path), tags, path);
  assert.match(markup, /one<mark>\^M/);
  assert.doesNotMatch(markup, /Your key goes/);

  for (const ref of project.git("for-each-ref", "--format=%(refname)", "refs/ralph").split("\n")) {
    project.git("update-ref", "-d", ref);
  }
  project.git("gc", "-q", "--prune=now");
  assert.deepEqual(tagsOf(await page(project), "gone.txt"), ["deleted"], "with its checkpoints pruned");
});

scenario("a box whose checkpoints are pruned, and that was never committed, says so", async (project) => {
  project.task("true", "Build a");
  project.claude(["touch a.txt; sed 's/\\[ \\]/[x]/' RALPH_TASK.md > new; mv new RALPH_TASK.md"]);
  await project.ralph(0);
  for (const ref of project.git("for-each-ref", "--format=%(refname)", "refs/ralph").split("\n")) {
    project.git("update-ref", "-d", ref);
  }
  project.git("gc", "-q", "--prune=now");
  assert.match(await page(project), /checkpoints have been pruned, and no commit holds its change/);
});

scenario("boxes go by their titles, linked and nested, with code as code", async (project) => {
  project.commit({ "RALPH_TASK.md": "- [ ] Billing\n  - [ ] Rotate `API_URL` <!-- human -->\n" });
  project.claude([commit]);
  await project.ralph("needs_person");
  const markup = await page(project);
  assert.match(markup, /Needs you[^]*<a href="#box-2">Rotate <code>API_URL<\/code><\/a>/);
  assert.match(markup, /--depth:1">Rotate[^]*id="box-2"/);
  assert.doesNotMatch(markup.replace(/<[^>]*>/g, ""), /`|line_\d/);
});

scenario("a box shows what was run for it, and the console has one line for its verdict", async (project) => {
  project.write({ "tests/old.sh": "true\n" });
  project.task('for t in tests/*.sh; do sh "$t" || { echo "FAIL $t"; exit 1; }; done', ...withIds("a", "b"));
  boxAgent(project, { a: [finishWith(feature("a"))], b: [finishWith(feature("b"))] });
  const { stdout } = await project.ralph("max_iterations", ["-n", "1"]);
  assert.deepEqual(stdout.match(/^ +(TRIED|TICKED|PROVED).*/gm), [
    '  TICKED "Build a", proved: its tests fail without its code, and pass with it',
  ]);
  assert.equal((await project.report()).boxes[0].lines_changed, 1);
  assert.match(project.read(".ralph/activity.log"), /TRIED its tests without its code → failed/);
  assert.match((await project.ralph(0, ["--verbose"])).stdout, /TRIED its tests without its code → failed/);
  assert.match(
    await page(project),
    /failed<\/b><details ><summary>Its tests without its code, twice <code>for t in[^]*FAIL tests\/a\.sh/,
  );
  assert.match(
    (await project.ralph(0, ["report", "a"])).stdout,
    /Ran its tests without its code .*: failed twice\n.*FAIL/,
  );
});

scenario("a night with two models has a row for each", async (project) => {
  project.task("true", ...withIds("a", "b model: dear"));
  boxAgent(project, { b: [[...finishBox, result(2)]] });
  await project.ralph(0, ["--model", "cheap"]);
  assert.match(await page(project), /<td>claude:cheap<td>1<td>1<td>\$0\.01<tr><td>claude:dear<td>1<td>1<td>\$2\.00/);
});

scenario("a kill in one of three runs is shown, and the cost stays a lower bound", async (project) => {
  project.task("true", ...withIds("a", "b", "c"));
  boxAgent(project, { b: [[reach("ready"), hang], [...finishBox, result(1)]] });
  await project.ralph("max_iterations", ["-n", "1"]);
  await project.cutShort("SIGKILL");
  assert.match(await page(project), /<h1>Crashed[^]*mark killed/);
  await project.ralph("max_iterations", ["-n", "1"]);
  await project.ralph(0);
  assert.partialDeepStrictEqual((await project.report()).task, { runs: 3, kills: 1, unpriced_launches: 1 });
  assert.match((await project.ralph(0, ["report"])).stdout, /Cost +at least \$1\.02/);
  assert.match((await project.ralph(0, ["report", "b"])).stdout, /Iteration 2: .*killed.*\n +→ ralph was killed/);
  assert.equal((await page(project)).match(/<a class="mark killed"/g)?.length, 1);
});

scenario("nine jobs in three slots are three lanes, with their landings, conflicts and failures", async (project) => {
  const ids = [..."abcdefghi"];
  project.task("true", ...withIds(...ids.map((id) => id === "d" ? "d check: test -e d.txt" : id)));
  const together = (id: string) => [reach(id), ...["a", "b", "c"].map(waitFor)];
  boxAgent(project, {
    a: [finishWith(...together("a"), "echo a > shared"), [blocked("a conflict")]],
    b: [finishWith(...together("b"), "echo b > shared"), [blocked("a conflict")]],
    c: [[...together("c"), ...finishBox]],
    d: [finishWith("touch wrong.txt"), finishBox],
    i: [["echo half > begun.txt", commit, blocked("no key")]],
  });
  await project.start(["--parallel", "--max-parallel", "3"]).finished;
  const markup = await page(project);
  const count = (classes: string) => markup.split(`<a class="${classes}"`).length - 1;
  assert.deepEqual(markup.match(/Slot \d+/g), ["Slot 1", "Slot 2", "Slot 3"]);
  assert.match(markup, /<time [^>]*>\d\d:\d\d/);
  assert.match(markup, /<a class="bar agent"[^>]*href="#box-5"[^>]*><span>Build e</);
  assert.equal(count("mark landed"), 7);
  assert.equal(count("bar landing after"), 8);
  assert.match(markup, /mark refused[^>]*conflicts with main in shared/);
  assert.equal(count("bar failed after"), 1, "the own check after the work, and not the one before it");
  assert.deepEqual(tagsOf(markup, "begun.txt"), ["new"], "a parked job's work");
});
