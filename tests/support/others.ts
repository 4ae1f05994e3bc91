// People who work in the project while an agent does.
import { join } from "node:path";
import type { TestProject } from "./project.ts";
import { reach, reportWrite, waitFor } from "./scripted_agent.ts";

/** The agent waits here while the test acts as the user: see `meanwhile`. */
export const pause = (name = "pause") => `${reach(name)}; ${waitFor(`${name}-over`)}`;

export async function meanwhile(project: TestProject, act: () => unknown, name = "pause") {
  await project.reached(name);
  await act();
  project.release(`${name}-over`);
}

/** The agent writes a file with a tool of its own. */
export const toolWrites = (path: string, text: string) => `printf '${text}' > '${path}'\n${reportWrite(path)}`;

/** The agent ticks its box, and commits the plan and the named files alone. */
export const handInOnly = (...paths: string[]) =>
  `plan=$(sed "/id: $RALPH_BOX /s/\\[ \\]/[x]/" RALPH_TASK.md); printf '%s\\n' "$plan" > RALPH_TASK.md; ` +
  commitOnly("RALPH_TASK.md", ...paths);

export const commitOnly = (...paths: string[]) =>
  `git add -- ${paths.join(" ")} && git commit -qm "launch $N" -- ${paths.join(" ")}`;

export function userCommits(project: TestProject, files: Record<string, string>) {
  project.write(files);
  project.git("add", "--", ...Object.keys(files));
  project.git("commit", "-qm", "by the user", "--", ...Object.keys(files));
}

/** A teammate pushes a commit to origin's main. */
export function teammatePushes(project: TestProject, files: Record<string, string>) {
  const clone = join(project.root, "teammate");
  if (!project.exists(clone)) project.git("clone", "-q", join(project.root, "remote.git"), clone);
  project.git("-C", clone, "pull", "-q");
  for (const [path, text] of Object.entries(files)) project.write({ [join(clone, path)]: text });
  for (const args of [["add", "-A"], ["commit", "-qm", "by a teammate"], ["push", "-q"]]) {
    project.git("-C", clone, ...args);
  }
}
