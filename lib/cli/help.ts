// What `ralph --help` and `ralph help TOPIC` print. A command's own help is commander's.
import { Command } from "commander";
import { STOPS } from "../core/loop/stop.ts";
import { didYouMean } from "../core/text/suggest.ts";
import { UsageError } from "../core/user_error.ts";
import { SETTING_NAMES, settingOf } from "../store/settings_table.ts";
import { optionsOf } from "./setting_options.ts";

const TOPICS = Map.groupBy(SETTING_NAMES, (name) => settingOf(name).topic.toLowerCase().replace(" ", "-"));
const TOPIC_NAMES = [...TOPICS.keys(), "exit-codes"];

export const OVERVIEW = `Usage: ralph [command | plan file] [options]

Runs a coding agent in a loop until the work is provably done.

Evening:
  ralph plan "an idea"   have an agent write RALPH_TASK.md (or: ralph init)
  ralph doctor           check that all is ready
  ralph [FILE]           work through RALPH_TASK.md, PROMPT.md or FILE
  ralph queue FILE...    run several plans, or issues by --label NAME
Night:
  ralph monitor          show the live dashboard
  ralph status           say how the work stands (as JSON: ralph --status)
  ralph steer TEXT       tell the agents something
  ralph stop             pause after this iteration
Morning:
  ralph report [--html]  say what needs you, and what is proved
  ralph answer ID TEXT   answer a parked box
  ralph undo ID          take back one box
  ralph resume           carry on, with the same flags
  ralph prove [BASE]     say whether tests prove a branch, with no agent

Options of a run:
  --agent NAME           claude, codex, ...; else the first one installed
  --model NAME           the agent's model
  --check COMMAND        what must pass, where the plan names nothing
  --review               have a fresh agent approve or reject each tick
  --max-cost USD         stop at this cost (also: --max-time 8h, -n 30)
  --on-limit exit        stop at a usage limit, and do not wait for its reset
  --branch NAME          work on this branch
  --pr                   push that branch, and open a pull request
  --worktree             work in a copy, so that you can keep working here
  --parallel             work on three boxes at once
  --monitor              open the dashboard beside the loop
  --dry-run              only print the settings and the prompt

ralph demo shows a scripted run, and needs no agent.
ralph help all           every command, and every option of a run
ralph help TOPIC         a command, or one of these:
  ${TOPIC_NAMES.join(" ")}
`;

function exitCodes(): string {
  const rows = Object.entries(STOPS).map(([reason, { exitCode, headline }]) =>
    `  ${String(exitCode).padEnd(4)} ${reason.padEnd(20)} ${headline}\n`
  );
  return `A run exits with the code of its exit_reason. A bad flag or setting is 2.\n\n${rows.join("")}`;
}

/** `commands` are the other words that `ralph help` takes. */
export function topicHelp(topic: string, commands: string[]): string {
  if (topic === "exit-codes") return exitCodes();
  const names = TOPICS.get(topic);
  if (!names) {
    const hint = didYouMean(topic, [...TOPIC_NAMES, ...commands, "all"]);
    throw new UsageError(`There is no help on "${topic}".${hint} \`ralph --help\` lists the topics.`);
  }
  const command = new Command(topic === "named-loops" ? "ralph start NAME" : "ralph").helpOption(false)
    .description("Each is also a variable and a key in .ralph/config.json: --max-cost is RALPH_MAX_COST and max_cost.")
    .configureOutput({ getOutHelpWidth: () => 80, getOutHasColors: () => false });
  // With no command, -m is --monitor.
  for (const option of names.flatMap((name) => optionsOf(name, ["-m"]))) command.addOption(option);
  return command.helpInformation();
}
