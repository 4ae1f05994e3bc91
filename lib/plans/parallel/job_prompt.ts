import type { CheckResult } from "../../core/loop/outcome.ts";
import { oneLine } from "../../core/text/plain_text.ts";
import type { AgentStep, PlanState } from "../../engine/loop/work.ts";
import type { WrittenPlan } from "../../engine/place/place.ts";
import { GUARDRAILS, NOTES, PROGRESS } from "../../store/paths.ts";
import { brief } from "../brief.ts";
import { BOX_MARKERS, markerRules } from "../markers.ts";
import { CLOSING_WORDS_STEP, commitStep, fill, verifyStep } from "../prompt_text.ts";
import template from "../prompts/job.md" with { type: "text" };
import aloneTemplate from "../prompts/worktree.md" with { type: "text" };
import { type Job, reportPath } from "./job.ts";

export interface JobFacts {
  /** The project's own folder, and its like in the job's worktree. */
  dir: string;
  worktree: string;
  runName: string;
  /** The plan as the job's base has it, and as the target has it now. */
  task: WrittenPlan;
  latest: WrittenPlan;
  /** Why the job's finished work could not land. */
  refusal?: string;
  baseline?: CheckResult;
  /** No other job runs beside this one, so it reads and writes the notes of its worktree. */
  isAlone: boolean;
  ownNotes?: string;
}

const repairText = (refusal: string): string =>
  "## Repair\n\n" +
  "The job was finished, but ralph could not land it, and has now merged into your branch all that has landed since. " +
  "Resolve any conflict that `git status` shows, fix what went wrong, keep both sides working, and commit. " +
  `This is the last chance.\n\nWhat went wrong: ${refusal}`;

export function jobBrief(
  job: Job,
  now: PlanState,
  { runName, refusal, baseline, isAlone, ownNotes, ...place }: JobFacts,
): Promise<AgentStep> {
  const rules = fill(isAlone ? aloneTemplate : template, {
    taskFile: place.task.path,
    notes: ownNotes ?? PROGRESS,
    signs: ownNotes ?? GUARDRAILS,
    verify: verifyStep(now.check),
    commit: commitStep(ownNotes ? [ownNotes] : isAlone ? NOTES : []),
    closingWords: CLOSING_WORDS_STEP,
    markers: `${markerRules("the job is done and committed")}\n${BOX_MARKERS}`,
  });
  const order = `Your job: ${oneLine(job.box.description, 1000)}\n\n` +
    `That is the box on line ${job.box.line}, with all that is nested in it. Your branch is \`${job.branch}\`.` +
    (isAlone ? "" : ` Write your report in \`${reportPath(runName, job)}\`.`);
  const dir = isAlone ? place.worktree : place.dir;
  const state = [
    ...baseline?.cannotStart ? [`The check could not start when this run began: ${baseline.cannotStart}`] : [],
    ...refusal ? [repairText(refusal)] : [],
  ];
  return brief({ ...now, checkPassed: baseline?.passed }, { ...place, dir, ownNotes, rules, state, order });
}
