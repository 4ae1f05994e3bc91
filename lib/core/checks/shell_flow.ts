import { simpleCommands } from "./shell_words.ts";

/** `decides` is false where the script succeeds though the command fails. In any doubt it is true. */
export interface FlowCommand {
  words: string[];
  decides: boolean;
}

interface ShellOptions {
  errexit: boolean;
  pipefail: boolean;
  /** The script's functions that end it, or note a failure, by themselves. */
  failing: Set<string>;
}

/** A command, or a group of them, and the operator after it. */
interface Node {
  words: string[];
  opener?: string;
  body: Node[];
  then: string;
}

const TOKEN = /(?:[<>]&|&>|[^\s"'\\;&|()`]|\\[^]|"(?:[^"\\]|\\[^])*"|'[^']*')+|&&|\|\||;;|[;&|()`\n]/g;
const OPERATOR = /^(?:&&|\|\||[;&|`\n])$/;
const HERE_DOCUMENT = /(?<!<)<<-? ?["']?(\w+)["']?(.*\n)[^]*?^\t*\1$/gm;
const CLOSERS = new Map(
  Object.entries({ "(": ")", "{": "}", if: "fi", case: "esac", for: "done", while: "done", until: "done" }),
);
const BRANCH = /^(?:then|else|elif|do|;;)$/;
const SUCCEEDS = /^(?:true|:|echo|printf|exit 0)(?: |$)/;
const PASSES_ON = /^(?:tee|tail|head|cat|sed|sort|cut|wc|true|:)$/;
/** A script that looks at a status may well pass it on. */
const READS_STATUS = /\$\?|PIPESTATUS|^(?:exit|return)$|^wait\b/;

/** The commands that a shell with these `flags` can reach, in order. A parenthesis is a command of its own. */
export function shellFlow(script: string, flags: readonly string[]): FlowCommand[] {
  const code = script.replace(HERE_DOCUMENT, "$2").replace(/\\\r?\n/g, " ").replace(/(^|\s)#.*/g, "$1");
  const tokens = (code.match(TOKEN) ?? []).reverse();
  return walk(parse(tokens), true, setOptions(flags, { errexit: false, pipefail: false, failing: new Set() }));
}

/** Takes from the end of `tokens`. */
function parse(tokens: string[], closer?: string): Node[] {
  const nodes: Node[] = [];
  let pending: string[] = [];
  const flush = (then: string): void => {
    const [words] = simpleCommands(pending.join(" ").replace(/&>/g, ">"));
    if (words) nodes.push({ words, body: [], then });
    else if (nodes.at(-1)?.then === "") nodes.at(-1)!.then = then;
    pending = [];
  };
  for (let token = tokens.pop(); token !== undefined; token = tokens.pop()) {
    const isSyntax = pending.length === 0 || token === "(" || token === ")";
    if (isSyntax && token === closer) break;
    if (token === ")" && closer === "esac") {
      // What came before was a pattern.
      while (nodes.at(-1)?.then === "|") nodes.pop();
      pending = [];
    } else if (OPERATOR.test(token) || token === ")") flush(token);
    else if (token === ";;" || (isSyntax && BRANCH.test(token))) {
      flush(";");
      nodes.push({ words: [], opener: token, body: [], then: ";" });
    } else if (isSyntax && CLOSERS.has(token)) {
      // What stands before `$(` or `()` goes on after it.
      flush("&&");
      const isFunction = token === "{" && nodes.at(-1)?.opener === "(" && nodes.at(-1)?.body.length === 0;
      const body = parse(tokens, CLOSERS.get(token));
      // The heads of these are no commands.
      if (token === "for" || (token === "case" && body[0]?.words[1] === "in")) body.shift();
      nodes.push({ words: [], opener: isFunction ? "function" : token, body, then: "" });
    } else pending.push(token);
  }
  flush(";");
  return nodes;
}

function walk(nodes: readonly Node[], decides: boolean, options: ShellOptions, isBranch = false): FlowCommand[] {
  const commands: FlowCommand[] = [];
  let isCertain = !isBranch;
  for (let at = 0; at < nodes.length; at++) {
    const node = nodes[at];
    const { words, opener, body, then } = node;
    const counts = decides && (options.failing.has(words[0]) || !isMasked(nodes, at, options));
    if (nodes[at + 2]?.opener === "function") {
      if (nodes[at + 2].body.some(exitsBadly)) options.failing.add(words.at(-1) ?? "");
      continue;
    }
    if (words[0] === "set") setOptions(words, options);
    if (!opener) commands.push({ words, decides: counts });
    else if (opener === "(") {
      commands.push({ words: ["("], decides }, ...walk(body, counts, { ...options }), { words: [")"], decides });
    } else if (opener === "function") commands.push(...walk(body, decides, { ...options, errexit: true }));
    else commands.push(...walk(body, counts || (decides && body.some(exitsBadly)), options, opener !== "{"));

    if (isCertain && words[0] === "exit") break;
    if (isCertain && then === "||" && succeeds(node)) at++;
    isCertain = !isBranch && (!isChained(node) || (isCertain && succeeds(node)));
  }
  return commands;
}

function isMasked(nodes: readonly Node[], at: number, { errexit, pipefail }: ShellOptions): boolean {
  let end = at;
  while (nodes[end].then === "|" && nodes[end + 1]) end++;
  const isPiped = end > at && !pipefail && PASSES_ON.test(nodes[end].words[0] ?? "");
  while (isChained(nodes[end]) && nodes[end + 1]) end++;

  const chain = nodes.slice(at, end + 1);
  const rest = nodes.slice(end + 1);
  if ([...chain.slice(1), ...rest.slice(0, 1)].some(readsStatus)) return false;
  if (isPiped) return true;
  const fallback = chain.findIndex(({ then }) => then === "||");
  if (fallback >= 0) return chain.slice(fallback + 1).every(succeeds);
  if (nodes[end].then === "&") return !rest.some(readsStatus);
  // A condition decides only through what its branches do.
  if (rest[0]?.opener === "then") return rest.every(succeeds);
  return !errexit && rest.length > 0 && !BRANCH.test(rest[0].opener ?? "");
}

const isChained = ({ then }: Node): boolean => then === "&&" || then === "||" || then === "|";

const succeeds = ({ words, opener, body }: Node): boolean =>
  opener ? body.every(succeeds) : SUCCEEDS.test(words.join(" "));

const readsStatus = ({ words, body }: Node): boolean => READS_STATUS.test(words.join(" ")) || body.some(readsStatus);

/** Ends the script with a failure, or notes one for later. */
const exitsBadly = ({ words, body }: Node): boolean =>
  /^exit (?!0$)|^\w+\+?=\S*$/.test(words.join(" ")) || body.some(exitsBadly);

/** From the words of `set`, or the flags of a shell. */
function setOptions(words: readonly string[], options: ShellOptions): ShellOptions {
  words.forEach((word, at) => {
    if (/^[-+][a-z]*e[a-z]*$/.test(word)) options.errexit = word[0] === "-";
    if (word === "errexit" || word === "pipefail") options[word] = words[at - 1]?.[0] === "-";
  });
  return options;
}
