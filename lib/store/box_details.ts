import pLimit from "p-limit";
import type { Span } from "../core/loop/proof.ts";
import { type BoxStory, storiesOf, withRecordsKeys } from "../core/record/box_stories.ts";
import type { LaunchRecord } from "../core/record/launches.ts";
import type { ReportBox } from "../core/record/report_boxes.ts";
import type { JournalEntry } from "../core/record/run_event.ts";
import { askGit } from "../system/git.ts";
import { MECHANICAL } from "../system/git_worktree.ts";
import { mask } from "../system/secrets.ts";
import type { Project } from "./project.ts";

/** With more, the command line would be too long. */
const MOST_PATHS = 500;

/** Iterations that follow each other are shown as one change. */
function joined(spans: Span[]): Span[] {
  return spans.reduce<Span[]>((all, span) => {
    const last = all.at(-1);
    return last && last.iteration + 1 === span.iteration ? all.with(-1, { ...span, from: last.from }) : [...all, span];
  }, []);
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
  for (const { from, to } of joined(spans)) {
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
