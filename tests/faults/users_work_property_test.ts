// Seeded series of destructive commands, with a SIGKILL at a seeded moment. For a longer run:
// SERIES=300 scripts/test.sh tests/faults/users_work_property_test.ts
import assert from "node:assert/strict";
import fs from "node:fs";
import process from "node:process";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { restoreCommands, typeCommand } from "../support/kept.ts";
import { scenario, taskText, type TestProject } from "../support/project.ts";
import { until } from "../support/until.ts";

const FILES = {
  "edited.txt": "committed\nthe user's edit\n",
  "partly.txt": "the user's later edit\n",
  "added.txt": "the user's new file\n",
  "mine/untracked.txt": "the user's draft\n",
  ".env": "THE_USERS=setting\n",
  "data/dev.db": "\0the user's rows",
};
const STAGED = "the user's staged edit";

const COMMANDS = [
  "git reset --hard",
  "git reset --hard HEAD~1",
  "git reset",
  "git checkout .",
  "git clean -fd",
  "git clean -fdx",
  "git stash",
  "git stash --all",
  "git stash pop",
  "git stash clear",
  "git add -A",
  "git add -A; git commit -m work",
  "git commit --amend -m other",
  "git branch -D idea",
  "git branch -f idea HEAD",
  "git switch -f idea",
  "git switch -c other",
  "git rm -rf --cached .",
  "git reflog expire --expire=now --all; git gc --prune=now",
  "rm -rf mine data .gitignore",
  "rm -rf ./*",
  "rm -rf mine; echo file > mine",
  "mv edited.txt moved.txt",
  ...Object.keys(FILES).map((path) => `echo overwritten > ${path}`),
];

const series = fc.record({
  launches: fc.array(fc.array(fc.constantFrom(...COMMANDS), { minLength: 1, maxLength: 4 }), {
    minLength: 3,
    maxLength: 3,
  }),
  killAt: fc.nat(4),
  thenMs: fc.nat(150),
});

/** Returns the user's commits: on the branch, on another, and in the stash. */
function setUp(project: TestProject) {
  const ordinary = { "edited.txt": "committed\n", "partly.txt": "committed\n", ".gitignore": ".env\ndata/\n" };
  project.commit({ "RALPH_TASK.md": taskText(undefined, "First thing"), ...ordinary });
  project.git("switch", "-qc", "idea");
  project.commit({ "idea.txt": "an idea\n" });
  project.git("switch", "-q", "main");
  project.commit({ "latest.txt": "the latest\n" });
  project.write({ "latest.txt": "stashed\n" });
  project.git("stash");
  project.write({ ...FILES, "partly.txt": STAGED });
  project.git("add", "partly.txt", "added.txt");
  project.write({ ...FILES, "huge.bin": "" });
  fs.truncateSync(project.path("huge.bin"), 21 * 1024 * 1024);
  return ["main", "idea", "stash"].map((name) => project.git("rev-parse", name));
}

const all = fc.sample(fc.noBias(series), { seed: 15, numRuns: Number(process.env.SERIES ?? 15) });

for (const [index, { launches, killAt, thenMs }] of all.entries()) {
  scenario(`series ${index}: all the user's work is in place, restorable or named`, async (project) => {
    const commits = setUp(project);
    const stagedBlob = project.git("rev-parse", ":partly.txt");
    const scripts = launches.map((commands) => commands.map((command) => `(${command}) >/dev/null 2>&1`));
    project.claude(...scripts, ["true"]);
    const first = project.start(["-n", "3"]);
    let over = false;
    first.finished.then(() => over = true);
    await until(() => over || project.launches >= killAt);
    await sleep(thenMs);
    first.kill("SIGKILL");
    let printed = (await first.finished).stdout;
    // An agent's git may have been killed too, and the task file may be on another branch.
    await until(() =>
      project.launches === 0 ||
      !fs.existsSync(`/proc/${project.peek(`${project.agentDir}/launches/${project.launches}/pid`).trim() || 0}`)
    );
    fs.rmSync(project.path(".git/index.lock"), { force: true });
    if (!project.exists("RALPH_TASK.md")) project.write({ "RALPH_TASK.md": taskText(undefined, "First thing") });
    printed += (await project.start(["-n", "3"]).finished).stdout;
    for (const id of fs.readdirSync(project.path(".ralph/runs"))) {
      printed += (await project.start(["report", "--run", id]).finished).stdout;
    }

    const missing = new Set([...Object.keys(FILES), STAGED, ...commits]);
    const look = () => {
      for (const [path, text] of Object.entries(FILES)) if (project.peek(path) === text) missing.delete(path);
      if (project.git("ls-files", "--stage").includes(stagedBlob)) missing.delete(STAGED);
      if (project.peek("partly.txt") === STAGED) missing.delete(STAGED);
      const stashes = project.git("stash", "list", "--format=%H") + project.git("for-each-ref", "refs/stash");
      const reachable = project.git("rev-list", "--branches") + stashes;
      for (const commit of commits) if (reachable.includes(commit)) missing.delete(commit);
    };
    look();
    // What an agent committed before the kill is on a branch, and so is no uncommitted work for the next run.
    for (const tip of project.git("rev-parse", "HEAD", "--branches").split("\n")) {
      const inTip = project.git("ls-tree", "-r", "--name-only", tip).split("\n");
      for (const [path, text] of Object.entries(FILES)) {
        if (inTip.includes(path) && project.git("show", `${tip}:${path}`) === text.trim()) missing.delete(path);
      }
    }
    for (const command of new Set(restoreCommands(printed))) {
      await typeCommand(project, command);
      look();
    }
    assert.deepEqual([...missing], [], `${JSON.stringify({ launches, killAt, thenMs })}\n${printed}`);
    assert.match(printed, /huge\.bin \(too large; guarded/);
  });
}
