import { oneLine } from "../../core/text/plain_text.ts";
import { UserError } from "../../core/user_error.ts";
import { completeLoop, findLoop, liveLoop, type NamedLoop, readLoops } from "../../store/named/loops.ts";
import { openProject } from "../../store/project.ts";
import { isInsideLoop, runningLoop } from "../../store/run_lock.ts";
import { print } from "../../ui/terminal.ts";
import type { Call } from "../command.ts";
import { interrupt } from "../commands/stop.ts";

/** The loop that a crash, a closed chat or pi left in the middle of an iteration. */
function abandonedLoop(dir: string): NamedLoop {
  const loops = readLoops(dir).filter(({ status, inChatSince }) => status === "active" || inChatSince !== undefined);
  if (loops.length === 1) return loops[0];
  throw new UserError("No loop is running here. To end a paused one, name it: `ralph list` shows them.");
}

/** `ralph-stop`: ends a loop at once and for good, where `ralph stop` pauses it. */
export async function endLoop({ args: [name], signal }: Call): Promise<number> {
  const project = await openProject();
  const { dir } = project;
  if (isInsideLoop(project)) throw new UserError("An agent that ralph started cannot end its own loop.");
  const [holder, live] = [runningLoop(project), liveLoop(dir)];
  const chosen = name === undefined ? (holder ? live : abandonedLoop(dir)) : findLoop(dir, name);

  if (holder && chosen?.name === live?.name) await interrupt(project, signal, "ralph-stop");
  if (!chosen) {
    print("Ended the run.");
    return 0;
  }
  const loop = findLoop(dir, chosen.name);
  if (loop.status !== "completed") completeLoop(dir, loop, Date.now());
  print(oneLine(`Ended "${loop.name}" at iteration ${loop.iteration}. Its task stays in ${loop.taskFile}.`, 600));
  return 0;
}
