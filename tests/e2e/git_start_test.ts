import assert from "node:assert/strict";
import { which } from "../../lib/system/which.ts";
import { scenario } from "../support/project.ts";
import { tick } from "../support/scripted_agent.ts";

scenario("a git that is too old is named by doctor and at the start of a run", async (project) => {
  project.task(undefined, "a");
  project.claude([tick()]);
  const claimVersion = (version: string) =>
    project.program(
      "git",
      `#!/bin/sh\n[ "$1" = --version ] || exec '${which("git")}' "$@"\necho 'git version ${version}'\n`,
    );
  for (const version of ["2.30.9", "2.9.5", "1.99.0"]) {
    claimVersion(version);
    const message = new RegExp(`git ${version} is too old: ralph needs 2.31 or later`);
    assert.match((await project.ralph(1, ["loop", "--parallel", "--branch", "f"])).stderr, message);
    assert.match((await project.ralph(2, ["doctor"])).stdout, message);
  }
  assert.deepEqual([project.launches, project.git("branch", "--list", "f")], [0, ""]);
  for (const version of ["2.31.0", "2.39.5 (Apple Git-154)", "3.0.0"]) {
    claimVersion(version);
    await project.ralph(0, ["--dry-run"]);
  }
});

for (const [theirs, mine] of [[".env", ".env"], ["data", "data/dev.db"], ["data/seed", "data"]]) {
  scenario(`--branch does not put the branch's ${theirs} over the user's ignored ${mine}`, async (project) => {
    project.task(undefined, "a");
    project.git("switch", "-qc", "f");
    project.commit({ [theirs]: "theirs\n" });
    project.git("switch", "-q", "main");
    project.commit({ ".gitignore": ".env\ndata\n", [mine]: "mine\n" });
    project.claude([tick()]);
    const { stderr } = await project.ralph(1, ["--branch", "f"]);
    assert.match(stderr, /Switching to f failed[^]*(\.env|data)/);
    assert.deepEqual([project.read(mine), project.git("branch", "--show-current"), project.launches], [
      "mine\n",
      "main",
      0,
    ]);
  });
}
