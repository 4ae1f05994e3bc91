// Nothing checks a script's types before it runs, so all that it hands over is read here.
import { didYouMean } from "../../core/text/suggest.ts";
import type { StepOptions } from "../../engine/agent/run_agent.ts";
import type { Step } from "../../engine/loop/work.ts";
import { SCRIPT_DEFAULTS } from "../../store/kind_defaults.ts";
import { duration, list, type SettingType, text, toggle, whole } from "../../store/setting_types.ts";
import { ScriptFault, show } from "./fault.ts";
import type { LoopConfig, RunOptions, State, SupervisorConfig } from "./ralph.d.ts";

/** A `LoopConfig` that has been read. Its timeout is in milliseconds. */
export interface Loop extends LoopConfig {
  timeout: number;
  pushEvery: number;
  maxIterations: number;
  continuous: boolean;
  /** The stack at the call of `loop()`, for faults that have no place of their own. */
  stack?: string;
}

export interface Command {
  argv: string[];
  timeout: number;
}

type Type<Value> = Pick<SettingType<Value>, "expected" | "parse">;
type Types = Record<string, Type<unknown>>;
type Values<Shape extends Types> = { [Key in keyof Shape]: NonNullable<ReturnType<Shape[Key]["parse"]>> };

const words = text("text");
const timeout = duration("seconds");

const callback = <Result>(): Type<(state: State) => Result> => ({
  expected: "a function",
  parse: (raw) => typeof raw === "function" ? raw as (state: State) => Result : undefined,
});

const argv: Type<string[]> = {
  expected: 'a list of strings, such as ["make", "test"]',
  parse: (raw) => Array.isArray(raw) && raw[0] && raw.every((word) => typeof word === "string") ? raw : undefined,
};

const RUN_OPTIONS = {
  model: words,
  provider: words,
  models: words,
  thinking: words,
  tools: list("tools"),
  timeout,
} satisfies Record<keyof RunOptions, Type<unknown>>;

const SUPERVISOR = { every: whole(1), run: callback() } satisfies Record<keyof SupervisorConfig, Type<unknown>>;

const LOOP = {
  name: words,
  taskFile: words,
  timeout,
  pushEvery: whole(0),
  maxIterations: whole(0),
  continuous: toggle,
  supervisor: { expected: "an object", parse: (raw) => readFields("the supervisor", raw, SUPERVISOR, "every", "run") },
  run: callback<ReturnType<LoopConfig["run"]>>(),
} satisfies Record<keyof LoopConfig, Type<unknown>>;

function read<Value>(what: string, raw: unknown, { parse, expected }: Type<Value>): Value {
  const value = parse(raw);
  if (value !== undefined) return value;
  const clue = typeof raw === "string" || typeof raw === "number" ? String(raw) : undefined;
  throw new ScriptFault(`${what} must be ${expected}, not ${show(raw)}.`, clue);
}

function readFields<Shape extends Types, Needed extends keyof Shape & string = never>(
  owner: string,
  raw: unknown,
  shape: Shape,
  ...needed: Needed[]
): Partial<Values<Shape>> & Pick<Values<Shape>, Needed> {
  if (typeof raw !== "object" || raw === null || Array.isArray(raw)) {
    throw new ScriptFault(`The options of ${owner} must be an object, not ${show(raw)}.`);
  }
  const known = Object.keys(shape);
  const values: Record<string, unknown> = {};
  for (const [key, value] of Object.entries(raw)) {
    if (!known.includes(key)) {
      const hint = didYouMean(key, known) || ` Its options are ${known.join(", ")}.`;
      throw new ScriptFault(`"${key}" is not an option of ${owner}.${hint}`, key);
    }
    if (value !== undefined) values[key] = read(`"${key}" of ${owner}`, value, shape[key]);
  }
  const missing = needed.find((key) => !(key in values));
  if (missing) throw new ScriptFault(`"${missing}" is missing from ${owner}. It must be ${shape[missing].expected}.`);
  return values as Values<Shape>;
}

export const readText = (what: string, raw: unknown): string => read(what, raw, words).trim();

export const readRunOptions = (owner: string, raw: unknown = {}): StepOptions => readFields(owner, raw, RUN_OPTIONS);

export const readSupervisorOptions = (raw: unknown = {}): StepOptions & { every: number } =>
  readFields("supervisor()", raw, { ...RUN_OPTIONS, every: SUPERVISOR.every }, "every");

export function readLoop(raw: unknown): Loop {
  const { timeout, maxIterations } = SCRIPT_DEFAULTS;
  const defaults = { timeout, pushEvery: 0, maxIterations, continuous: false };
  return { ...defaults, ...readFields("loop()", raw, LOOP, "taskFile", "run"), stack: new Error().stack };
}

export function readCommand(command: unknown, options: unknown = {}): Command {
  return {
    argv: read("The command of runCommand()", command, argv),
    timeout: readFields("runCommand()", options, { timeout }).timeout ?? SCRIPT_DEFAULTS.timeout,
  };
}

const actions = new WeakSet<object>();

/** Marks a step as made by the API, and so as read. */
export function sealed(step: Step): Step {
  actions.add(step);
  return step;
}

export function readAction(raw: unknown, { stack }: Loop): Step {
  if (actions.has(raw as object)) return raw as Step;
  throw new ScriptFault(`run() must return work(), generate() or halt(), not ${show(raw)}.`, undefined, stack);
}
