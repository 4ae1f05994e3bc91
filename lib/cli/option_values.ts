import { Command, type Option, type ParseOptionsResult } from "commander";
import { UsageError } from "../core/user_error.ts";

const HELP = { long: "--help", short: "-h" };

/** Keeps the words that commander gives it to parse, since no event tells `--model=-v` from `--model -v`. */
export class CommandWithWords extends Command {
  words: string[] = [];

  override createCommand(name?: string): CommandWithWords {
    return new CommandWithWords(name);
  }

  override parseOptions(words: string[]): ParseOptionsResult {
    this.words = words;
    return super.parseOptions(words);
  }
}

/** Whether `word` would be an option of the command, if it stood alone. */
function isOption({ options }: Command, word: string): boolean {
  const letter = /^-\w+$/.test(word) ? word.slice(0, 2) : word;
  return [...options, HELP].some(({ long, short }) => word.split("=")[0] === long || letter === short);
}

/**
 * Returns a listener that refuses two slips which commander lets pass: a value left out, so that the next option is
 * taken for it, and a second value, which would silently replace the first. Options that share `given` are one option.
 */
export function valueGuard(
  command: CommandWithWords,
  { long, short, required }: Option,
  given: string[],
  advice = "",
): (value: string) => void {
  return (value) => {
    if (!required) return;
    const isAttached = command.words.includes(`${long}=${value}`) || command.words.includes(`${short}${value}`);
    if (!isAttached && isOption(command, value)) {
      const names = short ? `${short} (${long})` : long;
      throw new UsageError(
        `${names} needs a value, but is followed by the option ${value}. If that is the value, write ${long}=${value}.`,
      );
    }
    const other = given.find((earlier) => earlier !== value);
    if (other !== undefined) {
      throw new UsageError(
        `${long} is given twice, as ${JSON.stringify(other)} and ${JSON.stringify(value)}. Keep one.${advice}`,
      );
    }
    given.push(value);
  };
}
