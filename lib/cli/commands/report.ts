import { UsageError, UserError } from "../../core/user_error.ts";
import { projectDir } from "../../store/project.ts";
import { readReport } from "../../store/reports.ts";
import { listRuns } from "../../store/runs.ts";
import { versioned } from "../../store/state_file.ts";
import { renderReport } from "../../ui/report.ts";
import { complain, print } from "../../ui/terminal.ts";
import { type Call, NOT_SET_UP } from "../command.ts";

export function report({ args: [path], options }: Call): number {
  const dir = projectDir(path, NOT_SET_UP);
  const runs = listRuns(dir).reverse();
  const asked = options.run as string | undefined;
  if (asked !== undefined && runs.length > 0 && !runs.includes(asked)) {
    throw new UsageError(`There is no run "${asked}". The latest are ${runs.slice(0, 3).join(", ")}.`);
  }
  const report = runs.length > 0 && readReport(dir, Date.now(), asked);
  if (!report) throw new UserError("Nothing has run here yet, so there is no report. Run `ralph`.", NOT_SET_UP);
  if (!options.json && !asked && report.agents.length === 0) {
    const worked = runs.find((id) => readReport(dir, Date.now(), id)?.agents.length);
    if (worked) complain(`This run started no agent. For the last that did: ralph report --run ${worked}`);
  }
  print(options.json ? versioned(report).trimEnd() : renderReport(report, "full"));
  return 0;
}
