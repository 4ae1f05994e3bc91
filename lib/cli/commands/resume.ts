import { resolve } from "node:path";
import type { LiveStatus, Status } from "../../core/record/status.ts";
import { formatCost } from "../../core/text/format.ts";
import { oneLine, shellQuote } from "../../core/text/plain_text.ts";
import { UsageError, UserError } from "../../core/user_error.ts";
import { hasResumption } from "../../plans/parallel/resumption.ts";
import { lastRunFile, type RunCommand } from "../../store/last_run.ts";
import { findLoop, readLoop } from "../../store/named/loops.ts";
import type { Project } from "../../store/project.ts";
import { flagOf, SETTING_NAMES } from "../../store/settings_table.ts";
import { readStatus } from "../../store/status_file.ts";
import { isFile } from "../../system/files.ts";
import { complain } from "../../ui/terminal.ts";
import { type Call, nameOf, SCRIPT_FILE } from "../command.ts";
import { asArguments } from "../setting_options.ts";
import { openForRun } from "../start/prepare.ts";

interface RunToResume extends RunCommand {
  /** Tells the user that the run's own flags are not known. */
  caveat?: string;
}

const namedLoopRun = (name: string): RunCommand => ({ command: "start", args: [name], flags: {} });

/** The flags that name a run's work. A run's title is the path of its task file or prompt, or a script's name. */
function workFlags(dir: string, { title, task_file, optional_sections }: LiveStatus): RunCommand["flags"] | undefined {
  if (title === task_file && !optional_sections) return { taskFile: title };
  if (SCRIPT_FILE.test(title) || !isFile(resolve(dir, title))) return undefined;
  // A prompt's plan need not exist yet.
  const hasPlan = task_file !== null && isFile(resolve(dir, task_file));
  return hasPlan ? { taskFile: task_file, promptFile: title } : { promptFile: title };
}

/** The recorded terms are shown and not adopted: an agent can write to the status, and must not choose its own check. */
function caveatFor(flags: RunCommand["flags"], { agent }: Status, { check, max_cost }: LiveStatus): string {
  const command = ["ralph", "loop", ...asArguments(flags)].map(shellQuote).join(" ");
  const terms = [
    agent === "command" ? "an --agent-command" : `the agent ${agent}`,
    check && `the check \`${check}\``,
    max_cost !== null && `a budget of ${formatCost(max_cost, false)}`,
  ].filter(Boolean).join(", ");
  const text = `The last run's flags were not stored, so this is \`${command}\` with the present settings. ` +
    `That run had ${terms}. Give \`ralph resume\` any flag that you still want.`;
  return oneLine(text, 1000);
}

/** The run that the status shows, for a project that has no stored command. */
function runInStatus(project: Project): RunToResume {
  const { dir } = project;
  const status = readStatus(dir, Date.now());
  const { live } = status;
  if (!live) {
    throw new UserError(
      "There is no run to carry on here. Start one with `ralph`, or name a loop: `ralph resume NAME`.",
    );
  }
  const loop = readLoop(dir, live.title);
  // A named loop keeps its own flags.
  if (loop && resolve(dir, loop.taskFile) === resolve(dir, live.task_file ?? "")) return namedLoopRun(loop.name);

  const flags = workFlags(dir, live);
  if (!flags) {
    throw new UserError(
      `The command of the last run, "${oneLine(live.title)}", was not stored. Run that command again, or \`ralph\`.`,
    );
  }
  if (status.jobs.length > 0) {
    if (!hasResumption(project)) {
      throw new UserError("The last run left no jobs to carry on here. If it was a `ralph job`, see `ralph job list`.");
    }
    flags.parallel = true;
  }
  return { command: "loop", args: [], flags, caveat: caveatFor(flags, status, live) };
}

/** `ralph resume`. Flags that are given now win over the last run's. */
export async function resume(call: Call): Promise<number> {
  const [name] = call.args;
  const project = await openForRun(call);
  const last: RunToResume = name === undefined
    ? lastRunFile(project).read() ?? runInStatus(project)
    : namedLoopRun(name);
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
  if (last.caveat) complain(last.caveat);
  // The user has agreed to a stored command before. On a terminal, one that is pieced together is confirmed first.
  const yes = call.options.yes || !last.caveat;
  const handler = await verb.load!();
  return await handler({
    ...call,
    args: last.args,
    flags,
    options: { ...last.options, ...call.options, yes },
  });
}
