import type { Outcome } from "../../lib/core/loop/outcome.ts";
import { ORDINARY, type Policy } from "../../lib/core/loop/policy.ts";

export const POLICY: Policy = {
  ...ORDINARY,
  maxIterations: 0,
  checkEach: false,
  autoCommit: false,
  strict: false,
  maxDoneSignals: 2,
  maxTestLoops: 0,
  retryFor: 1000,
  onLimit: "ask",
  backoffBase: 15_000,
  backoffMax: 120_000,
  noProgressThreshold: 3,
  sameErrorThreshold: 5,
  outputDeclineThreshold: 100,
};

export const WORKING: Outcome = {
  step: "work",
  ending: "exited",
  markers: {},
  contextFull: false,
  outputBytes: 1000,
  written: [],
  boxes: { done: 1, open: 1, total: 2 },
  iteration: 1,
  findings: [],
  hasCheck: false,
  ticked: 0,
  committed: false,
  progress: true,
  hasFallback: false,
  now: 0,
  jitter: 0,
};
