import { AGENT_NAMES } from "../agents/names.ts";
import { DEFAULT_CALLS_PER_HOUR } from "../core/loop/hourly_calls.ts";
import { HOUR, MINUTE, SECOND } from "../core/text/duration.ts";
import {
  command,
  dollars,
  duration,
  list,
  oneOf,
  percentage,
  repeated,
  type SettingType,
  text,
  toggle,
  toggleOr,
  whole,
} from "./setting_types.ts";

export type Topic = "Work" | "Agent" | "Done" | "Limits" | "Git" | "Output" | "Tuning" | "Parallel" | "Named loops";

interface Extras {
  /** The flag, where it is not the name in kebab case. */
  flag?: string;
  short?: string;
  /** Other names that work in the environment and in files. */
  aliases?: string[];
  /** Its name in `.ralphrc` only. */
  rc?: string;
}

export interface Setting<Value> extends Extras {
  topic: Topic;
  type: SettingType<NonNullable<Value>>;
  default: Value;
  help: string;
}

const inTopic = (topic: Topic) =>
<Value, Default extends Value | undefined>(
  type: SettingType<Value>,
  byDefault: Default,
  help: string,
  extras: Extras = {},
) =>
  ({ topic, type, default: byDefault, help, ...extras }) as Setting<
    Default extends undefined ? Value | undefined : Value
  >;

const [work, agent, done, limit, git, output, tuning, parallel, named] =
  (["Work", "Agent", "Done", "Limits", "Git", "Output", "Tuning", "Parallel", "Named loops"] as const).map(inTopic);

const none = undefined;
const seconds = duration("seconds", { zero: true });
const anyAgent: SettingType<string> = {
  ...oneOf(...AGENT_NAMES, "acp:COMMAND"),
  choices: AGENT_NAMES,
  parse: (raw) => typeof raw === "string" && /^acp:\s*\S/.test(raw) ? raw : oneOf(...AGENT_NAMES).parse(raw),
};
const minutes = duration("minutes");

/**
 * Every setting. A row named `maxCost` is the flag `--max-cost`, the variable `RALPH_MAX_COST` and the key `max_cost`.
 * The defaults are a task file's; other kinds of work replace a few.
 */
