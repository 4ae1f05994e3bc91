import { groundsOf, stateOf } from "../loop/box_state.ts";
import type { Grounds, Span } from "../loop/proof.ts";
import type { Box, BoxKey } from "../tasks/box.ts";
import { carryKeys } from "../tasks/box_changes.ts";
import { launchesOf, type LaunchRecord } from "./launches.ts";
import type { JournalEntry } from "./run_event.ts";
import { foldRecord } from "./fold.ts";

/** What has happened to one box over all of a task's runs. */
export interface BoxStory {
  launches: LaunchRecord[];
  /** Why reviewers have rejected the box. */
  rejections: string[];
  grounds?: Grounds;
  isUndone: boolean;
  /** Where the box's work lies: in what its ticks stood on, or else in what its attempts did. */
  spans: Span[];
  files: string[];
}

/** The words of an earlier look may no longer be true, so only the last launch counts. */
export const lastLookWords = (stories: BoxStory[]): string | undefined =>
  stories.findLast(({ grounds }) => grounds?.final)?.launches.findLast(({ kind }) => kind === "work")?.summary;

function boxesNamedIn(entry: JournalEntry): Box[] {
  if (entry.type === "iteration_started") return entry.given ?? [];
  return entry.type === "ticked" || entry.type === "judged" || entry.type === "undone" ? entry.boxes : [];
}

/** Gives boxes that were read outside a run the keys that the record has for them. A file holds no keys. */
export function withRecordsKeys(journal: readonly JournalEntry[], boxes: readonly Box[]): Box[] {
  const lastSeen = new Map(journal.flatMap(boxesNamedIn).map((box) => [box.key, box]));
  return carryKeys([...lastSeen.values()].sort((a, b) => a.line - b.line), boxes, []);
}

function byBoxKey<Item extends { boxes: Box[] }>(items: Item[]): (key: BoxKey) => Item[] {
  const pairs = items.flatMap((item) => item.boxes.map(({ key }) => ({ key, item })));
  const grouped = Map.groupBy(pairs, ({ key }) => key);
  return (key) => grouped.get(key)?.map(({ item }) => item) ?? [];
}

/** Returns the way to look up the story of a box that has its key. */
export function storiesOf(journal: readonly JournalEntry[]): (box: Box) => BoxStory {
  const states = foldRecord(journal).boxes;
  const launchesFor = byBoxKey(launchesOf(journal));
  const reopeningsFor = byBoxKey(journal.filter((entry) => entry.type === "reopened"));
  return (box) => {
    const { spans, files, isUndone } = stateOf(states, box);
    const launches = launchesFor(box.key);
    const hasStood = spans.length > 0;
    return {
      launches,
      rejections: reopeningsFor(box.key).filter(({ byReview }) => byReview).map(({ text }) => text),
      grounds: groundsOf(states, box),
      isUndone,
      spans: hasStood ? spans : launches.flatMap(({ span }) => span ?? []),
      files: hasStood ? files : [...new Set(launches.flatMap((launch) => launch.files))],
    };
  };
}
