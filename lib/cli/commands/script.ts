import { type Stop, stopLine } from "../../core/loop/stop.ts";
import { logLine } from "../../core/record/log_line.ts";
import type { Emit } from "../../core/record/run_event.ts";
import { UsageError } from "../../core/user_error.ts";
import type { Run } from "../../engine/run/run.ts";
import { workOf } from "../../plans/kind.ts";
import { Host } from "../../plans/script/host.ts";
import { scriptKind, type ScriptWork } from "../../plans/script/kind.ts";
import { type Script, userScript } from "../../plans/script/loader.ts";
import { runScriptLoop } from "../../plans/script/plan.ts";
import { trapEscapes } from "../../plans/script/traps.ts";
import type { Loop } from "../../plans/script/validation.ts";
import { optionsFor } from "../../store/agent_choice.ts";
import type { Project } from "../../store/project.ts";
import { complain, print } from "../../ui/terminal.ts";
import { type Call, exitCodeOf, type Handler } from "../command.ts";
import { openForRun, prepare, type Prepared } from "../start/prepare.ts";
import { startRun } from "../start/start_run.ts";

const printEvent: Emit = (event) => print(`  ${logLine(event, Date.now())}`);

async function launchLoop(call: Call, project: Project, host: Host, loop: Loop): Promise<Stop | undefined> {
  const script: ScriptWork = { host, loop, context: (call.options.context as string | undefined)?.trim() || null };
  const kind = scriptKind(script);
  const again = (): Promise<Prepared> => prepare(call, project, kind);
  const prepared = await again();
  const { agents: [first], config: { settings } } = prepared.spec;
  await host.guard(() => host.vetWith((options) => first.agent.refuse(optionsFor(first, settings, options))));
  if (host.signal.aborted) return undefined;

  const [path] = call.args;
  const [name, args] = path === undefined ? [host.options.source, []] : ["script", [path]];
  const command = { command: name, args, flags: call.flags, options: { context: script.context } };
  const traits = { once: Boolean(call.options.once) };
  const body = (run: Run): Promise<Stop> => {
    kind.createFiles?.();
    return runScriptLoop(script, run, workOf(kind, run.workspace, traits));
  };
  return await startRun({ ...call, signal: host.signal }, prepared, { again, body, traits, command });
}

/** Takes a script from its first line to its last. Returns how its loop ended, if that ran. */
async function follow(call: Call, project: Project, host: Host, { load }: Script): Promise<Stop | undefined> {
  // The top level is not awaited yet, since it may itself be awaiting the loop.
  const topLevel = load().catch(host.fail);
  const loop = await host.guard(() => host.registered.promise);
  const end = loop && await launchLoop(call, project, host, loop);
  // With --monitor, the loop may have run in another process, where the script has gone on already.
  if (!end || !host.ranLoop || host.signal.aborted) return end;

  host.finished.resolve({ reason: end.reason, exitCode: end.exitCode });
  await host.guardToTheEnd(() => topLevel);
  return end;
}

async function runScript(call: Call, script: Script): Promise<number> {
  const project = await openForRun(call);
  const { signal, options: { dryRun } } = call;
  const host = new Host({ source: script.source, dir: project.dir, dryRun: Boolean(dryRun), signal, emit: printEvent });
  const release = trapEscapes(host);
  try {
    const end = await follow(call, project, host, script);
    const late: Stop | undefined = host.signal.reason;
    // What ended the script outside the run is in no summary. It can spoil a success, but never make one.
    if (!late || late === end || (end && late.exitCode === 0)) return exitCodeOf(end);
    complain(stopLine(late));
    return late.exitCode;
  } finally {
    await host.close();
    release();
  }
}

export function script(call: Call): Promise<number> {
  const { args: [path, ...words], argv } = call;
  const own = argv.includes("--") ? argv.slice(argv.indexOf("--") + 1) : [];
  if (words.length > own.length) {
    throw new UsageError(`"${words[0]}" is not an option. Give a goal with --context, and the script's own after --.`);
  }
  return runScript(call, userScript(path!));
}

export const stockLoop = (script: Script): Handler => (call) => runScript(call, script);
