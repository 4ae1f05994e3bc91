import { endOrphans } from "../../system/process_tree.ts";
import type { Call } from "../command.ts";

export async function reap({ args: [owner] }: Call): Promise<number> {
  await endOrphans(Number(owner));
  return 0;
}
