import { spawn } from "node:child_process";
import process from "node:process";
import { lastLines, oneLine } from "../core/text/plain_text.ts";
import { runBriefly } from "./brief_command.ts";
import { which } from "./which.ts";

/** The program that keeps this system from sleeping for as long as the command after its arguments runs. */
export const INHIBITOR = process.platform === "darwin"
  // -s also holds off sleep that is not for idleness, but only on mains power.
  ? { name: "caffeinate", args: ["-i", "-s"] }
  : { name: "systemd-inhibit", args: ["--what=sleep", "--who=ralph", "--why=A loop is running"] };

const UNTIL_INPUT_ENDS = ["/bin/sh", "-c", "read -r line; exit 0"];

/**
 * Keeps the machine awake, if it can, and returns what lets it sleep again. The hold lasts while a pipe is open that
 * only ralph has, so it ends with ralph however that ends.
 */
export function holdAwake(): () => void {
  const program = which(INHIBITOR.name);
  if (!program) return () => {};
  try {
    const holder = spawn(program, [...INHIBITOR.args, ...UNTIL_INPUT_ENDS], {
      cwd: "/",
      // Ctrl-C must not end the hold before ralph has saved its state.
      detached: true,
      stdio: ["pipe", "ignore", "ignore"],
    });
    holder.on("error", () => {}).unref();
    return () => void holder.stdin.destroy();
  } catch {
    // A run on a machine that may sleep is better than no run. `ralph doctor` gives the reason.
    return () => {};
  }
}

/** Takes the hold for a moment. Returns undefined if that works. */
export function whyNotAwake(): string | undefined {
  const program = which(INHIBITOR.name);
  if (!program) return `${INHIBITOR.name} was not found`;
  const { ok, stderr } = runBriefly(program, [...INHIBITOR.args, ...UNTIL_INPUT_ENDS], {
    stdio: ["ignore", "pipe", "pipe"],
  });
  return ok ? undefined : `${INHIBITOR.name} failed (${oneLine(lastLines(stderr, 1)) || "it gave no reason"})`;
}
