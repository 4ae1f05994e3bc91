import type { Call } from "../command.ts";
import { runFoundWork } from "../start/work.ts";

export const loop = (call: Call): Promise<number> => runFoundWork(call, { confirm: true });

export const once = (call: Call): Promise<number> => runFoundWork(call, { traits: { once: true } });
