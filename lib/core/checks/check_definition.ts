import { posix } from "node:path";
import { parseLooseJson } from "../text/json_text.ts";
import { shellQuote } from "../text/plain_text.ts";
import { defaultTarget, findTarget, parseMakefile } from "./makefile.ts";
import { shellFlow } from "./shell_flow.ts";
import { isNamedAsTest } from "./test_files.ts";

type Read = (path: string) => string | undefined;

/** Words that only stand in front of the real command, with their flags, numbers and variables. */
const PREFIX = /^(?:!|env|exec|time|timeout|nice|command|npx|bunx|cross-env|-.*|\d+[smh]?|\w+=.*)$/s;
const RUN_WRAPPER = /^(?:uv|poetry|pipenv|pdm|bundle)$/;
const PACKAGE_MANAGER = /^(?:npm|pnpm|yarn|bun)$/;
const SHELL = /^(?:(?:ba|z|da)?sh|source|\.)$/;
const INTERPRETER = /^(?:node|deno|bun|tsx|ts-node|python[\d.]*|ruby|perl|php|pwsh)$/;
const FOLDER_FLAG = /^(?:-C|--prefix|--cwd|--dir|--directory)$/;
const WORKSPACE_FLAG = /^(?:-[rwF]|-ws|--recursive|--filter|--workspaces?)$/;
/** A program in another language that ends well before it has done anything, but for imports and comments. */
const DOES_NOTHING = /^(?:(?:#|\/\/|import |from |.*\brequire\().*\n|\s)*(?:$|(?:\w+\.)?exit\(0?\))/;

/** A command that the check comes down to. */
export interface Step {
  words: string[];
  /** The label of the script or target that holds it. */
  where: string;
  /** The label of the one that keeps its failure from failing the check. */
  maskedIn?: string;
}

export interface Definition {
  /** By label, each package script, Make target and script file that the check leads to. */
  texts: Record<string, string>;
  steps: Step[];
}

type Place = Omit<Step, "words"> & { folder: string };

/** What the check really runs. `read` takes a path relative to the project. */
export function checkDefinition(command: string, read: Read): Definition {
  const tracer = new Tracer(read);
  // The command is the user's own, so all of it is taken to count.
  tracer.followShell(command, { folder: ".", where: "command" }, ["-e", "-o", "pipefail"]);
  return { texts: Object.fromEntries(tracer.texts), steps: tracer.steps };
}

/** Each `follow` that returns a boolean says whether it found the commands behind a name. */
class Tracer {
  readonly texts = new Map<string, string>();
  readonly steps: Step[] = [];
  private readonly entered = new Set<string>();

  constructor(private readonly read: Read) {}

  /** What a script file sources is often the very code under test, so that is left out when `inFile`. */
  followShell(script: string, start: Place, flags: string[] = [], inFile = false): void {
    const { where } = start;
    let { folder } = start;
    const outerFolders: string[] = [];
    for (const command of shellFlow(script, flags)) {
      const words = withoutPrefixes(command.words);
      const [program, ...args] = words;
      const maskedIn = start.maskedIn ?? (command.decides ? undefined : where);
      if (program === "(") outerFolders.push(folder);
      else if (program === ")") folder = outerFolders.pop() ?? folder;
      else if (program === "cd" && /^[^$~/]+(?:\/|$)/.test(args[0] ?? "")) folder = posix.join(folder, args[0]);
      else if (program && !(inFile && /^(?:source|\.)$/.test(program))) {
        if (!this.followCommand(program, args, { folder, where, maskedIn })) {
          this.steps.push({ words, where, maskedIn });
        }
      }
    }
  }

  private followCommand(program: string, allArgs: string[], start: Place): boolean {
    const name = posix.basename(program);
    if (SHELL.test(name)) {
      const [operand] = operandsOf(allArgs, /^-[a-z]*o$/);
      if (!operand) return false;
      const flags = allArgs.slice(0, allArgs.indexOf(operand));
      if (!flags.some((flag) => /^-[a-z]*c$/.test(flag))) return this.followFile(operand, start, flags);
      this.followShell(operand, start, flags);
      return true;
    }

    const args = allArgs.flatMap((arg) => /^--[\w-]+=/.test(arg) ? arg.split(/=(.*)/s, 2) : [arg]);
    const place = { ...start, folder: posix.join(start.folder, valueOf(args, FOLDER_FLAG) ?? ".") };
    const operands = operandsOf(args, FOLDER_FLAG);
    const [verb, afterVerb] = operands;

    if (/^g?make$/.test(name)) return this.followMake(args, place);
    if (name === "deno" && verb === "task") return this.followTask(afterVerb, place);
    if (name === "run-s" || name === "run-p" || name === "npm-run-all") {
      return operands.map((script) => this.followScript(script, place)).every(Boolean);
    }
    if (name === "node" && args.includes("--run")) return this.followScript(verb, place);
    if (!PACKAGE_MANAGER.test(name) && !INTERPRETER.test(name)) {
      return program.includes("/") && this.followFile(program, start);
    }
    const runsTests = INTERPRETER.test(name) && (verb === "test" || args.includes("-m") || args.includes("--test"));
    const subject = verb === "run" || verb === "run-script" ? afterVerb : verb;
    if (runsTests || !subject || args.some((arg) => PACKAGE_MANAGER.test(name) && WORKSPACE_FLAG.test(arg))) {
      return false;
    }
    if (PACKAGE_MANAGER.test(name)) {
      const script = name === "npm" && subject === "t" ? "test" : subject;
      const passed = allArgs.includes("--") ? allArgs.slice(allArgs.indexOf("--") + 1) : [];
      if (this.followScript(script, place, passed)) return true;
      // The others would run a program of that name.
      if (name === "npm") return (script === "test" || subject !== verb) && this.hasPackage(place);
    }
    return INTERPRETER.test(name) && !isNamedAsTest(subject) && this.followFile(subject, place);
  }

  private followScript(name: string, place: Place, passed: string[] = []): boolean {
    const path = posix.join(place.folder, "package.json");
    let isFound = false;
    for (const [key, body] of Object.entries(this.readTable(path, "scripts"))) {
      const isNamed = name?.endsWith("*") ? key.startsWith(name.replace(/\*+$/, "")) : key === name;
      if (typeof body !== "string" || !(isNamed || key === `pre${name}` || key === `post${name}`)) continue;
      isFound ||= isNamed;
      const inside = this.enter(`${path} script "${key}"`, body, place);
      if (inside) this.followShell([body, ...isNamed ? passed.map(shellQuote) : []].join(" "), inside);
    }
    return isFound;
  }

  private followTask(name: string, place: Place): boolean {
    for (const path of ["deno.json", "deno.jsonc"].map((file) => posix.join(place.folder, file))) {
      const tasks = this.readTable(path, "tasks");
      if (!Object.hasOwn(tasks, name)) continue;
      const task = tasks[name];
      const { command = "", dependencies } = typeof task === "string" ? { command: task } : asTable(task);
      const needs = Array.isArray(dependencies) ? dependencies.map(String) : [];
      const inside = this.enter(`${path} task "${name}"`, [...needs, command].join("\n"), place);
      if (!inside) return true;
      for (const need of needs) this.followTask(need, inside);
      this.followShell(String(command), inside);
      return true;
    }
    return this.followScript(name, place);
  }

  private followMake(args: string[], place: Place): boolean {
    const chosen = valueOf(args, /^(?:-f|--file)$/);
    for (const file of chosen ? [chosen] : ["GNUmakefile", "Makefile", "makefile"]) {
      const path = posix.join(place.folder, file);
      const text = this.readInside(path);
      if (text === undefined) continue;
      const makefile = parseMakefile(text);
      const goals = operandsOf(args, /^(?:-[Cf]|--file|--directory)$/).filter((arg) => !/=|^\d+$/.test(arg));
      const pending = goals.length > 0 ? goals : [defaultTarget(makefile) ?? ""];
      for (const name of pending) {
        const target = findTarget(makefile, name);
        // A pattern or an included file may have the rule.
        if (!target) this.steps.push({ words: ["make", name], where: path, maskedIn: place.maskedIn });
        const inside = target && this.enter(`${path} target "${name}"`, target.text, place);
        if (!inside) continue;
        // Rules that build files change as the project grows; they are not the check.
        pending.push(...target.prerequisites.filter((need) => !/[./]/.test(need)));
        for (const { command, ignoresFailure } of target.recipe) {
          const maskedIn = inside.maskedIn ?? (ignoresFailure ? inside.where : undefined);
          this.followShell(command, { ...inside, maskedIn }, makefile.shellFlags);
        }
      }
      return true;
    }
    return false;
  }

  /** `shellFlags` are given when a shell runs the file. */
  private followFile(file: string, place: Place, shellFlags?: string[]): boolean {
    if (posix.isAbsolute(file)) return false;
    const path = posix.join(place.folder, file);
    const text = /(?:^|\/)(?:node_modules|\.?venv|dist|build|target)\//.test(path) ? undefined : this.readInside(path);
    if (text === undefined || text.includes("\0")) return false;
    const inside = this.enter(path, text, place);
    if (!shellFlags && !isShellScript(path, text)) return DOES_NOTHING.test(text);
    if (inside) this.followShell(text, inside, shellFlags ?? /^#!.*/.exec(text)?.[0].split(" "), true);
    return true;
  }

  /** Nothing if it has been followed already, which ends cycles. */
  private enter(label: string, text: string, place: Place): Place | undefined {
    const visit = `${label} ${place.maskedIn === undefined}`;
    if (this.entered.has(visit)) return undefined;
    this.entered.add(visit);
    this.texts.set(label, text);
    return { ...place, where: label };
  }

  private hasPackage({ folder }: Place): boolean {
    return this.readInside(posix.join(folder, "package.json")) !== undefined;
  }

  private readInside(path: string): string | undefined {
    return path.includes("$") ? undefined : this.read(path);
  }

  private readTable(path: string, key: string): Record<string, unknown> {
    const parsed = parseLooseJson(this.readInside(path) ?? "{}");
    return "value" in parsed ? asTable(asTable(parsed.value)[key]) : {};
  }
}

function isShellScript(path: string, text: string): boolean {
  return path.endsWith(".sh") || /^#!.*sh\b/.test(text);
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
