import { UsageError, UserError } from "../../core/user_error.ts";
import { lastRunFile, type RunCommand } from "../../store/last_run.ts";
import { findLoop } from "../../store/named/loops.ts";
import type { Project } from "../../store/project.ts";
import { flagOf, SETTING_NAMES } from "../../store/settings_table.ts";
import { type Call, nameOf } from "../command.ts";
import { openForRun } from "../start/prepare.ts";

function lastRun(project: Project): RunCommand {
  const last = lastRunFile(project).read();
  if (last) return last;
  throw new UserError("There is no run to carry on here. Start one with `ralph`, or name a loop: `ralph resume NAME`.");
}

/** `ralph resume`. Flags that are given now win over the last run's. */
export async function resume(call: Call): Promise<number> {
  const [name] = call.args;
  const project = await openForRun(call);
  const last: RunCommand = name === undefined ? lastRun(project) : { command: "start", args: [name], flags: {} };
  const loop = last.command === "start" ? findLoop(project.dir, last.args[0]) : undefined;
  if (loop?.status === "completed") {
    throw new UserError(`The loop "${loop.name}" is completed. \`ralph start ${loop.name}\` begins it again.`);
  }

  const [word, subcommand] = last.command.split(" ");
  const named = call.verbs.find((verb) => nameOf(verb) === word)!;
  const verb = named.subcommands?.find((verb) => nameOf(verb) === subcommand) ?? named;
  const stray = SETTING_NAMES.filter((name) => name in call.flags && !verb.settings!.includes(name)).map(flagOf);
  if (call.options.detach && !verb.options?.some(([flag]) => flag === "--detach")) stray.push("--detach");
  if (stray.length > 0) {
    throw new UsageError(`${stray[0]} cannot go with this run, which is a \`ralph ${last.command}\`.`);
  }

  // Either way to name the agent replaces the other.
  const { agent: _agent, agentCommand: _command, ...others } = last.flags;
  const flags = { ...call.flags.agent || call.flags.agentCommand ? others : last.flags, ...call.flags };
  const handler = await verb.load!();
  return await handler({
    ...call,
    args: last.args,
    flags,
    options: { ...last.options, ...call.options, yes: true },
  });
}
