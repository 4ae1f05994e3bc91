import process from "node:process";
import { emitKeypressEvents, type Key as Keypress } from "node:readline";
import type { Key } from "./view.ts";

/** With these, the terminal marks what is pasted, so that it is never taken for commands. */
const MARK_PASTES = "\x1b[?2004h";
const UNMARK_PASTES = "\x1b[?2004l";
const PASTE_START = "\x1b[200~";
const PASTE_END = "\x1b[201~";

/** Hands over each key as it is pressed, and a paste as one. Returns the way to stop, and to restore the terminal. */
export function readKeys(onKey: (key: Key) => void): () => void {
  const { stdin, stdout } = process;
  let paste: string | undefined;
  const listener = (text: string | undefined, { name, ctrl, sequence }: Keypress = {}): void => {
    if (sequence === PASTE_START) paste = "";
    else if (paste === undefined) onKey({ name, ctrl, text: text ?? "" });
    else if (sequence !== PASTE_END) paste += text ?? "";
    else {
      onKey({ text: paste, pasted: true });
      paste = undefined;
    }
  };
  // Once the terminal has closed, both reading and changing its mode fail.
  stdin.on("error", () => {});
  emitKeypressEvents(stdin);
  stdin.setRawMode(true);
  stdin.on("keypress", listener).resume();
  stdout.write(MARK_PASTES);
  return () => {
    stdout.write(UNMARK_PASTES);
    stdin.off("keypress", listener).pause();
    stdin.setRawMode(false);
  };
}
