import { UserError } from "../../core/user_error.ts";
import { Actor } from "../../project/demo/actor.ts";
import { SCENES } from "../../project/demo/scenes.ts";
import { readIteration } from "../../store/counters.ts";
import { openProject } from "../../store/project.ts";
import { isInsideLoop } from "../../store/run_lock.ts";
import type { Call } from "../command.ts";

/** One iteration of the demo's agent, in the sample project. */
export async function demoAgent({ args: [pace], signal }: Call): Promise<number> {
  if (!isInsideLoop(await openProject())) throw new UserError("Only the demo starts this. Run `ralph demo`.");
  const iteration = readIteration(".");
  const scene = SCENES[iteration - 1];
  if (!scene) throw new UserError(`The demo's script has no iteration ${iteration}. Run \`ralph demo\` again.`);
  await new Actor(Number(pace), signal).play(scene, iteration);
  return 0;
}
