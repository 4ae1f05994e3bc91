import assert from "node:assert/strict";
import { EDIT, gapsOf } from "../agent.ts";
import type { Bench } from "../bench.ts";
import { ralphLoop } from "../loops.ts";
import { Project } from "../project.ts";
import { atMost, figure, ms, type Row, times, under } from "../rows.ts";
import { growth, race } from "../statistics.ts";

const VERBS = "Add Validate Document Cache Export Import Audit".split(" ");
const THINGS = "invoices accounts sessions reports uploads webhooks refunds tokens exports filters labels".split(" ");
const DROPPED = "Rehearse a restore from last night's backup";

/** Boxes share most of their words, as in a real plan, which is what makes them hard to pair. */
const descriptions = (count: number): string[] =>
  Array.from(
    { length: count },
    (_, n) => `${VERBS[n % VERBS.length]} the ${THINGS[n % THINGS.length]} of service s${n}`,
  );

const taskFile = (texts: string[]): string => texts.map((text) => `- [ ] ${text}\n`).join("");

/** Three boxes in ten get a note, one is reworded, and the second half moves to the top. */
function honestlyEdited(texts: string[]): string[] {
  const edited = texts.map((text, n) => {
    if (n % 10 < 3) return `${text} (see src/api.ts)`;
    return n % 10 === 3 ? text.replace("the", "all") : text;
  });
  return [...edited.slice(texts.length / 2), ...edited.slice(0, texts.length / 2)];
}

async function list(bench: Bench, count: number): Promise<number> {
  const project = new Project(bench, { "RALPH_TASK.md": taskFile(descriptions(count)) });
  const { ms, stdout } = await project.run(0, [bench.ralph, "task", "list"]);
  assert.equal(stdout.match(/^line_\d+ +pending /gm)?.length, count);
  return ms;
}

/** The gap after an agent that rewrote the task file and left one box out. */
async function compare(bench: Bench, count: number): Promise<number> {
  const kept = descriptions(count - 1);
  const project = new Project(bench, { "RALPH_TASK.md": taskFile([...kept, DROPPED]) });
  project.write({ "../edited.md": taskFile(honestlyEdited(kept)) });
  project.agent('cp "$SIDE/edited.md" RALPH_TASK.md', EDIT);
  await project.run(1, ralphLoop(project, 2));
  await project.expectReport({ iterations: 2, dropped: [DROPPED] });
  return gapsOf(project.launches(2))[0];
}

export async function boxes(bench: Bench): Promise<Row[]> {
  const atEachSize = (time: typeof list): Promise<Record<"fixed" | "small" | "large", number>> =>
    race(bench.runs * 2, {
      fixed: () => time(bench, 10),
      small: () => time(bench, 1000),
      large: () => time(bench, 10_000),
    });
  const listing = await atEachSize(list);
  const comparing = await atEachSize(compare);
  return [
    figure("Listing 1,000 boxes", listing.small, ms),
    under("Listing 10,000 boxes", listing.large, ms, 500),
    atMost("Listing: 10,000 boxes to 1,000", growth(listing), times, 15),
    figure("Dropped-box comparison, 1,000 boxes", comparing.small, ms),
    figure("Dropped-box comparison, 10,000 boxes", comparing.large, ms),
    atMost("Dropped-box comparison: 10,000 boxes to 1,000", growth(comparing), times, 15),
  ];
}
