import { parseShell, type ShellNode } from "../syntax/shell.ts";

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

const BRANCH = /^(?:then|else|elif|do|;;)$/;
const SUCCEEDS = /^(?:true|:|echo|printf|exit 0)(?: |$)/;
const PASSES_ON = /^(?:tee|tail|head|cat|sed|sort|cut|wc|true|:)$/;
/** A script that looks at a status may well pass it on. */
const READS_STATUS = /\$\?|PIPESTATUS|^(?:exit|return)$|^wait\b/;

/** The commands that a shell with these `flags` can reach, in order. A parenthesis is a command of its own. */
export function shellFlow(script: string, flags: readonly string[]): FlowCommand[] {
  return walk(parseShell(script), true, setOptions(flags, { errexit: false, pipefail: false, failing: new Set() }));
}

function walk(nodes: readonly ShellNode[], decides: boolean, options: ShellOptions, isBranch = false): FlowCommand[] {
  const commands: FlowCommand[] = [];
  let isCertain = !isBranch;
  for (let at = 0; at < nodes.length; at++) {
    const node = nodes[at];
    const { words, opener, body, then } = node;
    const counts = decides && ((!opener && options.failing.has(words[0])) || !isMasked(nodes, at, options));
    if (opener === "function" && body.some(exitsBadly)) options.failing.add(words[0]);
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

function isMasked(nodes: readonly ShellNode[], at: number, { errexit, pipefail }: ShellOptions): boolean {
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

const isChained = ({ then }: ShellNode): boolean => then === "&&" || then === "||" || then === "|";

const succeeds = ({ words, opener, body }: ShellNode): boolean =>
  opener ? body.every(succeeds) : SUCCEEDS.test(words.join(" "));

const readsStatus = ({ words, body }: ShellNode): boolean =>
  READS_STATUS.test(words.join(" ")) || body.some(readsStatus);

/** Ends the script with a failure, or notes one for later. */
const exitsBadly = ({ words, body }: ShellNode): boolean =>
  /^exit (?!0$)|^\w+\+?=\S*$/.test(words.join(" ")) || body.some(exitsBadly);

/** From the words of `set`, or the flags of a shell. */
function setOptions(words: readonly string[], options: ShellOptions): ShellOptions {
  words.forEach((word, at) => {
    if (/^[-+][a-z]*e[a-z]*$/.test(word)) options.errexit = word[0] === "-";
    if (word === "errexit" || word === "pipefail") options[word] = words[at - 1]?.[0] === "-";
  });
  return options;
}
