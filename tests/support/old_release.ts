// Runs the binary of an old release, which the command line names, and packs what it stored as fixtures.
import assert from "node:assert/strict";
import fs from "node:fs";
import { basename, join, resolve } from "node:path";
import process from "node:process";
import { isRunning, TestProject } from "./project.ts";
import { packProject, unpackProject } from "./stored_project.ts";
import { until } from "./until.ts";

/** How each stored project comes about, by the name of its fixture. */
export type Recipes = Record<string, (project: TestProject) => Promise<void>>;

const binary = resolve(process.argv[2] ?? assert.fail("Name the binary of the release."));

export async function run(project: TestProject, exitCode: number, ...args: string[]) {
  const { code, output } = await project.spawn([binary, ...args]).finished;
  assert.equal(code, exitCode, output);
}

/** Kills ralph once its agents or its check have reached `marks`, and its status says `saved`. */
export async function crash(project: TestProject, args: string[], marks: string[], saved: RegExp) {
  const ralph = project.spawn([binary, ...args]);
  const pids = await Promise.all(marks.map(project.reached));
  await until(() => saved.test(project.peek(".ralph/status.json")));
  ralph.kill("SIGKILL");
  await ralph.finished;
  await until(() => !pids.some(isRunning));
}

const objectsOf = (project: TestProject) =>
  project.git("cat-file", "--batch-all-objects", "--batch-check=%(objectname)").split("\n");

const refsOf = (project: TestProject) => project.git("for-each-ref", "refs/heads", "refs/ralph");

/** Fails unless unpacking gives the same refs, the same uncommitted changes, and every object that the text names. */
async function assertUnpacksWhole(original: TestProject, packed: string) {
  const copy = new TestProject();
  try {
    unpackProject(copy, packed);
    assert.equal(refsOf(copy), refsOf(original));
    assert.equal(copy.git("status", "--porcelain"), original.git("status", "--porcelain"));
    const unpacked = new Set(objectsOf(copy));
    assert.deepEqual(objectsOf(original).filter((id) => packed.includes(id) && !unpacked.has(id)), []);
  } finally {
    await copy.close();
  }
}

/** Writes `NAME.txt` in `folder` for each recipe. */
export async function storeProjects(release: string, folder: string, recipes: Recipes) {
  for (const [name, make] of Object.entries(recipes)) {
    const project = new TestProject();
    try {
      assert.equal((await project.spawn([binary, "--version"]).finished).lastLine, release);
      await make(project);
      const packed = packProject(project);
      assert.ok(!packed.includes(basename(project.root)), `${name} names its temporary folder.`);
      assert.ok(!packed.includes(binary), `${name} names the binary.`);
      await assertUnpacksWhole(project, packed);
      fs.writeFileSync(join(folder, `${name}.txt`), packed);
    } finally {
      await project.close();
    }
  }
}
