import { UserError } from "../core/user_error.ts";
import { projectDir } from "../store/project.ts";
import { readReceipt } from "../store/receipts.ts";
import { versioned } from "../store/state_file.ts";
import { renderReport } from "../ui/report.ts";
import { print } from "../ui/terminal.ts";
import { type Call, NOT_SET_UP } from "./command.ts";

export function report({ args: [dir], options }: Call): number {
  const receipt = readReceipt(projectDir(dir, NOT_SET_UP), Date.now());
  if (!receipt) throw new UserError("Nothing has run here yet, so there is no report. Run `ralph`.", NOT_SET_UP);
  print(options.json ? versioned(receipt).trimEnd() : renderReport(receipt, "full"));
  return 0;
}
