import type { Verb } from "../command.ts";
import { DEMO_AGENT_COMMAND, DEMO_LOOP_COMMAND, PANE_COMMAND } from "../hidden_commands.ts";
import { MONITOR } from "./run_options.ts";

export const WATCHING: Verb[] = [
  {
    usage: "monitor [dir]",
    summary: "show the live dashboard",
    load: async () => (await import("../commands/monitor.ts")).monitor,
  },
  {
    usage: "steer <text...>",
    summary: "send the agent a message",
    load: async () => (await import("../commands/steer.ts")).steer,
  },
  {
    usage: "stop [dir]",
    summary: "pause after this iteration",
    options: [["--now", "interrupt the agent, and wait until it is gone"]],
    load: async () => (await import("../commands/stop.ts")).stop,
  },
  {
    usage: "demo",
    summary: "watch a scripted agent go through the real loop",
    options: [MONITOR],
    load: async () => (await import("../commands/demo.ts")).demo,
  },
  {
    usage: "completions <shell>",
    summary: "print completions for bash, zsh or fish",
    load: async () => (await import("../commands/completions.ts")).completions,
  },
  {
    usage: `${PANE_COMMAND} <file>`,
    summary: "run, in a tmux pane, the command that --monitor has handed over",
    hidden: true,
    load: async () => (await import("../tmux/pane.ts")).pane,
  },
  {
    usage: `${DEMO_LOOP_COMMAND} <dir>`,
    summary: "run the demo in its sample project",
    options: [MONITOR],
    hidden: true,
    load: async () => (await import("../commands/demo.ts")).demoLoop,
  },
  {
    usage: `${DEMO_AGENT_COMMAND} <pace>`,
    summary: "play one iteration of the demo's agent",
    hidden: true,
    load: async () => (await import("../commands/demo_agent.ts")).demoAgent,
  },
];
