import type { CheckResult } from "../loop/outcome.ts";
import { CHECK_FAILS, PROOF_WORDS, proofOf, reasonForProof } from "../loop/proof.ts";
import { stopLine } from "../loop/stop.ts";
import { withBlockInBrief } from "../stream/claims.ts";
import type { ByteSource, ContextReading } from "../stream/context_meter.ts";
import { quoteTitle } from "../tasks/box.ts";
import { formatDuration } from "../text/duration.ts";
import { formatClock, formatCount, formatKilobytes, listSome, plural } from "../text/format.ts";
import { indent, lastLines, oneLine, plainText } from "../text/plain_text.ts";
import type { Standing } from "./box_event.ts";
import { asNotice } from "./notices.ts";
import type { Activity, JobState, RunEvent, WaitReason } from "./run_event.ts";

const MOST_VERDICTS = 20;

export const WAIT_NAMES: Record<WaitReason, string> = {
  hourly_limit: "hourly call limit",
  usage_limit: "usage limit",
  backoff: "backing off",
  answer: "needs an answer",
};

/** A job that did not finish may only be waiting for a person. */
export const jobWord = (state: JobState): string => state === "failed" ? "parked" : state;

export const agentWords = (name: string): string => name === "command" ? "your command" : name;

/** The console prints this first, and a file that holds it is known for a copy of the console. */
export const runHeading = (runId: string): string => `Starting run ${runId}`;

function activityLine(activity: Activity): string | undefined {
  switch (activity.type) {
    case "read":
      return `READ ${oneLine(activity.path)} (${plural(activity.lines, "line")}, ~${formatKilobytes(activity.bytes)})`;
    case "write":
      return `WRITE ${oneLine(activity.path)} (${plural(activity.lines, "line")}, ${formatKilobytes(activity.bytes)})`;
    case "shell":
      return `SHELL ${oneLine(activity.command)} → exit ${activity.exitCode ?? "?"}`;
    case "tool":
      return `TOOL ${oneLine(activity.name)} ${oneLine(activity.detail)}`.trimEnd();
    case "text":
    case "output": {
      const words = oneLine(activity.type === "text" ? withBlockInBrief(activity.text) : activity.line);
      return words ? `SAY ${words}` : undefined;
    }
  }
}

function tokensLine({ tokens, estimated, rotateAt, bytes }: ContextReading): string {
  const size = (source: ByteSource): string => `${source}:${Math.round(bytes[source] / 1024)}KB`;
  const sources = `${size("read")} ${size("write")} ${size("assist")} ${size("shell")}`;
  const level = `${estimated ? "~" : ""}${formatCount(tokens)} / ${formatCount(rotateAt)}`;
  return `TOKENS: ${level} (${Math.floor(100 * tokens / rotateAt)}%) [${sources}]`;
}

export function checkVerdict(
  { passed, exitCode, without }: Pick<CheckResult, "passed" | "exitCode" | "without">,
): string {
  if (without) return `passed in a copy without ${listSome(without)}`;
  if (passed) return "passed";
  return exitCode === null ? "did not finish" : `failed (exit ${exitCode})`;
}

function verdictLines(boxes: Standing["boxes"]): string {
  const lines = boxes.slice(0, MOST_VERDICTS).map(({ description, grounds }) => {
    const reason = reasonForProof(grounds, grounds.notProved === CHECK_FAILS ? "fails" : "unknown");
    const verdict = [PROOF_WORDS[proofOf(grounds, false)], reason].filter(Boolean).join(": ");
    return `TICKED ${quoteTitle({ description })}, ${oneLine(verdict, 500)}`;
  });
  const more = boxes.length - lines.length;
  return [...lines, ...more > 0 ? [`TICKED ${plural(more, "more box", "more boxes")}`] : []].join("\n");
}

/** An event as a line of the activity log, where it has one. A verdict on several boxes has a line for each. */
export function logLine(event: RunEvent, at: number): string | undefined {
  switch (event.type) {
    case "activity":
      return activityLine(event.activity);
    case "context":
      return tokensLine(event.reading);
    case "run_started":
      return `START run ${event.runId} with ${event.agent}`;
    case "iteration_started":
      return `ITERATION ${event.iteration}${event.box ? `: ${oneLine(event.box)}` : ""}`;
    case "waiting":
      return `WAIT ${formatDuration(event.until - at)}, until ${formatClock(event.until)} (${
        WAIT_NAMES[event.reason]
      })`;
    case "pause_requested":
      return "PAUSE requested: stopping after this iteration";
    case "check_finished":
      return `CHECK ${oneLine(event.check.command)} → ${checkVerdict(event.check)}${
        event.check.flaky ? " on a second run: it is flaky" : ""
      }`;
    case "judged":
      return verdictLines(event.boxes);
    case "circuit":
      return event.reason ? `CIRCUIT ${event.state}: ${oneLine(event.reason)}` : undefined;
    case "job":
      return event.state === "queued"
        ? undefined
        : `JOB ${jobWord(event.state)}: ${oneLine(event.detail ?? event.title)}`;
    case "run_finished":
      return `END ${event.stop.reason}: ${oneLine(stopLine(event.stop), 500)}`;
    default: {
      const { label, text = "" } = asNotice(event) ?? {};
      return label && `${label} ${oneLine(text, 600)}`;
    }
  }
}

const withOutput = (line: string, output: string, lines: number): string =>
  output.trim() ? `${line}\n${indent(lastLines(plainText(output.slice(-2000)), lines))}` : line;

/** The entry for the error log, which the next agent reads, where the event is a failure. `line` is its log line. */
export function errorEntry(event: RunEvent, line: string): string | undefined {
  switch (event.type) {
    case "activity":
      return event.activity.type === "shell" && event.activity.exitCode
        ? withOutput(line, event.activity.output, 5)
        : undefined;
    case "check_finished":
      return event.check.passed ? undefined : withOutput(line, event.check.output, 20);
    case "circuit":
      return event.state === "OPEN" ? line : undefined;
    case "job":
      return event.state === "failed" ? line : undefined;
    case "run_finished":
      return event.stop.exitCode === 1 ? line : undefined;
    default:
      return asNotice(event)?.level === "error" ? line : undefined;
  }
}
