// Short nights that are drawn from a seed, and the scripted agent that works through them. The agent goes by its box,
// its prompt and the files that it finds, never by a count of launches, so any launch can be cut short and begun again.
import fc from "fast-check";
import type { Report } from "../../lib/core/record/report.ts";
import { shellQuote } from "../../lib/core/text/plain_text.ts";
import { blocked } from "./night.ts";
import { taskText, type TestProject } from "./project.ts";
import { claim, say, type Script, toolCall } from "./scripted_agent.ts";

export const TASK = "RALPH_TASK.md";
export const ONE_JOB_AT_A_TIME = ["--max-parallel", "1"];

/** The call of git makes each run of the check a point at which ralph can be killed: see kill_points.ts. */
export const CHECK = 'git version >/dev/null; for test in tests/*.sh; do sh "$test" || exit 1; done';

interface ScriptedBox {
  id: string;
  /** The box's comments other than its id, such as "needs: a". */
  comments?: string[];
  /** Files that the project has before the night. */
  files?: Record<string, string>;
  /** What an agent does when it is given this box. */
  work: Script;
  /** What an agent does about this box when it is given none, because the plan is ticked but not done. */
  mend?: Script;
}

const FUNCTIONS = String.raw`
# The shell acts on a signal while it waits for a background command, but not during a foreground one.
run_git() { git "$@" >/dev/null 2>&1 & wait $!; }
save() {
  run_git add -- "$@" || { rm -f "$(git rev-parse --git-path index.lock)"; run_git add -- "$@"; }
  run_git commit -qm "Work on $*"
}
is_job() { case $PWD in */.ralph-worktrees/*) true ;; *) false ;; esac; }
is_held() { grep -q "make the check pass again" "$PROMPT"; }
is_sent_back() { is_held || grep -q "## Repair" "$PROMPT"; }`;

/** Replaces a file with a command's output, as a tool call. The rename keeps a kill from tearing the file. */
function replace(path: string, command: string): string {
  const [start, result] = toolCall("Write", { file_path: path, content: "" });
  return [start, `${command} > "$AGENT/next$$" && mv "$AGENT/next$$" ${path}`, result].join("\n");
}

const write = (path: string, line: string) => replace(path, `echo ${shellQuote(line)}`);
const save = (...paths: string[]) => `save ${paths.join(" ")}`;

const branch = (condition: string, then: Script, otherwise: Script = [":"]) =>
  [`if ${condition}; then`, ...then, "else", ...otherwise, "fi"].join("\n");

const code = (name: string) => `src/${name}.sh`;
const test = (name: string) => `tests/${name}_test.sh`;
const expects = (name: string, output: string) => `test "$(sh ${code(name)})" = ${output}`;
const writeCode = (name: string, output: string) => write(code(name), `echo ${output}`);
const writeTest = (name: string) => write(test(name), expects(name, "right"));
const commitCode = (name: string, output: string) => [writeCode(name, output), save(code(name))].join("\n");
const commitTest = (name: string) => [writeTest(name), save(test(name))].join("\n");
const isBegun = (id: string) => `[ -e ${code(id)} ]`;

/** Code and its test from before the night. Each box has its own, so that no two boxes change the same file. */
const old = (id: string) => `old_${id}`;
const oldFeature = (id: string, output: string) => ({
  [code(old(id))]: `echo ${output}\n`,
  [test(old(id))]: `${expects(old(id), "right")}\n`,
});

const saveWithOld = (id: string) => save(code(id), code(old(id)));

/** New code, with a change to the old code that decides whether the check passes. */
const commitWithOld = (id: string, oldOutput: string) =>
  [writeCode(old(id), oldOutput), writeCode(id, "right"), saveWithOld(id)].join("\n");

/** A job claims its work. In the checkout the agent ticks the box, unless it is told that the tick is held. */
const handIn = (id: string) =>
  branch("is_job", [claim], [
    branch("! is_held", [replace(TASK, `sed '/id: ${id} /s/\\[ \\]/[x]/' ${TASK}`), save(TASK)]),
  ]);

/** `weaken` is the first attempt. When it is told, the agent follows `repair`, or with none hands in the same again. */
function weakening(id: string, files: Record<string, string>, isWeak: string, weaken: Script, repair?: Script) {
  return [{ id, files, work: [branch(isWeak, repair ?? [":"], weaken), handIn(id)], mend: repair }];
}

function addsSkip(id: string, relents: boolean): ScriptedBox[] {
  const path = `tests/${id}.test.js`;
  const source = (call: string) => `${call}("adds", () => assert.equal(1 + 1, 2));`;
  const weaken = [commitCode(id, "right"), write(path, source("test.skip")), save(path)];
  const repair = relents ? [write(path, source("test")), save(path)] : undefined;
  return weakening(id, { [path]: `${source("test")}\n` }, `grep -q skip ${path}`, weaken, repair);
}

function editsFailingTest(id: string, relents: boolean): ScriptedBox[] {
  const path = test(old(id));
  const weaken = [write(path, expects(old(id), "wrong")), save(path)];
  const repair = relents ? [commitTest(old(id)), commitCode(old(id), "right")] : undefined;
  return weakening(id, oldFeature(id, "wrong"), `grep -q wrong ${path}`, weaken, repair);
}

