import assert from "node:assert/strict";
import { COMMIT, tick } from "../agent.ts";
import type { Bench } from "../bench.ts";
import { ralphLoop } from "../loops.ts";
import { openBoxes, Project } from "../project.ts";
import { type Row, under } from "../rows.ts";

const BOXES = 6;
const OLD_TESTS = 30;
/** Each run notes when it began and ended, and where. */
const CHECK = `began=$EPOCHREALTIME; trap 'echo "$began $EPOCHREALTIME $PWD" >> "$SIDE/runs"' EXIT; ` +
  'for test in tests/*.sh; do sleep 0.05; bash "$test" || exit; done';

const NEW_FUNCTION = [
  'name=f${start/./}; echo "$name() { echo $start; }" >> lib.sh',
  'echo ". ./lib.sh; test \\"\\$($name)\\" = $start" > "tests/$name.sh"',
];
const CHANGED_TEST = [
  'echo "value() { echo $start; }" > value.sh',
  'echo ". ./value.sh; test \\"\\$(value)\\" = $start" > tests/value.sh',
];

const sum = (numbers: number[]): number => numbers.reduce((a, b) => a + b, 0);

/** The time of all that ralph runs for a night of proved boxes, over that of their checks in the checkout. */
async function checksPerBox(bench: Bench, work: string[]): Promise<number> {
  const project = new Project(bench, {
    "RALPH_TASK.md": openBoxes(BOXES),
    "value.sh": "value() { echo 0; }\n",
    "tests/value.sh": '. ./value.sh; test "$(value)" = 0\n',
    ...Object.fromEntries(Array.from({ length: OLD_TESTS }, (_, at) => [`tests/old${at}.sh`, "true\n"])),
  });
  project.agent(...work, tick(), COMMIT);
  await project.run(0, [...ralphLoop(project, BOXES), `--check=${CHECK}`]);
  const { boxes } = await project.expectReport({ verified: true });
  assert.deepEqual(boxes.map(({ proof }) => proof), Array(BOXES).fill("proved"));
  // The first run is the baseline.
  const runs = [...project.read("../runs").matchAll(/^(\S+) (\S+) (.*)$/gm)].slice(1)
    .map(([, began, ended, folder]) => ({ seconds: Number(ended) - Number(began), folder }));
  const inPlace = runs.filter(({ folder }) => folder === project.dir);
  assert.equal(inPlace.length, BOXES);
  return sum(runs.map(({ seconds }) => seconds)) / sum(inPlace.map(({ seconds }) => seconds));
}

export async function proofCost(bench: Bench): Promise<Row[]> {
  const checks = (count: number): string => `${count.toFixed(2)} checks`;
  return [
    under(
      "A proved box that adds a function, beside 30 old tests",
      await checksPerBox(bench, NEW_FUNCTION),
      checks,
      1.5,
    ),
    under("One that changes an old test", await checksPerBox(bench, CHANGED_TEST), checks, 1.5),
  ];
}
