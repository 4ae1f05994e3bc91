import type { Verb } from "../command.ts";
import { MONITOR } from "./run_options.ts";

export const DEMO_LOOP_COMMAND = "__demo-loop";
export const DEMO_AGENT_COMMAND = "__demo-agent";
export const PANE_COMMAND = "__pane";

export const WATCHING: Verb[] = [
  {
    usage: "monitor [dir]",
    summary: "show the live dashboard",
    load: async () => (await import("../monitor.ts")).monitor,
  },
  {
    usage: "steer <text...>",
    summary: "send the agent a message",
    load: async () => (await import("../steer.ts")).steer,
  },
  {
    usage: "stop [dir]",
    summary: "pause after this iteration",
    options: [["--now", "interrupt the agent, and wait until it is gone"]],
    load: async () => (await import("../stop.ts")).stop,
  },
  {
    usage: "demo",
    summary: "watch a scripted agent go through the real loop",
    options: [MONITOR],
    load: async () => (await import("../demo.ts")).demo,
  },
  {
    usage: "completions <shell>",
    summary: "print completions for bash, zsh or fish",
    load: async () => (await import("../completions.ts")).completions,
  },
  {
    usage: `${PANE_COMMAND} <file>`,
    summary: "run, in a tmux pane, the command that --monitor has handed over",
    hidden: true,
    load: async () => (await import("../pane.ts")).pane,
  },
  {
    usage: `${DEMO_LOOP_COMMAND} <dir>`,
    summary: "run the demo in its sample project",
    options: [MONITOR],
    hidden: true,
    load: async () => (await import("../demo.ts")).demoLoop,
  },
  {
    usage: `${DEMO_AGENT_COMMAND} <pace>`,
    summary: "play one iteration of the demo's agent",
    hidden: true,
    load: async () => (await import("../demo_agent.ts")).demoAgent,
  },
];
