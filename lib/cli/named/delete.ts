import { realpathSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { indent, plainText } from "../../core/text/plain_text.ts";
import { UsageError, UserError } from "../../core/user_error.ts";
import { archiveLoop, deleteState, deleteTaskFile } from "../../store/named/cleanup.ts";
import { ARCHIVE, assertKnownLoop, findLoop, readLoops, statePath } from "../../store/named/loops.ts";
import { RALPH_DIR } from "../../store/paths.ts";
import { openProject, type Project } from "../../store/project.ts";
import { assertNoLoop, isInsideLoop, withRunLock } from "../../store/run_lock.ts";
import { isFolder, listFolder, remove } from "../../system/files.ts";
import { hasTerminal, print } from "../../ui/terminal.ts";
import type { Call } from "../command.ts";
import { openForRun } from "../start/prepare.ts";

const say = (text: string): void => print(plainText(text));

/** A running loop puts back what goes missing from `.ralph/`, and so does the start after a crash. */
async function openIdleProject(call: Call): Promise<Project> {
  const project = await openProject();
  if (isInsideLoop(project)) throw new UserError("An agent that ralph started cannot move or delete ralph's files.");
  assertNoLoop(project);
  return await openForRun(call);
}

export async function archive(call: Call): Promise<number> {
  const project = await openIdleProject(call);
  const loop = findLoop(project.dir, call.args[0]!);
  const { name, taskFile } = await withRunLock(project, () => archiveLoop(project.dir, loop));
  say(`Moved ${statePath(loop.name)} to ${statePath(name, ARCHIVE)}`);
  say(taskFile === loop.taskFile ? `Kept ${taskFile}` : `Moved ${loop.taskFile} to ${taskFile}`);
  return 0;
}

export async function cancel(call: Call): Promise<number> {
  const project = await openIdleProject(call);
  const name = call.args[0]!;
  assertKnownLoop(project.dir, name);
  say(`Deleted ${await withRunLock(project, () => deleteState(project.dir, name))}. Its task file is kept.`);
  return 0;
}

export async function clean(call: Call): Promise<number> {
  const project = await openIdleProject(call);
  const { dir } = project;
  const completed = readLoops(dir).filter(({ status }) => status === "completed");
  if (completed.length === 0) say("No loop is completed, so nothing was deleted.");
  for (const loop of completed) {
    await withRunLock(project, () => {
      const taskFile = call.options.all ? deleteTaskFile(dir, loop) : undefined;
      say(`Deleted ${deleteState(dir, loop.name)}`);
      say(taskFile ? `Deleted ${taskFile}` : `Kept ${loop.taskFile}`);
    });
  }
  return 0;
}

async function confirmNuke({ options, signal }: Call): Promise<void> {
  if (options.yes) return;
  if (!hasTerminal()) throw new UsageError("Nothing was deleted. With no terminal to ask on, add --yes.");
  const { questions } = await import("../../ui/questions.ts");
  if (!await questions(signal).confirm("Delete all of that?", false)) throw new UserError("Nothing was deleted.");
}

export async function nuke(call: Call): Promise<number> {
  const project = await openIdleProject(call);
  const folder = join(project.dir, RALPH_DIR);
  if (isFolder(homedir()) && project.dir === realpathSync(homedir())) {
    throw new UserError(`In the home folder, ${RALPH_DIR}/ may hold an installed program. Run this in a project.`);
  }
  if (!isFolder(folder)) {
    say(`There is no ${RALPH_DIR}/ here, so nothing was deleted.`);
    return 0;
  }
  const entries = listFolder(folder).map((name) => isFolder(join(folder, name)) ? `${name}/` : name);
  say(`${folder} holds:\n${indent(entries.join("\n") || "nothing")}`);
  if (isFolder(project.privateDir)) {
    say(`${project.privateDir} goes too. It holds the records that report and undo need, and copies of ignored files.`);
  }
  await confirmNuke(call);
  await withRunLock(project, () => [folder, project.privateDir].forEach(remove));
  say(`Deleted ${folder}`);
  return 0;
}
