import assert from "node:assert/strict";
import type { TestProject } from "./project.ts";

/** The commands that a run's summary prints for restoring what was kept. */
export const restoreCommands = (stdout: string) =>
  [...stdout.matchAll(/To restore:\n {4}(.+)/g)].map(([, command]) => command);

/** Types a command in the project, as its user would. */
export async function typeCommand(project: TestProject, command: string, cwd = ".") {
  const { code, output } = await project.spawn([`${project.bin}/sh`, "-c", command], { cwd }).finished;
  assert.equal(code, 0, `${command}\n${output}`);
}

/** Types the one command that the summary gives. */
export async function restoreKept(project: TestProject, stdout: string, cwd = ".") {
  assert.equal(restoreCommands(stdout).length, 1, stdout);
  await typeCommand(project, restoreCommands(stdout)[0], cwd);
}
