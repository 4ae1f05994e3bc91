// Writes the reference page from the tables of commands, settings and stops.
// With --check, it fails if the page is out of date.
import { readFileSync, writeFileSync } from "node:fs";
import process from "node:process";
import type { Verb } from "../lib/cli/command.ts";
import { defaultText } from "../lib/cli/setting_options.ts";
import { BARE, VERBS } from "../lib/cli/verbs.ts";
import { STOPS } from "../lib/core/loop/stop.ts";
import { flagOf, keyOf, SETTING_NAMES, type SettingName, settingOf } from "../lib/store/settings_table.ts";

const code = (text: string): string => `\`${text}\``;

function table(head: string[], rows: string[][]): string {
  const line = (cells: string[]): string => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`;
  return [line(head), line(head.map(() => "---")), ...rows.map(line)].join("\n");
}

function commandRows(verb: Verb, parent = "ralph"): string[][] {
  const usage = `${parent} ${verb.usage}`;
  if (verb.hidden) return [];
  const options = (verb.options ?? []).map(([flags, help]) => `${code(flags)}: ${help}`).join("<br>");
  const name = usage.replace(/ [[<].*/, "");
  const own = verb.load ? [[code(usage), verb.summary, options]] : [];
  return [...own, ...(verb.subcommands ?? []).flatMap((subcommand) => commandRows(subcommand, name))];
}

function settingRow(name: SettingName): string[] {
  const { type, help, short, aliases = [], rc } = settingOf(name);
  const flag = `${short ? `-${short}, ` : ""}${flagOf(name)}${type.placeholder ? ` <${type.placeholder}>` : ""}`;
  const unit = type.placeholder === "time" ? ` A bare number is ${type.expected.split(",")[0]}.` : "";
  const others = [...aliases.map(code), ...rc ? [`${code(rc)} in .ralphrc`] : []];
  const meaning = `${help[0].toUpperCase()}${help.slice(1)}.${unit}${
    others.length > 0 ? ` Also ${others.join(", ")}.` : ""
  }`;
  return [code(flag), code(keyOf(name)), defaultText(name) ?? "", meaning];
}

const settingTables = [...Map.groupBy(SETTING_NAMES, (name) => settingOf(name).topic)].map(([topic, names]) =>
  `### ${topic}\n\n${table(["Flag", "Key", "Default", "Meaning"], names.map(settingRow))}`
);

const stopRows = Object.entries(STOPS).map(([reason, { status, exitCode, headline }]) => [
  code(reason),
  status,
  reason === "interrupted" ? "128 + signal" : String(exitCode),
  headline,
]);

const page = `<!-- Written by \`deno task reference\` from the tables in the source. Do not edit it by hand. -->

# Commands and settings

## Commands

With no command, \`ralph\` runs the work that it finds, and asks nothing. It takes every setting but those of named loops, and these:

${table(["Option", "Does"], BARE.options!.map(([flags, help]) => [code(flags), help]))}

After a command, \`-m\` is \`--model\`. \`ralph FILE\` is \`ralph --task FILE\`, and \`ralph FILE.ts\` is \`ralph script FILE.ts\`. \`ralph COMMAND --help\` lists the
settings that a command takes.

${table(["Command", "Does", "Options of its own"], Object.values(VERBS).flat().flatMap((verb) => commandRows(verb)))}

## Settings

Each setting has a flag, a variable and a key: \`--max-cost\`, \`RALPH_MAX_COST\` and \`max_cost\`. The first of these places
that has it wins: flag, environment, the task file's front matter, \`.ralph/config.json\`, \`.ralphrc\`, the config of the repository's root, default. A switch is
turned off with \`--no-\` before its name. A flag takes one value: write \`--flag=--value\` for one that looks like an option.
Times may be written as \`30s\`, \`5m\` or \`1h30m\`.

When you change \`model\` or \`prove_command\` in the project's files, that takes effect at the next iteration. All else is fixed when the
run starts. A change that is made while an agent works [waits for \`ralph task accept\`](how-it-decides.md#settings-that-an-agent-changes). The defaults are a task file's: [other kinds of work](how-it-decides.md#kinds-of-work)
replace a few.

${settingTables.join("\n\n")}

## Exit codes

A run exits with the code of its \`exit_reason\`. Before it starts, a missing prerequisite is 1, and a bad flag or setting is 2.

${table(["exit_reason", "status", "Exit", "Meaning"], stopRows)}

\`test_saturation\` is \`completed\` and 0 when nothing is open and a check passes. \`task\` exits 1 for a bad id and 2 with no task
file. \`status\`, \`logs\` and \`report\` exit 2 when there is nothing to show, while \`--status\` says \`not_started\` and exits 0.
\`doctor\` exits 2 when a required item fails.
`;

const PATH = "docs/reference.md";

if (!process.argv.includes("--check")) writeFileSync(PATH, page);
else if (readFileSync(PATH, "utf8") !== page) {
  console.error(`${PATH} is out of date. Run \`deno task reference\`.`);
  process.exitCode = 1;
}
