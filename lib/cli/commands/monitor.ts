import { openProject, type Project } from "../../store/project.ts";
import { type Controls, Dashboard, still } from "../../ui/monitor/dashboard.ts";
import { canTakeScreen } from "../../ui/monitor/screen.ts";
import { print } from "../../ui/terminal.ts";
import { type Call, exitCodeOf } from "../command.ts";
import { sendSteering } from "./steer.ts";
import { requestPause } from "./stop.ts";
import { answerOf, change } from "./task.ts";

export const controlsOf = (project: Project): Omit<Controls, "quit"> => ({
  pause: () => requestPause(project),
  steer: (text) => sendSteering(project, text),
  answer(text): Promise<string> {
    const [, box, words] = /^\s*(\S*)(.*)/s.exec(text)!;
    return change(project, {}, answerOf(box, words), new AbortController().signal);
  },
  skip: (text) => change(project, {}, { kind: "skip", text: text.trim() }, new AbortController().signal),
});

/** Shows the dashboard in this terminal, until the user quits it. */
export async function watchProject(project: Project, signal: AbortSignal): Promise<void> {
  if (signal.aborted) return;
  const { promise: over, resolve: quit } = Promise.withResolvers<void>();
  signal.addEventListener("abort", () => quit());
  const dashboard = new Dashboard(project, { ...controlsOf(project), quit });
  await over;
  dashboard.close();
}

export async function monitor({ args: [dir], signal }: Call): Promise<number> {
  const project = await openProject(dir);
  if (canTakeScreen()) await watchProject(project, signal);
  else print(still(project));
  return exitCodeOf(signal.reason);
}