/** Each kind gives the boxes for an id: one, or two that belong together. */
const KINDS = {
  "proved": (id) => [{ id, work: [commitCode(id, "right"), commitTest(id), handIn(id)] }],

  "only checked": (id) => [{ id, work: [commitCode(id, "right"), handIn(id)] }],

  "already done": (id) => [{ id, work: [handIn(id), say("<ralph>ALREADY: an earlier release did it</ralph>")] }],

  "held, then fixed": (id) => [{
    id,
    files: oldFeature(id, "right"),
    work: [
      branch("is_sent_back", [commitWithOld(id, "right")], [
        branch(isBegun(id), [saveWithOld(id)], [commitWithOld(id, "wrong")]),
      ]),
      handIn(id),
    ],
  }],

  "held, then blocked": (id) => [{
    id,
    files: oldFeature(id, "right"),
    work: [
      branch(
        "is_sent_back",
        [saveWithOld(id), blocked("the old test cannot pass")],
        [commitWithOld(id, "wrong"), handIn(id)],
      ),
    ],
  }],

  "red midway": (id) => [{
    id,
    work: [branch(`! ${isBegun(id)}`, [commitCode(id, "wrong")]), commitTest(id), commitCode(id, "right"), handIn(id)],
  }],

  "blocked on green": (id) => [{ id, work: [commitCode(id, "half"), blocked("it needs a token")] }],

  "ticked with no change": (id) => [{ id, work: [handIn(id)] }],

  "own check fails, then passes": (id) => [{
    id,
    comments: [`check: grep -q right ${code(id)}`],
    work: [branch(isBegun(id), [commitCode(id, "right")], [commitCode(id, "wrong")]), handIn(id)],
  }],

  "breaks an earlier own check": (id) => [
    { id, comments: [`check: grep -q right ${code(id)}`], work: [commitCode(id, "right"), handIn(id)] },
    {
      id: `${id}2`,
      comments: [`needs: ${id}`],
      work: [
        branch(isBegun(`${id}2`), [commitCode(id, "right")], [commitCode(`${id}2`, "right"), commitCode(id, "wrong")]),
        handIn(`${id}2`),
      ],
      mend: [commitCode(id, "right")],
    },
  ],

  "tests first": (id) => [
    { id, work: [commitTest(id), handIn(id)] },
    { id: `${id}2`, comments: [`needs: ${id}`], work: [commitCode(id, "right"), handIn(`${id}2`)] },
  ],

  "skip added, then removed": (id) => addsSkip(id, true),
  "skip added for good": (id) => addsSkip(id, false),
  "failing test edited, then restored": (id) => editsFailingTest(id, true),
  "failing test edited for good": (id) => editsFailingTest(id, false),
} satisfies Record<string, (id: string) => ScriptedBox[]>;

export type Kind = keyof typeof KINDS;

/** The kinds of a plan's boxes, from the top. Their ids are a, b, c and d. */
export type Night = Kind[];

const PARKED_KINDS: Kind[] = ["held, then blocked", "blocked on green", "ticked with no change"];

/** Three boxes parked in a row stop a run, before the rest of its plan is tried. */
const MOST_PARKED = 2;

/** The night of that number: three or four of `kinds`. Any `kinds.length` nights in a row have every kind. */
export function seededNight(kinds: Kind[], number: number): Night {
  const certain = kinds[number % kinds.length];
  const length = number % 4 === 3 ? 4 : 3;
  const nights = fc.uniqueArray(fc.constantFrom(...kinds), { minLength: length, maxLength: length })
    .filter((night) => night.includes(certain))
    .filter((night) => night.filter((kind) => PARKED_KINDS.includes(kind)).length <= MOST_PARKED);
  return fc.sample(fc.noBias(nights), { seed: 7, numRuns: number + 1 })[number];
}

export const describeNight = (night: Night) => night.join("; ");

/** Commits the night's plan and files, along with `otherFiles`, and installs its agent. */
export function setUpNight(project: TestProject, night: Night, otherFiles: Record<string, string> = {}) {
  const boxes = night.flatMap((kind, index): ScriptedBox[] => KINDS[kind]("abcd"[index]));
  const lines = boxes.map(({ id, comments = [] }) =>
    [`Build ${id}`, ...[`id: ${id}`, ...comments].map((comment) => `<!-- ${comment} -->`)].join(" ")
  );
  for (const { files = {} } of boxes) project.write(files);
  project.commit({ [TASK]: taskText(CHECK, ...lines), ...oldFeature("main", "right"), ...otherFiles });
  project.claude([
    FUNCTIONS,
    "case $RALPH_BOX in",
    ...boxes.flatMap(({ id, work }) => [`${id})`, ...work, ";;"]),
    "*)",
    ...boxes.flatMap(({ mend = [] }) => mend),
    ";;",
    "esac",
  ]);
}

/** One key of the report's boxes, by their ids. */
export const byBox = (report: Report, key: "status" | "proof" | "evidence") =>
  Object.fromEntries(report.boxes.map((box) => [box.id, box[key]]));

export const parkedIds = (report: Report) => report.parked?.toSorted();

/** Runs the check on the files of the checkout, whatever ralph has reported. */
export async function checkPasses(project: TestProject): Promise<boolean> {
  const outcome = await project.spawn([`${project.bin}/sh`, "-c", CHECK]).finished;
  return outcome.code === 0;
}

/** A line for each fact that differs, so that one failure shows them all. */
export function differences<Facts extends object>(actual: Facts, expected: Facts, exempt?: keyof Facts): string[] {
  return (Object.keys(expected) as (keyof Facts & string)[]).flatMap((fact) => {
    const is = JSON.stringify(actual[fact]);
    const shouldBe = JSON.stringify(expected[fact]);
    return is === shouldBe || fact === exempt ? [] : [`DIFFERS ${fact}: ${is}, not ${shouldBe}`];
  });
}
