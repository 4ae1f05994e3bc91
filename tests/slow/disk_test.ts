// Real file systems, mounted where only the test can see them.
import assert from "node:assert/strict";
import { RALPH, scenario, taskText, type TestProject } from "../support/project.ts";
import { change, hang, say, tick } from "../support/scripted_agent.ts";

function withOwnMounts(project: TestProject, script: string) {
  project.link("unshare", "mount");
  return project.spawn(["unshare", "--map-root-user", "--mount", "sh", "-c", script], { env: { RALPH } }).finished;
}

scenario("a full disk stops the run and its agent with a clear error, and the state still opens", async (project) => {
  project.task(undefined, "First thing");
  const chatter = "while :; do echo 'on and on'; sleep 0.01; done &";
  project.claude([change], ["cat /dev/zero > .ralph/filler 2>/dev/null", chatter, hang], [tick()]);
  const { output } = await withOwnMounts(
    project,
    `mkdir .ralph && mount -t tmpfs -o size=1m tmpfs .ralph
    "$RALPH"; echo "first=$?"; "$RALPH" --status; rm .ralph/filler; "$RALPH"; echo "second=$?"`,
  );
  assert.match(
    output,
    /could not go on: Cannot write .*the disk is full\. Free some space.*\nfirst=1\n[^]*"format_version": 1/,
  );
  assert.match(output, /Iteration 3[^]*second=0/);
  assert.doesNotMatch(output, /set aside|\n +at /);
});

scenario("a read-only .ralph/ is a clear error before any agent starts, and the state still opens", async (project) => {
  project.task(undefined, "First thing");
  project.claude([change]);
  await project.ralph(0, ["once"]);
  const { output } = await withOwnMounts(
    project,
    `mount --bind -o ro .ralph .ralph; "$RALPH"; echo "run=$?"; "$RALPH" doctor; "$RALPH" --status`,
  );
  assert.match(output, /Cannot write .*read-only.*\n(.*\n)?run=1/);
  assert.match(output, /FAIL +\.ralph\/[^]*"loop_count": 1/);
  assert.equal(project.launches, 1);
});

scenario("with no room for a copy, no reviewer is launched and the box is not reviewed", async (project) => {
  project.commit({ "RALPH_TASK.md": taskText("true", "First thing"), ".gitignore": "deps\n" });
  project.write({ "deps/large": "x".repeat(2 ** 21), "../small/keep": "" });
  project.claude([change, tick()], [say("<ralph>APPROVE</ralph>")]);
  const { output } = await withOwnMounts(
    project,
    `export TMPDIR=$TMPDIR/small; mount -t tmpfs -o size=1m tmpfs "$TMPDIR" && "$RALPH" --review`,
  );
  assert.match(output, /REVIEW none was made, since the project could not be copied: .*(ENOSPC|space)/);
  assert.equal(project.launches, 1);
  assert.equal((await project.report()).boxes[0].proof, "checked");
});

scenario("undo on a nearly full disk changes nothing until there is room for all of it", async (project) => {
  project.link("cksum", "truncate", "seq");
  project.commit({ "RALPH_TASK.md": taskText(undefined, "First thing"), "list.txt": "top\n\n\n\n\nend\n" });
  project.claude(["echo box >> list.txt", tick(), "git commit -qam work"]);
  await project.ralph(0);
  project.write({ "list.txt": "mine\n".repeat(40_000) + project.read("list.txt") });
  const { stdout } = await withOwnMounts(
    project,
    `mkdir ../small && mount -t tmpfs -o size=4m tmpfs ../small && cp -a . ../small/copy && cd ../small/copy
    state() { git rev-parse HEAD; git diff --cached; cksum list.txt RALPH_TASK.md; }
    before=$(state)
    for free in $(seq 0 100 2000); do
      cat /dev/zero > ../filler; truncate -s -"$free"K ../filler
      "$RALPH" undo line_3 >&2 && break
      [ "$(state)" = "$before" ] && echo unchanged || echo changed
      rm ../filler
    done
    grep -c mine list.txt; grep -c box list.txt`,
  );
  assert.match(stdout, /^(unchanged\n){2,}40000\n0\n$/);
});
