import { boxes, type TestProject } from "./project.ts";
import { change, commit, tick } from "./scripted_agent.ts";

export const TODO = ".ralph/TODO.md";

export const IMPORTS = `import { generate, halt, loop, runCommand, runPi, supervisor, work } from "ralph";`;

/** A script whose line 2 calls `loop()`, and whose line 3 is `fields`. Without a `run` of its own, it works. */
export const loopWith = (fields = "") =>
  `${IMPORTS}\nloop({ taskFile: "${TODO}", run: (state) => work(JSON.stringify(state)),\n${fields}\n});\n`;

/** Commits x.ts and a list of boxes. */
export const scripted = (project: TestProject, script: string, ...names: string[]) =>
  project.commit({ "x.ts": script, [TODO]: boxes(...names) });

export const doOne = (file = TODO) => [tick(file), change, commit];

export const addBox = (name: string, file = TODO) => `echo "- [ ] ${name}" >> ${file}`;

/** How many commits origin lacks. */
export const unpushed = (project: TestProject) => Number(project.git("rev-list", "--count", "origin/main..HEAD"));

/** A command that leaves a child in the background, ignores SIGTERM, and writes that child's pid to `$TMPDIR/pid`. */
export const STUBBORN = `["sh", "-c", "trap '' TERM; sleep 600 & echo $! > $TMPDIR/p; mv $TMPDIR/p $TMPDIR/pid; wait"]`;

export const stubbornPid = (project: TestProject) => Number(project.peek(`${project.root}/pid`));
