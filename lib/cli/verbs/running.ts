import type { Verb } from "../command.ts";
import { DRY_RUN, LOOP_SETTINGS, RUN_OPTIONS, settingsOn } from "./run_options.ts";

const ONE_LOOP = [...settingsOn("Work"), ...LOOP_SETTINGS];
const ANY_WIDTH = [...ONE_LOOP, ...settingsOn("Parallel")];

export const BARE: Verb = {
  usage: "ralph",
  summary: "Runs a coding agent in a loop until the work is provably done.",
  options: [
    ["-m, --monitor", "open the dashboard beside the loop"],
    DRY_RUN,
    ["-y, --yes", "ask nothing (the default with no command)"],
    ["-s, --status", "print the status as JSON"],
    ["--circuit-status", "show the circuit breaker"],
    ["--reset-circuit", "close the circuit breaker"],
    ["--reset-session", "forget the agent's session"],
  ],
  settings: ANY_WIDTH,
  load: async () => (await import("../commands/bare.ts")).bare,
};

export const RUNNING: Verb[] = [
  {
    usage: "run [dir]",
    summary: "ask a few questions, then loop",
    options: RUN_OPTIONS,
    settings: ANY_WIDTH,
    load: async () => (await import("../commands/run.ts")).run,
  },
  {
    usage: "loop [dir]",
    summary: "loop, by flags alone",
    options: RUN_OPTIONS,
    settings: ANY_WIDTH,
    load: async () => (await import("../commands/loop.ts")).loop,
  },
  {
    usage: "once [dir]",
    summary: "run one iteration",
    options: RUN_OPTIONS,
    settings: ONE_LOOP.filter((name) => name !== "maxIterations"),
    load: async () => (await import("../commands/loop.ts")).once,
  },
];
