import { shellQuote } from "../../core/text/plain_text.ts";
import { didYouMean } from "../../core/text/suggest.ts";
import { UsageError } from "../../core/user_error.ts";
import { print } from "../../ui/terminal.ts";
import type { Call } from "../command.ts";
import { type Completion, completionTable, type Flag, SHELLS, type Word } from "./completion_table.ts";

const spellings = ({ word, short }: Flag): string[] => short ? [word, short] : [word];

const pathPattern = (table: Completion[]): string => table.slice(1).map(({ path }) => shellQuote(path)).join("|");

/** How a shell offers words, and files. */
interface Offers {
  words(words: Word[]): string;
  files: string;
}

/** The part that bash and zsh share: given $at, $previous and $current, it makes the right offer. */
function cases(table: Completion[], { words, files }: Offers): string {
  const branches = table.flatMap(({ path, words: next, flags, takesPaths }) => {
    const afterFlags = flags.filter(({ value }) => value).map((flag) => {
      const pattern = spellings(flag).map((spelling) => `${shellQuote(`${path}:${spelling}:`)}*`).join("|");
      if (typeof flag.value === "string") return `${pattern}) ${flag.value === "file" ? files : ":"} ;;`;
      return `${pattern}) ${words(flag.value!.map((word) => ({ word, help: "" })))} ;;`;
    });
    const here = shellQuote(`${path}:`);
    const otherwise = [next.length > 0 && words(next), takesPaths && files].filter(Boolean).join("; ");
    return [...afterFlags, `${here}*:-*) ${words(flags)} ;;`, `${here}*) ${otherwise} ;;`];
  });
  return `case "$at:$previous:$current" in\n    ${branches.join("\n    ")}\n  esac`;
}

function bash(table: Completion[]): string {
  const words = (list: Word[]): string =>
    `COMPREPLY=($(compgen -W ${shellQuote(list.map(({ word }) => word).join(" "))} -- "$current"))`;
  const files = `compopt -o filenames 2>/dev/null; local IFS=$'\\n'; COMPREPLY+=($(compgen -f -- "$current"))`;
  return `_ralph() {
  local at=ralph word current=\${COMP_WORDS[COMP_CWORD]} previous=\${COMP_WORDS[COMP_CWORD-1]}
  # bash divides --agent=claude into three words.
  [[ $previous != = ]] || previous=\${COMP_WORDS[COMP_CWORD-2]}
  [[ $current != = ]] || current=
  for word in "\${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    case "$at $word" in ${pathPattern(table)}) at="$at $word" ;; *) break ;; esac
  done
  COMPREPLY=()
  ${cases(table, { words, files })}
}
complete -F _ralph ralph ralph-cursor`;
}

function zsh(table: Completion[]): string {
  const words = (list: Word[]): string =>
    `offers=(${list.map(({ word, help }) => shellQuote(help ? `${word}:${help}` : word)).join(" ")})`;
  return `#compdef ralph ralph-cursor
_ralph() {
  local at=ralph word current=$PREFIX previous=\${words[CURRENT-1]}
  local -a offers
  if compset -P 1 '--*='; then previous=\${current%%=*} current=$PREFIX; fi
  for word in \${words[2,CURRENT-1]}; do
    case "$at $word" in ${pathPattern(table)}) at="$at $word" ;; *) break ;; esac
  done
  ${cases(table, { words, files: "_files" })}
  _describe ralph offers || (( compstate[nmatches] ))
}
if [[ \${funcstack[1]} == _ralph ]]; then _ralph "$@"; else compdef _ralph ralph ralph-cursor; fi`;
}

const fishQuote = (text: string): string => `'${text.replace(/['\\]/g, "\\$&")}'`;

function fishFlag({ word, short, help, value }: Flag): string {
  const takes = typeof value === "object" ? `-x -a ${fishQuote(value.join(" "))}` : value === "file" ? "-r -F" : "-x";
  const parts = [`-l ${word.slice(2)}`, short && `-s ${short.slice(1)}`, value && takes, `-d ${fishQuote(help)}`];
  return parts.filter(Boolean).join(" ");
}

function fish(table: Completion[]): string {
  const rules = table.flatMap(({ path, words, flags, takesPaths }) => {
    const offers = words.map(({ word, help }) => `-a ${word} -d ${fishQuote(help)}`);
    return [takesPaths ? "-F" : "-f", ...offers, ...flags.map(fishFlag)]
      .map((rule) => `complete -c ralph -n '__ralph_at ${path}' ${rule}`);
  });
  return `function __ralph_at
  set -l at ralph
  for word in (commandline -opc)[2..-1]
    contains -- "$at $word" ${table.map(({ path }) => fishQuote(path)).join(" ")}; or break
    set at "$at $word"
  end
  test "$at" = "$argv"
end
${rules.join("\n")}
complete -c ralph-cursor -w ralph`;
}

export function completions({ args: [name = ""], verbs }: Call): number {
  const shell = SHELLS.find((shell) => shell === name);
  if (!shell) {
    throw new UsageError(`There are no completions for "${name}".${didYouMean(name, SHELLS)} Name bash, zsh or fish.`);
  }
  print({ bash, zsh, fish }[shell](completionTable(verbs)));
  return 0;
}
