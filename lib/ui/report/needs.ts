// What the task wants of the user now.
import { countNeeding } from "../../core/loop/box_state.ts";
import { OF_ONE_BOX } from "../../core/loop/parking.ts";
import type { Report } from "../../core/record/report.ts";
import type { ReportBox } from "../../core/record/report_boxes.ts";
import { quoteTitle } from "../../core/tasks/box.ts";
import { plural } from "../../core/text/format.ts";
import { shellQuote } from "../../core/text/plain_text.ts";
import { TASK_FILE } from "../../store/paths.ts";
import { commandId, type Item, titleById } from "./wording.ts";

/** All that one box wants, or the task as a whole. */
export interface Need {
  id: string;
  box?: ReportBox;
  kind: "parked" | "asks" | "yours";
  /** Why it is parked, and its questions. */
  texts: string[];
  command: string;
}

export function needsOf(report: Report): Need[] {
  const { parked = [], questions = [], yours = [], task_file } = report;
  const taskFlag = !task_file || task_file === TASK_FILE ? "" : ` --task ${shellQuote(task_file)}`;
  const asked = Map.groupBy(questions, ({ id }) => id);
  const boxes = new Map(report.boxes.map((box) => [box.id, box]));
  return [...new Set([...questions, ...yours].map(({ id }) => id))].map((id) => {
    const box = boxes.get(id);
    const name = box ? commandId(box) : shellQuote(id);
    const texts = asked.get(id)?.map(({ text }) => text) ?? [];
    if (texts.length === 0) return { id, box, kind: "yours", texts, command: `ralph task complete ${name}${taskFlag}` };
    // A question of the plan's is its box's title, and is not said twice.
    const beyondTitle = texts.filter((text) => text !== box?.description);
    return {
      id,
      box,
      kind: parked.includes(id) ? "parked" : "asks",
      texts: beyondTitle,
      command: `ralph answer ${name} "..."`,
    };
  });
}

const VERBS = { parked: "is parked", asks: "asks", yours: "is yours" };

/** The needs, as one sentence each. */
export const needsYou = (report: Report): Item[] =>
  needsOf(report).map(({ id, box, kind, texts, command }) => ({
    text: box && kind === "asks" && texts.length === 0
      ? box.description
      : `${box ? quoteTitle(box) : titleById(report, id)} ${VERBS[kind]}${
        texts.length > 0 ? `: ${texts.join(" ")}` : "."
      }`,
    command,
  }));

function nextStep({ tasks: { open }, run_id, since_run, status }: Report, needing: number): string {
  if (since_run === "new_plan") return `\`ralph\` starts it. The last run's report: \`ralph report --run ${run_id}\``;
  if (open > needing) return "`ralph resume` carries on with the open boxes.";
  if (needing > 0) return open > 0 ? "See to what needs you. Then `ralph resume`." : "See to what needs you.";
  return status === "completed" ? "Review the changes." : "`ralph resume` runs the check, and finishes the task.";
}

/** A run's last line and advice are out of date once the user has changed the task. These take their place. */
export function asItStands(report: Report): Report {
  const { since_run, tasks: { done, total } } = report;
  if (!since_run) return report;
  const needing = countNeeding(report);
  const counts = `${done} of ${total} done${needing > 0 ? `, ${plural(needing, "needs you", "need you")}` : ""}`;
  const lead = since_run === "new_plan" ? "A new plan, on which nothing has run" : "After your changes";
  return { ...report, last_line: `${lead}: ${counts}.`, exit_code: null, next_step: nextStep(report, needing) };
}

/** A few words, for the top of the page. */
export function headline(report: Report): string {
  const { tasks: { done, total }, since_run, status, last_line, exit_reason } = report;
  const needs = needsOf(report);
  if (since_run === "new_plan") return "A new plan, not yet begun";
  const ranOutOfBoxes = needs.length > 0 && OF_ONE_BOX.some((reason) => reason === exit_reason);
  const isAboutBoxes = since_run || status === "completed" || ranOutOfBoxes;
  if (!isAboutBoxes || total === 0) return last_line.split(/[:.](?:\s|$)/)[0];
  if (needs.length > 0) {
    return needs.every(({ box }) => box)
      ? plural(needs.length, "box needs you", "boxes need you")
      : "The task needs you";
  }
  if (done < total) return `${done} of ${plural(total, "box", "boxes")} done`;
  return total === 1 ? "The box is done" : `All ${total} boxes are done`;
}
