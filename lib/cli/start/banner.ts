import { relative } from "node:path";
import { type Box, tally } from "../../core/tasks/box.ts";
import { formatDuration } from "../../core/text/duration.ts";
import { agentLabel, formatCost, plural } from "../../core/text/format.ts";
import { optionsFor } from "../../store/agent_choice.ts";
import { describeSandbox } from "../../store/sandbox.ts";
import type { Settings } from "../../store/settings_table.ts";
import { factTable } from "../../ui/layout.ts";
import { complain, print } from "../../ui/terminal.ts";
import type { Prepared } from "./prepare.ts";

const COSTS = {
  reported: "",
  estimated: "estimated from tokens at list prices, and marked ~",
  unknown: "unknown: this agent does not report it",
};

function caps({ maxIterations, timeout, maxCost, maxTime, maxUsage, calls }: Settings, once: boolean): string {
  const iterations = once ? 1 : maxIterations;
  return [
    iterations > 0 ? plural(iterations, "iteration") : "no cap on iterations",
    `${formatDuration(timeout)} each`,
    maxCost !== undefined && formatCost(maxCost),
    maxUsage !== undefined && `${maxUsage}% of a subscription`,
    maxTime !== undefined && `${formatDuration(maxTime)} in all`,
    `${plural(calls, "call")} an hour`,
  ].filter(Boolean).join(", ");
}

export function whenRalphPushes({ pushEvery, pr, worktree }: Settings): string {
  const each = worktree ? "after each box that lands" : "after each iteration that commits";
  const regular = pushEvery === 1 ? each : `every ${plural(pushEvery, "commit")}`;
  return [pushEvery > 0 && regular, pr && "at the end, and opens a pull request"].filter(Boolean).join(", and ");
}

/** `how` says when or where ralph itself pushes, and is empty if it does not. */
export function pushTerms({ allowPush }: Settings, how: string): string {
  if (allowPush) return `ralph pushes ${how || "nothing"}; the agent may push`;
  return `${how ? `ralph pushes ${how}` : "nothing is pushed"}; the agent's own pushes are refused`;
}

export function describeTask({ project, taskFile }: Prepared["spec"], boxes: Box[]): string {
  if (!taskFile) return "";
  const { open, total } = tally(boxes);
  return `${relative(project.dir, taskFile)}, ${total > 0 ? `${open} of ${total} boxes open` : "no boxes"}`;
}

/** States what is about to run, and on what terms. */
export function printBanner({ spec, preview, warnings, terms }: Prepared, once = false): void {
  const { project, promptFile, config: { settings }, agents: [first, ...fallbacks] } = spec;
  const { model, tools } = optionsFor(first, settings);
  const chosen = settings.agent || settings.agentCommand;
  const agent = settings.agentCommand ?? first.agent.name + (chosen ? "" : " (the first one installed)");
  const rows = {
    Agent: agent,
    Model: model ?? "the agent's default",
    Fallback: fallbacks.map(({ agent, model }) => agentLabel({ agent: agent.name, model })).join(", "),
    Prompt: promptFile && relative(project.dir, promptFile),
    Task: describeTask(spec, preview.countedBoxes()),
    Check: preview.check ?? "none, so done will not be verified",
    Review: settings.review === true ? "by a fresh agent of the same kind" : settings.review || undefined,
    Caps: caps(settings, once),
    Cost: COSTS[settings.outputFormat === "json" ? first.agent.can.cost : "unknown"],
    Permissions: tools ? `only ${tools.join(", ")}` : first.agent.permissions,
    Sandbox: describeSandbox(spec.sandbox),
    Branch: settings.branch,
    Push: pushTerms(settings, whenRalphPushes(settings)),
    ...terms,
  };
  print(factTable(rows, 300));
  warnings.forEach(complain);
}
