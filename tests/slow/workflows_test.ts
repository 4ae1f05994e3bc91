import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";
import { ROOT, scenario } from "../support/project.ts";

const workflow = (name: string) => fs.readFileSync(join(ROOT, ".github/workflows", name), "utf8");

const actionlint = (args: string[], input?: string) =>
  spawnSync("actionlint", args, { cwd: ROOT, input, encoding: "utf8" });

Deno.test("actionlint accepts the project's workflows, and not a broken one", () => {
  const { status, stdout, stderr } = actionlint([]);
  assert.equal(status, 0, stdout + stderr);

  const examples = [...fs.readFileSync(join(ROOT, "docs/ci.md"), "utf8").matchAll(/```yaml\n([^]*?)```/g)];
  assert.deepEqual(examples.map(([, example]) => actionlint(["-"], example).status), [0, 0]);

  const broken = actionlint(["-"], workflow("release.yml").replace("needs: test", "needs: tset"));
  assert.equal(broken.status, 1);
  assert.match(broken.stdout, /tset/);
});

scenario("the release workflow refuses a tag that is not the program's version", async (project) => {
  const steps: { name?: string; run: string }[] = parse(workflow("release.yml")).jobs.publish.steps;
  const { run } = steps.find(({ name }) => name?.includes("tag"))!;
  project.link("node");
  project.write({ "package.json": '{ "version": "1.2.3" }' });
  const tagged = (tag: string) => project.spawn(["sh", "-ec", run], { env: { GITHUB_REF_NAME: tag } }).finished;

  assert.equal((await tagged("v1.2.3")).code, 0);
  const { code, stderr } = await tagged("v1.2.4");
  assert.equal(code, 1);
  assert.match(stderr, /v1\.2\.4.*1\.2\.3/);
});
