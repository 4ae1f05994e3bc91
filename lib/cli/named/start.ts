import type { Stop } from "../../core/loop/stop.ts";
import { UsageError, UserError } from "../../core/user_error.ts";
import { runLoop } from "../../engine/loop/loop.ts";
import type { Run } from "../../engine/run/run.ts";
import { workOf } from "../../plans/kind.ts";
import { keepingState } from "../../plans/named/state.ts";
import { withSubagents } from "../../plans/named/subagents.ts";
import { keeping } from "../../store/named/kept_flags.ts";
import { findLoop, type NamedLoop } from "../../store/named/loops.ts";
import { assertNotLive, createTemplate, loopByTarget } from "../../store/named/target.ts";
import type { Project } from "../../store/project.ts";
import { assertNoLoop } from "../../store/run_lock.ts";
import { complain, print } from "../../ui/terminal.ts";
import { type Call, exitCodeOf } from "../command.ts";
import { printBanner } from "../start/banner.ts";
import { openForRun, type Prepared } from "../start/prepare.ts";
import { startRun } from "../start/start_run.ts";
import { detach } from "./detach.ts";
import { prepareNamed } from "./prepare.ts";

function runNamed(run: Run, prepared: Prepared, loop: NamedLoop): Promise<Stop> {
  const { settings } = run.spec.config;
  loop.inChatSince = undefined;
  prepared.kind.createFiles?.();
  const work = workOf(prepared.kind, run.workspace);
  return keepingState(run, loop, () => runLoop(run, settings.useSubagents ? withSubagents(run, work) : work));
}

async function launchNamed(call: Call, project: Project, found: NamedLoop): Promise<number> {
  const loop = keeping(found, call.flags);
  const { dryRun, monitor, detach: detaches } = call.options;
  if (detaches && monitor) throw new UsageError("--detach cannot go with --monitor. Run `ralph monitor` afterwards.");
  if (!dryRun && !monitor) assertNotLive(project.dir, loop);
  const again = (): Promise<Prepared> => prepareNamed(call, project, loop);
  const prepared = await again();
  if (dryRun || !detaches) {
    return exitCodeOf(await startRun(call, prepared, { again, body: (run) => runNamed(run, prepared, loop) }));
  }
  assertNoLoop(project);
  printBanner(prepared);
  const { message, exitCode } = await detach(project, call.args[0]!, call.flags, call.signal);
  print(`\n${message}`);
  return exitCode;
}

export async function start(call: Call): Promise<number> {
  const { dryRun } = call.options;
  const project = await openForRun(call);
  const loop = loopByTarget(project.dir, call.args[0]!, dryRun ? undefined : complain);
  if (!dryRun && createTemplate(project.dir, loop)) {
    throw new UserError(`Created ${loop.taskFile}. Write the task there, then run \`ralph start ${loop.name}\` again.`);
  }
  return await launchNamed(call, project, loop);
}

export async function resume(call: Call): Promise<number> {
  const project = await openForRun(call);
  const loop = findLoop(project.dir, call.args[0]!);
  if (loop.status === "completed") {
    throw new UserError(`The loop "${loop.name}" is completed. \`ralph start ${loop.name}\` begins it again.`);
  }
  return await launchNamed(call, project, loop);
}
