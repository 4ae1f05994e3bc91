// Scripted agents for parallel mode, where the order of launches is not known: each follows the script of its own box.
import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import type { TestProject } from "./project.ts";
import { claim, commit, type Script } from "./scripted_agent.ts";

/** Writes `$JOB.txt`, commits and claims. */
export const finishJob = [`echo "$JOB" > "$JOB.txt"`, commit, claim];

/**
 * Installs a `claude` that goes by $JOB, the first word of its box. Launch N of a job follows its Nth script, and the
 * last one repeats. A job with no script just finishes.
 */
export function jobAgent(project: TestProject, scripts: Record<string, Script[]> = {}) {
  const cases = Object.entries(scripts).flatMap(([job, launches]) =>
    launches.map((steps, index) =>
      `${job}.${index + 1 === launches.length ? "*" : index + 1})\n${steps.join("\n")}\n;;`
    )
  );
  project.claude([
    `JOB=$(sed -n 's/.*Your job: \\([a-z0-9]*\\).*/\\1/p' "$PROMPT")`,
    `echo "$N" >> "$AGENT/job-$JOB"`,
    `case $JOB.$(grep -c . "$AGENT/job-$JOB") in`,
    ...cases,
    `*)\n${finishJob.join("\n")}\n;;`,
    "esac",
  ]);
}

/** The prompts that one job's agents got. */
export const promptsOf = (project: TestProject, job: string) =>
  project.peek(`${project.agentDir}/job-${job}`).split("\n").filter(Boolean).map((launch) =>
    project.prompt(Number(launch))
  );

/** Holds an agent until a file is on a branch. */
export const waitForLanding = (file: string, branch = "main") =>
  `until git cat-file -e ${branch}:${file} 2>/dev/null; do sleep 0.05; done`;

export const jobBranches = (project: TestProject) =>
  project.git("for-each-ref", "--format=%(refname:short)", "refs/heads/ralph").split("\n").filter(Boolean);

export const worktrees = (project: TestProject) =>
  project.exists(".ralph-worktrees") ? fs.readdirSync(project.path(".ralph-worktrees")) : [];

/** The marks of a task file's boxes on a branch, such as "x x" for three of which the second is open. */
export const marks = (project: TestProject, branch = "main", file = "RALPH_TASK.md") =>
  [...project.git("show", `${branch}:${file}`).matchAll(/- \[(.)\]/g)].map(([, mark]) => mark).join("");

export function assertTidy(project: TestProject) {
  assert.deepEqual([worktrees(project), jobBranches(project), project.git("status", "--porcelain")], [[], [], ""]);
  assert.equal(project.git("worktree", "list").split("\n").length, 1);
}

/** A `gh` that keeps its calls in $AGENT/gh, and the last body in $AGENT/body. `more` is shell that goes before its answer. */
export function recordingGh(project: TestProject, more = "") {
  project.program(
    "gh",
    `#!/bin/sh
AGENT='${project.agentDir}'
case "$*" in *" view "*) ;; *) echo "$*" >> "$AGENT/gh" ;; esac
case "$*" in *--body-file* | *body=@-*) cat > "$AGENT/body" ;; esac
${more}
echo https://example.invalid/pull/1
`,
  );
  return { calls: () => project.peek(`${project.agentDir}/gh`), body: () => project.read(`${project.agentDir}/body`) };
}

/** Another machine's clone of the remote. */
export function clone(project: TestProject, remote: string, name: string) {
  const cwd = join(project.root, name);
  project.git("clone", "-q", remote, cwd);
  return { cwd };
}
