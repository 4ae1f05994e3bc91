import { readStatus, statusJson } from "../store/status_file.ts";
import { print } from "../ui/terminal.ts";
import type { Call } from "./command.ts";

export function printStatusJson(dir: string): number {
  print(statusJson(readStatus(dir, Date.now())).trimEnd());
  return 0;
}

/** `ralph` with no command. */
export async function bare(call: Call): Promise<number> {
  const { status, circuitStatus, resetCircuit, resetSession } = call.options;
  if (status) return printStatusJson(".");
  if (circuitStatus || resetCircuit || resetSession) return await (await import("./circuit.ts")).circuit(call);
  return await (await import("./work.ts")).runFoundWork(call);
}
