// The loops that are compared, each with the proof that it did its work.
import assert from "node:assert/strict";
import { ACTIVITY_LOG } from "../../lib/store/paths.ts";
import { print } from "./agent.ts";
import { RESULT_TOKENS, say } from "./claude_events.ts";
import { openBoxes, type Project, type Timed, type Weighed } from "./project.ts";

export const ONE_BOX = { "RALPH_TASK.md": openBoxes(1) };

/** The agent's last words. They move the context, which makes ralph log how many bytes of each kind it has seen. */
export const SIGN_OFF = print(say("Signing off."));

/** Only the caps on iterations and calls are moved; all else is the default. */
export const ralphLoop = (
  { bench }: Project,
  iterations: number,
): string[] => [bench.ralph, "--agent=claude", `--max-iterations=${iterations}`, "--calls=1000000"];

export function expectLoggedBytes(project: Project, kind: "read" | "shell", bytes: number): void {
  const lastMeter = project.read(ACTIVITY_LOG).split("\n").findLast((line) => line.includes("TOKENS:"));
  assert.match(lastMeter ?? "", new RegExp(`\\b${kind}:${Math.round(bytes / 1024)}KB`));
}

/** What people run in place of ralph. It appends the agent's output to $SIDE/shell.log, and then runs `after`. */
export async function runShellLoop(project: Project, iterations: number, after = ":"): Promise<Timed> {
  const turn = `claude < work.txt >> "$SIDE/shell.log" && ${after}`;
  const loop = `n=0; while ((n++ < ${iterations})); do ${turn} || exit; done`;
  const timed = await project.run(0, ["bash", "-c", loop]);
  project.launches(iterations);
  return timed;
}

/** ralphy starts one agent for each box of PRD.md, and ticks the box itself. */
export async function runPeer(project: Project, iterations: number): Promise<Weighed> {
  project.commit({ "PRD.md": openBoxes(iterations) });
  const timed = await project.weigh(0, [project.bench.peer!.binary, "--claude", "--no-browser"]);
  project.launches(iterations);
  assert.equal(project.read("PRD.md").match(/\[x\]/g)?.length, iterations);
  // It can know this total only by having read each stream to its result.
  assert.ok(timed.stdout.replaceAll(",", "").includes(`${iterations * RESULT_TOKENS} in`), timed.stdout.slice(-500));
  return timed;
}
