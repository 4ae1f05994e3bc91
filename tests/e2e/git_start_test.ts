import assert from "node:assert/strict";
import { which } from "../../lib/system/which.ts";
import { scenario } from "../support/sandbox.ts";
import { tick } from "../support/scripted_agent.ts";

scenario("a git that is too old is named by doctor and at the start of a run", async (box) => {
  box.task(undefined, "a");
  box.claude([tick()]);
  const claimVersion = (version: string) =>
    box.program(
      "git",
      `#!/bin/sh\n[ "$1" = --version ] || exec '${which("git")}' "$@"\necho 'git version ${version}'\n`,
    );
  for (const version of ["2.30.9", "2.9.5", "1.99.0"]) {
    claimVersion(version);
    const message = new RegExp(`git ${version} is too old: ralph needs 2.31 or later`);
    assert.match((await box.ralph(1, ["loop", "--parallel", "--branch", "f"])).stderr, message);
    assert.match((await box.ralph(2, ["doctor"])).stdout, message);
  }
  assert.deepEqual([box.launches, box.git("branch", "--list", "f")], [0, ""]);
  for (const version of ["2.31.0", "2.39.5 (Apple Git-154)", "3.0.0"]) {
    claimVersion(version);
    await box.ralph(0, ["--dry-run"]);
  }
});

for (const [theirs, mine] of [[".env", ".env"], ["data", "data/dev.db"], ["data/seed", "data"]]) {
  scenario(`--branch does not put the branch's ${theirs} over the user's ignored ${mine}`, async (box) => {
    box.task(undefined, "a");
    box.git("switch", "-qc", "f");
    box.commit({ [theirs]: "theirs\n" });
    box.git("switch", "-q", "main");
    box.commit({ ".gitignore": ".env\ndata\n", [mine]: "mine\n" });
    box.claude([tick()]);
    const { stderr } = await box.ralph(1, ["--branch", "f"]);
    assert.match(stderr, /Switching to f failed[^]*(\.env|data)/);
    assert.deepEqual([box.read(mine), box.git("branch", "--show-current"), box.launches], ["mine\n", "main", 0]);
  });
}
