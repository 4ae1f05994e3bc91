// Seeded nights in which someone else works in the checkout too. For a longer run:
// NIGHTS=200 scripts/test.sh tests/faults/second_actor_test.ts
import assert from "node:assert/strict";
import process from "node:process";
import fc from "fast-check";
import { blocked, boxAgent, withIds } from "../support/night.ts";
import {
  commitOnly,
  handInOnly,
  meanwhile,
  pause,
  teammatePushes,
  toolWrites,
  userCommits,
} from "../support/others.ts";
import { scenario, taskText, type TestProject } from "../support/project.ts";
import { edit } from "../support/scripted_agent.ts";

const IDS = ["a", "b", "c"];
/** Each writer has a line of its own in the shared file, far from the others. */
const SHARED = [...IDS, ...IDS.map((id) => `user-${id}`)].map((name) => `${name}:\n.\n.\n.\n`).join("");

/** Each act leaves `mark`, a text that is nowhere else, and returns how to read it back. */
const ACTS: Record<string, (project: TestProject, mark: string, id: string) => () => string> = {
  "saves a new file"(project, mark) {
    project.write({ [`${mark}.txt`]: mark });
    return () => project.peek(`${mark}.txt`);
  },
  "edits a file"(project, mark) {
    project.write({ "doc.txt": `${project.read("doc.txt")}${mark}\n` });
    return () => project.read("doc.txt");
  },
  "stages a file"(project, mark) {
    project.write({ [`${mark}.txt`]: mark });
    project.git("add", `${mark}.txt`);
    return () => project.git("show", `:${mark}.txt`);
  },
  "commits to the agent's file"(project, mark, id) {
    userCommits(project, { "shared.txt": project.read("shared.txt").replace(`user-${id}:`, `$& ${mark}`) });
    return () =>
      [project.read("shared.txt"), project.git("show", "HEAD:shared.txt")].find((text) => !text.includes(mark)) ?? mark;
  },
  "stashes"(project, mark) {
    project.write({ [`${mark}.txt`]: mark });
    project.git("stash", "push", "-qum", mark, "--", `${mark}.txt`);
    return () => project.git("stash", "list");
  },
  "pulls"(project, mark) {
    teammatePushes(project, { [`${mark}.txt`]: mark });
    const staged = project.git("diff", "--cached", "--name-only", "--diff-filter=A").split("\n").filter(Boolean);
    // Git merges only with a clean index.
    project.git("reset", "-q");
    project.git("pull", "-q", "--no-rebase", "--no-edit", "origin", "main");
    for (const path of staged) project.git("add", path);
    return () => project.peek(`${mark}.txt`) && project.git("show", `HEAD:${mark}.txt`);
  },
  "switches branch"(project, mark) {
    project.git("switch", "-qc", mark);
    userCommits(project, { [`${mark}.txt`]: mark });
    return () => project.peek(`${mark}.txt`) && project.git("show", `HEAD:${mark}.txt`);
  },
};

const ENDINGS = {
  ticks: (id: string) => [handInOnly(`${id}.txt`)],
  "leaves work and is parked": (id: string) => [toolWrites(`${id}.txt`, "more"), blocked("no")],
  "breaks the check and is parked": () => ["touch broken", commitOnly("broken"), blocked("no")],
};

const acts = fc.array(fc.constantFrom(...Object.keys(ACTS)), { minLength: 1, maxLength: 2 });
const box = fc.record({ before: acts, after: acts, ending: fc.constantFrom(...Object.keys(ENDINGS)) });
const nights = fc.sample(fc.tuple(box, box, box), { seed: 25, numRuns: Number(process.env.NIGHTS ?? 8) });

for (const [number, night] of nights.entries()) {
  scenario(`all that a second actor did is still in place: night ${number}`, async (project) => {
    const plan = taskText("test ! -e broken", ...withIds(...IDS));
    project.commit({ "RALPH_TASK.md": plan, "shared.txt": SHARED, "doc.txt": "" });
    project.remote();
    const scriptOf = (id: string, index: number) => [
      pause(`${id}-before`),
      `echo ${id} > ${id}.txt`,
      edit("shared.txt", `s/^${id}:/& agent/`),
      commitOnly(`${id}.txt`, "shared.txt"),
      pause(`${id}-after`),
      ...ENDINGS[night[index].ending](id),
    ];
    boxAgent(project, Object.fromEntries(IDS.map((id, index) => [id, [scriptOf(id, index)]])));

    const readers = new Map<string, () => string>();
    const run = project.start();
    for (const [index, id] of IDS.entries()) {
      for (const when of ["before", "after"] as const) {
        await meanwhile(project, () => {
          for (const act of night[index][when]) {
            const mark = `mark-${readers.size}-end`;
            readers.set(mark, ACTS[act](project, mark, id));
          }
        }, `${id}-${when}`);
      }
    }
    const { output } = await run.finished;
    const assertInPlace = (when: string) => {
      for (const [mark, read] of readers) {
        assert.ok(read().includes(mark), `${mark} ${when}: ${JSON.stringify(night)}\n${output}`);
      }
    };
    assertInPlace("after the night");

    for (const id of IDS.toReversed()) await project.start(["undo", id]).finished;
    assertInPlace("after undo");
    assert.doesNotMatch(project.read("shared.txt"), /agent/, output);
    for (const id of IDS) assert.equal(project.exists(`${id}.txt`), false, output);
  });
}
