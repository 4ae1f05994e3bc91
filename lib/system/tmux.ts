import { spawn } from "node:child_process";
import { once } from "node:events";
import process from "node:process";
import { formatDuration } from "../core/text/duration.ts";
import { UserError } from "../core/user_error.ts";
import { BRIEF_TIMEOUT, runBriefly } from "./brief_command.ts";

/** The pane option by which ralph knows its own panes again. */
const TAG = "@ralph";
const PRINT_PANE = ["-P", "-F", "#{pane_id}"];

export class TmuxError extends UserError {}

/** The pane that this process runs in, if any. */
export const ownPane = (): string | undefined => process.env.TMUX ? process.env.TMUX_PANE : undefined;

/** Divides two commands. */
const THEN = Symbol(";");

type Word = string | typeof THEN;

/** tmux takes any argument that ends in a semicolon for the end of a command. */
const spelt = (word: Word): string => word === THEN ? ";" : word.replace(/;$/, "\\;");

/** A server that has hung is not asked again, or each question would take the whole timeout. */
let hasHung = false;

function ask(...words: Word[]): { ok: boolean; text: string } {
  if (!hasHung) {
    const { ok, timedOut, stdout, stderr } = runBriefly("tmux", words.map(spelt));
    if (!timedOut) return { ok, text: (ok ? stdout : stderr).trim() };
    hasHung = true;
  }
  return { ok: false, text: `its server did not answer in ${formatDuration(BRIEF_TIMEOUT)}. Restart it.` };
}

export function tmux(command: string, ...words: Word[]): string {
  const { ok, text } = ask(command, ...words);
  if (!ok) throw new TmuxError(`tmux ${command} failed: ${text}`);
  return text;
}

/** For a pane whose own process may have been quicker to tag it. */
export const tagNewPane = (pane: string, tag: string): void => void ask("set-option", "-po", "-t", pane, TAG, tag);

export const tagPane = (pane: string, tag: string): void => void ask("set-option", "-p", "-t", pane, TAG, tag);

/** Panes go by their ids, which no base-index changes. With `near`, only those in that pane's window are found. */
export function taggedPanes(tag: string, near?: string): string[] {
  const { ok, text } = ask("list-panes", ...near ? ["-t", near] : ["-a"], "-F", `#{pane_id} #{${TAG}}`);
  return ok ? text.split("\n").map((row) => row.split(" ")).filter((row) => row[1] === tag).map(([id]) => id) : [];
}

export function setSessionOptions(pane: string, options: Record<string, string>): void {
  for (const [name, value] of Object.entries(options)) ask("set-option", "-t", pane, name, value);
}

export const killPane = (pane: string): void => void ask("kill-pane", "-t", pane);

/** Starts `argv`, with no shell between, in a new window of the session, which is made if need be. Returns its pane. */
export function openWindow(session: string, argv: string[]): string {
  if (ask("has-session", "-t", `=${session}`).ok) {
    return tmux("new-window", "-t", `=${session}:`, "-n", "ralph", ...PRINT_PANE, "--", ...argv);
  }
  const size = ["-x", String(process.stdout.columns || 80), "-y", String(process.stdout.rows || 24)];
  // A user's destroy-unattached would end the session before anyone could attach, so this is one command.
  const keep: Word[] = [THEN, "set-option", "destroy-unattached", "off"];
  return tmux("new-session", "-d", "-s", session, "-n", "ralph", ...size, ...PRINT_PANE, "--", ...argv, ...keep);
}

/** Starts `argv` in a new pane to the right, and leaves the focus where it is. `env` shows on a command line. */
export function splitPane(pane: string, percent: number, env: Record<string, string>, argv: string[]): string {
  const variables = Object.entries(env).flatMap(([name, value]) => ["-e", `${name}=${value}`]);
  return tmux("split-window", "-d", "-h", "-t", pane, "-l", `${percent}%`, ...variables, ...PRINT_PANE, "--", ...argv);
}

/** Gives the terminal to the pane's session, until the user detaches or the session ends. */
export async function attach(pane: string, signal: AbortSignal): Promise<void> {
  const client = spawn("tmux", ["attach-session", "-t", pane], { stdio: "inherit" });
  const leave = (): void => void client.kill();
  signal.addEventListener("abort", leave);
  await once(client, "exit").finally(() => signal.removeEventListener("abort", leave));
}
