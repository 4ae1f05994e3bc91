import { reapChildrenOf } from "../../system/reaper.ts";
import type { Call } from "../command.ts";

export async function reap({ args: [owner] }: Call): Promise<number> {
  await reapChildrenOf(Number(owner));
  return 0;
}
