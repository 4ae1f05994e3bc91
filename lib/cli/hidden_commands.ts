// The commands by which ralph starts itself again.

export const DEMO_LOOP_COMMAND = "__demo-loop";
export const DEMO_AGENT_COMMAND = "__demo-agent";
export const PANE_COMMAND = "__pane";
