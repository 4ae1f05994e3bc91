// What a brief says of the work that came before it.
import { stateOf } from "../core/loop/box_state.ts";
import type { DoneWork } from "../core/loop/brief.ts";
import type { BoxStory } from "../core/record/box_stories.ts";
import type { LaunchRecord } from "../core/record/launches.ts";
import { type Box, isTicked } from "../core/tasks/box.ts";
import { familyOf } from "../core/tasks/box_tree.ts";
import { oneLine } from "../core/text/plain_text.ts";
import type { PlanState } from "../engine/loop/work.ts";
import { askGit, isAncestor } from "../system/git.ts";
import { mask } from "../system/secrets.ts";

const MOST_COMMITS = 3;
const MOST_NEEDED = 12;

/** A commit's id and subject on each line. */
export async function logLines(dir: string, ...revisions: string[]): Promise<string[]> {
  const log = await askGit(dir, ["log", "--no-show-signature", "--format=%h %s", ...revisions, "--"]);
  return log ? mask(log).split("\n").map((line) => oneLine(line, 90)) : [];
}

/** The last of a box's commits that HEAD holds. A job's own are gone once it has landed as one. */
async function commitsOf(dir: string, launches: LaunchRecord[]): Promise<string[]> {
  const held: string[] = [];
  for (const commit of new Set(launches.flatMap(({ commits }) => commits).reverse())) {
    if (held.length < MOST_COMMITS && await isAncestor(dir, commit, "HEAD")) held.unshift(commit);
  }
  return held.length > 0 ? await logLines(dir, "--no-walk=unsorted", ...held) : [];
}

/** The last agent may only have fixed the check, so those whose work it kept are heard too. */
function wordsOf({ launches, spans }: BoxStory): string {
  const work = launches.filter(({ kind }) => kind === "work");
  const kept = work.filter((launch) =>
    launch === work.at(-1) || spans.some((span) => span.iteration === launch.iteration)
  );
  return [...new Set(kept.flatMap(({ summary }) => summary ?? []))].join(" Later: ");
}

/** The commits of earlier attempts at the given boxes, and of ticks that have been taken away. */
export async function ownCommits(dir: string, { given, record, recentLaunchesOf }: PlanState): Promise<string[]> {
  const commits: string[] = [];
  for (const box of given) {
    const { attempts, spans } = stateOf(record.boxes, box);
    if (attempts.length > 0 || spans.length > 0) commits.push(...await commitsOf(dir, recentLaunchesOf(box)));
  }
  return [...new Set(commits)];
}

/** The finished boxes that the given ones need, or that their parents or parts do. A final box needs them all. */
export async function neededWork(dir: string, now: PlanState, boxes: Box[]): Promise<DoneWork[]> {
  const { given, record, storyOf } = now;
  const needs = given.flatMap((box) => familyOf(box, boxes)).flatMap(({ needs = [] }) => needs);
  const isFinal = given.some(({ final }) => final);
  const isNeeded = ({ id = "", depth }: Box): boolean => isFinal ? depth === 0 : needs.includes(id);
  const needed = boxes.filter((box) => isNeeded(box) && isTicked(box) && !box.human);
  const works: DoneWork[] = [];
  for (const box of needed.slice(-MOST_NEEDED)) {
    const story = storyOf(box);
    const asked = stateOf(record.boxes, box).questions.map((question) => `Asked, with no answer yet: ${question}`);
    works.push({ box, words: [wordsOf(story), ...asked].join(" "), commits: await commitsOf(dir, story.launches) });
  }
  return works;
}
