import { type Circuit, CLOSED_CIRCUIT } from "../../core/loop/circuit.ts";
import type { LoopCounters } from "../../core/loop/counters.ts";
import { claimBlocker } from "../../core/loop/done.ts";
import type { Outcome } from "../../core/loop/outcome.ts";
import { boxesEvent, notice } from "../../core/record/run_event.ts";
import type { Run } from "../run/run.ts";
import { emitterOf, type Work } from "./work.ts";

/** The circuit that a loop begins with. */
export function initialCircuit({ circuits, emit }: Run, { policy }: Work): Circuit {
  if (!policy.keepsCircuit) return CLOSED_CIRCUIT;
  if (!policy.lastingCircuit || circuits.circuit.state !== "OPEN") {
    circuits.save(CLOSED_CIRCUIT, "a new run");
  }
  emit({ type: "circuit", state: circuits.circuit.state, reason: "" });
  return circuits.circuit;
}

/** Keeps the circuit, and says what the user should know of an iteration that has been decided on. */
export function recordIteration(run: Run, work: Work, outcome: Outcome, before: Circuit, counters: LoopCounters): void {
  const { policy } = work;
  const { circuit, circuit: { state }, testOnly, iterations } = counters;
  const emit = emitterOf(run, work);
  run.emit(boxesEvent(run.workspace.boxesAsPlanned(), run.workspace.record.boxes));
  if (state !== before.state) {
    emit({ type: "circuit", state, reason: circuit.reason || (outcome.progress ? "progress again" : "another box") });
  }
  if (policy.keepsCircuit) run.circuits.save(circuit);

  const reason = outcome.markers.claim && claimBlocker(outcome);
  if (reason) emit({ type: "claim_rejected", reason });
  const share = Math.round(100 * testOnly / iterations);
  if (outcome.markers.testOnly && share > policy.testPercentageThreshold) {
    emit(notice("warn", "TESTING", `${share}% of the iterations were test-only`));
  }
}
