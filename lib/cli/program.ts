import { basename } from "node:path";
import { Command, CommanderError } from "commander";
import manifest from "../../package.json" with { type: "json" };
import { didYouMean } from "../core/text/suggest.ts";
import { UsageError } from "../core/user_error.ts";
import type { Flags } from "../store/setting_sources.ts";
import { flagOf, settingOf, variableOf } from "../store/settings_table.ts";
import { isFile } from "../system/files.ts";
import { write } from "../ui/terminal.ts";
import { type Call, nameOf, SCRIPT_FILE, type Verb } from "./command.ts";
import { OVERVIEW, topicHelp } from "./help.ts";
import { CommandWithWords, valueGuard } from "./option_values.ts";
import { optionsOf } from "./setting_options.ts";
import { BARE, VERBS } from "./verbs.ts";

/** Commander adds these to a usage. The list of commands is narrower without them. */
const PLACEHOLDERS = /\[(options|command)\] ?/g;

/** What the other installed names stand for. */
const ALIASES: Record<string, string> = {
  "ralph-monitor": "monitor",
  "ralph-setup": "setup",
  "ralph-import": "import",
  "ralph-stop": "ralph-stop",
};

const MORE_HELP = `
With no command, ralph runs the work that it finds: RALPH_TASK.md, or PROMPT.md.
The defaults above are a task file's: a PROMPT.md gets 15m and no cap.
\`ralph help COMMAND\` has the options of one command.`;

const commandNames = (): string[] => Object.values(VERBS).flat().filter(({ hidden }) => !hidden).map(nameOf);

/** Errors are thrown and worded below. The help is the same on every terminal. */
const OUTPUT = {
  writeOut: write,
  outputError: () => {},
  getOutHelpWidth: () => 80,
  getOutHasColors: () => false,
};

type Parsed = Pick<Call, "args" | "options" | "flags"> & { verb: Verb };

function addOptions(command: CommandWithWords, verb: Verb, flags: Flags): void {
  for (const [names, help] of verb.options ?? []) {
    const option = command.createOption(names, help);
    command.addOption(option).on(`option:${option.name()}`, valueGuard(command, option, []));
  }
  const taken = command.options.flatMap(({ short }) => short ?? []);
  for (const name of new Set([...verb.settings ?? [], "verbose" as const])) {
    const { type, topic } = settingOf(name);
    const listed = verb.settings?.includes(name);
    const given: string[] = [];
    const advice = ` For a default that the flag overrides, as in a wrapper script, set ${variableOf(name)}.`;
    for (const option of optionsOf(name, taken, verb.defaults?.[name])) {
      if (!listed) option.hideHelp();
      if (listed && verb.settings!.length > 8) option.helpGroup(`${topic}:`);
      command.addOption(option).on(
        `option:${option.name()}`,
        (value) => valueGuard(command, option, type.repeats ? [] : given, advice)(value),
      );
      const off = type.placeholder ? null : false;
      command.on(`option:${option.name()}`, (value) => {
        flags[name] = type.repeats ? [flags[name] ?? [], value].flat() : option.negate ? off : value ?? true;
      });
    }
  }
}

function refuseStrayWord(word: string, { monitor }: Call["options"]): never {
  if (monitor) {
    throw new UsageError(`"${word}" is not a command. Here -m is --monitor: for a model, use --model ${word}.`);
  }
  if (isFile(word)) {
    throw new UsageError(`ralph runs one plan at a time, so leave out ${word}, or use \`ralph queue\`.`);
  }
  if (/[./]/.test(word)) throw new UsageError(`There is no file "${word}". Check the path.`);
  throw new UsageError(`"${word}" is not a command.${didYouMean(word, commandNames())} See \`ralph help all\`.`);
}

