import { join, parse } from "node:path";
import { isDone, type Stop, stopLine, type StopReason } from "../../core/loop/stop.ts";
import { formatCost, plural } from "../../core/text/format.ts";
import { plainText } from "../../core/text/plain_text.ts";
import { UsageError, UserError } from "../../core/user_error.ts";
import { countPlanned, IMPORTED_FILES, importKind } from "../../plans/import.ts";
import { answerAbout, readDocument } from "../../project/documents/reader.ts";
import type { Files } from "../../project/setup.ts";
import { openProject } from "../../store/project.ts";
import type { Flags } from "../../store/setting_sources.ts";
import { createFile, readBytes } from "../../system/files.ts";
import { git } from "../../system/git.ts";
import { complain, print } from "../../ui/terminal.ts";
import type { Call } from "../command.ts";
import { prepare } from "../start/prepare.ts";
import { runKind, watchRun } from "../start/start_run.ts";
import { startProject } from "./setup.ts";

/** The environment may hold these for the user's real runs. They have no place in a scratch folder. */
const NO_GIT_WORK: Flags = { branch: null, pr: false, autoCommit: false, pushEvery: "0" };

/** The usual advice for any other stop points to logs that go with the scratch folder. */
const ADVICE_HOLDS: StopReason[] = ["agent_error", "api_5hour_limit", "budget"];

function nameAfter(file: string): string {
  const name = parse(file).name.match(/[\p{L}\p{M}\p{N}_]+/gu)?.join("-");
  if (!name) throw new UsageError(`No project can be named after "${file}". Give a name: ralph import FILE NAME.`);
  return name;
}

function failure(end: Stop): UserError {
  const advice = ADVICE_HOLDS.includes(end.reason) ? end.advice : "Try again, perhaps with another --agent or --model.";
  return new UserError(`${stopLine(end)}\nNo project was made. ${advice}`);
}

/** The agent works in `scratch`, and only what it was asked for is taken from there: no state, and no settings. */
async function convert(call: Call, file: string, scratch: string): Promise<Files> {
  const { text, extension, warning } = await readDocument(file, call.signal);
  if (warning) complain(`${file}: ${warning}`);
  const source = `specs/source${extension}`;
  createFile(join(scratch, source), text);
  // Or the agent and the engine would take an enclosing repository for the project.
  await git(scratch, ["init", "--quiet"]);

  const project = await openProject(scratch);
  const flags = { ...call.flags, ...NO_GIT_WORK };
  const prepared = await prepare({ ...call, flags }, project, importKind(project.dir, source, text));
  prepared.warnings.forEach(complain);
  const { config: { settings }, agents: [{ agent }] } = prepared.spec;
  print(plainText(`Asking ${settings.agentCommand ? "your command" : agent.name} to turn ${file} into a plan.`));
  const { stop, report } = await watchRun(call, prepared, (run) => runKind(run, prepared));
  if (!isDone(stop)) throw failure(stop);

  const cost = formatCost(report.cost_usd, report.cost_estimated);
  print(`\nPlanned ${plural(countPlanned(scratch), "box", "boxes")}. Cost: ${cost}.`);
  const written = IMPORTED_FILES.map((path) => [path, readBytes(join(scratch, path))]);
  return { [source]: text, ...Object.fromEntries(written) };
}

export function importDocument(call: Call): Promise<number> {
  const [file, name = nameAfter(file)] = call.args as string[];
  const firstStep = `review ${IMPORTED_FILES.join(", ")}`;
  return startProject(firstStep, name, call.signal, (scratch) => convert(call, file, scratch));
}

export async function extract({ args: [path] }: Call): Promise<number> {
  print(await answerAbout(path!));
  return 0;
}
