import { relative } from "node:path";
import { backoff } from "../../../core/loop/backoff.ts";
import { endedWell, type IterationResult, usesIteration } from "../../../core/loop/outcome.ts";
import { reviewPrompt } from "../../../core/loop/review_prompt.ts";
import { checkVerdict } from "../../../core/record/log_line.ts";
import type { Emit } from "../../../core/record/run_event.ts";
import { type Box, boxId } from "../../../core/tasks/box.ts";
import { taskText } from "../../../core/tasks/task_text.ts";
import { oneLine } from "../../../core/text/plain_text.ts";
import { decodeText } from "../../../core/text/text_file.ts";
import { chooseAgent, chooseReviewer, optionsFor } from "../../../store/agent_choice.ts";
import { readTaskFile, withTag } from "../../../store/task_file.ts";
import { readBytes } from "../../../system/files.ts";
import { maskAll } from "../../../system/secrets.ts";
import { runAgent } from "../../agent/run_agent.ts";
import type { Evidence } from "../verifier.ts";
import type { TickRule, Ticks } from "./ticks.ts";

const MOST_LAUNCHES = 4;

function asWritten(taskFile: string, wanted: Box[]): string {
  const { boxes } = readTaskFile(taskFile);
  const { textOf } = taskText(withTag(taskFile), decodeText(readBytes(taskFile) ?? new Uint8Array()), boxes);
  return wanted.map(({ description }) => {
    const box = boxes.find((box) => box.description === description);
    return box ? textOf(box) : description;
  }).join("\n");
}

async function promptFor(ticks: Ticks, { run: { spec }, workspace }: Evidence): Promise<string> {
  const [change, check] = [await ticks.change(), await ticks.check()];
  const found = ticks.boxes.map((box) => ticks.groundsOf(box)).flatMap((
    { unchanged, proved, notProved, remarks = [] },
  ) => [
    unchanged && `Nothing was changed, for this reason: ${unchanged}`,
    proved ? `Proved: ${proved}.` : notProved && `Not proved: ${notProved}.`,
    ...remarks.map((remark) => `Note: ${remark}.`),
  ]);
  return reviewPrompt(maskAll({
    taskFile: relative(spec.project.dir, spec.taskFile!),
    boxes: asWritten(spec.taskFile!, ticks.boxes),
    diff: change ? await workspace.files!.diff(change) : "",
    evidence: [
      check
        ? `The check \`${check.command}\` ${checkVerdict(check)}.`
        : "The project's check has not been run on this.",
      ...new Set(found.filter((text) => typeof text === "string")),
    ],
  }));
}

/** Nothing when the gate lets no agent through. */
async function launch(
  { run, workspace, policy, emit }: Evidence,
  boxes: Box[],
  prompt: string,
): Promise<IterationResult | undefined> {
  if (await run.gate.pass(emit)) return undefined;
  const { pool } = run;
  const agent = chooseReviewer(policy) ?? (pool.agents.length > 0 ? pool.current(Date.now()) : chooseAgent(policy));
  const { model, provider } = optionsFor(agent, agent === pool.agents[0], policy);
  const tools = agent.agent.refuse({ tools: ["read"] }) ? undefined : ["read"];
  const copy = await run.scratch.copyOf(workspace.spec.project, run.signal);
  const apart = typeof copy === "string" ? run.scratch.newFolder() : copy.dir;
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
  return { ...result, markers: { review: verdict } };
}

/** With --review, a fresh agent in a copy of the project has the last word. */
export const passesReview: TickRule = async (ticks, evidence) => {
  const { run, workspace: { history }, policy } = evidence;
  const { boxes } = ticks;
  if (!policy.review || boxes.every((box) => ticks.groundsOf(box).approved !== undefined)) return;
  const prompt = await promptFor(ticks, evidence);
  let result = await launch(evidence, boxes, prompt);
  for (let launches = 1; result && !usesIteration(result) && launches < MOST_LAUNCHES; launches++) {
    run.gate.backOff(backoff(launches, Math.random(), policy));
    result = await launch(evidence, boxes, prompt);
  }
  const verdict = result?.markers.review;
  // The ticks then wait for the next run's review.
  if (!verdict && (!result || run.budget.exceeded(Date.now()))) return;
  if (!verdict) return ticks.note({ approved: false, remarks: ["its review gave no verdict"] }, boxes);
  if (verdict.approved) return ticks.note({ approved: true }, boxes);
  const rejections = 1 + Math.max(...boxes.map((box) => history.of(box).rejections ?? 0));
  for (const box of boxes) history.update(box, { rejections });
  const lead = `A reviewer rejected the work on "${oneLine(ticks.wording, 100)}". Fix this, and hand it in again:`;
  await ticks.reopen(boxes, {
    text: `the review rejected it: ${oneLine(verdict.reason, 1000)}`,
    lead,
    output: verdict.reason,
    rejections,
  });
};
