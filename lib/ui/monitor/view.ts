import { plainText } from "../../core/text/plain_text.ts";
import type { ListName } from "./lists.ts";

/** What the user has done to the screen. */
export interface View {
  /** The list that scrolls. */
  focus: ListName;
  /** Its first row, once it is scrolled. Until then it follows the run. */
  top?: number;
  help?: boolean;
  /** What is being typed, and what for. */
  draft?: string;
  draftFor?: TypedKind;
  /** An answer to the last key. */
  note?: string;
}

/** Where a list stands on the screen. */
export interface Window {
  name: ListName;
  top: number;
  rows: number;
  length: number;
}

export interface Key {
  /** Such as "up" or "return". */
  name?: string;
  /** What it types, if anything. */
  text: string;
  ctrl?: boolean;
  pasted?: boolean;
}

export type TypedKind = "steer" | "answer" | "skip";
export type Action = { kind: "pause" | "quit" | "interrupt" | "redraw" } | { kind: TypedKind; text: string };

export const FIRST_VIEW: View = { focus: "Activity" };

const graphemes = new Intl.Segmenter();

function typed(view: View, draft: string, { name, text, ctrl, pasted }: Key): [View, Action?] {
  const closed = { ...view, draft: undefined };
  if (pasted) return [{ ...view, draft: draft + plainText(text.replace(/\s+/g, " ")) }];
  if (name === "escape" || (ctrl && name === "c")) return [closed];
  if (name === "return" || name === "enter") {
    return draft.trim() ? [closed, { kind: view.draftFor ?? "steer", text: draft }] : [closed];
  }
  if (ctrl && name === "u") return [{ ...view, draft: "" }];
  if (name === "backspace") {
    return [{ ...view, draft: draft.slice(0, graphemes.segment(draft).containing(draft.length - 1)?.index) }];
  }
  return [{ ...view, draft: draft + plainText(text.replace("\t", " ")) }];
}

function scrolled(view: View, { top, rows, length, name: list }: Window, key: string): View {
  const steps: Record<string, number> = { up: -1, k: -1, down: 1, j: 1, pageup: -rows, pagedown: rows, home: -top };
  if (!(key in steps)) return view;
  const last = Math.max(0, length - rows);
  const next = Math.max(0, Math.min(last, top + steps[key]));
  const followsAgain = next === last && (list === "Activity" || list === "Errors");
  return { ...view, top: followsAgain ? undefined : next };
}

/** What a key does, given the lists that are on the screen and the id of the first box that asks. */
export function pressKey(before: View, key: Key, windows: Window[], asking?: string): [View, Action?] {
  const view = { ...before, note: undefined };
  if (view.draft !== undefined) return typed(view, view.draft, key);
  if (key.pasted) return [view];
  if (key.ctrl && key.name === "c") return [view, { kind: "interrupt" }];
  if (key.ctrl) return key.name === "l" ? [view, { kind: "redraw" }] : [view];
  if (view.help) return [{ ...view, help: false }];

  const focused = windows.findIndex(({ name }) => name === view.focus);
  const name = key.name ?? key.text;
  switch (name) {
    case "q":
      return [view, { kind: "quit" }];
    case "p":
      return [view, { kind: "pause" }];
    case "s":
      return [{ ...view, draft: "", draftFor: "steer" }];
    case "a":
      return [{ ...view, draft: asking ? `${asking} ` : "", draftFor: "answer" }];
    case "x":
      return [{ ...view, draft: asking ?? "", draftFor: "skip" }];
    case "?":
    case "h":
      return [{ ...view, help: true }];
    case "tab":
      return [{ focus: windows[(focused + 1) % windows.length]?.name ?? view.focus }];
    case "end":
    case "escape":
      return [{ ...view, top: undefined }];
    default:
      return [focused >= 0 ? scrolled(view, windows[focused], name) : view];
  }
}
