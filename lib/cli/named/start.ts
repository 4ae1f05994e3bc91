import type { Stop } from "../../core/loop/stop.ts";
import { UserError } from "../../core/user_error.ts";
import { runLoop } from "../../engine/loop/loop.ts";
import type { Run } from "../../engine/run/run.ts";
import { workOf } from "../../plans/kind.ts";
import { keepingState } from "../../plans/named/state.ts";
import { withSubagents } from "../../plans/named/subagents.ts";
import { keeping } from "../../store/named/kept_flags.ts";
import type { NamedLoop } from "../../store/named/loops.ts";
import { assertNotLive, createTemplate, loopByTarget } from "../../store/named/target.ts";
import type { Project } from "../../store/project.ts";
import { complain } from "../../ui/terminal.ts";
import { type Call, exitCodeOf } from "../command.ts";
import { openForRun, type Prepared } from "../start/prepare.ts";
import { startRun } from "../start/start_run.ts";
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
  if (!call.options.dryRun && !call.options.monitor) assertNotLive(project.dir, loop);
  const again = (): Promise<Prepared> => prepareNamed(call, project, loop);
  const prepared = await again();
  // A loop that is new is known only by what was typed.
  const args = [call.options.detach ? call.args[0]! : loop.name];
  const command = { command: "start", args, flags: call.flags };
  return exitCodeOf(await startRun(call, prepared, { again, command, body: (run) => runNamed(run, prepared, loop) }));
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
