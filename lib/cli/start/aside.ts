import { isDone, type Stop, stopLine, type StopReason } from "../../core/loop/stop.ts";
import type { Report } from "../../core/record/report.ts";
import { plainText } from "../../core/text/plain_text.ts";
import { UserError } from "../../core/user_error.ts";
import type { WorkKind } from "../../plans/kind.ts";
import type { Project } from "../../store/project.ts";
import type { Flags } from "../../store/setting_sources.ts";
import { complain, print } from "../../ui/terminal.ts";
import type { Call } from "../command.ts";
import { prepare } from "./prepare.ts";
import { runKind, watchRun } from "./start_run.ts";

/** The settings may hold these for the user's real runs. They have no place in a scratch folder. */
const NOT_ASIDE: Flags = {
  branch: null,
  pr: false,
  follow: false,
  autoCommit: false,
  pushEvery: "0",
  review: false,
  parallel: false,
  worktree: false,
  continue: false,
};

/** The usual advice for any other stop points to logs that go with the scratch folder. */
const ADVICE_HOLDS: StopReason[] = ["agent_error", "api_5hour_limit", "budget"];

/** Keeps the stop, whose cause may hold for other work too. */
export class UnfinishedError extends UserError {
  constructor(message: string, readonly stop: Stop) {
    super(message);
  }
}

/** Has an agent do one short piece of work in a scratch project, and throws unless it is done. */
export async function runAside(
  call: Call,
  project: Project,
  kind: WorkKind,
  words: { task: string; failed: string },
): Promise<Report> {
  const prepared = await prepare({ ...call, flags: { ...call.flags, ...NOT_ASIDE } }, project, {
    ...kind,
    isAside: true,
  });
  prepared.warnings.forEach(complain);
  const { config: { settings }, agents: [{ agent }] } = prepared.spec;
  print(plainText(`Asking ${settings.agentCommand ? "your command" : agent.name} to ${words.task}.`));
  const { stop: end, report } = await watchRun(call, prepared, (run) => runKind(run, prepared));
  if (isDone(end)) return report;
  const advice = ADVICE_HOLDS.includes(end.reason) ? end.advice : "Try again, perhaps with another --agent or --model.";
  throw new UnfinishedError(`${stopLine(end)}\n${words.failed} ${advice}`, end);
}
