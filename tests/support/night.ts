// A scripted agent that goes by the id of the box that it is given, one at a time or in parallel.
import type { TestProject } from "./project.ts";
import { claim, commit, say, type Script } from "./scripted_agent.ts";

/** In a worktree the tick is ralph's to make, and a claim is needed. */
const handIn = [
  `case $PWD in */.ralph-worktrees/*) JOB=1 ;; *) plan=$(sed "/id: $RALPH_BOX /s/\\[ \\]/[x]/" RALPH_TASK.md); printf '%s\\n' "$plan" > RALPH_TASK.md ;; esac`,
  commit,
  `[ -z "$JOB" ] || ${claim}`,
];

/** Where agents may work, and the arguments that choose it. */
export const PLACES: [string, string[]][] = [
  ["in the checkout", []],
  ["in a worktree", ["--worktree"]],
  ["in parallel", ["loop", "--parallel"]],
];

export const finishWith = (...steps: string[]) => [...steps, ...handIn];
export const finishBox = finishWith(`echo "$N" > "$RALPH_BOX.txt"`);
export const blocked = (why: string) => say(`<ralph>BLOCKED: ${why}</ralph>`);

/** Writes a script, and a test of what it prints. */
export const feature = (name: string) =>
  `echo 'echo ${name}' > ${name}.sh; echo 'test "$(sh ${name}.sh)" = ${name}' > tests/${name}.sh`;

/** A box for each id. One such as "b needs: a" or "c human" gets that comment too. */
export const withIds = (...specs: string[]) =>
  specs.map((spec) => {
    const [id, ...rest] = spec.split(" ");
    return `Build ${id} <!-- id: ${id} -->${rest.length > 0 ? ` <!-- ${rest.join(" ")} -->` : ""}`;
  });

/** Launch N at a box follows its Nth script, and the last one repeats. A box with no script is just finished. */
export function boxAgent(project: TestProject, scripts: Record<string, Script[]> = {}) {
  const cases = Object.entries(scripts).flatMap(([id, launches]) =>
    launches.map((steps, index) => `${id}.${index + 1 === launches.length ? "*" : index + 1})\n${steps.join("\n")}\n;;`)
  );
  project.claude([
    `echo "$RALPH_BOX" > "$AGENT/launches/$N/box"; echo "$N" >> "$AGENT/box-$RALPH_BOX"`,
    `case $RALPH_BOX.$(grep -c . "$AGENT/box-$RALPH_BOX") in`,
    ...cases,
    `*)\n${finishBox.join("\n")}\n;;`,
    "esac",
  ]);
}

/** The id that each launch was given, in order. A planner's is empty. */
export const given = (project: TestProject) =>
  Array.from(
    { length: project.launches },
    (_, at) => project.peek(`${project.agentDir}/launches/${at + 1}/box`).trim(),
  );

export const promptsFor = (project: TestProject, id: string) =>
  given(project).flatMap((box, at) => box === id ? [project.prompt(at + 1)] : []);

/** The model of each launch, in order, or of those that were given the box `id`. */
export const modelsOf = (project: TestProject, id?: string) =>
  given(project).flatMap((box, at) =>
    id === undefined || box === id ? [project.args(at + 1).find((arg) => arg.startsWith("--model="))?.slice(8)] : []
  );

/** Follows `steps` under one model, and finishes the box under any other. */
export const onlyUnder = (model: string, ...steps: string[]): Script => [
  `case " $* " in *" --model=${model} "*)`,
  ...steps,
  ";; *)",
  ...finishBox,
  ";; esac",
];
