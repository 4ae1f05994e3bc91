import { join, parse } from "node:path";
import { formatReported } from "../../core/record/cost.ts";
import { plural } from "../../core/text/format.ts";
import { UsageError } from "../../core/user_error.ts";
import { countPlanned, IMPORTED_FILES, importKind } from "../../plans/import.ts";
import { answerAbout, readDocument } from "../../project/documents/reader.ts";
import { findCheck } from "../../project/find_check.ts";
import type { Files } from "../../project/setup.ts";
import { CONFIG } from "../../store/paths.ts";
import { openProject } from "../../store/project.ts";
import { createFile, readBytes } from "../../system/files.ts";
import { git } from "../../system/git.ts";
import { complain, print } from "../../ui/terminal.ts";
import type { Call } from "../command.ts";
import { runAside } from "../start/aside.ts";
import { startProject } from "./setup.ts";

function nameAfter(file: string): string {
  const name = parse(file).name.match(/[\p{L}\p{M}\p{N}_]+/gu)?.join("-");
  if (!name) throw new UsageError(`No project can be named after "${file}". Give a name: ralph import FILE NAME.`);
  return name;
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
  const words = { task: `turn ${file} into a plan`, failed: "No project was made." };
  const report = await runAside(call, project, importKind(project.dir, source, text), words);
  const cost = formatReported(report);
  print(`\nPlanned ${plural(countPlanned(scratch), "box", "boxes")}. Cost: ${cost}.`);
  const written = IMPORTED_FILES.map((path) => [path, readBytes(join(scratch, path))]);
  // The new project has no manifest yet, so the one of the folder that it is made from stands for it.
  const check = findCheck(await openProject());
  if (check) print(`Its check is \`${check}\`, as in this folder. That is in ${CONFIG}.`);
  return {
    [source]: text,
    ...Object.fromEntries(written),
    ...check && { [CONFIG]: `${JSON.stringify({ test_command: check })}\n` },
  };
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
