import process from "node:process";

/** The hidden verb by which a second ralph cleans up after one that was killed. */
export const REAP_COMMAND = "__reap";

/** The hidden verb by which ralph confines itself, and then becomes another program. */
export const CONFINE_COMMAND = "__confine";

/** The argv that starts this same program: the binary, or Deno with the source. */
export function selfCommand(): string[] {
  return "deno" in process.versions ? [process.execPath, "run", "-A", process.argv[1]] : [process.execPath];
}