function buildProgram(chosen: (parsed: Parsed) => void): Command {
  const flags: Flags = {};
  const program = new CommandWithWords("ralph")
    .description(BARE.summary)
    .usage("[command | plan file] [options]")
    .version(manifest.version, "-V, --version", "print the version")
    .helpOption("-h, --help", "show this help")
    .helpCommand(false)
    .enablePositionalOptions()
    .exitOverride()
    .configureOutput(OUTPUT)
    .configureHelp({ subcommandTerm: (command) => `${command.name()} ${command.usage().replace(PLACEHOLDERS, "")}` });
  program.helpInformation = () => OVERVIEW;

  function addVerb(parent: CommandWithWords, verb: Verb): Command {
    const command = parent.command(verb.usage, { hidden: verb.hidden }).description(verb.summary).helpCommand(false);
    // To declare every setting for every command would take longer than `ralph --status` does.
    parent.hook("preSubcommand", (_parent, named) => {
      if (named === command) addOptions(command, verb, flags);
    });
    for (const subcommand of verb.subcommands ?? []) addVerb(command, subcommand);
    return verb.load
      ? command.action(() => chosen({ verb, args: command.args, options: command.opts(), flags }))
      : command;
  }

  for (const [heading, verbs] of Object.entries(VERBS)) {
    for (const verb of verbs) addVerb(program, verb).helpGroup(`${heading}:`);
  }
  addOptions(program, BARE, flags);
  return program
    .hook("preSubcommand", (_program, command) => {
      const early = program.options.find((option) =>
        program.getOptionValueSource(option.attributeName()) === "cli" && option.attributeName() !== "verbose"
      );
      if (early) throw new UsageError(`Options go after the command, as in \`ralph ${command.name()} ${early.long}\`.`);
    })
    .allowExcessArguments()
    .action(() => {
      const [file, ...others] = program.args;
      if (file !== undefined && (!isFile(file) || others.length > 0)) {
        refuseStrayWord(others[0] ?? file, program.opts());
      }
      const setting = /^prompt\.md$/i.test(basename(file ?? "")) ? "promptFile" : "taskFile";
      if (file !== undefined && setting in flags) throw new UsageError(`Give ${file} or ${flagOf(setting)}, not both.`);
      if (file !== undefined) flags[setting] = file;
      chosen({ verb: BARE, args: [], options: program.opts(), flags });
    });
}

/** What `ralph help WORD` prints, where that is not a command's own help. */
function helpOn(word: string): string | undefined {
  if (word === "all") return Command.prototype.helpInformation.call(buildProgram(() => {})) + `${MORE_HELP}\n`;
  return word.startsWith("-") || commandNames().includes(word) ? undefined : topicHelp(word, commandNames());
}

/** Nothing when commander has answered by itself, as for --help. */
export function parse(argv: string[]): Parsed | undefined {
  let parsed: Parsed | undefined;
  try {
    buildProgram((result) => parsed = result).parse(argv, { from: "user" });
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    if (error.exitCode === 0) return undefined;
    if (error.code === "commander.help") throw new UsageError("Name one of the commands above.");
    const message = error.message.replace(/^error: /, "").replace(/\.?\n\((.*)\)$/, ". $1").replace(/(?<![.?])$/, ".");
    throw new UsageError(`${message} See --help.`);
  }
  return parsed;
}

/** Runs one command line and returns its exit code. `name` is the name that the program was called by. */
export async function runProgram(name: string, words: string[], signal: AbortSignal): Promise<number> {
  const help = words[0] === "help" && words[1] && !ALIASES[name] && helpOn(words[1]);
  if (help) {
    write(help);
    return 0;
  }
  const implied = ALIASES[name] ??
    (SCRIPT_FILE.test(words[0] ?? "") && !words[0].startsWith("-") ? "script" : undefined);
  const asksVersion = words.length === 1 && ["-V", "--version"].includes(words[0]);
  const spelt = words[0] === "help" ? [...words.slice(1), "--help"] : words;
  const argv = implied && !asksVersion ? [implied, ...spelt] : [...spelt];
  const parsed = parse(argv);
  if (!parsed) return 0;
  const { verb, ...call } = parsed;
  if (name === "ralph-cursor" && verb.settings?.includes("agent") && !call.flags.agent && !call.flags.agentCommand) {
    call.flags.agent = "cursor";
    argv.splice(argv.includes("--") ? argv.indexOf("--") : argv.length, 0, "--agent=cursor");
  }
  const handler = await verb.load!();
  return await handler({ ...call, argv, signal, verbs: [BARE, ...Object.values(VERBS).flat()] });
}
