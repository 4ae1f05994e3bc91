import type { Status } from "../core/record/status.ts";
import { readLoop } from "../store/named/loops.ts";

/** The name of the named loop that crashed, if it was one. */
export function crashedLoop(dir: string, { status, live }: Status): string | undefined {
  const loop = status === "crashed" && live ? readLoop(dir, live.title) : undefined;
  return loop?.status === "active" ? loop.name : undefined;
}

export const crashAdvice = (loop: string | undefined): string =>
  `Run \`ralph resume${loop ? ` ${loop}` : ""}\` to carry on.`;
