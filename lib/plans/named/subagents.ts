import { parkingOf } from "../../core/loop/box_state.ts";
import type { JobState } from "../../core/record/run_event.ts";
import { type Box, type BoxKey, isOpen, isTicked } from "../../core/tasks/box.ts";
import { openBoxes } from "../../core/tasks/select_box.ts";
import type { Work } from "../../engine/loop/work.ts";
import type { Run } from "../../engine/run/run.ts";

const POLICY = { unit: "part", attempts: 2, itemsPerIteration: 1, continue: false } as const;

/** Gives each open box its own fresh agent, one at a time, and shows each box as a job. */
export function withSubagents({ events, workspace }: Run, work: Work): Work {
  const jobs = new Map<BoxKey, { id: string; state?: JobState; description?: string }>();

  function tell({ key, description }: Pick<Box, "key" | "description">, state: JobState, detail?: string): string {
    const { id, state: last } = jobs.get(key) ?? { id: `box${jobs.size + 1}` };
    jobs.set(key, { id, state, description });
    if (state !== last) events.emitter(id)({ type: "job", title: description, state, detail });
    return id;
  }

  events.listeners.add(({ type }) => {
    if (type !== "boxes") return;
    const { boxes, record } = workspace;
    for (const [key, { description = "" }] of jobs) {
      if (!boxes.some((box) => box.key === key)) tell({ key, description }, "failed", "its box is gone.");
    }
    for (const box of [...boxes.filter(({ key }) => jobs.has(key)), ...openBoxes(boxes, POLICY.unit)]) {
      const parked = parkingOf(record.boxes, box);
      if (!isOpen(box)) tell(box, isTicked(box) ? "done" : "skipped");
      else if (!box.human) tell(box, parked ? "failed" : "queued", parked?.text);
    }
  });
  return { ...work, policy: { ...work.policy, ...POLICY }, jobFor: (box) => tell(box, "running") };
}
