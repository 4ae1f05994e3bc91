import process from "node:process";
import { SECOND } from "../../core/text/duration.ts";
import { messageOf } from "../../core/user_error.ts";
import type { Project } from "../../store/project.ts";
import { colors } from "../terminal.ts";
import { paint } from "./line.ts";
import { render } from "./render.ts";
import { Screen, screenSize } from "./screen.ts";
import { type Snapshot, SnapshotReader } from "./snapshot.ts";
import { type Action, FIRST_VIEW, type Key, pressKey, type View, type Window } from "./view.ts";

/** What the keys do to the loop. All but `quit` answer with a sentence, or throw one. */
export interface Controls {
  pause(): string;
  steer(text: string): string;
  answer(text: string): Promise<string>;
  skip(text: string): Promise<string>;
  quit(): void;
}

const POLL_MS = 250;
/** Once the loop has been quiet for this long, only the clock moves, and one look a second is enough. */
const QUIET_MS = 2000;
const NOTE_MS = 6000;
const STILL_ROWS = 32;

/** The dashboard as it is now, for a pipe or a terminal that cannot be drawn on. */
export function still(project: Project): string {
  const size = { columns: screenSize().columns, rows: STILL_ROWS };
  const { lines } = render(new SnapshotReader(project).read(Date.now()), undefined, size);
  return lines.map((line) => paint(line, colors())).join("\n").replace(/\n{3,}/g, "\n\n").trimEnd();
}

/** The live dashboard. It has the terminal from construction until `close`. */
export class Dashboard {
  private readonly reader: SnapshotReader;
  private readonly screen = new Screen((key) => this.press(key), () => this.redraw());
  private timer = setTimeout(() => this.poll(), POLL_MS);
  private readonly colors = colors();
  private snapshot: Snapshot;
  /** The logs as they were when scrolling began, so that new lines do not move what is being read. */
  private held?: Pick<Snapshot, "activity" | "errors">;
  private view: View;
  private windows: Window[] = [];
  private notedAt = Date.now();
  private closed = false;

  constructor(project: Project, private readonly controls: Controls, note?: string) {
    this.reader = new SnapshotReader(project);
    this.snapshot = this.reader.read(Date.now());
    this.view = { ...FIRST_VIEW, note };
    this.draw();
  }

  close(): void {
    if (this.closed) return;
    this.closed = true;
    clearTimeout(this.timer);
    this.screen.close();
  }

  private poll(): void {
    const now = Date.now();
    const snapshot = this.reader.read(now);
    const isQuiet = now - Date.parse(snapshot.status.timestamp) > QUIET_MS || !snapshot.status.live;
    this.timer = setTimeout(() => this.poll(), isQuiet ? SECOND - now % SECOND : POLL_MS);
    if (snapshot === this.snapshot) return;
    this.snapshot = snapshot;
    if (snapshot.now - this.notedAt > NOTE_MS) this.view.note = undefined;
    this.draw();
  }

  private async press(key: Key): Promise<void> {
    const [view, action] = pressKey(this.view, key, this.windows, this.snapshot.status.questions[0]?.id);
    const { activity, errors } = this.held ?? this.snapshot;
    this.held = view.top !== undefined && ["Activity", "Errors"].includes(view.focus)
      ? { activity, errors }
      : undefined;
    this.view = view;
    this.notedAt = Date.now();
    try {
      if (action) await this.act(action);
    } catch (error) {
      this.view.note = messageOf(error);
      // A message that was refused comes back to be edited.
      if (action && "text" in action) this.view.draft = action.text;
    }
    this.draw();
  }

  private async act(action: Action): Promise<void> {
    if ("text" in action) {
      const note = await this.controls[action.kind](action.text);
      this.view.note = note;
    }
    if (action.kind === "pause") this.view.note = this.controls.pause();
    if (action.kind === "redraw") this.screen.forget();
    if (action.kind === "quit") this.controls.quit();
    // In raw mode the terminal leaves it to us to turn Ctrl-C into a signal.
    if (action.kind === "interrupt") process.kill(process.pid, "SIGINT");
  }

  private redraw(): void {
    this.screen.forget();
    this.draw();
  }

  private draw(): void {
    if (this.closed) return;
    const { lines, windows } = render({ ...this.snapshot, ...this.held }, this.view, screenSize());
    this.windows = windows;
    this.screen.draw(lines.map((line) => paint(line, this.colors)));
  }
}
