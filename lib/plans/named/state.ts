import { isDone, type Stop } from "../../core/loop/stop.ts";
import { isoTime } from "../../core/text/format.ts";
import { shellQuote } from "../../core/text/plain_text.ts";
import { errorStop, type Run } from "../../engine/run/run.ts";
import { recordOf } from "../../store/named/kept_flags.ts";
import { completeLoop, type NamedLoop, saveLoop } from "../../store/named/loops.ts";

/** Runs `body`, and keeps `loop` and its state file up to date. Every end short of done leaves it paused. */
export async function keepingState(run: Run, loop: NamedLoop, body: () => Promise<Stop>): Promise<Stop> {
  const { dir } = run.workspace;
  const update = (changes: Partial<NamedLoop>): void => saveLoop(dir, Object.assign(loop, changes));

  Object.assign(loop, recordOf(run.spec.config.settings));
  update({ status: "active", startedAt: loop.startedAt ?? isoTime(Date.now()), completedAt: undefined });
  run.events.listeners.add((event) => {
    if (event.type === "iteration_started") update({ iteration: loop.iteration + 1 });
    if (event.type === "iteration_finished") update({ iteration: loop.iteration - (event.counted ? 0 : 1) });
  });

  const end = await body().catch(errorStop);
  if (isDone(end)) completeLoop(dir, loop, Date.now());
  else update({ status: "paused" });
  // Another loop may have run by the time the user takes this advice.
  const accept = `ralph task accept --task ${shellQuote(loop.taskFile)}`;
  return { ...end, advice: end.advice.replace("ralph task accept", () => accept) };
}
