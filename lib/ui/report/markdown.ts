import { describeLeftOut } from "../../core/record/left_out.ts";
import type { Report } from "../../core/record/report.ts";
import type { ReportBox } from "../../core/record/report_boxes.ts";
import { formatCount } from "../../core/text/format.ts";
import { oneLine } from "../../core/text/plain_text.ts";
import { explainProofs } from "./labels.ts";
import { allTakenOut } from "./local.ts";
import { needsYou } from "./needs.ts";
import { lookLines } from "./risks.ts";
import { effort, facts, type Item, proofWords } from "./wording.ts";

/** GitHub refuses a body over 65,536 characters. */
const MOST_CHARACTERS = 60_000;

/** Outside code, nothing of it may become a tag, a link, a mention, or a word that closes an issue. */
const asText = (text: string, most = 500): string =>
  oneLine(text, most).replace(
    /(?<!`)`[^`]+`(?!`)|[`<[\\]|[@#](?=\w)|:(?=\/\/)/g,
    (found) => found.length > 1 ? found : "@#:".includes(found) ? `${found}\u200b` : `\\${found}`,
  );

const itemLine = ({ text, command }: Item): string =>
  `- ${asText(text)}${command ? ` \`\` ${oneLine(command, 500).replaceAll("`", "'")} \`\`` : ""}`;

function boxLine(box: ReportBox, withSummary: boolean): string {
  const marks = { completed: "x", pending: " ", skipped: "-" };
  const note = [proofWords(box), effort(box)].filter(Boolean).join("; ");
  const indent = "  ".repeat(box.depth ?? 0);
  const said = withSummary && box.summary ? `\n${indent}  > “${asText(box.summary, 1000)}”` : "";
  return `${indent}- [${marks[box.status]}] ${asText(box.description, 200)}${note && ` (${note})`}${said}`;
}

/** As many of the lines as fit, and how many do not. */
function fitted(lines: string[], room: number): string {
  const kept = lines.filter((line) => (room -= line.length + 1) >= 0);
  const more = kept.length < lines.length ? [`- and ${formatCount(lines.length - kept.length)} more`] : [];
  return [...kept, ...more].join("\n");
}

const lastLookOf = ({ last_look }: Report): string =>
  last_look?.split("\n").map((line) => `> ${asText(line, 1000)}`).join("\n") ?? "";

/** The task's report as the body of a pull request, or the summary of a job in GitHub Actions. */
export function renderMarkdown(report: Report, most = MOST_CHARACTERS): string {
  const under = (heading: string, items: Item[]): string =>
    items.length > 0 ? `### ${heading}\n\n${fitted(items.map(itemLine), most / 6)}` : "";
  const unfit = (report.left_out ?? []).filter(({ reason }) => reason === "secret" || reason === "huge");
  const start = [
    lastLookOf(report),
    `**${asText(report.last_line, 1000)}**`,
    under("Needs you", needsYou(report)),
    under("Look at these", lookLines(report).map((text) => ({ text }))),
    under("Work that was taken out", allTakenOut(report)),
  ];
  const legend = explainProofs(report).map(([words, meaning]) => `**${words}**: ${meaning}`).join(" ");
  const end = [
    facts(report, "task").map(([name, value]) => `- **${name}:** ${asText(value)}`).join("\n"),
    unfit.length > 0 && `Not committed: ${asText(describeLeftOut(unfit), 1000)}.`,
    report.task?.diff && `All of it: \`${report.task.diff}\``,
  ];
  const room = most - [...start, legend, ...end].join("\n\n").length - 100;
  const whole = report.boxes.map((box) => boxLine(box, true)).join("\n");
  const boxes = whole.length <= room ? whole : fitted(report.boxes.map((box) => boxLine(box, false)), room);
  return `${[...start, boxes && `### Boxes\n\n${boxes}`, legend, "### In all", ...end].filter(Boolean).join("\n\n")}\n`;
}
