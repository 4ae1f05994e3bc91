export type FailureKind =
  /** A 429, a 5xx or the network: worth retrying. */
  | "transient"
  /** A five-hour, weekly or monthly allowance is used up. */
  | "usage_limit"
  /** Login, billing, an unknown model, or the CLI cannot start. It ends a run in which no agent has worked yet. */
  | "fatal"
  /** The prompt no longer fits the model's window. */
  | "overflow"
  /** The agent spent the budget that it was given. */
  | "budget"
  /** The session to resume is gone. */
  | "lost_session"
  /** This version of the CLI cannot stream JSON, but may work with plain text. */
  | "no_json"
  | "other";

/** An error of the agent's CLI itself. Tool output and the model's prose never become one. */
export interface Failure {
  kind: FailureKind;
  message: string;
  /** What the user can do about a fatal failure. */
  fix?: string;
  /** It comes of how this machine or this launch is set up, so it ends the run even after hours of work. */
  lasting?: boolean;
  /** When a usage limit lifts, in Unix milliseconds. */
  resetsAt?: number;
}

/** A finished tool call. `bytes` is what it added to the context. */
export type ToolEvent =
  | { type: "read"; path: string; lines: number; bytes: number }
  /** `whole` is true when the file was replaced rather than edited. */
  | { type: "write"; path: string; lines: number; bytes: number; whole: boolean }
  /** `exitCode` is missing where the agent does not report it. */
  | { type: "shell"; command: string; exitCode?: number; output: string; bytes: number }
  /** Any other tool, and reads, writes and commands that did not take place. */
  | { type: "tool"; name: string; detail: string; bytes: number };

/** All that ralph knows of a running agent. Each vendor's stream is converted to these at the edge. */
export type AgentEvent =
  | ToolEvent
  /** A turn begins. It cancels an earlier `end` or `failure` of the same process. */
  | { type: "session"; id?: string; model?: string }
  /** One whole message in the agent's own words: the only place where a claim counts. */
  | { type: "text"; text: string }
  /** A line of plain output, to be shown but not believed. */
  | { type: "output"; line: string }
  /** How many tool calls are under way now. */
  | { type: "busy"; tools: number }
  /** The size of the context now: a level, never a sum. */
  | { type: "usage"; tokens: number }
  /** What this process has spent so far, without what a resumed session had spent before. */
  | { type: "cost"; usd?: number; tokens?: number; estimated?: boolean }
  /** It has spent something that no `cost` tells of. */
  | { type: "cost_missing" }
  /** The cost is estimated by another model's price, and `text` says whose. */
  | { type: "unlisted_model"; text: string }
  /** The agent waits for this answer on its standard input. */
  | { type: "reply"; input: string }
  /** `rule` is the entry for --allowed-tools that would have let the call through, where there is one. */
  | { type: "denial"; tool: string; detail: string; rule?: string }
  /** How much of a usage window is gone, from 0 to 1. The usual windows are "five_hour" and "weekly". */
  | { type: "allowance"; window: string; used: number; resetsAt?: number }
  /** The oldest message that ralph sent mid-run has reached the model. */
  | { type: "delivered" }
  /** A line that the decoder does not understand. `what` names its kind, so that it is noted once. */
  | { type: "skipped"; what: string }
  /** The turn has failed for good. Like `end`, it gives the process a short while to exit. */
  | { type: "failure"; failure: Failure }
  /** The turn is over. */
  | { type: "end" };

/** Applies `mask` to each text of an event that ralph may show or keep. Only a failed command's output is one. */
export function maskAgentEvent(event: AgentEvent, mask: (text: string) => string): AgentEvent {
  switch (event.type) {
    case "shell":
      return { ...event, command: mask(event.command), output: event.exitCode ? mask(event.output) : "" };
    case "tool":
    case "denial":
      return { ...event, detail: mask(event.detail) };
    case "text":
      return { ...event, text: mask(event.text) };
    case "output":
      return { ...event, line: mask(event.line) };
    case "failure":
      return { ...event, failure: { ...event.failure, message: mask(event.failure.message) } };
    default:
      return event;
  }
}
