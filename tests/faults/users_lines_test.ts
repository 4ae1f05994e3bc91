import assert from "node:assert/strict";
import fc from "fast-check";
import { scenario, type TestProject } from "../support/project.ts";
import { change, tick } from "../support/scripted_agent.ts";

const FILES = ["tracked.txt", "src/tracked.txt", "untracked.txt", "src/new.txt", "ignored.txt", "cache/ignored.txt"];

const file = fc.constantFrom(...FILES);
const other = fc.constantFrom(...FILES, "elsewhere.txt");

const usersEdit = fc.record({ path: file, staged: fc.boolean() });

const agentsEdit = fc.oneof(
  { weight: 3, arbitrary: other.map((path) => `echo "agent $N" >> ${path}`) },
  other.map((path) => `echo "agent $N" > ${path}`),
  fc.tuple(fc.constantFrom("mv", "cp", "git mv"), file, other).map((words) => words.join(" ")),
  file.map((path) => `rm -f ${path}`),
  file.map((path) => `git add -f ${path}`),
  fc.constantFrom(": > .gitignore", "rm .gitignore", "git add -A", "git reset -q", "git stash -qu", "git stash pop -q"),
);

const mix = fc.record({
  users: fc.array(usersEdit, { minLength: 2, maxLength: 6 }),
  iterations: fc.array(fc.array(agentsEdit, { minLength: 2, maxLength: 5 }), { minLength: 2, maxLength: 2 }),
  inOneRun: fc.boolean(),
});

async function play(project: TestProject, { users, iterations, inOneRun }: ReturnType<typeof mix.generate>["value"]) {
  project.write({ ".gitignore": "/ignored.txt\ncache/\n", "tracked.txt": "old a\n", "src/tracked.txt": "old b\n" });
  project.task(undefined, "First thing", "Second thing");
  for (const [index, { path, staged }] of users.entries()) {
    project.write({ [path]: `${project.peek(path)}a private line of the user's, number ${index}\n` });
    if (staged && !path.includes("ignored")) project.git("add", path);
  }
  project.claude(...iterations.map((edits) => [`{ ${edits.join("; ")}; } >/dev/null 2>&1`, change, tick()]));
  if (!inOneRun) await project.ralph(0, ["once", "--auto-commit"]);
  await project.ralph(0, ["--auto-commit"]);
  return project.git("log", "-p", "--format=%s", "--grep=^chore: ");
}

const mixes = fc.sample(mix, { seed: 13, numRuns: Number(Deno.env.get("MIXES") ?? 25) });

for (const [index, sample] of mixes.entries()) {
  scenario(`mix ${index} of the user's and the agent's edits: ralph commits no line of the user's`, async (project) => {
    const commits = await play(project, sample);
    assert.doesNotMatch(commits, /private line/, `${JSON.stringify(sample)}\n${commits}`);
    assert.match(commits, /^\+1$/m, "the agent's own work is committed");
  });
}
