import { stripVTControlCharacters } from "node:util";
import type { AgentEvent, Failure, FailureKind } from "../core/agent_event.ts";
import { parseResetTime } from "../core/reset_time.ts";
import type { Exit } from "./agent.ts";

/** An error that an agent's CLI reported, with the structured fields that came with it. They outrank its wording. */
export interface ProviderError {
  message: string;
  status?: number;
  kind?: FailureKind;
  resetsAt?: number;
}

/** The three causes of a fatal failure have different fixes. */
type Cause = FailureKind | "billing" | "login" | "model";

const MAX_MESSAGE = 2000;

/** The first match decides: a used-up allowance and an empty account both come as a 429, for one. */
const WORDINGS: [Cause, RegExp][] = [
  ["transient", /not your usage limit/i],
  ["lost_session", /no (conversation|session|rollout|previous sessions) found|session not found/i],
  ["lost_session", /(invalid session identifier|--resume requires a valid session)/i],
  ["overflow", /prompt is too long|context[ _](window|length)|input token count.*exceeds/i],
  [
    "usage_limit",
    /usage[ _]limit|(hit|reached) your [\w -]{0,30}(?<!rate )limit|(hour|daily|weekly|session) limit reached/i,
  ],
  ["usage_limit", /exhausted your (daily quota|capacity)|quota will reset/i],
  ["transient", /please retry in [\d.]+m?s/i],
  ["billing", /credit balance|insufficient[ _](quota|credits|balance|funds)|quota exceeded\.|billing details/i],
  ["login", /(invalid|incorrect|missing|no) (x-)?api[ _-]key|api[ _]key (is )?(not valid|invalid|missing)/i],
  ["login", /not logged in|unauthori[sz]ed|unauthenticated|authentication[ _](required|failed|error)|to authenticate/i],
  [
    "login",
    /invalid authentication|set an auth method|missing environment variable|specify the \w+_KEY|run '?\w+ login/i,
  ],
  ["model", /cannot use this model|named models unavailable|no models available/i],
  ["model", /selected model|unknown model|model_not_found|model\b.{0,80}(not found|does not exist|not supported)/i],
  ["fatal", /^error: (unknown option|unexpected argument)|^unknown (option|argument)|cannot be used with root/i],
  ["fatal", /not running in a trusted directory|workspace trust required/i],
  ["transient", /rate[ _-]?limit|too many requests|overloaded|resource_exhausted|high demand|at capacity/i],
  ["transient", /server[ _]error|service unavailable|bad gateway|timed out|fetch failed|socket hang up/i],
  ["transient", /connection (error|refused|reset|lost|stalled|closed)|(cannot|unable to) connect|network error/i],
  [
    "transient",
    /RetriableError|resource has been exhausted|stream disconnected|ECONN(REFUSED|RESET)|ETIMEDOUT|ENOTFOUND|EAI_AGAIN/i,
  ],
];

const STATUS_IN_TEXT = /(?:^|status:? |"code": ?|API Error: |HTTP )([45]\d\d)\b/i;
/** How many lines at the end of standard error may hold the cause of an exit. */
const LAST_WORDS = 12;
const STACK_FRAME = /^\s+at /;

const FIXES = {
  billing: "Add credit to the account, or check its plan.",
  model: "Choose another model with --model.",
};

/** Classifies an error of the CLI itself. `loginFix` says how to log in to that CLI. */
export function classify(error: ProviderError, now: number, loginFix: string): Failure {
  const message = error.message.trim().slice(0, MAX_MESSAGE) || "The agent failed without saying why.";
  const cause = error.kind ?? causeOf(message, error.status) ?? "other";
  switch (cause) {
    case "login":
      return { kind: "fatal", message, fix: loginFix };
    case "billing":
    case "model":
      return { kind: "fatal", message, fix: FIXES[cause] };
    case "usage_limit":
      return { kind: cause, message, resetsAt: error.resetsAt ?? parseResetTime(message, now) };
    default:
      return { kind: cause, message };
  }
}

function causeOf(message: string, reportedStatus?: number): Cause | undefined {
  const status = reportedStatus ?? Number(STATUS_IN_TEXT.exec(message)?.[1]);
  if (status === 401) return "login";
  if (status >= 500) return "transient";
  const worded = WORDINGS.find(([, wording]) => wording.test(message));
  if (worded) return worded[0];
  if (status === 402) return "billing";
  if (status === 403) return "login";
  if (status === 404) return "model";
  if (status === 413) return "overflow";
  return status === 408 || status === 429 ? "transient" : undefined;
}

export function failed(failure: Failure): AgentEvent[] {
  return [{ type: "failure", failure }];
}

/** For a process that died without a word in its stream. An error that is nothing known is left to the exit code. */
export function failedOnExit({ code, stderr }: Exit, now: number, loginFix: string): AgentEvent[] {
  if (code === 0 || code === null) return [];
  // Warnings come first and the cause last, so the lines are judged one by one from the end.
  const lines = stripVTControlCharacters(stderr).split("\n").filter((line) => line.trim() && !STACK_FRAME.test(line));
  for (const message of lines.slice(-LAST_WORDS).reverse()) {
    const failure = classify({ message }, now, loginFix);
    if (failure.kind !== "other") return failed(failure);
  }
  return [];
}
