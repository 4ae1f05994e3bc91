import type { Grounds, Span } from "../loop/proof.ts";
import { type Box, type BoxKey, isTicked } from "../tasks/box.ts";
import { pairBoxes } from "../tasks/box_pairing.ts";
import { launchesOf, type LaunchRecord } from "./launches.ts";
import type { JournalEntry } from "./run_event.ts";

/** What has happened to one box over all of a task's runs. */
export interface BoxStory {
  /** As it was last seen. */
  box: Box;
  launches: LaunchRecord[];
  /** Why reviewers have rejected it. */
  rejections: string[];
  grounds?: Grounds;
  isUndone?: boolean;
  /** The change that its ticks stood on, unless that has been undone. */
  spans: Span[];
  files: string[];
}

/** The story of each of `boxes` that has one. They are followed by their wording, as a file gives them no keys. */
export function storiesOf(journal: readonly JournalEntry[], boxes: readonly Box[]): Map<Box, BoxStory> {
  const stories = new Map<BoxKey, BoxStory>();
  const storyOf = (box: Box): BoxStory => {
    if (!stories.has(box.key)) stories.set(box.key, { box, launches: [], rejections: [], spans: [], files: [] });
    return Object.assign(stories.get(box.key)!, { box });
  };
  for (const launch of launchesOf(journal)) for (const box of launch.boxes) storyOf(box).launches.push(launch);
  for (const entry of journal) {
    if (entry.type === "reopened" && entry.byReview) {
      for (const box of entry.boxes) storyOf(box).rejections.push(entry.text);
    }
    if (entry.type === "undone") {
      for (const box of entry.boxes) {
        Object.assign(storyOf(box), { spans: [], files: [], grounds: undefined, isUndone: true });
      }
    }
    if (entry.type !== "judged") continue;
    for (const { grounds, ...box } of entry.boxes) {
      const story = storyOf(box);
      const spans = grounds.unchanged ? [] : entry.spans;
      Object.assign(story, {
        grounds,
        isUndone: false,
        spans: [...story.spans, ...spans],
        files: [...new Set([...story.files, ...entry.files])],
      });
    }
  }
  const known = [...stories.values()].map(({ box }) => box).sort((a, b) => a.line - b.line);
  return new Map([...pairBoxes(known, boxes).pairs].map(([{ key }, now]) => {
    const story = stories.get(key)!;
    return [now, isTicked(now) ? story : { ...story, grounds: undefined }];
  }));
}

/** Where a box's work lies: what its ticks stood on, or else what its attempts did. */
export function workOfStory({ spans, files, launches }: BoxStory): { spans: Span[]; files: string[] } {
  if (spans.length > 0) return { spans, files };
  return {
    spans: launches.flatMap(({ span }) => span ?? []),
    files: [...new Set(launches.flatMap(({ files }) => files))],
  };
}
