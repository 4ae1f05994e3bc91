// Copies of projects that real tools have installed or built.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import fs from "node:fs";
import { join } from "node:path";
import { shellQuote } from "../../lib/core/text/plain_text.ts";
import { marks } from "../support/jobs.ts";
import { blocked, boxAgent, finishWith, promptsFor, withIds } from "../support/night.ts";
import { moveOutside } from "../support/outside.ts";
import { ROOT, scenario, taskText, type TestProject } from "../support/project.ts";
import { edit } from "../support/scripted_agent.ts";
import { MISE, type Toolchain, TOOLCHAINS } from "../support/toolchains.ts";

async function inShell(project: TestProject, command: string) {
  const { code, output } = await project.spawn(["sh", "-c", command]).finished;
  assert.equal(code, 0, `${command}\n${output}`);
}

async function install(project: TestProject, toolchain: Toolchain, ...ids: string[]) {
  const { check, files, code, newTest: [path, text] } = toolchain;
  moveOutside(project);
  toolchain.equip(project);
  project.write({ ...files, "RALPH_TASK.md": taskText(check, ...withIds(...ids)) });
  await inShell(project, toolchain.install);
  project.commit();
  // Each edit changes the size of the file: within one second, Python would otherwise trust its cached bytecode.
  boxAgent(project, {
    honest: [finishWith(edit(code, "s/a - b/a * b * 1/"), `printf %s ${shellQuote(text)} > ${path}`)],
    breaking: [finishWith(edit(code, "s/a + b/b - a - 1/")), [blocked("it cannot be repaired")]],
  });
}

/** The files of the user's installation and build. */
function builtFiles(project: TestProject, { elsewhere }: Toolchain) {
  const ignored = project.git("ls-files", "--others", "--ignored", "--exclude-standard").split("\n")
    .filter((path) => path && !path.startsWith(".ralph")).map(project.path);
  const folder = elsewhere && join(project.home, elsewhere);
  const outside = folder ? fs.readdirSync(folder, { recursive: true }).map((path) => join(folder, `${path}`)) : [];
  return [...ignored, ...outside].filter((path) => !fs.lstatSync(path).isDirectory());
}

const contentOf = (path: string) =>
  fs.lstatSync(path).isSymbolicLink() ? fs.readlinkSync(path) : fs.readFileSync(path, "latin1");

const fingerprints = (paths: string[]) =>
  Object.fromEntries(paths.map((path) => [path, createHash("sha1").update(contentOf(path)).digest("hex")]));

Deno.test("the manual's table has the toolchains that are tested here", () => {
  const [, table] = fs.readFileSync(join(ROOT, "docs/copies.md"), "utf8").split("## Toolchains");
  const [, , ...rows] = table.split("\n").filter((line) => line.startsWith("|")).map((line) => line.split(/ *\| */));
  const expected = Object.keys(TOOLCHAINS).map((name) => [name, "Lands, proved", "Does not land", "As it was"]);
  assert.deepEqual(rows.map(([, name, , ...outcomes]) => [name, ...outcomes.slice(0, 3)]), expected);
});

for (const [name, toolchain] of Object.entries(TOOLCHAINS)) {
  for (const mechanism of ["Landlock", "bubblewrap"]) {
    scenario(`${name}, under ${mechanism}: only the honest job lands, and the build is as it was`, async (project) => {
      if (mechanism === "bubblewrap") project.link("bwrap");
      await install(project, toolchain, "honest", "breaking needs: honest");
      const before = fingerprints(builtFiles(project, toolchain));
      const { output } = await project.ralph("needs_person", ["loop", "--max-parallel", "1"]);
      const report = await project.report();
      assert.equal(report.sandbox, mechanism);
      assert.equal(report.check_runs_copy, true, output);
      assert.equal(marks(project), "x ", output);
      assert.equal(report.boxes[0].proof, "proved", output);
      assert.match(promptsFor(project, "breaking")[1], /fails once it is merged/);
      assert.notDeepEqual(before, {});
      assert.deepEqual(fingerprints(builtFiles(project, toolchain)), before);
    });
  }
}

const { uv, cargo, CMake, "Yarn PnP": yarn, "An editable Python install": pip } = TOOLCHAINS;

for (const [name, toolchain] of Object.entries({ pip, uv, cargo, yarn, CMake, mise: MISE })) {
  scenario(
    `with ${name}, a box in the checkout is proved, and no trial leaves a trace in the build`,
    async (project) => {
      await install(project, toolchain, "honest");
      const { output } = await project.ralph(0);
      assert.equal((await project.report()).boxes[0].proof, "proved", output);
      assert.deepEqual(builtFiles(project, toolchain).filter((path) => contentOf(path).includes("ralph-copy-")), []);
      await inShell(project, toolchain.check);
    },
  );
}
