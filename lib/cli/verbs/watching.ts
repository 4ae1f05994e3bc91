import type { Verb } from "../command.ts";

export const DEMO_LOOP_COMMAND = "__demo-loop";
export const DEMO_AGENT_COMMAND = "__demo-agent";

export const WATCHING: Verb[] = [
  {
    usage: "demo",
    summary: "watch a scripted agent go through the real loop",
    load: async () => (await import("../demo.ts")).demo,
  },
  {
    usage: `${DEMO_LOOP_COMMAND} <dir>`,
    summary: "run the demo in its sample project",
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
