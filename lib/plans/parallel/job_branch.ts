import { type Grounds, groundsSchema } from "../../core/loop/proof.ts";
import { type Box, type BoxKey, wordingHash } from "../../core/tasks/box.ts";
import { commitSubject } from "../../core/text/format.ts";
import { parseJson } from "../../core/text/json_text.ts";
import { oneLine } from "../../core/text/plain_text.ts";
import { RALPH_DIR } from "../../store/paths.ts";
import { entriesOf, git, isAncestor, resolveCommit } from "../../system/git.ts";
import { trailerValues } from "../../system/git_worktree.ts";
import type { Job } from "./job.ts";

// How a job stands is written in its commits, so every clone, and every run after a crash, reads the same.

const FINISHED = "Ralph-Finished";
const ITERATION = "Ralph-Iteration";
const GROUNDS = "Ralph-Grounds";
const LANDED = "Ralph-Landed";
const WEAKENED = "Ralph-Weakened";

/** A `spent` branch has landed already. It is left from a crash, or from an earlier box with the same words. */
export type BranchState =
  | { is: "missing" }
  | { is: "begun" | "finished"; tip: string }
  | { is: "spent"; tip: string; landedAs: string };

/** Git reads trailers from the last paragraph alone, so an agent's own must share it with ralph's. */
const ENDS_IN_TRAILERS = /\n(?:\n[\w-]+: .*)+$/;

function message(words: string, trailers: string[], weakened: string[]): string {
  const gap = ENDS_IN_TRAILERS.test(words) ? [] : [""];
  return [words, ...gap, ...trailers, ...weakened.map((text) => `${WEAKENED}: ${oneLine(text, 500)}`)].join("\n");
}

export const leftoversSubject = (jobId: string): string => commitSubject(`add what ${jobId} left uncommitted`);

const RALPHS_SUBJECT = /^chore: (?:finish job\d+|add what job\d+ left uncommitted|add the work of iteration \d+)$/m;

/** The message of the first commit in which an agent changed more than its notes. Later ones only amend that work. */
export async function agentsMessage(dir: string, base: string, tip: string): Promise<string | undefined> {
  const options = ["-z", "--no-show-signature", "--no-merges", "--reverse", "--format=%B"];
  const log = await git(dir, ["log", ...options, `${base}..${tip}`, "--", ":/", `:!${RALPH_DIR}`]);
  const first = entriesOf(log).find((text) => !RALPHS_SUBJECT.test(text));
  // How a job stands is read from these trailers, so only ralph may write them.
  return first?.replace(/^Ralph-[\w-]+\s*:.*\n?/gim, "").trim() || undefined;
}

/** For the last commit of a job's branch. It names the boxes that the agent was given, and what each stands on. */
export function finishMessage(
  { id, branch, open }: Job,
  iteration: number,
  weakened: string[],
  grounds: Map<BoxKey, Grounds> | undefined,
): string {
  const trailers = [
    `${FINISHED}: ${branch} ${open.map((box) => wordingHash(box.description)).join(" ")}`,
    `${ITERATION}: ${iteration}`,
    ...open.map(({ key }) => `${GROUNDS}: ${JSON.stringify(grounds?.get(key) ?? {})}`),
  ];
  return message(commitSubject(`finish ${id}`), trailers, weakened);
}

/** For the commit that merges `tip` and ticks the box. Without the agent's `words`, it has the box's. */
export const landingMessage = (job: Job, tip: string, weakened: string[], words?: string): string =>
  message(words ?? commitSubject(job.box.description), [`${LANDED}: ${tip}`], weakened);

/** The commit on which the latest job of `base..tip` landed. Returns undefined if none has. */
export async function beforeLastLanding(dir: string, base: string, tip: string): Promise<string | undefined> {
  const landing = await git(dir, ["rev-list", "-1", `--grep=^${LANDED}: `, `${base}..${tip}`, "--"]);
  return landing ? await resolveCommit(dir, `${landing}^`) : undefined;
}

export const weakenedIn = (dir: string, range: string): Promise<string[]> => trailerValues(dir, WEAKENED, range);

/** The iteration that finished a job at `tip`, in whichever run or clone that was. */
export const finishedIn = async (dir: string, tip: string): Promise<number> =>
  Number((await trailerValues(dir, ITERATION, `${tip}^!`))[0]) || 0;

/** What each of a job's open boxes stands on, by the commit at `tip`. Format 1 has one trailer for all the boxes. */
export async function groundsAt(dir: string, tip: string, { open }: Job): Promise<(Box & { grounds: Grounds })[]> {
  const [finished = ""] = await trailerValues(dir, FINISHED, `${tip}^!`);
  const given = finished.split(" ").slice(1);
  const trailers = await trailerValues(dir, GROUNDS, `${tip}^!`);
  return open.map((box) => {
    const json = trailers[given.indexOf(wordingHash(box.description))] ?? trailers[0] ?? "";
    return { ...box, grounds: groundsSchema.safeParse(parseJson(json)).data ?? {} };
  });
}

/** `refs` is where to look for the branch, such as `refs/heads`. `base` is the target's tip. */
export async function branchState(dir: string, job: Job, refs: string, base: string): Promise<BranchState> {
  const tip = await resolveCommit(dir, `${refs}/${job.branch}`);
  if (!tip) return { is: "missing" };
  const [finished = ""] = await trailerValues(dir, FINISHED, `${tip}^!`);
  const [branch, ...given] = finished.split(" ");
  if (branch !== job.branch) return { is: "begun", tip };
  const landedAs = await isAncestor(dir, tip, base) &&
    await git(dir, ["rev-list", "-1", `--grep=^${LANDED}: ${tip}`, `${tip}..${base}`, "--"]);
  if (landedAs) return { is: "spent", tip, landedAs };
  return { is: job.open.every((box) => given.includes(wordingHash(box.description))) ? "finished" : "begun", tip };
}
