import { percent, windowName } from "../../core/record/allowances.ts";
import { formatReported } from "../../core/record/cost.ts";
import type { Report } from "../../core/record/report.ts";
import type { ReportModel } from "../../core/record/report_models.ts";
import { agentLabel, plural } from "../../core/text/format.ts";
import { oneLine } from "../../core/text/plain_text.ts";

function modelsFact({ models = [], task }: Report): string {
  const tell = (model: ReportModel): string => {
    const work = `${plural(model.boxes.length, "box", "boxes")} in ${plural(model.attempts, "attempt")}`;
    const cost = `cost ${formatReported({ ...model, cost_estimated: task?.cost_estimated })}`;
    return `${agentLabel(model)} ${model.attempts > 0 ? `did ${work}, ${cost}` : cost}`;
  };
  const scope = task && task.runs > 1 ? ` (over ${task.runs} runs)` : "";
  return models.length > 1 ? models.map(tell).join("; ") + scope : "";
}

const usageFact = ({ allowances = [] }: Report): string =>
  allowances.map((one) => `${percent(one.used_by_run)} of ${windowName(one)}, which was left ${percent(one.used)} full`)
    .join("; ");

/** Where the money and the subscriptions' allowances went. */
export function spendingRows(report: Report): [name: string, text: string][] {
  const rows = { Models: modelsFact(report), Usage: usageFact(report) };
  return Object.entries(rows).flatMap(([name, text]) => text ? [[name, oneLine(text, 1000)]] : []);
}
