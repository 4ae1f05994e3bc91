import pLimit from "p-limit";
import type { Span } from "../core/loop/proof.ts";
import { type BoxStory, storiesOf, withRecordsKeys } from "../core/record/box_stories.ts";
import type { LaunchRecord } from "../core/record/launches.ts";
import type { ReportBox } from "../core/record/report_boxes.ts";
import type { JournalEntry } from "../core/record/run_event.ts";
import { askGit } from "../system/git.ts";
import { committedPaths } from "../system/git_snapshot.ts";
import { MECHANICAL } from "../system/git_worktree.ts";
import { mask } from "../system/secrets.ts";
import type { Project } from "./project.ts";

/** With more, the command line would be too long. */
const MOST_PATHS = 500;

/** Iterations are shown as one change where nobody has changed the box's files between them. */
async function joined(root: string, spans: Span[], files: string[]): Promise<Span[]> {
  const changes: Span[] = [];
  for (const span of spans) {
    const last = changes.at(-1);
    const between = last && await committedPaths(root, "", last.to, span.from);
    if (last && !between?.some((path) => files.includes(path))) {
      changes[changes.length - 1] = { ...span, from: last.from };
    } else changes.push(span);
  }
  return changes;
}

/** Empty once the checkpoints have been pruned. */
async function diffOf({ repo }: Project, { spans, files }: BoxStory): Promise<string> {
  if (!repo || files.length === 0) return "";
  const options = [
    ...MECHANICAL,
    "-c",
    "core.bigFileThreshold=1m",
    "-c",
    "core.quotePath=false",
    "diff-tree",
    "-p",
    "-M",
  ];
  const patches: (string | undefined)[] = [];
  for (const { from, to } of await joined(repo.root, spans, files)) {
    patches.push(await askGit(repo.root, [...options, from, to, "--", ...files.length > MOST_PATHS ? [] : files]));
  }
  return mask(patches.filter(Boolean).join("\n"));
}

/** The launches and the diff of each of a report's boxes that is `wanted`. */
export function readBoxDetails(
  project: Project,
  journal: JournalEntry[],
  rows: ReportBox[],
  wanted = rows,
): Promise<{ launches: LaunchRecord[]; diff: string }[]> {
  const boxes = withRecordsKeys(journal, rows.map((row, index) => ({ ...row, key: "", line: index + 1, depth: 0 })));
  const storyOf = storiesOf(journal);
  return pLimit(4).map(wanted, async (row) => {
    const story = storyOf(boxes[rows.indexOf(row)]);
    return { launches: story.launches, diff: await diffOf(project, story) };
  });
}
