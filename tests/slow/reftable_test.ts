import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { ROOT, scenario } from "../support/project.ts";
import { claim, tick } from "../support/scripted_agent.ts";

const NEW_GIT = join(ROOT, ".cache/conda-git/bin/git");

for (const operation of ["cherry-pick", "revert"]) {
  scenario(`in a reftable repository, work is not done halfway through a ${operation}`, async (project) => {
    assert.ok(fs.existsSync(NEW_GIT), `The test needs ${NEW_GIT}. docs/contributing.md says how to install it.`);
    project.program("git", `#!/bin/sh\nexec '${NEW_GIT}' "$@"\n`);
    project.git("init", "-q", "--ref-format=reftable");
    project.task(undefined, "a");
    for (const text of ["one\n", "two\n", "three\n"]) project.commit({ "file": text });
    // With its conflict staged, only the ref tells of it.
    project.claude(
      [`git ${operation} HEAD~1`, "echo resolved > file; git add file", tick(), claim],
      [`git ${operation} --continue`, claim],
    );
    assert.match((await project.ralph(0)).stdout, new RegExp(`the agent left a ${operation} under way`));
    assert.deepEqual([project.launches, project.git("show", "HEAD:file")], [2, "resolved"]);
  });
}
