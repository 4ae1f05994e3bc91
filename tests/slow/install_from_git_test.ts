import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import process from "node:process";
import { Installer, NAMES } from "../support/installer.ts";
import { ROOT, scenario, type TestProject } from "../support/project.ts";

const FOR_NPM = /^(npm_config_(registry|cache|userconfig|cafile)|(https?|no)_proxy|node_extra_ca_certs)$/i;

/** What npm needs to find its settings, its cache and its registry from another HOME. */
function npmEnvironment() {
  const given = Object.entries(process.env).filter(([name]) => FOR_NPM.test(name));
  return {
    npm_config_userconfig: join(homedir(), ".npmrc"),
    npm_config_cache: join(homedir(), ".npm"),
    npm_config_prefer_offline: "true",
    ...Object.fromEntries(given.map(([name, value]) => [/^npm/i.test(name) ? name.toLowerCase() : name, value])),
  };
}

/** A repository of the working tree as it is now, committed or not. */
function publishWorkingTree(project: TestProject) {
  const repository = join(project.root, "origin");
  // The compiler keeps a file of its own in the checkout while another test builds.
  const list = ["ls-files", "-z", "--cached", "--others", "--exclude-standard", "--exclude=*.bun-build"];
  for (const path of execFileSync("git", list, { cwd: ROOT, encoding: "utf8" }).split("\0")) {
    if (path && fs.existsSync(join(ROOT, path))) fs.cpSync(join(ROOT, path), join(repository, path));
  }
  assert.ok(!fs.existsSync(join(repository, "node_modules")), "The clone must install its own dependencies.");
  for (const step of [["init", "-q"], ["add", "-A"], ["commit", "-qm", "ralph"]]) {
    project.git("-C", repository, ...step);
  }
  return `file://${repository}`;
}

scenario("--from-git builds outside the checkout, and the wrapper then finishes a task", async (project) => {
  const installer = new Installer(project);
  project.link("node", "npm");
  project.commit();
  const { stderr } = await installer.pipe(0, ["--from-git", publishWorkingTree(project)], { env: npmEnvironment() });

  assert.match(stderr, /Installing the pinned toolchain/);
  assert.deepEqual(installer.files(), NAMES);
  for (const tool of ["node", "npm"]) fs.rmSync(join(project.bin, tool));
  await installer.finishTask();
});

scenario("a first build fetches only what it uses, and install.sh does not build again", async (project) => {
  const installer = new Installer(project);
  project.link("node", "npm");
  const checkout = publishWorkingTree(project).replace("file://", "");
  const run = (script: string) => installer.run(0, [join(checkout, script)], { env: npmEnvironment() });
  assert.match((await run("scripts/build.sh")).stderr, /Built dist\/ralph/);
  const forTests = ["deno", "playwright-core"];
  assert.deepEqual(forTests.filter((name) => fs.existsSync(join(checkout, "node_modules", name))), []);

  assert.match((await run("install.sh")).stderr, /dist\/ralph is up to date/);
  fs.appendFileSync(join(checkout, "lib/plans/prompts/rules.md"), "One more rule.\n");
  assert.match((await run("install.sh")).stderr, /Built dist\/ralph/);
});

scenario("--from-git says what is wrong with its source, and installs nothing", async (project) => {
  const installer = new Installer(project);
  const refusal = async (url: string) => (await installer.pipe(1, ["--from-git", url])).stderr;
  project.commit();
  assert.match(await refusal(project.dir), /npm was not found on PATH/);

  project.link("node", "npm");
  assert.match(await refusal(join(project.root, "missing")), /could not be cloned/);
  assert.match(await refusal(project.dir), /not ralph's/);
  project.commit({ "main.ts": "", "scripts/build.sh": "exit 1" });
  assert.match(await refusal(project.dir), /The build failed/);
  assert.deepEqual(installer.files(), []);
});
