// Signals ralph at a chosen step of a run. A step is a call of git: ralph's own, its agent's or its check's.
import fs from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { isRunning, type Outcome, RALPH, type TestProject } from "./project.ts";
import { until } from "./until.ts";

/** A child is an agent or a check. Its steps are counted apart: they are few, yet take most of a real night's time. */
export type Caller = "ralph" | "child";

export interface KillPoint {
  caller: Caller;
  /** Counted from 1, among the steps of that caller. */
  step: number;
  signal: "SIGKILL" | "SIGINT";
  /** Before git runs, once it has, or that many milliseconds later, to fall between ralph's own writes. */
  when: "before" | "after" | number;
}

export interface CountedRun extends Outcome {
  /** The commands of each caller, in order. */
  steps: Record<Caller, string[]>;
}

/** What the stand-in for git does at the kill point. `real` is the true git, and `folder` is the stand-in's own. */
function atKillPoint({ caller, signal, when }: KillPoint, real: string, folder: string): string {
  const runGit = `'${real}' "$@"; code=$?`;
  const askTestToSignal = `: > '${folder}/reached/step'`;
  if (typeof when === "number") return `${runGit}; ${askTestToSignal}; exit $code`;
  // A child is sandboxed, so the test signals for it. It gets no further while it waits to be ended.
  const send = caller === "child" ? `${askTestToSignal}; sleep 60` : `kill -${signal.slice("SIG".length)} "$ralph"`;
  if (when === "after") return `${runGit}; ${send}; exit $code`;
  // After SIGINT, ralph still needs git's answer.
  return signal === "SIGKILL" ? `${send}; exit 1` : send;
}

/** Calls may overlap, so each takes its number by being the one to create that file. */
function countingGit(real: string, folder: string, point?: KillPoint): string {
  return `#!/bin/sh
read -r ralph < '${folder}/pid'
if [ "$PPID" = "$ralph" ]; then caller=ralph; else caller=child; fi
steps='${folder}'/$caller
step=1
while [ -e "$steps/$((step + 16))" ]; do step=$((step + 16)); done
set -C
until [ ! -e "$steps/$step" ] && printf '%s\\n' "$$ git $*" 2>/dev/null > "$steps/$step"; do
  [ -e "$steps/$step" ] || exit 1
  step=$((step + 1))
done
${point ? `if [ "$caller $step" = "${point.caller} ${point.step}" ]; then ${atKillPoint(point, real, folder)}; fi` : ""}
exec '${real}' "$@"
`;
}

function readSteps(folder: string, caller: Caller): { pid: number; command: string }[] {
  return fs.readdirSync(join(folder, caller)).map((_, index) => {
    const [pid, ...words] = fs.readFileSync(join(folder, caller, String(index + 1)), "utf8").trim().split(" ");
    return { pid: Number(pid), command: words.join(" ") };
  });
}

/** The agents and the calls of git that have begun. Some outlive a killed ralph for a moment. */
function startedPids(project: TestProject, folder: string): number[] {
  const launches = join(project.agentDir, "launches");
  const agents = fs.readdirSync(launches).map((launch) => Number(project.peek(join(launches, launch, "pid"))));
  const steps = [...readSteps(folder, "ralph"), ...readSteps(folder, "child")];
  return [...agents, ...steps.map(({ pid }) => pid)].filter(Boolean);
}

/** Runs ralph, and counts its steps. Returns once ralph, its agents and every git have ended. */
export async function runCountingSteps(project: TestProject, args: string[], point?: KillPoint): Promise<CountedRun> {
  const folder = join(project.root, "kill-points");
  for (const name of ["bin", "ralph", "child", "reached"]) fs.mkdirSync(join(folder, name), { recursive: true });
  fs.writeFileSync(join(folder, "bin/git"), countingGit(join(project.bin, "git"), folder, point), { mode: 0o755 });

  const watcher = fs.watch(join(folder, "reached"));
  const startRalph = [join(project.bin, "sh"), "-c", `echo $$ > '${folder}/pid'; exec "$@"`, "sh", RALPH, ...args];
  const run = project.spawn(startRalph, { env: { PATH: `${folder}/bin:${project.bin}` } });
  watcher.once("change", async () => {
    if (typeof point?.when === "number") await sleep(point.when);
    if (point) run.kill(point.signal);
  });
  const outcome = await run.finished.finally(() => watcher.close());

  await until(() => !startedPids(project, folder).some(isRunning), "all that ralph started to end");
  const commands = (caller: Caller) => readSteps(folder, caller).map(({ command }) => command);
  return { ...outcome, steps: { ralph: commands("ralph"), child: commands("child") } };
}
