import { type Stop, stopLine } from "../../core/loop/stop.ts";
import { WAIT_NAMES } from "../../core/record/log_line.ts";
import { boxInWords } from "../../core/record/notices.ts";
import { type Emit, notice } from "../../core/record/run_event.ts";
import type { Status } from "../../core/record/status.ts";
import { statusJson } from "../../store/status_file.ts";
import { runCommand, shell } from "../../system/command.ts";
import { CLOSING_GRACE } from "../../system/deadline.ts";
import { which } from "../../system/which.ts";
import type { RunEvents } from "./run_events.ts";

/** The system's notifier, with the message as an argument of its own so that it stays text. */
export function desktopNotifier(message: string): string[] | undefined {
  if (which("notify-send")) return ["notify-send", "--", "ralph", message];
  const script = ["on run argv", 'display notification (item 1 of argv) with title "ralph"', "end run"];
  return which("osascript") ? ["osascript", ...script.flatMap((line) => ["-e", line]), "--", message] : undefined;
}

/** Tells the user of something that may need them. A notifier that fails never harms the run. */
async function notify(command: string, cwd: string, status: Status, message: string, emit: Emit): Promise<void> {
  const argv = command === "desktop" ? desktopNotifier(message) : shell(command);
  if (!argv) return;
  const { exitCode, output } = await runCommand(argv, {
    cwd,
    input: statusJson(status),
    timeout: CLOSING_GRACE,
    grace: CLOSING_GRACE,
  });
  if (exitCode !== 0) emit(notice("warn", "NOTIFY", `\`${command}\` failed: ${output.trim() || `exit ${exitCode}`}`));
}

/** Sends the user's notification at each limit, question and parking, and returns the way to send the last one. */
export function notifying(
  command: string | undefined,
  cwd: string,
  events: RunEvents,
): (end: Stop) => Promise<unknown> {
  const sent: Promise<void>[] = [];
  const send = (message: string): void => {
    if (command) sent.push(notify(command, cwd, events.status, message, events.emitter()));
  };
  let toldUntil = 0;
  events.listeners.add((event) => {
    if (event.type === "parked") send(`${boxInWords(event)} is parked: ${event.text}`);
    if (event.type === "question") send(`A question on ${boxInWords(event)}: ${event.text}`);
    if (event.type !== "waiting" || event.reason === "backoff" || event.until === toldUntil) return;
    toldUntil = event.until;
    send(event.reason === "answer" ? "A usage limit needs an answer." : `Waiting: ${WAIT_NAMES[event.reason]}.`);
  });
  return (end) => {
    send(stopLine(end));
    return Promise.allSettled(sent);
  };
}
