// A pipeline has the status of its last command, so `npm test | tail` always passes. `pipefail` is no cure: dash may
// lack it, and it fails `… | grep -q x` whenever grep stops reading early.
import { unquote } from "../syntax/shell.ts";
import { type ShellToken, shellTokens } from "./shell_words.ts";

/** One command of a pipeline, by its place in the script. */
interface Stage {
  start: number;
  end: number;
  /** The `|` or `|&` after it. */
  pipe?: ShellToken;
}

/** The top of the script, or the inside of a compound command. */
interface Block {
  closer?: string;
  stages: Stage[];
  /** Set in the head and the patterns of a `case`, and in `[[ ]]`, where `|` is no pipe: the token that ends them. */
  skipTo?: string;
}

interface Edit {
  start: number;
  end: number;
  text: string;
}

const CLOSERS = new Map(Object.entries(
  { "(": ")", "{": "}", if: "fi", for: "done", select: "done", while: "done", until: "done", case: "esac" },
));
const SEPARATOR = /^(?:[;&\n]|&&|\|\|)$/;
const BEFORE_A_COMMAND = /^(?:then|elif|else|do|!)$/;
const WRAPPER = /^(?:\w+=.*|-.*|[{}()]|command|env|exec|stdbuf|sudo)$/s;
/** Commands that only show their input, so that their status says nothing of the work. */
const VIEWER = /^(?:tail|tee|cat)(?: |$)/;
const STOPS_READING =
  /^(?:(?:head|read)\b|(?:[ef]?grep|rg)\b.* (?:-[a-zA-Z]*[qml]|--(?:quiet|silent|max-count))|sed .*[\d/;{ ]q\b|g?awk .*\bexit\b)/s;
const KILLED_BY_SIGPIPE = 141;

/** Rewrites each pipeline that ends in `tail`, `tee` or `cat`, so that it fails when a command in it does. */
export function withHonestPipelines(script: string): string {
  // Whoever reads PIPESTATUS has seen to it, and would be given the statuses of the rewritten pipeline.
  if (/\$\{?PIPESTATUS/.test(script)) return script;
  const edits = pipelinesIn(shellTokens(script) ?? []).flatMap((stages) => editsFor(script, stages));
  return edits.sort((a, b) => b.start - a.start)
    .reduce((text, edit) => text.slice(0, edit.start) + edit.text + text.slice(edit.end), script);
}

/**
 * Each stage writes its status to a spare descriptor, and a last command exits with the highest. One that `set -e`
 * ended before it could write counts as 1. Only text around the stages is added, so heredocs stay where they are.
 */
function editsFor(script: string, stages: Stage[]): Edit[] {
  const commands = stages.map(({ start, end }) => commandIn(script.slice(start, end)));
  const worker = commands.findLastIndex((command) => !VIEWER.test(command));
  if (worker === stages.length - 1) return [];
  // What feeds a command that stops reading may die of it, and not always by SIGPIPE.
  const firstJudged = Math.max(0, commands.findLastIndex((command) => STOPS_READING.test(command)));
  const isSpare = (fd: number): boolean => !new RegExp(`&${fd}\\b|\\b${fd}[<>]`).test(script);
  const [report = 7, out = 8] = [7, 8, 6, 5, 4, 3, 9].filter(isSpare);

  const turns = stages.slice(firstJudged).map((_, index) => index).join(" ");
  const judge = `( w=0; for _ in ${turns}; do read -r s || s=1; [ "$s" -le "$w" ] || w=$s; done; exit "$w" )`;
  return stages.flatMap(({ start, end, pipe }, index) => {
    const status = index < worker ? `$(($? == ${KILLED_BY_SIGPIPE} ? 0 : $?))` : "$?";
    const tell = index < firstJudged ? "" : ` echo "${status}" >&${report};`;
    const close = ` ) ${pipe?.text === "|&" ? "2>&1 " : ""}${report}>&- ${out}>&-;${tell} }`;
    return [
      { start, end: start, text: index === 0 ? " { { { ( " : " { ( " },
      { start: end, end, text: pipe ? close : `${close} >&${out}; } ${report}>&1 | ${judge}; } ${out}>&1 ` },
      // dash has no `|&`.
      ...pipe?.text === "|&" ? [{ start: pipe.start + 1, end: pipe.end, text: "" }] : [],
    ];
  });
}

const isWord = (text: string): boolean => !/^[;)}\n]$/.test(text);

/** A stage's words, from its program's name on. Empty if it holds several commands. */
function commandIn(stage: string): string {
  const words = (shellTokens(stage) ?? []).map(({ text }) => text);
  const inner = words.slice(words.findIndex((word) => !WRAPPER.test(word)), words.findLastIndex(isWord) + 1);
  if (inner.some((word) => SEPARATOR.test(word) || word === "|")) return "";
  const [program = "", ...rest] = inner.map(unquote);
  return [program.replace(/.*\//, ""), ...rest].join(" ");
}

/** Every pipeline of two or more stages. None if the blocks do not close as expected: a guess could break the check. */
function pipelinesIn(tokens: ShellToken[]): Stage[][] {
  const pipelines: Stage[][] = [];
  const blocks: Block[] = [{ stages: [] }];
  let startsCommand = true;
  const endPipeline = (block: Block): void => {
    const stages = block.stages.splice(0);
    if (stages.length > 1 && !stages.at(-1)!.pipe) pipelines.push(stages);
    startsCommand = true;
  };
  const extendStage = ({ stages }: Block, { start, end }: ShellToken): void => {
    const last = stages.at(-1);
    if (last && !last.pipe) last.end = end;
    else stages.push({ start, end });
  };

  for (const [index, token] of tokens.entries()) {
    const { text } = token;
    const block = blocks.at(-1)!;
    const stage = block.stages.at(-1);
    const isKeyword = startsCommand || text === "(" || text === ")" || tokens[index - 2]?.text === "function";
    if (block.skipTo && !(text === "esac" && block.skipTo === ")")) {
      if (text === "]]") extendStage(block, token);
      if (text === block.skipTo) block.skipTo = undefined;
      startsCommand = true;
    } else if (isKeyword && text === block.closer) {
      endPipeline(blocks.pop()!);
      extendStage(blocks.at(-1)!, token);
    } else if (isKeyword && [...CLOSERS.values()].includes(text)) {
      return [];
    } else if (isKeyword && CLOSERS.has(text)) {
      extendStage(block, token);
      blocks.push({ closer: CLOSERS.get(text), stages: [], skipTo: text === "case" ? ")" : undefined });
      startsCommand = true;
    } else if (text === "|" || text === "|&") {
      if (!stage || stage.pipe) return [];
      stage.pipe = token;
      startsCommand = true;
    } else if (/^;[;&]/.test(text)) {
      endPipeline(block);
      block.skipTo = ")";
    } else if (SEPARATOR.test(text) || (startsCommand && BEFORE_A_COMMAND.test(text))) {
      if (text !== "\n" || !stage?.pipe) endPipeline(block);
    } else {
      extendStage(block, token);
      if (startsCommand && text === "[[") block.skipTo = "]]";
      startsCommand &&= text === "time";
    }
  }
  endPipeline(blocks[0]);
  return blocks.length === 1 ? pipelines : [];
}
