import { homedir } from "node:os";
import { join, relative } from "node:path";
import { shellQuote } from "../core/text/plain_text.ts";
import { workCandidates } from "../store/find_work.ts";
import { ensureIgnoreRules } from "../store/ignore_rules.ts";
import { ACTIVITY_LOG, ERRORS_LOG, TASK_FILE, WRAPPERS } from "../store/paths.ts";
import type { Project } from "../store/project.ts";
import { createMemoryFiles, taskTemplate } from "../store/templates.ts";
import { createFile, isWithin } from "../system/files.ts";
import { selfCommand } from "../system/self.ts";
import { findCheck } from "./find_check.ts";

const WRAPPER_VERBS = {
  "ralph-setup.sh": "run",
  "ralph-loop.sh": "loop",
  "ralph-once.sh": "once",
  "init-ralph.sh": "init",
};

function wrapper(verb: string): string {
  const [program] = selfCommand();
  // The wrappers may be committed, so they name nobody's home folder and still work where ralph is elsewhere.
  const path = isWithin(homedir(), program)
    ? `"$HOME"/${shellQuote(relative(homedir(), program))}`
    : shellQuote(program);
  return `#!/bin/sh
# Runs \`ralph ${verb}\`, with Cursor as the agent where it is installed.
ralph=${selfCommand().length === 1 ? path : "ralph"}
[ -x "$ralph" ] || ralph=ralph
export RALPH_PREFER_AGENT="\${RALPH_PREFER_AGENT:-cursor}"
exec "$ralph" ${verb} "$@"
`;
}

/** Creates whatever is missing of a project's files, and returns their paths. `hasWork` spares it the template. */
export function initProject(project: Project, hasWork: boolean): string[] {
  const { dir } = project;
  ensureIgnoreRules(project);
  const created = createMemoryFiles(dir);
  const create = (path: string, text: string, mode?: number): void => {
    if (createFile(join(dir, path), text, mode)) created.push(path);
  };
  create(ACTIVITY_LOG, "");
  create(ERRORS_LOG, "");
  for (const [name, verb] of Object.entries(WRAPPER_VERBS)) create(`${WRAPPERS}/${name}`, wrapper(verb), 0o755);
  if (!hasWork && workCandidates(dir).length === 0) create(TASK_FILE, taskTemplate(findCheck(project)));
  return created;
}
