import assert from "node:assert/strict";
import { join } from "node:path";
import manifest from "../../package.json" with { type: "json" };
import { INSTALL_SH, Installer, NAMES } from "../support/installer.ts";
import { ROOT, scenario } from "../support/project.ts";

const RELEASE_SH = join(ROOT, "scripts/release.sh");

scenario("curl | bash installs a release, whose wrapper then finishes a task", async (project) => {
  const installer = new Installer(project);
  const release = join(project.root, "release");
  const url = await installer.serve(release);
  await installer.run(0, [RELEASE_SH, "--base-url", `${url}/`, "--host-only", "--out", "../release"]);
  assert.match(installer.files(release).join(" "), /^SHA256SUMS install\.sh ralph-\w+-\w+\.tar\.gz$/);

  project.commit();
  await installer.run(0, ["sh", "-c", `curl -fsSL ${url}/install.sh | bash`]);
  assert.deepEqual(installer.files(), NAMES);
  for (const name of NAMES) {
    assert.equal((await installer.run(0, [join(installer.bin, name), "--version"])).lastLine, manifest.version);
  }
  await installer.finishTask();

  // A checkout's installer knows the real program as its own, and the project keeps what it has learnt.
  const learnt = { ".ralph/guardrails.md": "### Sign: mine\n", ".ralph/progress.md": "Half way.\n" };
  project.write(learnt);
  const { stdout } = await installer.run(0, [INSTALL_SH, "--project"]);
  assert.match(stdout, /Building ralph from source[^]*All is in place already/);
  await installer.run(0, ["sh", "-c", `curl -fsSL ${url}/install.sh | bash -s -- uninstall`]);
  assert.deepEqual(installer.files(), []);
  for (const [path, text] of Object.entries(learnt)) assert.equal(project.read(path), text);
});

scenario("release.sh refuses a missing or unsafe address", async (project) => {
  const installer = new Installer(project);
  const cases: [string[], RegExp][] = [
    [[], /--base-url is needed/],
    [["--base-url"], /--base-url needs a value/],
    [["--base-url", "127.0.0.1/ralph"], /not a plain/],
    [["--base-url", "http://127.0.0.1/'$(touch x)'"], /not a plain/],
    [["--host"], /"--host" is not an option/],
  ];
  for (const [args, message] of cases) {
    assert.match((await installer.run(2, [RELEASE_SH, "--out", "out", ...args])).stderr, message);
  }
  assert.deepEqual(installer.files(project.dir), []);
});
