import { existsSync } from "node:fs";
import { join } from "node:path";
import { CLOSED_CIRCUIT } from "../../core/loop/circuit.ts";
import { oneLine } from "../../core/text/plain_text.ts";
import { CircuitStore } from "../../store/circuit_store.ts";
import { AT_ROOT, CIRCUIT } from "../../store/paths.ts";
import { openProject } from "../../store/project.ts";
import { withRunLock } from "../../store/run_lock.ts";
import { SessionStore } from "../../store/session_store.ts";
import { statusFile } from "../../store/status_file.ts";
import { table } from "../../ui/layout.ts";
import { complain, print } from "../../ui/terminal.ts";
import type { Call } from "../command.ts";

const CHANGES_SHOWN = 10;

function show(dir: string): void {
  const { circuit, history } = new CircuitStore(dir);
  const changes = history.slice(-CHANGES_SHOWN).map(({ timestamp, from, to, reason }) =>
    `${timestamp}  ${from} → ${to}: ${oneLine(reason)}`
  );
  print(`Circuit breaker: ${circuit.state}${circuit.reason && ` (${oneLine(circuit.reason)})`}`);
  print(table([
    ["Without progress", `${circuit.withoutProgress} in a row`],
    ["Same error", `${circuit.sameErrors} in a row`],
    ["History", changes.join("\n") || "none"],
  ]));
  if (circuit.state === "OPEN") {
    print("Fix the cause. A PROMPT.md then needs `ralph --reset-circuit`, and other work only `ralph resume`.");
  }
}

function closeCircuit(dir: string): void {
  if (existsSync(join(dir, CIRCUIT))) {
    new CircuitStore(dir, complain).save(CLOSED_CIRCUIT, "reset by the user");
  }
  const status = statusFile(dir).read();
  if (status) statusFile(dir).write({ ...status, circuit: "CLOSED" });
  print("The circuit breaker is closed.");
}

function forgetSession(dir: string, reason: string): void {
  const places = existsSync(join(dir, AT_ROOT.session)) ? [true, false] : [false];
  const forgotten = places.filter((atRoot) => new SessionStore(dir, atRoot, complain).reset(reason));
  print(
    forgotten.length > 0 ? "The session is reset: the next iteration starts fresh." : "There is no session to reset.",
  );
}

/** --circuit-status, --reset-circuit and --reset-session. */
export async function circuit({ options }: Call): Promise<number> {
  const project = await openProject();
  if (options.resetCircuit || options.resetSession) {
    await withRunLock(project, () => {
      if (options.resetCircuit) closeCircuit(project.dir);
      forgetSession(project.dir, options.resetCircuit ? "--reset-circuit" : "--reset-session");
    });
  }
  if (options.circuitStatus) show(project.dir);
  return 0;
}
