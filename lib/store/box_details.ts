import pLimit from "p-limit";
import type { Span } from "../core/loop/proof.ts";
import { type BoxStory, storiesOf, withRecordsKeys } from "../core/record/box_stories.ts";
import type { LaunchRecord } from "../core/record/launches.ts";
import type { Report } from "../core/record/report.ts";
import type { JournalEntry } from "../core/record/run_event.ts";
import type { BoxKey } from "../core/tasks/box.ts";
import { maskPatch } from "../core/text/patch.ts";
import { askGit, tryGit } from "../system/git.ts";
import { committedPaths } from "../system/git_snapshot.ts";
import { MECHANICAL } from "../system/git_worktree.ts";
import { maskLines } from "../system/secrets.ts";
import { RALPH_DIR } from "./paths.ts";
import type { Project } from "./project.ts";

/** With more, the command line would be too long. */
const MOST_PATHS = 500;
const DIFF = ["-c", "core.bigFileThreshold=1m", "-c", "core.quotePath=false", "diff-tree", "-p", "-M"];

/** What there is on a box, beyond the report. */
export interface BoxDetails {
  key: BoxKey;
  launches: LaunchRecord[];
  diff: string;
  /** Where the diff is from, if not from the box's checkpoints, or why there is none. */
  diffNote?: string;
}

type Diff = Pick<BoxDetails, "diff" | "diffNote">;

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

/** Each range is two trees, or one commit. Returns undefined if git no longer has one of them. */
async function patchOf(root: string, ranges: string[][], files: string[]): Promise<string | undefined> {
  const paths = files.length > MOST_PATHS ? [] : files;
  let patch = "";
  for (const range of ranges) {
    const { ok, stdout } = await tryGit(root, [...MECHANICAL, ...DIFF, "--no-commit-id", ...range, "--", ...paths]);
    if (!ok) return undefined;
    patch += stdout.toString();
  }
  return maskPatch(patch, maskLines).replace(/\n$/, "");
}

/** The work of a job that has not landed is on its branch. */
async function diffOnBranch(root: string, branch: string, target: string): Promise<Diff | undefined> {
  const tip = `refs/heads/${branch}`;
  const fork = await askGit(root, ["merge-base", target, tip]);
  const paths = fork ? await committedPaths(root, "", fork, tip) : [];
  const files = paths.filter((path) => !path.split("/").includes(RALPH_DIR));
  const diff = fork && files.length > 0 && await patchOf(root, [[fork, tip]], files);
  return diff ? { diff, diffNote: `This work has not landed. It is on the branch ${branch}.` } : undefined;
}

async function diffOf({ repo }: Project, { spans, files, launches }: BoxStory, target: string): Promise<Diff> {
  if (!repo) return { diff: "" };
  const branch = spans.length === 0 && launches.findLast(({ branch }) => branch)?.branch;
  const unlanded = branch && await diffOnBranch(repo.root, branch, target);
  if (unlanded || files.length === 0) return unlanded || { diff: "" };
  const changes = await joined(repo.root, spans, files);
  const diff = await patchOf(repo.root, changes.map(({ from, to }) => [from, to]), files);
  if (diff !== undefined) return { diff };
  const commits = [...new Set(launches.flatMap(({ commits }) => commits))];
  const committed = await patchOf(repo.root, commits.map((commit) => [commit]), files);
  const what = committed ? "so this is the diff of its commits" : "and no commit holds its change";
  return { diff: committed ?? "", diffNote: `Its checkpoints have been pruned, ${what}.` };
}

/** The details of each of a report's boxes that is `wanted`. */
export function readBoxDetails(
  project: Project,
  journal: JournalEntry[],
  { boxes: rows, branch }: Report,
  wanted = rows,
): Promise<BoxDetails[]> {
  const boxes = withRecordsKeys(journal, rows.map((row, index) => ({ ...row, key: "", line: index + 1, depth: 0 })));
  const storyOf = storiesOf(journal);
  return pLimit(4).map(wanted, async (row) => {
    const box = boxes[rows.indexOf(row)];
    const story = storyOf(box);
    return { key: box.key, launches: story.launches, ...await diffOf(project, story, branch ?? "HEAD") };
  });
}
