import { join } from "node:path";
import { type Stop, stop, type StopReason } from "../../core/loop/stop.ts";
import { isActive, type Status } from "../../core/record/status.ts";
import { SECOND } from "../../core/text/duration.ts";
import { lastLines, plainText } from "../../core/text/plain_text.ts";
import { UserError } from "../../core/user_error.ts";
import type { RunCommand } from "../../store/last_run.ts";
import { DETACHED_LOG } from "../../store/paths.ts";
import type { Project } from "../../store/project.ts";
import { readStatus } from "../../store/status_file.ts";
import { runBriefly } from "../../system/brief_command.ts";
import { sleep } from "../../system/clock.ts";
import { readText, writeAtomic } from "../../system/files.ts";
import { processStart } from "../../system/process_table.ts";
import { selfCommand } from "../../system/self.ts";
import { asArguments } from "../setting_options.ts";

const POLL_MS = 50;

/** How long the caller stays for an agent that fails at once, as one does that is not logged in. */
const FIRST_WORDS_MS = 5 * SECOND;

/** In a session of its own it has no terminal to lose, and with its parent gone, no caller's clean-up finds it. */
function startOrphan(dir: string, args: string[]): number {
  writeAtomic(join(dir, DETACHED_LOG), "");
  const script = `"$@" </dev/null >>${DETACHED_LOG} 2>&1 & echo $!`;
  const argv = ["-c", script, "sh", ...selfCommand(), ...args];
  const { ok, stdout, stderr } = runBriefly("/bin/sh", argv, { cwd: dir, detached: true });
  if (!ok) throw new UserError(`/bin/sh did not start the loop in the background: ${stderr.trim()}. Try again.`);
  return Number(stdout);
}

const isUnderWay = ({ live, last_action }: Status): boolean =>
  Date.now() - live!.started_at > FIRST_WORDS_MS || /^(READ|WRITE|SHELL|TOOL) /.test(last_action);

/** Runs a command in the background, and says how it began. */
export async function detach(
  { dir }: Project,
  { command, args, flags }: RunCommand,
  signal?: AbortSignal,
): Promise<{ message: string; end?: Stop }> {
  const pid = startOrphan(dir, [command, ...asArguments(flags), "--", ...args]);
  while (true) {
    const isGone = processStart(pid) === undefined;
    const status = readStatus(dir, Date.now());
    const isIts = status.pid === pid;
    if (isIts && isActive(status) && isUnderWay(status)) {
      const next = "Watch it with `ralph monitor`, and pause it with `ralph stop`.";
      return { message: `"${status.live!.title}" is running in the background (pid ${pid}). ${next}` };
    }
    if (isGone && isIts && status.exit_reason) {
      return { message: status.live!.last_line!, end: stop(status.exit_reason as StopReason) };
    }
    if (isGone) {
      const said = lastLines(plainText(readText(join(dir, DETACHED_LOG)) ?? ""), 1).replace(/^ralph: /, "");
      throw new UserError(`The loop did not start in the background. ${said || `See ${DETACHED_LOG}.`}`);
    }
    if (signal?.aborted) {
      const message = `The loop goes on in the background (pid ${pid}). End it with \`ralph stop --now\`.`;
      return { message, end: signal.reason };
    }
    await sleep(POLL_MS);
  }
}
