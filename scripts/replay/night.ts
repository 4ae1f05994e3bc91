// A night whose boxes are commits, and whose agent does each by making that commit's change.
import { spawnSync } from "node:child_process";
import type { Report } from "../../lib/core/record/report.ts";
import { COMMIT, print, tick } from "../bench/agent.ts";
import { say } from "../bench/claude_events.ts";
import { ralphLoop } from "../bench/loops.ts";
import type { Project } from "../bench/project.ts";
import type { Commit } from "./survey.ts";

export interface Night {
  report: Report;
  /** By a box's id, the CPU seconds of each run of the check for that box. The first is the run in the checkout. */
  runs: Map<string, number[]>;
}

export const idOf = ({ hash }: Commit): string => hash.slice(0, 8);

/** `times` prints minutes and seconds, for the shell and for its children. */
function secondsIn(times: string): number {
  return [...times.matchAll(/(\d+)m([\d.]+)s/g)].reduce((sum, [, min, sec]) => sum + Number(min) * 60 + Number(sec), 0);
}

function parseRuns(log: string): Night["runs"] {
  return new Map(
    log.split(/^box /m).slice(1).map((part) => {
      const [id, ...runs] = part.split("run\n");
      return [id.trim(), runs.map(secondsIn)];
    }),
  );
}

export function runNight(project: Project, [base, ...commits]: Commit[], check: string): Night {
  project.git("checkout", "-qf", "-B", "main", base.hash);
  const boxes = commits.map((commit) => `- [ ] ${commit.subject} <!-- id: ${idOf(commit)} -->\n`);
  // The last box changes nothing, so what ralph runs at the night's end is counted against no commit.
  project.commit({ "RALPH_TASK.md": `${boxes.join("")}- [ ] End the replay <!-- id: end -->\n` });
  project.agent(
    'echo "box $RALPH_BOX" >> "$SIDE/times"',
    `[ "$RALPH_BOX" = end ] || git restore --source="$RALPH_BOX" --staged --worktree -- . ':!RALPH_TASK.md' ':!.ralph'`,
    tick(),
    COMMIT,
    print(say("<ralph>ALREADY: the commit changes nothing else</ralph>")),
  );
  const timed = `trap '{ echo run; times; } >> "$SIDE/times"' EXIT; ${check}`;
  const [ralph, ...args] = ralphLoop(project, commits.length + 1);
  const options = { cwd: project.dir, env: project.env, encoding: "utf8", maxBuffer: Infinity } as const;
  spawnSync(ralph, [...args, `--check=${timed}`], options);
  const report = JSON.parse(spawnSync(ralph, ["report", "--json"], options).stdout);
  return { report, runs: parseRuns(project.read("../times")) };
}
