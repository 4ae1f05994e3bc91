import { initProject } from "../../project/init.ts";
import { TASK_FILE } from "../../store/paths.ts";
import { openProject } from "../../store/project.ts";
import { readConfig } from "../../store/settings.ts";
import { print } from "../../ui/terminal.ts";
import type { Call } from "../command.ts";

export async function init({ args: [dir] }: Call): Promise<number> {
  const project = await openProject(dir);
  const { taskFile, promptFile } = readConfig({ project, flags: {} }).settings;
  const created = initProject(project, Boolean(taskFile ?? promptFile));
  print(created.length > 0 ? `Created:\n${created.map((path) => `  ${path}`).join("\n")}` : "All is in place already.");
  const steps = [
    !project.repo && "run `git init`",
    created.includes(TASK_FILE) && `write your task in ${TASK_FILE}`,
    "run `ralph`",
  ];
  print(`\nNext: ${steps.filter(Boolean).join(", then ")}.`);
  return 0;
}
