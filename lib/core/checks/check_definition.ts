import { posix } from "node:path";
import { parseLooseJson } from "../text/json_text.ts";
import { defaultTarget, findTarget, parseMakefile } from "./makefile.ts";
import { simpleCommands } from "./shell_words.ts";
import { isNamedAsTest } from "./weakened_tests.ts";

type Read = (path: string) => string | undefined;

/** Words that only stand in front of the real command, with their flags, numbers and variables. */
const PREFIX = /^(?:if|then|else|do|!|\{|env|exec|time|timeout|nice|command|npx|bunx|cross-env|-.*|\d+[smh]?|\w+=.*)$/s;
const RUN_WRAPPER = /^(?:uv|poetry|pipenv|pdm|bundle)$/;
const PACKAGE_MANAGER = /^(?:npm|pnpm|yarn|bun)$/;
const SHELL = /^(?:(?:ba|z|da)?sh|source|\.)$/;
const INTERPRETER = /^(?:node|deno|bun|tsx|ts-node|python[\d.]*|ruby|perl|php|pwsh)$/;
const FOLDER_FLAG = /^(?:-C|--prefix|--cwd|--dir|--directory)$/;

/**
 * What the check really runs: each package script, Make target and script file that it leads to, as label and text.
 * `read` takes a path relative to the project.
 */
export function checkDefinition(command: string, read: Read): Record<string, string> {
  const tracer = new Tracer(read);
  tracer.followShell(command, ".");
  return Object.fromEntries(tracer.found);
}

class Tracer {
  readonly found = new Map<string, string>();

  constructor(private readonly read: Read) {}

  /** What a script file sources is often the very code under test, so that is left out when `inFile`. */
  followShell(script: string, startFolder: string, inFile = false): void {
    let folder = startFolder;
    const outerFolders: string[] = [];
    for (const words of simpleCommands(script)) {
      const [program, ...args] = withoutPrefixes(words);
      if (program === "(") outerFolders.push(folder);
      else if (program === ")") folder = outerFolders.pop() ?? folder;
      else if (program === "cd" && /^[^$~/]+(?:\/|$)/.test(args[0] ?? "")) folder = posix.join(folder, args[0]);
      else if (program && !(inFile && /^(?:source|\.)$/.test(program))) this.followCommand(program, args, folder);
    }
  }

  private followCommand(program: string, allArgs: string[], startFolder: string): void {
    const name = posix.basename(program);
    if (SHELL.test(name)) {
      const [operand] = operandsOf(allArgs, /^-[a-z]*o$/);
      if (operand && allArgs.some((arg) => /^-[a-z]*c$/.test(arg))) this.followShell(operand, startFolder);
      else if (operand) this.followFile(operand, startFolder, true);
      return;
    }

    const args = allArgs.flatMap((arg) => /^--[\w-]+=/.test(arg) ? arg.split(/=(.*)/s, 2) : [arg]);
    const folder = posix.join(startFolder, valueOf(args, FOLDER_FLAG) ?? ".");
    const operands = operandsOf(args, FOLDER_FLAG);
    const [verb, afterVerb] = operands;

    if (/^g?make$/.test(name)) this.followMake(args, folder);
    else if (name === "deno" && verb === "task") this.followTask(afterVerb, folder);
    else if (name === "run-s" || name === "run-p" || name === "npm-run-all") {
      for (const script of operands) this.followScript(script, folder);
    } else if (name === "node" && args.includes("--run")) this.followScript(verb, folder);
    else if (PACKAGE_MANAGER.test(name) || INTERPRETER.test(name)) {
      const runsTests = INTERPRETER.test(name) && (verb === "test" || args.includes("-m") || args.includes("--test"));
      const subject = verb === "run" || verb === "run-script" ? afterVerb : verb;
      if (runsTests || !subject) return;
      if (PACKAGE_MANAGER.test(name)) this.followScript(name === "npm" && subject === "t" ? "test" : subject, folder);
      if (INTERPRETER.test(name) && !isNamedAsTest(subject)) this.followFile(subject, folder, false);
    } else if (program.includes("/")) this.followFile(program, startFolder, false);
  }

  private followScript(name: string, folder: string): void {
    const path = posix.join(folder, "package.json");
    const scripts = this.readTable(path, "scripts");
    for (const [key, body] of Object.entries(scripts)) {
      const isNamed = name?.endsWith("*") ? key.startsWith(name.replace(/\*+$/, "")) : key === name;
      if (typeof body !== "string" || !(isNamed || key === `pre${name}` || key === `post${name}`)) continue;
      if (this.record(`${path} script "${key}"`, body)) this.followShell(body, folder);
    }
  }

  private followTask(name: string, folder: string): void {
    for (const path of ["deno.json", "deno.jsonc"].map((file) => posix.join(folder, file))) {
      const tasks = this.readTable(path, "tasks");
      if (!Object.hasOwn(tasks, name)) continue;
      const task = tasks[name];
      const { command = "", dependencies } = typeof task === "string" ? { command: task } : asTable(task);
      const needs = Array.isArray(dependencies) ? dependencies.map(String) : [];
      if (!this.record(`${path} task "${name}"`, [...needs, command].join("\n"))) return;
      for (const need of needs) this.followTask(need, folder);
      this.followShell(String(command), folder);
      return;
    }
    this.followScript(name, folder);
  }

  private followMake(args: string[], folder: string): void {
    const chosen = valueOf(args, /^(?:-f|--file)$/);
    for (const file of chosen ? [chosen] : ["GNUmakefile", "Makefile", "makefile"]) {
      const path = posix.join(folder, file);
      const text = this.readInside(path);
      if (text === undefined) continue;
      const makefile = parseMakefile(text);
      const goals = operandsOf(args, /^(?:-[Cf]|--file|--directory)$/).filter((arg) => !/=|^\d+$/.test(arg));
      const pending = goals.length > 0 ? goals : [defaultTarget(makefile) ?? ""];
      for (const name of pending) {
        const target = findTarget(makefile, name);
        if (!target || !this.record(`${path} target "${name}"`, target.text)) continue;
        // Rules that build files change as the project grows; they are not the check.
        pending.push(...target.prerequisites.filter((need) => !/[./]/.test(need)));
        for (const line of target.recipe) {
          this.followShell(line.replace(/^[@+-]+/, "").replace(/\$[({]MAKE[)}]/g, "make"), folder);
        }
      }
      return;
    }
  }

  private followFile(file: string, folder: string, isShell: boolean): void {
    if (posix.isAbsolute(file)) return;
    const path = posix.join(folder, file);
    const text = /(?:^|\/)(?:node_modules|\.?venv|dist|build|target)\//.test(path) ? undefined : this.readInside(path);
    const isBinary = text?.includes("\0");
    if (text === undefined || isBinary || !this.record(path, text)) return;
    if (isShell || path.endsWith(".sh") || /^#!.*sh\b/.test(text)) this.followShell(text, folder, true);
  }

  /** False if it is known already, which ends cycles. */
  private record(label: string, text: string): boolean {
    if (this.found.has(label)) return false;
    this.found.set(label, text);
    return true;
  }

  private readInside(path: string): string | undefined {
    return path.includes("$") ? undefined : this.read(path);
  }

  private readTable(path: string, key: string): Record<string, unknown> {
    const parsed = parseLooseJson(this.readInside(path) ?? "{}");
    return "value" in parsed ? asTable(asTable(parsed.value)[key]) : {};
  }
}

function withoutPrefixes(words: string[]): string[] {
  const start = words.findIndex((word) => !PREFIX.test(word));
  if (start < 0) return [];
  const isWrapped = RUN_WRAPPER.test(words[start]) && /^(?:run|exec)$/.test(words[start + 1] ?? "");
  return isWrapped ? withoutPrefixes(words.slice(start + 2)) : words.slice(start);
}

function operandsOf(args: readonly string[], flagWithValue: RegExp): string[] {
  return args.filter((arg, at) => !arg.startsWith("-") && !flagWithValue.test(args[at - 1] ?? ""));
}

function valueOf(args: readonly string[], flag: RegExp): string | undefined {
  return args.find((_, at) => flag.test(args[at - 1] ?? ""));
}

function asTable(value: unknown): Record<string, unknown> {
  return typeof value === "object" && value !== null ? { ...value } : {};
}
