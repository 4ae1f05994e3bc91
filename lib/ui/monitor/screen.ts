import process from "node:process";
import { hasTerminal } from "../terminal.ts";
import { readKeys } from "./keyboard.ts";
import type { Size } from "./line.ts";
import type { Key } from "./view.ts";

/** The alternate screen, with no cursor and no wrapping; and the way back. */
const ENTER = "\x1b[?1049h\x1b[?25l\x1b[?7l";
const LEAVE = "\x1b[?7h\x1b[?25h\x1b[?1049l";
const CLEAR_TO_END = "\x1b[K";

export const canTakeScreen = (): boolean => hasTerminal() && process.env.TERM !== "dumb";

export const screenSize = (): Size => ({ columns: process.stdout.columns || 80, rows: process.stdout.rows || 24 });

/** The whole terminal, from construction until `close`. */
export class Screen {
  private shown: string[] = [];
  private readonly stopKeys: () => void;

  constructor(onKey: (key: Key) => void, private readonly onResize: () => void) {
    process.stdout.write(ENTER);
    this.stopKeys = readKeys(onKey);
    process.stdout.on("resize", onResize);
    process.on("exit", this.close);
  }

  /** Writes over the lines that differ, and never clears, so nothing flickers. */
  draw(lines: string[]): void {
    const changes = lines.map((line, row) => line === this.shown[row] ? "" : `\x1b[${row + 1}H${line}${CLEAR_TO_END}`);
    if (changes.some(Boolean)) process.stdout.write(changes.join(""));
    this.shown = lines;
  }

  /** Makes the next `draw` write every line. */
  forget(): void {
    this.shown = [];
  }

  close = (): void => {
    process.off("exit", this.close);
    process.stdout.off("resize", this.onResize);
    this.stopKeys();
    process.stdout.write(LEAVE);
  };
}
