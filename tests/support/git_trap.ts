import { which } from "../../lib/system/which.ts";
import type { TestProject } from "./project.ts";

/**
 * Has ralph killed at the first git command of its own that matches the shell `pattern`, once git has run or in its
 * place. With `once`, the trap is set only when a file of that name is in $AGENT.
 */
export function killAtGit(project: TestProject, pattern: string, when: "before" | "after", once = ".") {
  const git = which("git");
  const isDue = `[ -z "$RALPH_WORKING_TREE" ] && [ -e '${project.agentDir}/${once}' ]`;
  const spring = `mkdir '${project.agentDir}/trapped' 2>/dev/null`;
  const kill = `${when === "after" ? `${git} "$@";` : ""} kill -9 $PPID; exit 1`;
  project.program(
    "git",
    `#!/bin/sh\ncase "$*" in ${pattern}) if ${isDue} && ${spring}; then ${kill}; fi ;; esac\nexec ${git} "$@"\n`,
  );
}
