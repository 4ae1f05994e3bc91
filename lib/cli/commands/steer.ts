import { Buffer } from "node:buffer";
import { join } from "node:path";
import { formatCount } from "../../core/text/format.ts";
import { UsageError, UserError } from "../../core/user_error.ts";
import { workCandidates } from "../../store/find_work.ts";
import { postRequest, readRequests } from "../../store/inbox.ts";
import { RALPH_DIR } from "../../store/paths.ts";
import { openProject, type Project } from "../../store/project.ts";
import { runningLoop } from "../../store/run_lock.ts";
import { isFolder } from "../../system/files.ts";
import { print } from "../../ui/terminal.ts";
import type { Call } from "../command.ts";

/** Half of what a prompt's notes may hold, so that a failed check still has room beside it. */
const MOST_BYTES = 2000;

function assertFits(project: Project, text: string): void {
  const bytes = Buffer.byteLength(text);
  if (bytes > MOST_BYTES) {
    const sizes = `${formatCount(bytes)} bytes, and ${formatCount(MOST_BYTES)} fit`;
    throw new UsageError(`The message is too long: ${sizes}. Put it in a file, and tell the agent to read that.`);
  }
  const waiting = readRequests(project).filter(({ kind }) => kind === "steer").map((request) => request.text).join("");
  if (Buffer.byteLength(waiting) + bytes > MOST_BYTES) {
    throw new UserError(
      "Earlier messages already fill the prompt. Put this one in the task file, or in .ralph/guardrails.md.",
    );
  }
}

/** Leaves a message for the agent, and says when it will arrive. */
export function sendSteering(project: Project, message: string, once = false): string {
  const text = message.trim();
  if (text === "") throw new UsageError('The message is empty. Try: ralph steer "use the existing parser"');
  const running = runningLoop(project);
  if (!running && !isFolder(join(project.dir, RALPH_DIR)) && workCandidates(project.dir).length === 0) {
    throw new UserError(`There is no loop or task in ${project.dir}. Go to the project's folder.`);
  }
  assertFits(project, text);
  postRequest(project, { kind: "steer", text, once });
  if (!running) return `No loop is running, so the next run's ${once ? "first prompt" : "prompts"} will have it.`;
  return `Sent. The agent gets it now if it can, ${
    once ? "or else in the next prompt" : "and so does every later one in this run"
  }.`;
}

export async function steer({ args, options }: Call): Promise<number> {
  print(sendSteering(await openProject(), args.join(" "), Boolean(options.once)));
  return 0;
}
