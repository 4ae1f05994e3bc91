import { resolve } from "node:path";
import { ifEnforced } from "../../agents/options.ts";
import type { Review } from "../../core/judge/candidate.ts";
import { endedWell, type IterationResult, type Outcome, usesIteration } from "../../core/loop/outcome.ts";
import { reviewPrompt } from "../../core/loop/review_prompt.ts";
import { checkVerdict } from "../../core/record/log_line.ts";
import { stop } from "../../core/loop/stop.ts";
import { type Emit, notice } from "../../core/record/run_event.ts";
import { type Box, boxId, tally } from "../../core/tasks/box.ts";
import { taskText } from "../../core/tasks/task_text.ts";
import { decodeText } from "../../core/text/text_file.ts";
import { chooseAgent, chooseReviewer, optionsFor } from "../../store/agent_choice.ts";
import { withTag } from "../../store/task_file.ts";
import { throwIfStopped } from "../../system/deadline.ts";
import { maskAll } from "../../system/secrets.ts";
import { runAgent } from "../agent/run_agent.ts";
import type { Proposal, WrittenPlan } from "../place/place.ts";
import type { Run } from "../run/run.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { launchAside } from "./side_agent.ts";
import { emitterOf, type Work } from "./work.ts";

/** A reviewer that cannot be reached must not hold up the night: this allows some four launches. */
const RETRY_IN_BACKOFFS = 7;

function asWritten({ dir }: Workspace, { path, bytes, boxes }: WrittenPlan, wanted: Box[]): string {
  const { textOf } = taskText(withTag(resolve(dir, path)), decodeText(bytes), boxes);
  return wanted.map(({ key, description }) => {
    const box = boxes.find((box) => box.key === key);
    return box ? textOf(box) : description;
  }).join("\n");
}

async function reviewerPrompt(
  { workspace, place }: Work,
  boxes: Box[],
  { change }: Proposal,
  found: string[],
): Promise<string> {
  const { lastCheck, files } = workspace;
  const plan = place.plan();
  const check = lastCheck
    ? `The check \`${lastCheck.command}\` ${checkVerdict(lastCheck)}.`
    : "The project's check has not been run on this.";
  return reviewPrompt(maskAll({
    taskFile: plan.path,
    boxes: asWritten(workspace, plan, boxes),
    diff: files && change ? await files.diff(change) : "",
    evidence: [check, ...found],
  }));
}

async function launchReviewer(
  run: Run,
  work: Work,
  boxes: Box[],
  prompt: string,
  apart: string,
): Promise<IterationResult> {
  const { workspace, policy } = work;
  const { pool } = run;
  const emit = emitterOf(run, work);
  const agent = chooseReviewer(policy) ?? (pool.agents.length > 0 ? pool.current(Date.now()) : chooseAgent(policy));
  const { model, provider } = optionsFor(agent, policy);
  const tools = ifEnforced(agent.agent, ["read"]);
  // The status goes on showing the worker's model and context.
  const tell: Emit = (event) => event.type === "model" || event.type === "context" || emit(event);
  const call = { role: `review-${boxId(boxes[0])}`, box: boxId(boxes[0]), agent, prompt, workspace, apart };
  const start = performance.now();
  emit({ type: "review_started", agent: agent.agent.name, model, boxes });
  const result = await runAgent(run, { ...call, options: { model, provider, tools }, settings: policy }, tell);
  if (result.failure) emit({ type: "agent_failed", failure: result.failure });
  const { review } = result.markers;
  // An agent that was cut short may not have got to the end of its reading.
  const verdict = review?.approved && !endedWell(result) ? undefined : review;
  emit({ type: "review_finished", verdict, ms: Math.round(performance.now() - start) });
  throwIfStopped(run.signal);
  return { ...result, markers: { review: verdict } };
}

/** A reviewer need not be one of the run's agents, so its usage limit is nothing to wait for or to hand over. */
function asOutcome(result: IterationResult): Outcome {
  const failure = result.failure && !usesIteration(result)
    ? { ...result.failure, kind: "transient" as const }
    : result.failure;
  const noChanges = { iteration: 0, step: "work" as const, ticked: 0, committed: false, progress: false };
  const noWork = { boxes: tally([]), findings: [], hasCheck: false };
  return { ...result, ...noChanges, ...noWork, failure, hasFallback: false, now: Date.now(), jitter: Math.random() };
}

/** Has a fresh agent read a proposal, in a copy of the project. `found` is what the judge knows of it. */
export async function reviewProposal(run: Run, work: Work, proposal: Proposal, found: string[]): Promise<Review> {
  const boxes = proposal.candidate.boxes.map(({ box }) => box);
  const prompt = await reviewerPrompt(work, boxes, proposal, found);
  const policy = { ...work.policy, autoCommit: false, retryFor: RETRY_IN_BACKOFFS * work.policy.backoffBase };
  let review: Review = "later";
  await launchAside(run, { ...work, policy }, async () => {
    const copy = await run.copies.ofFiles(work.workspace.spec.project, run.signal);
    if (typeof copy === "string") {
      emitterOf(run, work)(notice("warn", "REVIEW", `none was made, since ${copy}`));
      review = "none";
      return stop("iteration_failed", copy);
    }
    review = "later";
    const reviewer = chooseReviewer(policy);
    const closed = await run.gate.pass(emitterOf(run, work), reviewer && [reviewer]);
    if (closed) return closed;
    const result = await launchReviewer(run, work, boxes, prompt, copy.dir);
    review = result.markers.review ?? (run.budget.exceeded(Date.now()) ? "later" : "none");
    return asOutcome(result);
  });
  return review;
}
