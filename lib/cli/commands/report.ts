import { join, resolve } from "node:path";
import { formatReported } from "../../core/record/cost.ts";
import type { Report } from "../../core/record/report.ts";
import type { ReportBox } from "../../core/record/report_boxes.ts";
import { timelineOf } from "../../core/record/timeline.ts";
import { formatDuration } from "../../core/text/duration.ts";
import { plural } from "../../core/text/format.ts";
import { oneLine } from "../../core/text/plain_text.ts";
import { didYouMean } from "../../core/text/suggest.ts";
import { UsageError, UserError } from "../../core/user_error.ts";
import { currentReport, type Reading, reportOfRun } from "../../engine/workspace/current_report.ts";
import { readBoxDetails } from "../../store/box_details.ts";
import { ensureIgnoreRules } from "../../store/ignore_rules.ts";
import { RALPH_DIR, REPORT_PAGE } from "../../store/paths.ts";
import { openProject, type Project, projectDir } from "../../store/project.ts";
import { knownRuns, readReport } from "../../store/reports.ts";
import { readQueue } from "../../store/queue_file.ts";
import { versioned } from "../../store/state_file.ts";
import { isFolder } from "../../system/files.ts";
import { writePrivate } from "../../system/private_files.ts";
import { renderQueue } from "../../ui/queue/text.ts";
import { renderBox, renderReport, renderTaskReport } from "../../ui/report/text.ts";
import { print } from "../../ui/terminal.ts";
import { type Call, NOT_SET_UP } from "../command.ts";

const NOTHING = "Nothing has run here yet, so there is no report. Run `ralph`.";

const boxNamed = (report: Report | undefined, name: string): ReportBox | undefined =>
  report?.boxes.find(({ id, stable_id, line }) => [id, stable_id, `line_${line}`].includes(name));

/** The word may name a box or a project's folder. A folder that ralph has run in wins. */
async function locate(word: string | undefined): Promise<{ project: Project; name?: string }> {
  const isPath = word !== undefined && (word.includes("/") || isFolder(join(word, RALPH_DIR)));
  const project = await openProject(projectDir(isPath ? word : ".", NOT_SET_UP));
  if (word === undefined || isPath) return { project };
  const { report } = await currentReport(project) ?? {};
  const isBox = report && (boxNamed(report, word) || !isFolder(word));
  return isBox ? { project, name: word } : { project: await openProject(projectDir(word, NOT_SET_UP)) };
}

async function writePage(
  project: Project,
  { report, journal }: Reading,
  scope: "run" | "task",
  file: string | true,
): Promise<string> {
  const path = file === true ? join(project.dir, REPORT_PAGE) : resolve(file);
  if (!/\.html?$/i.test(path)) {
    throw new UsageError(`--html takes a file that ends in .html, not ${file}.`);
  }
  if (file === true) ensureIgnoreRules(project);
  const { renderPage } = await import("../../ui/report/page/page.ts");
  const details = await readBoxDetails(project, journal, report);
  writePrivate(path, renderPage(report, scope, timelineOf(journal), details));
  return path;
}

async function oneBox(
  project: Project,
  { report, journal }: Reading,
  name: string,
  asJson: boolean,
): Promise<string> {
  const box = boxNamed(report, name);
  if (!box) {
    const hint = didYouMean(name, report.boxes.flatMap(({ stable_id }) => stable_id ?? []));
    throw new UsageError(`There is no box or folder "${name}".${hint} \`ralph report\` shows the ids.`);
  }
  const [details] = await readBoxDetails(project, journal, report, [box]);
  return asJson ? versioned({ ...box, diff: details.diff }).trimEnd() : renderBox(report, box, details);
}

export async function report({ args: [word], options }: Call): Promise<number> {
  const { project, name } = await locate(word);
  const { run, html, json } = options as { run?: string; html?: string | true; json?: true };
  if (html && (json || name)) {
    throw new UsageError(`--html writes the whole report, so it cannot go with ${name ?? "--json"}.`);
  }
  const runs = run === undefined ? [] : knownRuns(project).reverse();
  if (runs.length > 0 && !runs.includes(run!)) {
    throw new UsageError(`There is no run "${run}". The latest are ${runs.slice(0, 3).join(", ")}.`);
  }
  const reading = await (run === undefined ? currentReport(project) : reportOfRun(project, run));
  const queue = run === undefined && !html && !name ? readQueue(project.dir) : undefined;
  if (!reading && queue) {
    print(json ? versioned({ queue }).trimEnd() : renderQueue(queue));
    return 0;
  }
  if (!reading) throw new UserError(NOTHING, NOT_SET_UP);
  const { report } = reading;
  const scope = run === undefined ? "task" : "run";
  if (html) print(await writePage(project, reading, scope, html));
  else if (name) print(await oneBox(project, reading, name, json === true));
  else if (json) print(versioned({ ...report, queue }).trimEnd());
  else print(scope === "run" ? renderReport(report, "full") : renderTaskReport(report));
  if (queue && !json) print(`\n${renderQueue(queue)}`);
  return 0;
}

export async function runs({ args: [path], options }: Call): Promise<number> {
  const project = await openProject(projectDir(path, NOT_SET_UP));
  const reports = knownRuns(project).flatMap((id) => readReport(project, Date.now(), id) ?? []);
  if (reports.length === 0 && !options.json) throw new UserError(NOTHING, NOT_SET_UP);
  const rows = reports.map((
    { run_id, title, started_at, iterations, seconds, cost_usd, cost_estimated, exit_reason, last_line },
  ) => ({ run_id, title, started_at, iterations, seconds, cost_usd, cost_estimated, exit_reason, last_line }));
  const tell = (report: Report): string => {
    const { run_id, title, iterations, seconds, last_line } = report;
    const work = `${plural(iterations, "iteration")} in ${formatDuration(seconds * 1000)}`;
    return `${run_id}  ${oneLine(title)}: ${work}, cost ${formatReported(report)}. ${oneLine(last_line, 100)}`;
  };
  print(options.json ? JSON.stringify(rows, null, 2) : reports.map(tell).join("\n"));
  return 0;
}
