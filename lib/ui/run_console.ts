import process from "node:process";
import { causeOf } from "../core/checks/failure_lines.ts";
import { runHeading } from "../core/record/log_line.ts";
import { asNotice } from "../core/record/notices.ts";
import type { Origin, RunEvent } from "../core/record/run_event.ts";
import type { Status } from "../core/record/status.ts";
import { MINUTE } from "../core/text/duration.ts";
import { indent, oneLine, plainText } from "../core/text/plain_text.ts";
import { progressLine } from "./progress_line.ts";
import { hanging } from "./layout.ts";
import { colors, isFancy, write } from "./terminal.ts";

const FRAME_MS = 100;
const FLUSH_CHARS = 32 * 1024;
const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const CLEAR_LINE = "\r\x1b[2K";

/** A line that wrapped could not be cleared. Each character of this one takes one cell, and the spinner takes two. */
function besideSpinner(text: string): string {
  const room = Math.max(1, (process.stdout.columns || 80) - 3);
  return text.length > room ? `${text.slice(0, room - 1)}…` : text;
}

/** An event's line under its iteration's heading, with room left for its job's name. */
function item(tint: (text: string) => string, line: string, job: string | undefined): string | undefined {
  return line ? `  ${tint(hanging(line, 4, job ? `[${job}] `.length : 0))}` : undefined;
}

/** Shows a run as it goes. On a terminal the last line is live; elsewhere it is repeated now and then, plainly. */
export class RunConsole {
  private readonly fancy = isFancy();
  private readonly paint = colors();
  private readonly showsActivity: boolean;
  private readonly timer = setInterval(() => this.frame(), FRAME_MS);
  private status?: Status;
  private pending = "";
  private rawLines = "";
  private frames = 0;
  private progressAt = Date.now();
  private lastProgress = "";
  private suspended = false;

  constructor(private readonly verbose: boolean) {
    this.showsActivity = verbose || Boolean(process.stdout.isTTY);
  }

  listen = (event: RunEvent, { job }: Origin, line: string | undefined, status: Status): void => {
    this.status = status;
    if (event.type === "raw") this.rawLines += `[ralph] ${plainText(event.line)}\n`;
    const text = this.describe(event, line ?? "", job, status);
    if (text !== undefined) {
      this.pending += job ? `${text.replace(/^(?=.)/gm, this.paint.dim(`[${job}] `))}\n` : `${text}\n`;
    }
    if (event.type === "run_started" || this.pending.length + this.rawLines.length > FLUSH_CHARS) this.flush();
  };

  /** Gives the terminal to a question. */
  async suspend<Answer>(ask: () => Promise<Answer>): Promise<Answer> {
    this.flush();
    this.suspended = true;
    try {
      return await ask();
    } finally {
      this.suspended = false;
    }
  }

  close(): void {
    clearInterval(this.timer);
    this.suspended = false;
    this.flush();
  }

  private describe(event: RunEvent, line: string, job: string | undefined, status: Status): string | undefined {
    const { bold, dim, green, yellow, red } = this.paint;
    switch (event.type) {
      case "run_started":
        return `\n${dim(runHeading(event.runId))}`;
      case "iteration_started": {
        const name = `Iteration ${event.iteration}`;
        const heading = hanging(event.box ? `${name}: ${oneLine(event.box)}` : name, 0, job ? `[${job}] `.length : 0);
        return `${job ? "" : "\n"}${bold(name)}${heading.slice(name.length)}`;
      }
      case "activity":
        return this.showsActivity ? item(dim, line, job) : undefined;
      case "context":
      case "trial_finished":
        return this.verbose ? item(dim, line, job) : undefined;
      case "iteration_finished": {
        const paragraph = oneLine(event.summary?.split(/\n\s*\n/).at(-1) ?? "", 1000);
        // As it came, it was cut to one short line.
        const isShown = this.showsActivity && paragraph === event.summary && paragraph === oneLine(paragraph);
        return isShown ? undefined : item((text) => text, paragraph && `SAY ${paragraph}`, job);
      }
      case "boxes":
        return this.fancy || job || status.live?.iterations === 0 ? undefined : this.newProgress(status);
      case "judged":
        return line.split("\n").map((verdict) => item(green, verdict, job)).join("\n");
      case "check_finished": {
        const { passed, output } = event.check;
        return passed
          ? item(green, line, job)
          : `${item(red, line, job)}${output ? `\n${dim(indent(causeOf(output), "    "))}` : ""}`;
      }
      case "job":
        if (event.state === "queued") return undefined;
        return { running: bold, merging: dim, done: green, failed: red, skipped: dim }[event.state](line);
      case "waiting":
        return event.reason === "answer" ? undefined : item(yellow, line, job);
      case "circuit":
      case "pause_requested":
        return item(yellow, line, job);
      default: {
        const level = asNotice(event)?.level;
        return level && item({ info: dim, warn: yellow, error: red }[level], line, job);
      }
    }
  }

  private plainProgress(status: Status): string {
    this.progressAt = Date.now();
    return `  ${progressLine(status, this.progressAt)}`;
  }

  private newProgress(status: Status): string | undefined {
    const [last, line] = [this.lastProgress, this.lastProgress = this.plainProgress(status)];
    return line === last ? undefined : line;
  }

  private frame(): void {
    const { status } = this;
    if (this.suspended || !status) return;
    if (!this.fancy && Date.now() - this.progressAt >= MINUTE) this.pending += `${this.plainProgress(status)}\n`;
    const spinner = this.paint.cyan(SPINNER[this.frames++ % SPINNER.length]);
    this.flush(this.fancy ? `${spinner} ${besideSpinner(progressLine(status, Date.now()))}` : "");
  }

  private flush(liveLine = ""): void {
    if (this.suspended) return;
    const clear = this.fancy ? CLEAR_LINE : "";
    if (this.rawLines) process.stderr.write((process.stderr.isTTY ? clear : "") + this.rawLines);
    if (clear || this.pending) write(clear + this.pending + liveLine);
    this.pending = this.rawLines = "";
  }
}
