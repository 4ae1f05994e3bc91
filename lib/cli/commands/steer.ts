import { Buffer } from "node:buffer";
import { join } from "node:path";
import { formatCount } from "../../core/text/format.ts";
import { oneLine } from "../../core/text/plain_text.ts";
import { UsageError, UserError } from "../../core/user_error.ts";
import { workCandidates } from "../../store/find_work.ts";
import { postRequest, readSteering, removeRequest } from "../../store/inbox.ts";
import { RALPH_DIR } from "../../store/paths.ts";
import { openProject, type Project } from "../../store/project.ts";
import { isInsideLoop, runningLoop } from "../../store/run_lock.ts";
import { isFolder } from "../../system/files.ts";
import { mask } from "../../system/secrets.ts";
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
  const waiting = readSteering(project).map((request) => request.text).join("");
  if (Buffer.byteLength(waiting) + bytes > MOST_BYTES) {
    throw new UserError(
      "Earlier messages already fill the prompt. Take them back with `ralph steer --clear`, or put this one in the task file.",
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
    once ? "or else in the next prompt" : "and so does every later one, until the task is done"
  }.`;
}

function clearSteering(project: Project): string {
  if (isInsideLoop(project)) throw new UserError("Only the user can clear steering, not an agent that ralph started.");
  const messages = readSteering(project);
  for (const { id } of messages) removeRequest(project, id);
  const list = messages.map(({ text }) => `  ${oneLine(mask(text))}`).join("\n");
  return list ? `No later prompt will have:\n${list}` : "There was no steering to clear.";
}

export async function steer({ args, options: { once, clear } }: Call): Promise<number> {
  if (clear && (once || args.length > 0)) throw new UsageError("--clear goes alone. Send a new message after it.");
  const project = await openProject();
  print(clear ? clearSteering(project) : sendSteering(project, args.join(" "), Boolean(once)));
  return 0;
}
