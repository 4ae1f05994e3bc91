// What the commands in verbs.ts take: options of their own, and settings.
import { NAMED_DEFAULTS, SCRIPT_DEFAULTS } from "../store/kind_defaults.ts";
import { SETTING_NAMES, type SettingName, settingOf, type Topic } from "../store/settings_table.ts";
import type { Verb } from "./command.ts";

type Option = NonNullable<Verb["options"]>[number];

export const settingsOn = (...topics: Topic[]): SettingName[] =>
  SETTING_NAMES.filter((name) => topics.includes(settingOf(name).topic));

export const options = (...options: Option[]): Partial<Verb> => ({ options });

const without = (settings: SettingName[], ...names: SettingName[]): SettingName[] =>
  settings.filter((name) => !names.includes(name));

export const AS_JSON: Option = ["--json", "print JSON"];
export const MONITOR: Option = ["--monitor", "open the dashboard beside the loop"];
const DRY_RUN: Option = ["--dry-run", "only print the settings and the prompt"];
const DETACH: Option = ["--detach", "run in the background, and outlive this terminal"];
const RUN_OPTIONS: Option[] = [MONITOR, DRY_RUN, ["-y, --yes", "ask nothing"]];

const FOLLOWING: SettingName[] = ["follow", "followTimeout"];
/** The settings of every loop, whatever its kind of work. */
const LOOP_SETTINGS = without(settingsOn("Agent", "Done", "Limits", "Git", "Output", "Tuning"), ...FOLLOWING);
const ONE_LOOP = [...settingsOn("Work"), ...LOOP_SETTINGS];
const FOUND_WORK = [...ONE_LOOP, ...FOLLOWING, ...settingsOn("Parallel")];
const WHICH_JOBS: SettingName[] = ["taskFile", "branch", "defaultGroup"];
const JOBS_LOOP = without(
  LOOP_SETTINGS,
  ...settingsOn("Git"),
  "continue",
  "itemsPerIteration",
  "droppedBoxes",
  "sessionExpiry",
);
const FOR_A_JOB: SettingName[] = [...WHICH_JOBS, "setup", "autoCommit", "allowPush", ...JOBS_LOOP];

export const TAKES = {
  bare: {
    options: [
      ["-m, --monitor", MONITOR[1]],
      DETACH,
      DRY_RUN,
      ["-y, --yes", "ask nothing (the default with no command)"],
      ["-s, --status", "print the status as JSON"],
      ["--circuit-status", "show the circuit breaker"],
      ["--reset-circuit", "close the circuit breaker"],
      ["--reset-session", "forget the agent's session"],
    ],
    settings: FOUND_WORK,
  },
  loop: { options: [DETACH, ...RUN_OPTIONS], settings: FOUND_WORK },
  once: { options: RUN_OPTIONS, settings: without(ONE_LOOP, "maxIterations") },
  prove: { options: [AS_JSON], settings: ["check", "proveCommand", "checkTimeout", "sandbox", "writable"] },
  queue: {
    options: [
      ["--label <name>", "take the open GitHub issues with this label, and open a pull request for each"],
      ["--dry-run", "only list what would be taken"],
    ],
    settings: [...JOBS_LOOP, "setup", "pr", ...FOLLOWING, "push", "autoCommit", "allowPush"],
  },
  jobList: { options: [AS_JSON], settings: WHICH_JOBS },
  jobRun: { settings: FOR_A_JOB },
  // A repair is an agent's work.
  jobMerge: { settings: [...FOR_A_JOB, "pr"] },
  task: { settings: settingsOn("Work") },
  groups: { settings: [...settingsOn("Work"), "defaultGroup"] },
  doctor: {
    settings: [
      ...settingsOn("Work"),
      "agent",
      "agentCommand",
      "check",
      "sandbox",
      "writable",
      "onLimit",
      "retryFor",
      "fallback",
    ],
  },
  // One short run in a new folder has no session to resume, and no earlier calls to count.
  import: { settings: without(settingsOn("Agent", "Limits"), "continue", "calls", "itemsPerIteration") },
  plan: {
    options: [["--issue <n>", "start from this GitHub issue"], [
      "--pr <n>",
      "check out this pull request, and plan its open reviews and failed checks",
    ]],
    settings: [
      "taskFile",
      "checkTimeout",
      ...without(settingsOn("Agent", "Limits"), "continue", "calls", "itemsPerIteration"),
    ],
  },
  logs: options(
    ["--errors", "the error log instead"],
    ["-n, --lines <n>", "start with this many lines (default: 20)"],
    ["--no-follow", "print them and exit"],
  ),
  report: options(AS_JSON, ["--html [file]", "write it as one page, and print its path"], [
    "--run <id>",
    "that of one run, as `ralph runs` names it",
  ]),
  undo: { settings: [...settingsOn("Work"), "check", "sandbox", "writable"] },
  named: {
    options: [DETACH, ...RUN_OPTIONS],
    settings: [...settingsOn("Named loops"), ...LOOP_SETTINGS],
    defaults: NAMED_DEFAULTS,
  },
  resume: { options: [DETACH, ...RUN_OPTIONS], settings: [...FOUND_WORK, ...settingsOn("Named loops")] },
  script: {
    options: [
      ["-c, --context <text>", "a goal or a hint, which the script gets as state.context"],
      ["--once", "run one iteration"],
      ...RUN_OPTIONS,
    ],
    settings: without(LOOP_SETTINGS, "itemsPerIteration"),
    defaults: SCRIPT_DEFAULTS,
  },
} satisfies Record<string, Partial<Verb>>;