// deno-fmt-ignore
export const SETTINGS = {
  taskFile: work(text("file"), none, "the task file: Markdown, JSON or YAML", { flag: "task" }),
  promptFile: work(text("file"), none, "your own prompt, reread for each iteration", { flag: "prompt", short: "p" }),

  agent: agent(anyAgent, none, `one of ${AGENT_NAMES.join(", ")}, acp:COMMAND; else the first installed`),
  preferAgent: agent(oneOf(...AGENT_NAMES), none, "the agent to look for first when none is named"),
  agentCommand: agent(command, none, "any shell command as the agent: prompt in, text out"),
  model: agent(text("name"), none, "the model", { short: "m" }),
  claudeModel: agent(text("name"), none, "Claude's model when none is named", { rc: "CLAUDE_MODEL" }),
  defaultModel: agent(text("name"), none, "Cursor's model when none is named"),
  provider: agent(text("name"), none, "the model's provider, where the agent has several"),
  thinking: agent(text("level"), none, "the thinking level, where the agent has one"),
  fallback: agent(list("agent[:model],..."), none, "who takes over on a usage limit, in an outage, or on a box that the agent is stuck on"),
  allowedTools: agent(list("tools"), none, "the only tools that the agent may use; +NAME adds one to the usual", { rc: "ALLOWED_TOOLS" }),
  agentArg: agent(repeated("word"), none, "pass this on to the agent's own program; once for each word"),
  sandbox: agent(toggle, true, "keep the agent and the check from writing outside the repository"),
  writable: agent(repeated("dir"), none, "one more folder that they may write to"),
  outputFormat: agent(oneOf("json", "text"), "json", "how the agent is asked to print", { rc: "CLAUDE_OUTPUT_FORMAT" }),
  continue: agent(toggle, false, "resume the agent's session in each iteration", { rc: "SESSION_CONTINUITY" }),

  check: done(command, none, "the command that must pass before the work is done", { aliases: ["test_command"] }),
  proveCommand: done(command, none, "the part of the check that runs tests, for trials; else all of it"),
  checkEach: done(toggle, true, "check and prove each iteration's work"),
  review: done(toggleOr("agent[:model]"), none, "have a fresh agent approve or reject each tick"),
  checkTimeout: done(minutes, 10 * MINUTE, "how long the check may take"),
  strict: done(toggle, true, "let weakened tests block success"),
  droppedBoxes: done(oneOf("block", "report"), "block", "what a dropped box does to success"),

  maxIterations: limit(whole(0), 20, "iterations in this run; 0 is no cap; each open box adds one to the default, and one for each fallback", { short: "n", aliases: ["MAX_ITERATIONS"] }),
  itemsPerIteration: limit(whole(0), 0, "boxes to give in one iteration; 0 is the usual one"),
  maxCost: limit(dollars, none, "stop when the run has cost this much"),
  maxUsage: limit(percentage, none, "start no iteration once a window of the subscription is this full"),
  maxTime: limit(minutes, none, "stop when the run has lasted this long"),
  calls: limit(whole(1), DEFAULT_CALLS_PER_HOUR, "agent launches an hour", { short: "c", rc: "MAX_CALLS_PER_HOUR" }),
  timeout: limit(duration("minutes", { mostBare: 120 }), HOUR, "how long one iteration may take", { short: "t", rc: "CLAUDE_TIMEOUT_MINUTES" }),
  idleTimeout: limit(duration("minutes", { zero: true }), none, "the longest silence; 10m, or off for agents that work silently"),
  onLimit: limit(oneOf("ask", "wait", "exit"), "ask", "what to do at a usage limit; unanswered, ask waits for a reset within --retry-for"),

  branch: git(text("name"), none, "work on this branch, making it if need be"),
  pr: git(toggle, false, "push at the end, and open a pull request with gh: a draft unless all is done"),
  follow: git(toggle, false, "wait for the pull request's checks and reviews, and fix what they find"),
  followTimeout: git(minutes, HOUR, "how long --follow waits for the checks of one push"),
  autoCommit: git(toggle, false, "commit what the agent leaves uncommitted"),
  pushEvery: git(whole(0), 0, "push after this many commits; 0 is never"),
  push: git(toggle, none, "push after each iteration that commits"),
  allowPush: git(toggle, false, "let the agent itself push to the project's remotes"),
  requireGit: git(toggle, true, "refuse to run outside a git repository"),

  notify: output(command, none, 'run this at each stop, limit, question and parking, with the status on stdin; or "desktop"'),
  verbose: output(toggle, false, "show all progress, and each raw stream line on stderr", { short: "v" }),

  warnThreshold: tuning(whole(1), 70_000, "context tokens at which the agent is told to wrap up", { aliases: ["WARN_THRESHOLD"] }),
  rotateThreshold: tuning(whole(1), 80_000, "context tokens at which the agent is replaced", { aliases: ["ROTATE_THRESHOLD"] }),
  toolGrace: tuning(seconds, 30 * SECOND, "how long a running tool may hold up a rotation"),
  exitGrace: tuning(seconds, 3 * SECOND, "how long the agent may stay alive after its result"),
  killGrace: tuning(seconds, 5 * SECOND, "the time between asking a process to stop and killing it"),
  backoffBase: tuning(seconds, 15 * SECOND, "the first wait after a failure"),
  backoffMax: tuning(seconds, 120 * SECOND, "the longest wait after a failure"),
  retryFor: tuning(minutes, 6 * HOUR, "give up after this long of nothing but transient failures or usage limits"),
  sessionExpiry: tuning(duration("hours"), 24 * HOUR, "the age at which a session is no longer resumed", { rc: "SESSION_EXPIRY_HOURS" }),
  noProgressThreshold: tuning(whole(1), 3, "iterations without progress that open the circuit", { aliases: ["CB_NO_PROGRESS_THRESHOLD"] }),
  sameErrorThreshold: tuning(whole(1), 5, "iterations with the same error that open the circuit", { aliases: ["CB_SAME_ERROR_THRESHOLD"] }),
  outputDeclineThreshold: tuning(whole(1, 100), 100, "the fall in output, in percent, that opens the circuit; 100 is off", { aliases: ["CB_OUTPUT_DECLINE_THRESHOLD"] }),
  maxDoneSignals: tuning(whole(1), 2, "claims in a row that end a run", { aliases: ["MAX_CONSECUTIVE_DONE_SIGNALS"] }),
  maxTestLoops: tuning(whole(0), 0, "test-only iterations in a row that end a run; 0 is off", { aliases: ["MAX_CONSECUTIVE_TEST_LOOPS"] }),
  testPercentageThreshold: tuning(whole(0, 100), 30, "the share of test-only iterations, in percent, that gets a warning", { aliases: ["TEST_PERCENTAGE_THRESHOLD"] }),
  logLimit: tuning(whole(1), 5120, "the size in KB at which a log or raw stream is rotated"),

  worktree: parallel(toggle, false, "work on one box at a time in ralph's own copy, so that you can keep working"),
  parallel: parallel(toggle, false, "give each open box its own agent and worktree"),
  maxParallel: parallel(whole(1), 3, "jobs at once; naming it turns parallel mode on"),
  merge: parallel(toggle, true, "merge each finished job"),
  setup: parallel(command, none, "prepare each worktree with this command"),
  defaultGroup: parallel(whole(0), 999_999, "the group of boxes that name none, which by default is the last", { aliases: ["DEFAULT_GROUP"] }),

  reflectEvery: named(whole(0), 0, "have the agent take stock every this many iterations; 0 is never"),
  useSubagents: named(toggle, false, "give each open box its own fresh agent, one at a time"),
  subagentAgent: named(text("name"), "default", "the agent definition that each of those runs as"),
};

export type SettingName = keyof typeof SETTINGS;

export type Settings = { [Name in SettingName]: typeof SETTINGS[Name]["default"] };

export const SETTING_NAMES = Object.keys(SETTINGS) as SettingName[];

export const settingOf = (name: SettingName): Setting<unknown> => SETTINGS[name] as Setting<unknown>;

export const keyOf = (name: SettingName): string => name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);

export const variableOf = (name: SettingName): string => `RALPH_${keyOf(name).toUpperCase()}`;

export const flagOf = (name: SettingName): string => `--${settingOf(name).flag ?? keyOf(name).replaceAll("_", "-")}`;
