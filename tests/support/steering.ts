import { receive } from "./scripted_agent.ts";

/** Like `receive`, but echoes the prompt first, as Claude does. Only then does ralph count a message as delivered. */
export const hear = `sed 's/}$/,"isReplay":true}/' "$PROMPT"\n${receive}`;
