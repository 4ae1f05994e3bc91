import { stripVTControlCharacters } from "node:util";
import type { AgentEvent, Failure, FailureKind } from "../core/stream/agent_event.ts";
import type { AgentRequest, Exit } from "./agent.ts";
import { parseResetTime } from "./reset_time.ts";

/** An error that an agent's CLI reported, with the structured fields that came with it. They outrank its wording. */
export interface ProviderError {
  message: string;
  status?: number;
  kind?: FailureKind;
  resetsAt?: number;
}

/** How a CLI is logged in. */
export interface Login {
  /** How to log in again. */
  fix: string;
  /** The variables that it takes a key from, in the order in which it prefers them. */
  variables: string[];
}

type BackupContext = Pick<AgentRequest, "env" | "now">;

/** The causes of a fatal failure have different fixes, and only a wrong setup is sure to last. */
type Cause = FailureKind | "billing" | "login" | "model" | "setup";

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
  [
    "usage_limit",
    /exhausted your (daily quota|capacity)|quota will reset|workspace is out of credits|hit your spend cap/i,
  ],
  ["transient", /please retry in [\d.]+m?s/i],
  ["billing", /credit balance|insufficient[ _](quota|credits|balance|funds)|quota exceeded\.|billing details/i],
  ["login", /(invalid|incorrect|missing|no) (x-)?api[ _-]key|api[ _]key (is )?(not valid|invalid|missing)/i],
  ["login", /not logged in|unauthori[sz]ed|unauthenticated|authentication[ _](required|failed|error)|to authenticate/i],
  [
    "login",
    /invalid authentication|set an auth method|missing environment variable|specify the \w+_KEY|run '?\w+ login/i,
  ],
  ["model", /cannot use this model|named models unavailable|no models available/i],
  [
    "model",
    /issue with the selected model|unknown model|model_not_found|model\b.{0,80}(not found|does not exist|not supported)/i,
  ],
  ["setup", /^error: (unknown option|unexpected argument)|^unknown (option|argument)|cannot be used with root/i],
  ["setup", /not running in a trusted directory|workspace trust required/i],
  ["transient", /rate[ _-]?limit|too many requests|overloaded|resource_exhausted|high demand|\bcapacity\b/i],
  ["transient", /server[ _]error|service unavailable|bad gateway|timed out|fetch failed|socket hang up/i],
  ["transient", /connection (error|refused|reset|lost|stalled|closed)|(cannot|unable to) connect|network error/i],
  [
    "transient",
    /^(\[API Error: )?terminated\b|stream ended|empty (text )?response|no final response|error sending request/i,
  ],
  [
    "transient",
    /RetriableError|resource has been exhausted|stream disconnected|ECONN(REFUSED|RESET)|ETIMEDOUT|ENOTFOUND|EAI_AGAIN/i,
  ],
];

/** Whatever else its words suggest, a 429 is one of these. */
const CAUSES_OF_429: Cause[] = ["transient", "usage_limit", "billing"];
const STATUS_IN_TEXT = /(?:^|status:? |"code": ?|API Error: |HTTP )([45]\d\d)\b/i;
/** How many lines at the end of standard error may hold the cause of an exit. */
const LAST_WORDS = 12;
const STACK_FRAME = /^\s+at /;

/** Classifies an error of the CLI itself. */
export function classify(error: ProviderError, { env, now }: BackupContext, login: Login): Failure {
  const message = error.message.trim().slice(0, MAX_MESSAGE) || "The agent failed without saying why.";
  const cause = error.kind ?? causeOf(message, error.status) ?? "other";
  switch (cause) {
    case "login":
      return { kind: "fatal", message, fix: login.fix + inheritedKey(login, env) };
    case "billing":
      return {
        kind: "fatal",
        message,
        fix: `Add credit to the account, or check its plan.${inheritedKey(login, env)}`,
      };
    case "model":
      return { kind: "fatal", message, fix: "Choose another model with --model." };
    case "setup":
      return { kind: "fatal", message, lasting: true };
    case "usage_limit":
      return { kind: cause, message, resetsAt: error.resetsAt ?? parseResetTime(message, now()) };
    default:
      return { kind: cause, message };
  }
}

/** A key left in the shell can take the place of a subscription without the user knowing. */
function inheritedKey({ variables }: Login, env: AgentRequest["env"]): string {
  const name = variables.find((variable) => env[variable]);
  return name ? ` The agent was given the key in ${name}, from your environment: unset it to use another login.` : "";
}

/** The variable in which the CLIs that serve many providers look for one's key. */
export function keyVariables(provider: string | undefined): string[] {
  if (provider === "google") return ["GEMINI_API_KEY", "GOOGLE_GENERATIVE_AI_API_KEY"];
  return provider ? [`${provider.toUpperCase().replaceAll("-", "_")}_API_KEY`] : [];
}

function causeOf(message: string, reportedStatus?: number): Cause | undefined {
  const status = reportedStatus ?? Number(STATUS_IN_TEXT.exec(message)?.[1]);
  if (status === 401) return "login";
  if (status >= 500) return "transient";
  const worded = WORDINGS.find(([cause, wording]) =>
    (status !== 429 || CAUSES_OF_429.includes(cause)) && wording.test(message)
  );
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
export function failedOnExit({ code, stderr }: Exit, request: BackupContext, login: Login): AgentEvent[] {
  if (code === 0 || code === null) return [];
  // Warnings come first and the cause last, so the lines are judged one by one from the end.
  const lines = stripVTControlCharacters(stderr).split("\n").filter((line) => line.trim() && !STACK_FRAME.test(line));
  for (const message of lines.slice(-LAST_WORDS).reverse()) {
    const failure = classify({ message }, request, login);
    if (failure.kind !== "other") return failed(failure);
  }
  return [];
}
